"""A command is killed, frozen or starved of disk, and then run again undisturbed.

Its results and files must then be those of a clean run. JUDGE_TEST_MOMENTS sets how many moments
are tried for each command and fault.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

MOMENTS = int(os.environ.get("JUDGE_TEST_MOMENTS", "1"))
FROZEN_S = 1.8
"""Longer than the 1.6 s that a solution has on the clock."""
DISTURBED = Path(__file__).with_name("disturbed.py")

RIGHT = "sleep 0.05; read a b; echo $((a + b))\n"
FILES = {
    "problems/p/problem.yaml": "limits: {time: 300ms}\n",
    "problems/p/cases.yaml": "[{input: 1 2, output: 3}, {generate: gen.sh}]\n",
    "problems/p/gen.sh": "echo 4 5\n",
    "problems/p/solutions/right.sh": RIGHT,
    "solutions/p/wrong.sh": "echo 3\n",
    "solutions/p/expected.yaml": "# Ours.\nwrong.sh: WA\n",
    "inbox/mine.sh": "head -c 20000 /dev/zero > scratch || exit 1\n" + RIGHT,
    "class/ada/p.sh": "head -c 20000 /dev/zero > scratch || exit 1\n" + RIGHT,
    "class/bob/p.sh": "echo 3\n",
    "class/cy/p.c": '#include <stdio.h>\nint main() { puts("9"); }\n',
    "report.json": '{"format":1,"ok":false,"problems":[]}\n',
    "results.jsonl": '{"id":"left","problem":"p","verdict":"AC","score":100}\n',
    "grades.csv": "submitter,p,total\r\nleft,100,100\r\n",
    "out/problem.yaml": "# Written by judge export.\nname: Old\n",
    "out/data/secret/old.in": "0 0\n",
}
COMMANDS = {
    "run": "run --json-file report.json",
    "submit": "submit p inbox/mine.sh --save --json-file report.json",
    "export": "export p --to out --force",
    "grade": "grade --submissions class --out results.jsonl --csv grades.csv",
}


class Disk:
    """A workspace and a cache. `enter` starts a command where they can be seen."""

    def __init__(self, path, enter=(), seen_at=None):
        self.path, self.enter, self.seen_at = path, enter, seen_at or path
        self.log = path.with_name("log")

    def reset(self, template):
        for entry in self.seen_at.iterdir():
            shutil.rmtree(entry)
        shutil.copytree(template, self.seen_at, dirs_exist_ok=True)
        self.log.write_text("")

    def start(self, command, fault="none", step=0, amount=0):
        words = [sys.executable, DISTURBED, fault, step, amount, self.log, *command.split()]
        inside = ["sh", "-c", 'cd "$0" && exec "$@"', self.path / "work"]
        return subprocess.Popen(
            [*map(str, [*self.enter, *inside, *words])],
            env=os.environ | {"JUDGE_CACHE_DIR": str(self.path / "cache")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def state(self):
        """Every file of the workspace, without what differs between two clean runs."""
        root = self.seen_at / "work"
        files = (path for path in root.rglob("*") if path.is_file() or ".judge-" in path.name)
        return {str(path.relative_to(root)): essence(path) for path in files}


def essence(path):
    if path.name == "report.json":
        report = json.loads(path.read_bytes())
        return report["ok"], [
            (each["name"], each["score"], [case["verdict"] for case in each["cases"]])
            for problem in report["problems"]
            for each in problem["solutions"]
        ]
    if path.name.startswith("results.jsonl"):
        # A full disk may tear the last line, which the next command drops.
        marks = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
        return sorted((mark["id"], mark["verdict"], mark["score"]) for mark in marks)
    return path.is_file() and path.read_bytes()


@contextmanager
def small_disk(path, unshare):
    """A tmpfs in a mount namespace of its own, which lasts as long as one waiting shell."""
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && read end'
    command = [*unshare("-rm"), "sh", "-c", script, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("a tmpfs cannot be mounted here")
        enter = ["nsenter", "-U", "-m", "--preserve-credentials", "-t", holder.pid]
        yield Disk(path, enter, Path(f"/proc/{holder.pid}/root{path}"))


def finish(process):
    with process:
        try:
            said = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert "this is a bug" not in said, said
    return process.returncode, said


def stop_during_a_run(process):
    """Stops the judge as soon as one of its solutions is seen, unless it ends before that."""
    judge = psutil.Process(process.pid)
    while judge.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.NoSuchProcess):
            if any(each.name() == "sleep" for each in judge.children(recursive=True)):
                judge.suspend()
                return
        time.sleep(0.005)


def keep_frozen(process):
    """Once the judge has stopped, its descendants are stopped too. They are the first to wake."""
    found = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    if found.si_code != os.CLD_STOPPED:
        return
    judge = psutil.Process(process.pid)
    descendants = judge.children(recursive=True)
    try:
        for each in descendants:
            with suppress(psutil.NoSuchProcess):
                each.suspend()
        time.sleep(FROZEN_S)
    finally:
        for each in (*descendants, judge):
            with suppress(psutil.NoSuchProcess):
                each.resume()
            time.sleep(0.03)  # so that a launcher looks at its clock before the solution ends


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The workspace, and a cache that holds the launcher and nothing of these programs."""
    folder = tmp_path_factory.mktemp("template")
    other = {"problems/q/cases.yaml": "[{input: 1, output: 1}]", "problems/q/solutions/a.sh": "cat"}
    for name, text in (FILES | other | {"judge.yaml": ""}).items():
        (path := folder / "disk/work" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).resolve().parents[2]))
        code, said = finish(Disk(folder / "disk").start("run q"))
    assert code == 0, said
    shutil.rmtree(folder / "disk/work/problems/q")
    return folder / "disk"


