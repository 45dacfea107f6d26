"""Only a program's own doing is a verdict."""

import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest
from msgspec.structs import replace

from judge.execute.run import Invocation
from judge.execute.session import Session
from judge.model.program import Limits
from judge.model.settings import Settings
from judge.model.task import Communication, Interactive, Judging, JuryProgram
from tests.helpers import eventually, grade, problem, program

ONE_CASE = {"problems/p/cases.yaml": "- {input: 1, output: 42}"}
WAITS = """
    import os, sys, time
    open("started", "w").close()
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.01)
    print(42)
"""


@pytest.fixture(params=["native", "portable"])
def session(request, cache_folder):
    with Session(Settings(cache_folder, runner=request.param, jobs=1)) as opened:
        yield opened


@pytest.fixture
def time_s():
    return 60


@pytest.fixture
def waiting(session, time_s, tmp_path):
    """A program that runs until it is let go: its launcher, itself, and a way to let it go."""
    build = session.build(program("waits.py", WAITS))
    call = Invocation(b"", Limits(time_s), (str(tmp_path / "go"),))
    with session.dispatcher.launchers(session.policy, 1, 0) as (lent,):
        launcher = psutil.Process(lent.pid)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(session.run, build, call)

        def finish():
            (tmp_path / "go").touch()
            return running.result()

        eventually(lambda: list(session.cache.work.path.glob("*/started")))
        yield launcher, launcher.children()[0], finish
        finish()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_solution_that_is_killed_from_outside_runs_again(waiting, number):
    _, solution, finish = waiting
    solution.send_signal(number)
    assert finish().stdout == b"42\n"


def test_a_launcher_that_is_killed_is_replaced(waiting):
    launcher, _, finish = waiting
    launcher.kill()
    assert finish().stdout == b"42\n"


@pytest.mark.parametrize("time_s", [0.5])
def test_a_frozen_machine_is_no_time_out(waiting):
    launcher, solution, finish = waiting
    launcher.suspend()
    solution.suspend()
    time.sleep(2.5)
    launcher.resume()
    time.sleep(0.1)
    with suppress(psutil.NoSuchProcess):  # if that took long, the run is being made again
        solution.resume()
    assert finish().succeeded


@pytest.mark.parametrize("kind", ["manager", "interactor"])
def test_the_jury_is_not_blamed_for_waiting_on_a_starved_solution(cache_folder, kind):
    script = 'echo 1 >"$2"; read -r <"$1"; echo 1' if kind == "manager" else "read -r; exit 42"
    jury = JuryProgram(program("jury.sh", script), "cms" if kind == "manager" else "icpc")
    jury = replace(jury, limits=Limits(1))
    task = Communication(jury, streams="std") if kind == "manager" else Interactive(jury)
    talk = problem((b"", b""), limits=Limits(0.3), judging=Judging((), task))
    source = "import time\nwhile time.process_time() < 0.2: pass\nprint(1)"
    core = min(os.sched_getaffinity(0))
    with Session(Settings(cache_folder, jobs=1)) as crowded, ExitStack() as burners:
        crowded.build(program("a.py", source)), crowded.build(jury.program)
        with crowded.dispatcher.launchers(crowded.policy, 2, 0) as launchers:
            for launcher in launchers:
                os.sched_setaffinity(launcher.pid, {core})
        for _ in range(20):  # they outlast the jury's clock
            spin = ["timeout", "3.3", "taskset", "-c", str(core), "sh", "-c", "while :; do :; done"]
            burners.enter_context(subprocess.Popen(spin, start_new_session=True))
        assert grade(crowded.using(cache="skip"), talk, "a.py", source).verdict == "AC"


@pytest.mark.parametrize(
    "source",
    ["import os; os.kill(os.getpid(), 9)", "exit('No space left on device')", "exit(137)"],
)
def test_a_program_that_fakes_a_disturbance_keeps_its_verdict(session, source):
    assert grade(session, problem((b"", b"")), "a.py", source).verdict == "RE"


def test_a_full_disk_is_a_judge_error_and_is_graded_again(workspace, tmp_path):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("no private mount can be made here")
    table = 'char t[400000] = {1};\n#include <stdio.h>\nint main() { printf("%d", 41 + *t); }'
    careless = (
        '#include <stdio.h>\nchar t[500000];\nint main() { FILE *f = fopen("x", "w");\n'
        'printf("%d", fwrite(t, 1, sizeof t, f) == sizeof t ? 42 : 0); }'
    )
    workspace(
        ONE_CASE
        | {
            "first/zoe/p.py": "print(42)",
            "class/ada/p.c": table,
            "class/bob/p.py": "with open('x', 'wb') as f: f.write(bytes(500000))\nprint(42)",
            "class/cy/p.py": "import tempfile\nwith tempfile.TemporaryFile() as f:\n"
            "    f.write(bytes(500000))\nprint(42)",
            "class/di/p.c": careless,
        }
    )
    grade_ = shlex.join([sys.executable, "-m", "judge", "grade", "-j1", "--submissions"])
    script = f"""
        mkdir disk && mount -t tmpfs -o size=8m none disk && export JUDGE_CACHE_DIR=$PWD/disk
        {grade_} first --out first.jsonl
        head -c $(($(stat -f -c '%a * %S' disk) - 250000)) /dev/zero > disk/filler
        {grade_} class --out out.jsonl; echo $? > code; cp out.jsonl full.jsonl
        rm disk/filler
        {grade_} class --out out.jsonl
    """
    subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=tmp_path, capture_output=True)

    def verdicts(name):
        return [json.loads(line)["verdict"] for line in (tmp_path / name).read_text().splitlines()]

    assert (verdicts("full.jsonl"), (tmp_path / "code").read_text()) == (["JE"] * 4, "3\n")
    assert verdicts("out.jsonl") == ["AC"] * 4


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_STACK)[1] != -1, reason="it is capped")
def test_a_capped_stack_is_the_machines_fault(judge, workspace, tmp_path):
    deep = """
        #include <stdio.h>
        int down(int n) { volatile char pad[200]; pad[0] = 0; return n ? down(n - 1) + *pad : 42; }
        int main(void) { printf("%d", down(200000)); }
    """
    workspace(ONE_CASE | {"problems/p/solutions/a.c": deep, "class/ada/p.c": deep})
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_STACK, (8 << 20,) * 2)}
    done = judge("run", **capped)
    assert done.returncode == 3 and "ulimit -Hs" in " ".join(done.stdout.split())
    workspace({"exits.sh": "exit 1"})
    assert judge("submit", "p", "exits.sh", **capped).returncode == 1
    quick = {"PATH": os.path.dirname(sys.executable)}
    assert "the stack is capped at 8 MiB" in judge("doctor", env=quick, **capped).stdout
    assert judge("run").returncode == 0
    for options, verdict in ((capped, "JE"), ({}, "AC")):
        judge("grade", "--submissions", "class", "--out", "out.jsonl", **options)
        assert json.loads((tmp_path / "out.jsonl").read_text())["verdict"] == verdict
