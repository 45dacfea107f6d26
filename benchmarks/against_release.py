"""This checkout and an earlier commit on the same work, in turns.

usage: python -m benchmarks.against_release [--commit 7eb48de] [--rounds N] [WORK]...

Each figure is the median wall time of the whole command, with 2 jobs and the sandbox on. `grade`
meets every submission for the first time. `stress` is measured by the inputs that it tries.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
IMPORTS = (
    "import sys, math, heapq, bisect, itertools, functools, random, re\n"
    "from collections import Counter, defaultdict, deque\n"
)
SUM = IMPORTS + "input()\nprint(sum(map(int, input().split())) + {})\n"
SPEC = "input:\n  - N: int(1, 10)\n  - A: ints(N, 1, 1000)\n"
SUBMISSIONS, STRESS_S = 50, 5
_serials = itertools.count()


class Version:
    """A checkout of the judge, with a workspace and a cache of its own."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder / "workspace"
        self.env = os.environ | {
            "JUDGE_CACHE_DIR": str(folder / "cache"),
            "PYTHONPATH": str(source),
        }
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.write("judge.yaml", "sandbox: required\n")
        self.write("other.py", SUM.format("0 * 1"))
        for name, count in (("many", 20), ("one", 1)):
            cases = [{"input": f"2\n{n} 1\n", "output": f"{n + 1}\n"} for n in range(count)]
            self.write(f"problems/{name}/cases.yaml", json.dumps(cases))
            self.write(f"problems/{name}/problem.yaml", SPEC.replace("1, 1000", "0, 1000"))
            self.write(f"problems/{name}/solutions/right.py", SUM.format(0))
        self.judge("run")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def judge(self, *arguments: str) -> bytes:
        argv = [sys.executable, "-m", "judge", *arguments, "-j2"]
        return subprocess.check_output(argv, cwd=self.folder, env=self.env, stderr=subprocess.PIPE)

    def timed(self, *arguments: str) -> float:
        started_s = time.perf_counter()
        self.judge(*arguments)
        return time.perf_counter() - started_s

    def stress(self) -> float:
        """Seconds for 1,000 inputs."""
        started_s = time.perf_counter()
        report = self.judge("stress", "one", "other.py", "--json", "--time", str(STRESS_S))
        return (time.perf_counter() - started_s) / int(json.loads(report)["tried"]) * 1000

    def grade(self, problem: str, verdict: str) -> float:
        shutil.rmtree(self.folder / "class", ignore_errors=True)
        for serial in itertools.islice(_serials, SUBMISSIONS):
            source = SUM.format(int(verdict != "AC")) + f"# {serial}\n"
            self.write(f"class/student{serial}/{problem}.py", source)
        results = self.folder / f"results{serial}.jsonl"
        seconds = self.timed("grade", "--submissions", "class", "--out", str(results))
        lines = map(json.loads, results.read_text().splitlines())
        if [line["verdict"] for line in lines if "verdict" in line] != [verdict] * SUBMISSIONS:
            raise SystemExit(f"not every submission was {verdict}")
        return seconds


WORK: dict[str, Callable[[Version], float]] = {
    "stress": Version.stress,
    "grade": partial(Version.grade, problem="many", verdict="AC"),
    "grade-one-case": partial(Version.grade, problem="one", verdict="AC"),
    "grade-all-wrong": partial(Version.grade, problem="many", verdict="WA"),
    "cached-run": lambda version: version.timed("run", "one"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default="7eb48de")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("work", nargs="*", default=list(WORK))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", options.commit, "judge"], cwd=ROOT)
        (source := folder / "source").mkdir()
        subprocess.run(["tar", "-xC", source], input=archive, check=True)
        versions = Version(source, folder / "then"), Version(ROOT, folder / "now")
        for work in options.work:
            rounds = options.rounds * (7 if work == "cached-run" else 1)
            times = [list(map(WORK[work], versions)) for _ in range(rounds)]
            then, now = map(statistics.median, zip(*times, strict=True))
            print(f"{work}: {then:.3f} s then, {now:.3f} s now, {then / now:.2f}× as fast")


if __name__ == "__main__":
    main()
