import json
import signal
import subprocess
import sys
import threading

import pytest


@pytest.fixture
def watch(root):
    """Starts a command, and gives a function that returns the output of its next round."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "judge", *arguments, "--watch"]
        process = subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, encoding="utf-8")
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        started.append((process, watchdog))

        def next_round():
            lines = []
            for line in process.stdout:
                if line.startswith("watching for changes"):
                    return "".join(lines)
                lines.append(line)
            pytest.fail("the judge stopped:\n" + "".join(lines))

        return next_round

    yield start
    for process, watchdog in started:
        process.send_signal(signal.SIGTERM)
        process.communicate()
        watchdog.cancel()
        assert process.returncode == 130


def save(path, text):
    """As editors do: a new file takes the old one's place."""
    path.with_name(".saving").write_text(text)
    path.with_name(".saving").replace(path)


def test_run_rejudges_only_what_changed_and_survives_a_mistake(watch, root):
    report = root / "problems/sum/report.json"
    next_round = watch("run", "sum", "--fresh", "--json-file", report)
    assert "2 solutions as expected" in next_round()

    save(root / "problems/sum/solutions/wrong.py", f"print(0)  # {root}")
    shown = next_round()
    assert "changed: problems/sum/solutions/wrong.py\n" in shown and "got WA on tiny" in shown
    solutions = json.loads(report.read_text())["problems"][0]["solutions"]
    cached = {each["name"]: {case["cached"] for case in each["cases"]} for each in solutions}
    assert cached == {"right.py": {True}, "wrong.py": {False}}

    save(root / "problems/sum/problem.yaml", "grups: {}")
    assert "error: problems/sum/problem.yaml:1" in next_round()
    save(
        root / "problems/sum/problem.yaml",
        "groups: {small: 1, large: 1}\nsolutions: {wrong.py: WA}",
    )
    assert "2 solutions as expected" in next_round()

    (root / "inbox/sum").mkdir()
    (root / "inbox/good.py").rename(root / "inbox/sum/good.py")
    (root / "inbox").rename(root / "solutions")
    assert "3 solutions as expected" in next_round()


def test_submit_follows_the_file_and_its_modules(watch, root, workspace):
    workspace({"inbox/mine.py": "from part import N\nprint(N)", "inbox/part.py": "N = 0"})
    next_round = watch("submit", "sum", "inbox/mine.py", "--samples")
    assert "mine.py: WA on tiny" in next_round()
    save(root / "inbox/unrelated.py", "")
    save(root / "inbox/part.py", "N = 3")
    shown = next_round()
    assert "changed: inbox/part.py\n" in shown and "mine.py: AC on 1 sample" in shown
