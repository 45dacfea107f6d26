"""Judge ICPC packages with this judge and with problemtools, and print a Markdown table.

    python -m benchmarks.packages PACKAGE...

Both start with nothing built, use every core, validate the inputs and run every submission.
problemtools is given the time limit that the judge used. Every solution that both could run must
get the same score or, where there are none, the same verdict: a folder such as
`partially_accepted` would not notice a wrong score. `verifyproblem` must be on the search path.
"""

import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

RESULT = re.compile(
    r"(\S+/\S+) \(.*?\) (?:OK[^:\n]*:|got|was fully accepted:) ([A-Z]+)(?: \(([0-9.]+)\))? ?[\[\n]"
)
OUR_WORDS = {"RTE": ("RE", "MLE", "OLE")}


def timed(command: list[str], env: dict[str, str]) -> tuple[str, str]:
    """What it printed, and a cell with its seconds on the clock and on the CPU."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(command, env=os.environ | env, stdout=subprocess.PIPE, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.stdout, f"{time.monotonic() - started:.1f} s ({cpu_s:.0f} s)"


def compared(solutions: list[dict], printed: str) -> Iterator[bool]:
    """Whether the two agree, for each solution that both ran. Differences go to standard error."""
    theirs = {name: (verdict, score) for name, verdict, score in RESULT.findall(printed)}
    for ours in solutions:
        if ours["verdict"] != "SKIP" and ours["name"] in theirs:
            verdict, score = theirs[ours["name"]]
            if score:
                same = math.isclose(float(score), ours["score"], rel_tol=1e-5)
            else:
                same = ours["verdict"] in OUR_WORDS.get(verdict, (verdict,))
            if not same or not ours["as_expected"]:
                here = f"{ours['verdict']} {ours['score']}, expected {ours['expected']}"
                print(f"{ours['name']}: {here}; problemtools: {verdict} {score}", file=sys.stderr)
            yield same


def row(package: str) -> str:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "judge", "run", package, "--json"]
        report, cold = timed(command, {"JUDGE_CACHE_DIR": cache})
        _, again = timed(command, {"JUDGE_CACHE_DIR": cache})
    (problem,) = json.loads(report)["problems"]
    command = ["verifyproblem", package, "-j", str(len(os.sched_getaffinity(0)))]
    command += ["-t", str(problem["limits"]["time_s"]), "-p", "data", "submissions"]
    printed, theirs = timed(command, {})
    ran = [each for each in problem["solutions"] if each["verdict"] != "SKIP"]
    if not (same := list(compared(ran, printed))):
        sys.exit(f"problemtools judged nothing in {package}:\n{printed}")
    cells = (
        f"`{Path(package).name}`",
        f"{sum(each['as_expected'] for each in ran)} of {len(ran)}",
        f"{sum(same)} of {len(same)}",
        cold,
        theirs,
        again.partition(" (")[0],
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    print("| Package | As expected | Same as problemtools | judge | problemtools | judge again |")
    print("|---|--:|--:|--:|--:|--:|")
    for package in sys.argv[1:]:
        print(row(package), flush=True)


if __name__ == "__main__":
    main()
