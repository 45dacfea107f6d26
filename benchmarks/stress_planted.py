"""Planted bugs: does `judge stress` find each in 20 s, and shrink it to the known minimum?

Hypothesis hunts for the same bugs in the same programs, with the same time to find them.
With --generators, `stress` has no spec, but only a plain Python generator of up to 50 items.

    python -m benchmarks.stress_planted [--seed N] [--no-hypothesis | --generators] [BUG...]
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import hypothesis
import yaml

from benchmarks.stress_bugs.generators import GENERATORS, OPENING
from benchmarks.stress_bugs.strategies import STRATEGIES

HERE = Path(__file__).parent / "stress_bugs"
FIND_S = 20
SHRINK_S = 60
SHAPES = yaml.load((HERE / "shapes.yaml").read_text(), yaml.BaseLoader)
BUGS = yaml.load((HERE / "bugs.yaml").read_text(), yaml.BaseLoader)


class Outcome(NamedTuple):
    found_s: float | None
    shrunk: str = ""


class OutOfTime(BaseException):
    """Not an Exception, which Hypothesis would take for a failure of the test."""


def body(name):
    return SHAPES[BUGS[name]["shape"]]["read"] + BUGS[name]["code"]


def program(main):
    opening = "int main(int, char** argv) {\nios::sync_with_stdio(false);\n"
    return (HERE / "common.h").read_text() + opening + main + "}\n"


def known_minimum(name):
    text = re.sub(r"(\d+)\*(\d+)", lambda m: " ".join([m[1]] * int(m[2])), BUGS[name]["minimum"])
    numbers = lambda m: " ".join(map(str, range(int(m[1]), int(m[2]) + 1)))  # noqa: E731
    return re.sub(r"(\d+)\.\.(\d+)", numbers, text).replace(" / ", "\n") + "\n"


def measure(text):
    """How many values and letters there are, and their sum of distances from zero."""
    items = re.findall(r"[0-9]+|[^\s-]", text)
    return len(items), sum(int(item) if item.isdigit() else ord(item) for item in items)


def with_stress(name, folder, options):
    problem = folder / "problems" / name
    (problem / "solutions").mkdir(parents=True)
    shape = BUGS[name]["shape"]
    spec = {"title": name} if options.generators else {"input": SHAPES[shape]["input"]}
    (problem / "problem.yaml").write_text(yaml.dump(spec, sort_keys=False))
    for path, bug in ((problem / "solutions/right.cpp", "false"), (folder / "wrong.cpp", "true")):
        path.write_text(program(f"const bool BUG = {bug};\n{body(name)}"))
    command = [sys.executable, "-m", "judge", "stress", problem, folder / "wrong.cpp", "--json"]
    command += ["--time", options.time, "--shrink-time", 3 * options.time, "--seed", options.seed]
    if options.generators:
        (folder / "gen.py").write_text(OPENING + GENERATORS[shape])
        command += ["--generator", folder / "gen.py"]
    finished = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=False)
    report = json.loads(finished.stdout)
    found = report["counterexample"]
    return Outcome(report["search_s"], found["input"]) if found else Outcome(None)


def differs(binary, name, text):
    def output(bug):
        return subprocess.run([binary, name, bug], input=text.encode(), capture_output=True).stdout

    return output("0") != output("1")


def with_hypothesis(name, binary, seed):
    start, found_s, failures = time.monotonic(), None, []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=10**9,
        deadline=None,
        database=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(STRATEGIES[BUGS[name]["shape"]])
    def hunt(text):
        nonlocal found_s
        if time.monotonic() - start > (found_s + SHRINK_S if failures else FIND_S):
            raise OutOfTime
        if differs(binary, name, text):
            found_s = found_s or time.monotonic() - start
            failures.append(text)
            raise AssertionError

    with suppress(AssertionError, OutOfTime):
        hunt()
    return Outcome(found_s, min(failures, key=measure, default=""))


def is_minimal(name, outcome):
    known = measure(known_minimum(name))
    if outcome.found_s is not None and measure(outcome.shrunk) < known:
        sys.exit(f"the known minimum of {name} is not minimal: {outcome.shrunk!r}")
    return measure(outcome.shrunk) == known


def is_near_minimal(name, outcome):
    """Whether it has at most twice the values and letters of the known minimum."""
    most = 2 * measure(known_minimum(name))[0]
    return outcome.found_s is not None and measure(outcome.shrunk)[0] <= most


def cell(name, outcome):
    if outcome.found_s is None:
        return "not found"
    size = "minimal" if is_minimal(name, outcome) else "not minimal"
    if size != "minimal":
        size += f" ({measure(outcome.shrunk)[0]} values for {measure(known_minimum(name))[0]})"
    return f"{outcome.found_s:.1f} s, {size}"


def compile_every_bug(binary):
    branches = "".join(f'if (argv[1] == "{name}"s) {{\n{body(name)}}}\n' for name in BUGS)
    source = program(f"const bool BUG = argv[2][0] == '1';\n{branches}").encode()
    subprocess.run(
        ["g++", "-O2", "-std=c++20", "-xc++", "-", "-o", binary], input=source, check=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-hypothesis", action="store_true")
    parser.add_argument("--generators", action="store_true")
    parser.add_argument("--time", type=float, default=FIND_S, help="seconds for stress to search")
    parser.add_argument("bugs", nargs="*", default=list(BUGS))
    options = parser.parse_args()
    results = {"stress": {}} | (
        {} if options.no_hypothesis or options.generators else {"Hypothesis": {}}
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder, binary = Path(temporary), Path(temporary, "every_bug")
        (folder / "judge.yaml").touch()
        if not options.generators:
            compile_every_bug(binary)
        print("| Bug |", " | ".join(results), "|\n|---|" + "---|" * len(results))
        for name in options.bugs:
            if binary.exists() and not differs(binary, name, known_minimum(name)):
                sys.exit(f"the known minimum of {name} does not fail")
            results["stress"][name] = with_stress(name, folder, options)
            if "Hypothesis" in results:
                results["Hypothesis"][name] = with_hypothesis(name, binary, options.seed)
            cells = " | ".join(cell(name, outcomes[name]) for outcomes in results.values())
            print(f"| {name.replace('_', ' ')} | {cells} |", flush=True)
    for tool, outcomes in results.items():
        found = sum(outcome.found_s is not None for outcome in outcomes.values())
        minimal = sum(is_minimal(name, outcome) for name, outcome in outcomes.items())
        near = sum(is_near_minimal(name, outcome) for name, outcome in outcomes.items())
        print(f"{tool}: found {found} of {len(outcomes)}, and shrank {minimal} to the minimum")
        print(f"{tool}: {near} are within twice the size of the minimum")


if __name__ == "__main__":
    main()
