"""Judge ICPC packages with this judge and with problemtools, and print a Markdown table.

    python -m benchmarks.packages PACKAGE...

Both start with nothing built, use every core, validate the inputs and run every submission.
`verifyproblem` must be on the search path.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(command: list[str], env: dict[str, str]) -> tuple[str, float, float]:
    """Its standard output, and its seconds on the clock and on the CPU."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.stdout, time.monotonic() - started, cpu_s


def row(package: str) -> str:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "judge", "run", package, "--json"]
        report, *cold = timed(command, {"JUDGE_CACHE_DIR": cache})
        _, again_s, _ = timed(command, {"JUDGE_CACHE_DIR": cache})
    jobs = str(len(os.sched_getaffinity(0)))
    _, *theirs = timed(["verifyproblem", package, "-j", jobs, "-p", "data", "submissions"], {})
    solutions = json.loads(report)["problems"][0]["solutions"]
    agreed = sum(each["as_expected"] and each["verdict"] != "SKIP" for each in solutions)
    times = " | ".join(f"{wall_s:.0f} s ({cpu_s:.0f} s)" for wall_s, cpu_s in (cold, theirs))
    return f"| {Path(package).name} | {agreed} of {len(solutions)} | {times} | {again_s:.1f} s |"


def main() -> None:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    print("| Package | As expected | judge, clock (CPU) | problemtools | judge again |")
    print("|---|--:|--:|--:|--:|")
    for package in sys.argv[1:]:
        print(row(package), flush=True)


if __name__ == "__main__":
    main()
