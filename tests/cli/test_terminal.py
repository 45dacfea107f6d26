"""The commands as a user sees them."""

import os
import pty
import shlex
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from judge import __version__
from judge.report.terminal.layout import cells
from tests.helpers import eventually

FILES = {
    "problems/p/cases.yaml": (
        "- {name: 'odd [1]*', input: 1 2, output: 3}\n- {input: 0 0, output: 0}"
    ),
    "problems/p/solutions/good.py": "print(sum(map(int, input().split())))",
    "problems/p/solutions/it's bad.py": """
        import sys
        print("thinking \\x1b[2J", file=sys.stderr)
        print(max(input().split()))
    """,
}


def test_failure_shows_all_that_is_needed_and_its_command_reruns_it(judge, workspace):
    workspace(FILES)
    done = judge("run")
    assert done.returncode == 1
    for part in (
        "expected AC, got WA on odd [1]*",
        "cases.yaml:1",
        "    1 2\n",
        "1 ▸ 3",
        "1 ▸ 2",
        r"thinking \x1b[2J",
    ):
        assert part in done.stdout
    assert "\x1b" not in done.stdout
    words = shlex.split(done.stdout.partition("rerun: ")[2].partition("\n")[0])
    again = judge(*words[words.index("run") :], "--json")
    assert [(name, len(each["cases"])) for name, each in again.solutions.items()] == [
        ("it's bad.py", 1)
    ]


def test_500_cases_fit_80_columns(judge, workspace):
    cases = (f"- {{group: 群{n // 200}, input: {n}, output: {n}}}\n" for n in range(500))
    workspace(
        {
            "problems/p/problem.yaml": "title: "
            + "長い題名" * 20
            + "\ngroups: {群0: 1, 群1: 1, 群2: 1}",
            "problems/p/cases.yaml": "".join(cases),
            f"problems/p/solutions/{'long' * 20}.sh": (
                "read n; ((n == 222)) && seq -s ' ' 999 || echo $n"
            ),
        }
    )
    to_copy = ("rerun:", ": {群1: WA}")
    lines = [line for line in judge("run").stdout.splitlines() if not any(map(line.count, to_copy))]
    assert max(map(cells, lines)) <= 80
    assert len(lines) < 35
    assert any("." * 22 + "W." in line for line in lines)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal(workspace, no_color):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    argv = [sys.executable, "-m", "judge", "run"]
    with subprocess.Popen(
        argv, cwd=workspace(FILES), env=env, stdout=theirs, stderr=subprocess.DEVNULL
    ):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert b"good.py" in shown
    assert (b"\x1b[" in shown) == (not no_color)


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["run", "q"], "no problem 'q'"),
        (["run", "--solution", "god.py"], "did you mean 'good.py'"),
        (["run", "--case", "none*"], "matches nothing"),
        (["run", "-j", "0"], "--jobs"),
        (["rnu"], "did you mean 'run'"),
    ],
)
def test_wrong_usage(judge, workspace, arguments, words):
    workspace(FILES)
    done = judge(*arguments)
    assert done.returncode == 2
    assert words in done.stderr


def test_problem_by_path_uses_its_own_workspace(judge, workspace, tmp_path):
    files = {
        "judge.yaml": "limits: {time: 7s}",
        "testcases/p/1.in": "1 1",
        "testcases/p/1.ans": "2",
    }
    workspace(FILES | files, tmp_path / "elsewhere")
    assert "3 cases, 7 s" in judge("run", "elsewhere/problems/p").stdout


def test_examples_outside_a_workspace_and_init(judge, tmp_path):
    assert "bundled examples" in judge("list").stdout
    shown = judge("show", "tenka").stdout
    assert all(
        part in shown for part in ("天下一二三パズル", "1 ≤ M ≤ 10^6", "3 1\n  output\n    8")
    )
    assert judge("init", "w").returncode == 0
    (statement := tmp_path / "w/problems/tenka/statement.md").write_text("# Mine &#27;[2J\x1b")
    assert "Left as they were" in judge("init", "w").stdout
    assert statement.read_text().startswith("# Mine")
    assert "\x1b" not in judge("show", "tenka", cwd=tmp_path / "w").stdout
    listed = judge("list", "--json", cwd=tmp_path / "w/problems").json["problems"]
    assert {"tenka": 120, "ox": 100, "magic": 100}.items() <= {
        p["id"]: p["max_score"] for p in listed
    }.items()
    assert judge("--version").stdout == f"judge {__version__}\n"


def test_doctor(judge, workspace, tmp_path):
    (tmp_path / "bin").mkdir()
    workspace({"judge.yaml": "languages: {pypy: {run: [/bin/false, '{source}']}}"})
    done = judge("doctor", "--json", env={"PATH": tmp_path / "bin"})
    languages = {check["name"]: check for check in done.json["languages"]}
    assert done.returncode == 3
    assert [languages[name]["status"] for name in ("python", "pypy", "go")] == [
        "ok",
        "broken",
        "missing",
    ]
    assert "apt install golang-go" in languages["go"]["fix"]


@pytest.mark.parametrize("runner", ["native", "portable"])
@pytest.mark.parametrize(
    "number, code", [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_nothing_outlives_the_judge(workspace, judge, runner, number, code):
    root = workspace(
        {
            "judge.yaml": f"limits: {{time: 30s}}\nrunner: {runner}\njobs: 1",
            "problems/p/cases.yaml": (
                f"- {{name: quick, input: 0 {code} {number}, "
                f"output: ok}}\n- {{input: 40, output: ok}}"
            ),
            "problems/p/solutions/a.sh": (
                "read n rest; ((n)) && { setsid sleep $n & sleep $n; }; echo ok"
            ),
        }
    )
    argv = [sys.executable, "-m", "judge", "run"]
    with subprocess.Popen(argv, cwd=root, stderr=subprocess.PIPE) as process:

        def both_asleep():
            with suppress(psutil.Error):
                family = psutil.Process(process.pid).children(recursive=True)
                return sum(member.name() == "sleep" for member in family) == 2 and family

        family = eventually(both_asleep)
        process.send_signal(number)
        assert process.wait() == code
        assert b"Traceback" not in process.stderr.read()

    def gone(member):
        with suppress(psutil.NoSuchProcess):
            return not member.is_running() or member.status() == psutil.STATUS_ZOMBIE
        return True

    eventually(lambda: all(map(gone, family)), patience_s=0 if code == 130 else 20)
    (quick,) = judge("run", "--case", "quick", "--json").solutions["a.sh"]["cases"]
    assert quick["verdict"] == "AC"
    assert quick["cached"] or number == signal.SIGKILL
