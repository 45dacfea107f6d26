"""Does --baseline tell noise from a slowdown?

Takes a baseline, judges the same solutions afresh many times beside busy processes, and then
judges them with ten times the work. Exits 1 unless only the last run reports anything.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = {
    "loop.py": "n = int(input())\nfor _ in range(n * 200_000 * WORK):\n    pass\nprint(n)\n",
    "loop.c": """#include <stdio.h>
int main(void) {
    int n;
    scanf("%d", &n);
    for (volatile long i = 0; i < n * 4000000L * WORK; i++) {}
    printf("%d", n);
}
""",
    "Loop.java": """public class Loop {
    static volatile long count;
    public static void main(String[] arguments) throws Exception {
        int n = System.in.read() - '0';
        while (count < n * 6000000L * WORK) count++;
        System.out.println(n);
    }
}
""",
}
NEEDS = {"loop.c": "gcc", "Loop.java": "javac"}
SPIN = "import sys, time\nend = time.time() + float(sys.argv[1])\nwhile time.time() < end: pass"


def write_problem(root: Path, work: int) -> list[str]:
    folder = root / "problems/loop"
    (folder / "solutions").mkdir(parents=True, exist_ok=True)
    (root / "judge.yaml").write_text("limits: {time: 10s}\n")
    (folder / "cases.yaml").write_text("- {input: 0, output: 0}\n- {input: 5, output: 5}\n")
    names = [name for name in SOURCES if name not in NEEDS or shutil.which(NEEDS[name])]
    for name in names:
        (folder / "solutions" / name).write_text(SOURCES[name].replace("WORK", str(work)))
    return names


def judge(root: Path, *flags: str) -> dict:
    command = [sys.executable, "-m", "judge", "run", str(root), "--fresh", "--json", *flags]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


def slowest_s(report: dict) -> dict[str, float]:
    solutions = report["problems"][0]["solutions"]
    return {each["name"]: max(case["cpu_s"] for case in each["cases"]) for each in solutions}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reruns", type=int, default=50)
    parser.add_argument("--spinners", type=int, default=2 * (os.cpu_count() or 1))
    parser.add_argument("--spin-s", type=float, default=60, help="when the spinners stop")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root, baseline = Path(folder), f"{folder}/baseline.json"
        names = write_problem(root, work=1)
        first = slowest_s(judge(root, "--json-file", baseline))
        spin = [sys.executable, "-c", SPIN, str(options.spin_s)]
        spinners = [subprocess.Popen(spin) for _ in range(options.spinners)]
        reports, loads = [], []
        try:
            for _ in range(options.reruns):
                reports.append(judge(root, "--baseline", baseline))
                loads.append(os.getloadavg()[0])
        finally:
            for spinner in spinners:
                spinner.kill()
                spinner.wait()
        write_problem(root, work=10)
        slower = judge(root, "--baseline", baseline)["changes"]["found"]

    false_alarms = [change for report in reports for change in report["changes"]["found"]]
    print(f"load {min(loads):.1f} to {max(loads):.1f} on {os.cpu_count()} cores")
    for name, cpu_s in first.items():
        ratios = [slowest_s(report)[name] / cpu_s for report in reports]
        print(f"{name}: {cpu_s * 1000:.0f} ms, then {min(ratios):.2f}× to {max(ratios):.2f}× that")
    print(f"{len(false_alarms)} changes reported in {options.reruns} unchanged reruns")
    for change in (*false_alarms, *slower):
        print(f"{change['kind']}: {change['solution']}: {change['message']}")
    caught = {change["solution"] for change in slower if change["kind"] == "regression"}
    return 0 if caught == set(names) and not false_alarms else 1


if __name__ == "__main__":
    sys.exit(main())