@pytest.fixture(scope="module")
def clean_runs():
    return {}


@pytest.fixture
def disk(fault, tmp_path, unshare):
    (path := tmp_path / "disk").mkdir()
    if fault == "full":
        with small_disk(path, unshare) as small:
            yield small
    else:
        yield Disk(path)


@pytest.mark.parametrize("fault", ["SIGKILL", "SIGINT", "SIGSTOP", "full"])
@pytest.mark.parametrize("name", COMMANDS)
def test_one_more_command_gives_the_results_of_a_clean_run(name, fault, disk, template, clean_runs):
    command = COMMANDS[name]
    if name not in clean_runs:
        disk.reset(template)
        before = disk.state()
        code, said = finish(disk.start(command))
        assert code == 0 and disk.state() != before, said
        clean_runs[name] = before, disk.state(), disk.log.read_text().splitlines()
    before, clean, steps = clean_runs[name]
    # Most steps are in the cache, so those at the user's files are drawn more often.
    weights = [4 if ".judge-saving" in step else 1 for step in steps]
    rng = random.Random(f"{name} {fault}")
    for index, step in enumerate(rng.choices(range(len(steps)), weights, k=MOMENTS)):
        amount = rng.choice([0, 0, 4096, 12288, 20480])
        moment = f"{fault} at step {step} ({steps[step]}), with {amount}"
        disk.reset(template)
        if fault == "SIGSTOP" and index % 2 == 0:
            moment = "SIGSTOP while a solution runs"
            stop_during_a_run(process := disk.start(command))
        else:
            process = disk.start(command, fault, step, amount)
        if fault == "SIGSTOP":
            keep_frozen(process)
        code, said = finish(process)
        # Threads may make a few steps more or fewer, so the very last may never come.
        assert disk.log.read_text() or step > 0.9 * len(steps), moment
        (disk.seen_at / "filler").unlink(missing_ok=True)

        state = disk.state()
        if fault == "SIGSTOP" or code == 0:
            assert (code, _visible(state)) == (0, clean), f"{moment}\n{said}"
        assert code not in (1, 2), f"{moment}\n{said}"
        _check_nothing_is_lost(before, state, clean, moment)

        code, said = finish(disk.start(command))
        assert (code, disk.state()) == (0, clean), f"{moment}\n{said}"


def _visible(state):
    return {name: content for name, content in state.items() if ".judge-saving" not in name}


def _check_nothing_is_lost(before, state, clean, moment):
    def package(files):
        return {name: content for name, content in files.items() if name.startswith("out/")}

    assert package(state) in (package(before), package(clean)), moment
    results = [*state["results.jsonl"], *state.get("results.jsonl.removed", [])]
    assert ("left", "AC", 100) in results, moment
    # These may be whole and yet differ, by saying JE or by lacking results.
    may_differ = ("report.json", "results.jsonl", "grades.csv")
    for name in {*before, *_visible(state)}.difference(may_differ):
        assert state.get(name) in (before.get(name), clean.get(name)), f"{moment}: {name}"
    assert "report.json" in state and state["grades.csv"].endswith(b"\r\n"), moment
