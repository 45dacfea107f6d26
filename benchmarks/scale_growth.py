"""Does `judge scale` tell five kinds of growth apart?

    python -m benchmarks.scale_growth [--runs 10] [--language python|cpp]

A run is one `judge scale` on five programs that do real work. It is right only if all five are
named rightly. Exits with 1 unless nine runs in ten are.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PROBLEM = """
limits: {time: 500ms}
input:
  - N: int(1, 200000)
  - A: ints(N, 1, 10**6)
"""
PYTHON_START = "n = int(input())\n"
PYTHON_ARRAY = PYTHON_START + "a = list(map(int, input().split()))\n"
CPP = """#include <cstdio>
#include <vector>
std::vector<long long> a;
long long n, total;
long long subsets(int at, long long sum) {{
    return at == n ? sum % 7 == 0 : subsets(at + 1, sum) + subsets(at + 1, sum + a[at]);
}}
void read() {{ a.resize(n); for (auto &x : a) std::scanf("%lld", &x); }}
int main() {{ std::scanf("%lld", &n); {} std::printf("%lld\\n", total); }}
"""
PROGRAMS = {
    "python": {
        "constant.py": PYTHON_START + "print(n * (n + 1) // 2)",
        "linear.py": PYTHON_ARRAY + "print(sum(x * i % 7 for i, x in enumerate(a)))",
        "quadratic.py": PYTHON_ARRAY + "print(sum(x < y for x in a for y in a))",
        "cubic.py": PYTHON_ARRAY + "print(sum(x + y == z for x in a for y in a for z in a))",
        "exponential.py": PYTHON_ARRAY
        + "def ways(at, total):\n"
        + "    if at == n:\n"
        + "        return total % 7 == 0\n"
        + "    return ways(at + 1, total) + ways(at + 1, total + a[at])\n"
        + "print(ways(0, 0))",
    },
    "cpp": {
        "constant.cpp": CPP.format("total = n * (n + 1) / 2;"),
        "linear.cpp": CPP.format("read(); for (auto x : a) total += x % 7;"),
        "quadratic.cpp": CPP.format("read(); for (auto x : a) for (auto y : a) total += x % y;"),
        "cubic.cpp": CPP.format(
            "read(); for (auto x : a) for (auto y : a) for (auto z : a) total += (x + y) % z;"
        ),
        "exponential.cpp": CPP.format("read(); total = subsets(0, 0);"),
    },
}


def write_problem(root, programs):
    folder = root / "problems" / "growth"
    (folder / "solutions").mkdir(parents=True)
    (root / "judge.yaml").touch()
    (folder / "problem.yaml").write_text(PROBLEM)
    (folder / "cases.yaml").write_text("[]")
    for name, source in programs.items():
        (folder / "solutions" / name).write_text(source)
    return folder


def named_growth(folder, seed):
    command = [sys.executable, "-m", "judge", "scale", folder, "--json", "--seed", str(seed)]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {Path(each["name"]).stem: each["time"] for each in report["solutions"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--language", choices=PROGRAMS, action="append")
    options = parser.parse_args()
    enough = True
    for language in options.language or PROGRAMS:
        tally = Counter()
        with tempfile.TemporaryDirectory() as root:
            folder = write_problem(Path(root), PROGRAMS[language])
            for seed in range(options.runs):
                found = named_growth(folder, seed)
                wrong = {shape: said for shape, said in found.items() if said["shape"] != shape}
                tally[not wrong and len(found) == len(PROGRAMS[language])] += 1
                print(f"{language}, run {seed + 1}: {wrong or 'all five right'}", flush=True)
        print(f"{language}: {tally[True]} of {options.runs} right; load {os.getloadavg()[0]:.1f}")
        enough &= 10 * tally[True] >= 9 * options.runs
    return 0 if enough else 1


if __name__ == "__main__":
    sys.exit(main())
