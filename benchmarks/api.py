"""What `Judge.submit` costs beside `judge grade`, and whether it leaks: `python -m benchmarks.api`.

Both judge the same sources, which all differ, on the same cases, each with an empty cache but for
a warm-up. The sources are the quickest possible, so the overheads show as much as they can.
"""

import argparse
import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

import judge

ROOT = Path(__file__).resolve().parent.parent
CASES = [{"input": "1 2", "output": "3"}, {"input": "30 40", "output": "70"}]
PROGRAMS = [
    ("read a b; echo $((a + b))", "AC"),
    ("read a b; echo $((b + a))", "AC"),
    ("read a b; echo $((a - b))", "WA"),
    ("exit 1", "RE"),
    ("if", "CE"),
]
WARM_UP = 100


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    """Of this process and all that it started."""


class Held(NamedTuple):
    descriptors: int
    children: int
    threads: int
    memory_mib: float


def sources(numbers):
    return [PROGRAMS[n % len(PROGRAMS)][0] + "\n" + f"# {n:08}\n" * 100 for n in numbers]


def clocks():
    """A launcher's programs count towards it while it lives, and towards its parent afterwards."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return Cost(time.monotonic(), sum(sum(member.cpu_times()[:4]) for member in family))


def since(before):
    return Cost(*(now - then for now, then in zip(clocks(), before, strict=True)))


def held():
    gc.collect()
    own = psutil.Process()
    memory_mib = round(own.memory_info().rss / 2**20, 1)
    return Held(own.num_fds(), len(own.children(recursive=True)), own.num_threads(), memory_mib)


def by_grade(root, codes):
    with (root / "all.jsonl").open("w") as sink:
        for n, code in enumerate(codes):
            row = {"id": n, "problem": "add", "language": "bash", "code": code}
            print(json.dumps(row), file=sink)
    (out := root / "results.jsonl").unlink(missing_ok=True)
    before = clocks()
    done = subprocess.run(
        [sys.executable, "-m", "judge", "grade", "--submissions", "all.jsonl", "--out", out],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    cost = since(before)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = sorted(map(json.loads, out.read_text().splitlines()), key=lambda row: int(row["id"]))
    return [row["verdict"] for row in rows], cost


def submit_all(j, problem, codes, threads):
    def verdict(code):
        return j.submit(problem, code=code, language="bash").verdict

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(verdict, codes))


def by_api(root, codes, threads):
    """Opening and closing the `Judge` count, as starting the command does."""
    before = clocks()
    with judge.Judge(root) as j:
        verdicts = submit_all(j, j.define("add", CASES), codes, threads)
    return verdicts, since(before)


def compare(root, options):
    """The two take turns, and the ratios are medians."""
    numbers, pairs = range(options.size), []
    codes, expected = sources(numbers), [PROGRAMS[n % len(PROGRAMS)][1] for n in numbers]
    ways = {
        "grade": lambda codes: by_grade(root, codes),
        "submit": lambda codes: by_api(root, codes, options.threads),
    }
    for turn in range(options.rounds):
        costs = []
        for name, way in ways.items():
            os.environ["JUDGE_CACHE_DIR"] = str(root / f".cache-{name}-{turn}")
            way(sources(range(-10, 0)))
            verdicts, cost = way(codes)
            assert verdicts == expected, f"{name} gave {Counter(verdicts)}"
            load = os.getloadavg()[0]
            print(f"{name:>6}: {cost.wall_s:5.2f} s, {cost.cpu_s:5.2f} s of CPU (load {load:.1f})")
            costs.append(cost)
        pairs.append(costs)
    wall = statistics.median(api.wall_s / grade.wall_s for grade, api in pairs)
    cpu = statistics.median(api.cpu_s / grade.cpu_s for grade, api in pairs)
    print(f"Both gave the expected verdicts: {dict(Counter(expected))}")
    print(f"submit takes {wall:.2f}× the time of grade, and {cpu:.2f}× the CPU (at most 1.3)")


def leaks(root, options):
    os.environ["JUDGE_CACHE_DIR"] = str(root / ".cache")
    codes, states = sources(range(options.size)), {"before the Judge": held()}
    with judge.Judge(root) as j:
        problem = j.define("add", CASES)
        submit_all(j, problem, sources(range(-WARM_UP, 0)), options.threads)
        states[f"after {WARM_UP} calls"] = held()
        submit_all(j, problem, codes, options.threads)
        states[f"after {options.size:,} more"] = held()
    states["after closing"] = held()
    for when, state in states.items():
        print(f"{when:>18}: {state}")
    first, warm, used, closed = states.values()
    assert used[:2] == warm[:2] and closed[:2] == first[:2], "descriptors or children are left"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="submissions")
    parser.add_argument("--threads", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "problems/add").mkdir(parents=True)
        (root / "judge.yaml").touch()
        (root / "problems/add/cases.yaml").write_text(json.dumps(CASES))
        leaks(root, options)  # first, while this process has not grown for other reasons
        compare(root, options)


if __name__ == "__main__":
    main()
