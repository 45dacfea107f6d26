"""Files and exit codes do not depend on what becomes of the standard streams."""

import os
import subprocess
import sys

import pytest


def run(root, command, redirection=""):
    """With no redirection, both outputs go to a pipe that nobody reads any more."""
    reading, writing = os.pipe()
    os.close(reading)
    script = f'exec "$0" -m judge {command} {redirection}'
    with open(writing, "wb") as pipe:
        streams = {"capture_output": True} if redirection else {"stdout": pipe, "stderr": pipe}
        return subprocess.run(
            ["sh", "-c", script, sys.executable], cwd=root, timeout=120, **streams
        )


@pytest.mark.parametrize("redirection", ["", ">&-", "2>&-", "<&- >&- 2>&-", ">/dev/full"])
def test_reports_are_written_and_files_saved(root, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    done = run(root, "submit p inbox/good.sh --save --junit j.xml --html /dev/stdout", redirection)
    assert done.returncode == 0
    assert (root / "j.xml").read_text().endswith("</testsuites>\n")
    assert "good.sh: AC" in (root / "solutions/p/expected.yaml").read_text()
    warning = b"warning: standard output is cut short: No space left on device\n"
    assert (done.stderr or b"") == warning * ("full" in redirection)


@pytest.mark.parametrize(
    ("command", "code", "made"),
    [
        ("run --json --junit j.xml", 0, "j.xml"),
        ("submit p inbox/bad.sh --save", 1, "solutions/p/bad.sh"),
        ("submit p inbox/bad.sh --watch", 1, "."),
        ("grade --submissions class --out r.jsonl --csv g.csv", 0, "g.csv"),
        ("new q", 0, "problems/q/cases.yaml"),
        ("run absent", 2, "."),
        ("run --absent", 2, "."),
        ("--help", 0, "."),
    ],
)
def test_the_exit_code_is_the_same_when_nobody_reads(root, command, code, made):
    assert run(root, command).returncode == code
    assert (root / made).exists()
