"""Inputs tried a second by `judge stress` and by `oj generate-input --hack-actual`.

Both compare the same two correct C++ programs on arrays of up to 10 numbers, with as many jobs as
there are cores. `oj` needs a generator: it gets one in Python, as its manual shows, and one in
C++. Start-up and compiling are not counted for either tool. `stress` also compares two programs
in Python.

    python -m benchmarks.stress_throughput [--oj PATH] [--seconds 5]
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.speed_peers import offline_environment

SPEC = "input:\n  - N: int(1, 10)\n  - A: ints(N, 1, 1000)\n"
SOLUTION = """#include <cstdio>
int main() {
    int n, sum = %d;
    std::scanf("%%d", &n);
    for (int x; n-- && std::scanf("%%d", &x) == 1;) sum += x;
    std::printf("%%d\\n", sum - %d);
}
"""
FILES = {
    "judge.yaml": "",
    "problems/sum/problem.yaml": SPEC,
    "problems/sum/solutions/right.cpp": SOLUTION % (0, 0),
    "other.cpp": SOLUTION % (1, 1),
    "right.py": "input()\nprint(sum(map(int, input().split())))\n",
    "other.py": "n = int(input())\nprint(sum(int(x) for x in input().split()[:n]))\n",
    "generate.py": "import random\nn = random.randint(1, 10)\n"
    "print(n)\nprint(*(random.randint(1, 1000) for _ in range(n)))\n",
    "generate.cpp": """#include <cstdio>
#include <random>
int main() {
    std::random_device random;
    int n = random() % 10 + 1;
    std::printf("%d\\n", n);
    while (n--) std::printf("%d%c", random() % 1000 + 1, n ? ' ' : '\\n');
}
""",
}


def stress_rate(folder, seconds, *programs):
    command = [sys.executable, "-m", "judge", "stress", folder / "problems/sum"]
    command += [*programs, "--json", "--time", str(seconds)]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return report["tried"] / report["search_s"]


def oj_rate(oj, folder, generator, jobs, seconds):
    """It stops only when it finds a failure, so it is ended from outside and its log counted."""
    command = [oj, "generate-input", "--hack-expected", "./right", "--hack-actual", "./other"]
    command += [*(["--jobs", str(jobs)] if jobs > 1 else []), generator]
    env = offline_environment(folder)
    log = folder / "oj.log"
    with log.open("wb") as sink:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdout=sink, stderr=sink, process_group=0
        )
    try:
        while not (before := log.read_bytes().count(b"hack...")):
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.05)
        time.sleep(seconds)
        return (log.read_bytes().count(b"hack...") - before) / seconds
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oj", default="oj")
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        for source in folder.rglob("*.cpp"):
            subprocess.run(["g++", "-O2", "-w", source, "-o", folder / source.stem], check=True)
        ours = stress_rate(folder, options.seconds, folder / "other.cpp")
        print(f"judge stress: {ours:.0f} inputs/s")
        pair = folder / "other.py", "--reference", folder / "right.py"
        print(
            f"judge stress, in Python: {stress_rate(folder, options.seconds, *pair):.0f} inputs/s"
        )
        for label, generator in (
            ("Python", f"{sys.executable} generate.py"),
            ("C++", "./generate"),
        ):
            for jobs in sorted({1, os.cpu_count() or 1}):
                theirs = oj_rate(options.oj, folder, generator, jobs, options.seconds)
                print(f"oj -j {jobs}, {label} generator: {theirs:.0f}/s, ratio {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
