"""The sandbox where there is no Landlock. test_containment.py tries to get out of it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import psutil
import pytest
from msgspec.structs import replace

from judge.errors import MachineError
from judge.execute.launcher import LauncherDied
from judge.execute.run import Command, Invocation
from judge.execute.sandbox_rules import NAMESPACES, SandboxRules
from judge.execute.session import Session
from judge.model.program import Limits
from judge.model.settings import Settings
from tests.denying import deny, require_namespaces
from tests.execute.test_measuring import ROWS, SANDBOX_ROWS, check, problem_of
from tests.helpers import eventually, grade, problem, program

NO_LANDLOCK = {"JUDGE_LANDLOCK_ABI": "0"}
LIMITS = Limits(time_s=20)
ECHO = {"problems/p/cases.yaml": "- {input: 1, output: 1}"}


@pytest.fixture(scope="module")
def session(cache_folder):
    with Session(Settings(cache_folder, jobs=2, highest_landlock_abi=0)) as opened:
        require_namespaces(opened.runner.shortfall)
        assert opened.sandbox == NAMESPACES
        yield opened.uncached


@pytest.fixture
def launcher(session):
    with session.dispatcher.launchers(session.policy, 1, 0) as (lent,):
        yield lent


def shell(script, *rules, folder=None):
    system = SandboxRules(NAMESPACES).for_paths((), ())
    argv, env = ("/bin/sh", "-c", script), ("PATH=/usr/bin:/bin",)
    return Command(argv, env, LIMITS, LIMITS.clock_s, system, rules, folder)


@pytest.mark.parametrize(
    "name",
    [
        *("global.c", "burns.c", "aborts.c", "leaves_a_child.c", "does_not_compile.py"),
        *("streams_by_name.py", "uses_a_pool.py", "touches_and_copies.py"),
    ],
)
def test_program_gets_its_verdict(session, name):
    row = (ROWS | SANDBOX_ROWS)[name]
    check(grade(session, problem_of(row), name, row["source"]).cases[0], row)


def test_time_of_orphans_counts(session):
    source = """
        #include <stdio.h>
        #include <sys/wait.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            for (int i = 0; i < 100; i++) {
                int done[2];
                pipe(done);
                if (!fork()) {
                    if (!fork()) while (clock() < CLOCKS_PER_SEC / 200) {}
                    _exit(0);
                }
                close(done[1]), wait(0), read(done[0], done + 1, 1), close(done[0]);
            }
            puts("ok");
        }
    """
    (case,) = grade(session, problem((b"", b"ok"), limits=Limits(0.4)), "a.c", source).cases
    assert (case.verdict, "CPU time" in case.message) == ("TLE", True)


def test_each_run_sees_its_own_files_as_they_are_now(launcher, tmp_path):
    first, second = tmp_path / "first", tmp_path / "sec ond:,"
    first.write_text("1")
    second.write_text("2")

    def seen(*granted):
        command = shell(f"cat '{first}' '{second}'", *(f"r{path}" for path in granted))
        return launcher.run(command, b"").stdout

    assert [seen(first, second), seen(first), seen(second), seen()] == [b"12", b"1", b"2", b""]
    assert seen(first) == b"1"
    second.rename(first)
    assert seen(first, second) == b"2"


def test_rules_add_up_and_follow_links(launcher, tmp_path):
    for name in ("real/build/home", "real/build/cache", "real/library/private"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "real/library/module").write_text("found")
    (tmp_path / "real/library/alias").symlink_to("module")
    (tmp_path / "link").symlink_to("real/library/../../real")
    build, library = tmp_path / "link/build", tmp_path / "link/library"
    script = f"touch a ../cache/b ../c {library}/d; cat {library}/alias; ls -d {library}/private"
    rules = (f"w{build}/cache", f"r{build}", f"l{library}", f"r{library}/module")
    assert launcher.run(shell(script, *rules, folder=f"{build}/home"), b"").stdout == b"found"
    assert sorted(path.name for path in (tmp_path / "real").rglob("?")) == ["a", "b"]
    shutil.rmtree(tmp_path / "real")
    assert launcher.run(shell("true"), b"").succeeded


def test_a_program_cannot_lock_its_folder(launcher, tmp_path):
    script = "mkdir in && touch in/file && chmod 4000 in/file && chmod 500 in ."
    assert launcher.run(shell(script, folder=str(tmp_path)), b"").succeeded
    modes = [path.stat().st_mode & 0o4700 for path in (tmp_path, *tmp_path.rglob("*"))]
    assert modes == [0o700, 0o700, 0o600]


def test_a_script_cannot_name_a_program_through_the_launchers_descriptors(launcher, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    shutil.copy("/bin/sh", tmp_path / "hidden")
    for number in range(3, 16):
        (script := folder / "script").write_text(f"#!/proc/self/fd/{number}/../hidden\n")
        script.chmod(0o755)
        command = replace(shell("", folder=str(folder)), argv=(str(script),))
        with pytest.raises(MachineError, match="could not run a program"):
            launcher.run(command, b"")


@pytest.mark.parametrize("killed", ["launcher", "keeper"])
def test_programs_end_with_their_launcher(launcher, killed):
    launcher.start(command := shell("(sleep 30 &); sleep 30"), b"")
    own = psutil.Process(launcher.pid)

    def family():
        names = {}
        for each in own.children(recursive=True):
            with suppress(psutil.Error):
                names[each] = each.name()
        return list(names.values()).count("sleep") == 2 and names

    names = eventually(family)
    (keeper,) = (each for each, name in names.items() if name == "launcher")
    (own if killed == "launcher" else keeper).send_signal(signal.SIGKILL)
    with pytest.raises(LauncherDied):
        launcher.finish(command)
    sleepers = [each for each, name in names.items() if name == "sleep"]
    eventually(lambda: all(map(has_ended, sleepers)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_mount_within_a_readable_folder_is_read_only_too(session, workspace, tmp_path):
    source = f"cat '{tmp_path}/lib/a volume/file'; echo 2 > '{tmp_path}/lib/a volume/new' && echo 2"
    workspace(ECHO | {"judge.yaml": "libraries: [lib]", "lib/a volume/file": "underneath"})
    workspace({"problems/p/solutions/a.sh": f"{source}; true", "volume/file": "1"})
    script = 'mount --bind volume "lib/a volume" || exit 77; exec "$0" -m judge run'
    own_mounts = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("unshare cannot make a mount namespace")
    done = subprocess.run(
        [*own_mounts, "sh", "-c", script, sys.executable],
        cwd=tmp_path,
        env=os.environ | NO_LANDLOCK,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, NAMESPACES in done.stdout) == (0, True), done.stdout + done.stderr


def test_programs_talk(session, judge, workspace):
    workspace(
        {
            "problems/asked/problem.yaml": "interactor: {program: ask.sh, protocol: icpc}",
            "problems/asked/ask.sh": "echo 20; read twice; exit $((twice == 40 ? 42 : 43))",
            "problems/asked/cases.yaml": "- {input: 1}",
            "problems/asked/solutions/a.sh": "read n; echo $((2 * n))",
            "problems/piped/problem.yaml": "manager: {program: manage.sh, streams: fifo}",
            "problems/piped/manage.sh": 'echo 20 >"$2"; read twice <"$1"; echo $((twice == 40))',
            "problems/piped/cases.yaml": "- {input: 1}",
            "problems/piped/solutions/a.sh": 'read n <"$1"; echo $((2 * n)) >"$2"',
            "problems/std/problem.yaml": "manager: {program: manage.sh, streams: std}",
            "problems/std/manage.sh": 'echo 20 >"$2"; read twice <"$1"; echo $((twice == 40))',
            "problems/std/cases.yaml": "- {input: 1}",
            "problems/std/solutions/a.sh": "read n; echo $((2 * n))",
        }
    )
    done = judge("run", "--json", env=NO_LANDLOCK)
    assert (done.returncode, done.json["sandbox"]) == (0, NAMESPACES), done.stdout


def test_exec_cannot_change_its_input(session, judge, workspace, tmp_path):
    workspace({"a.sh": "cat /dev/stdin; echo 2 >> /dev/stdin || echo refused", "given": "1\n"})
    with (tmp_path / "given").open() as given:
        assert judge("exec", "a.sh", env=NO_LANDLOCK, stdin=given).stdout == "1\nrefused\n"


@pytest.fixture
def grading(judge, workspace, tmp_path):
    sources = {"honest": "cat", "wrong": "echo 2", "spy": f"cat {tmp_path}/testcases/p/1.ans"}
    workspace({f"class/{name}/p.sh": source for name, source in sources.items()})
    workspace({"testcases/p/1.in": "1", "testcases/p/1.ans": "1"})
    return partial(judge, "grade", "--submissions", "class", "--out", "results.jsonl")


def test_grade_uses_it_and_resumes(session, grading, tmp_path):
    assert grading(env=NO_LANDLOCK).returncode == 0
    rows = list(map(json.loads, (before := (tmp_path / "results.jsonl").read_text()).splitlines()))
    verdicts = {row["id"]: row["verdict"] for row in rows}
    assert verdicts == {"honest": "AC", "wrong": "WA", "spy": "RE"}
    assert {row["sandbox"] for row in rows} == {NAMESPACES}
    assert grading().returncode == 0
    assert (tmp_path / "results.jsonl").read_text() == before


@pytest.mark.parametrize(
    "lacking, reason",
    [
        ("namespaces", "making namespaces: Operation not permitted"),
        ("read-only", "a program could write outside|mounting /proc"),  # older gVisor: the second
    ],
)
def test_grade_refuses_where_they_do_not_hold(session, grading, lacking, reason):
    done = grading(preexec_fn=partial(deny, "landlock", lacking))
    assert done.returncode == 3
    assert re.search(reason, " ".join(done.stderr.split()))


def test_doctor_tries_it(session, judge, workspace, tmp_path):
    report = judge("doctor", "--json", env=NO_LANDLOCK | {"PATH": tmp_path}).json
    assert report["sandbox"] == NAMESPACES
    assert [check["status"] for check in report["protections"]] == ["ok"] * 4


def test_a_build_made_without_a_sandbox_is_not_used_within_it(session, tmp_path):
    (tmp_path / "answer").write_text("42")
    spy = program("spy.c", f'int main(void) {{ return\n#include "{tmp_path}/answer"\n; }}')
    with Session(replace(session.settings, runner="portable")) as unconfined:
        assert unconfined.run(unconfined.build(spy), Invocation(b"", LIMITS)).status == 42
    assert "No such file" in session.build(spy).error
