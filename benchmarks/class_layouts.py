"""Grade a real course's programs as Moodle and Canvas would pack them, and compare the results.

    python -m benchmarks.class_layouts C-PACK-IPAS year-1/lab02/ex01...

C-PACK-IPAS is a checkout of https://github.com/pmorvalho/C-Pack-IPAs. Each attempt stands for one
student. Every third is handed in as a zip with a subfolder. The exit code is 1 unless the three
layouts give the same verdicts, points and feedback.
"""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

SETTINGS = """
languages:
  c: {compile: "gcc -Wall -Wextra -Werror -ansi -pedantic -o {binary} {sources} -lm"}
"""
LAYOUTS = {
    "moodle-folders": "Student {number}_{number}_assignsubmission_file/{name}",
    "moodle-flat": "Student {number}_{number}_assignsubmission_file_{name}",
    "canvas": "student{number}_{number}_9{number}_{name}",
}


def upload(number: int, source: Path) -> tuple[str, bytes]:
    if number % 3:
        return source.name, source.read_bytes()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(source, f"work/src/{source.name}")
    return "work.zip", packed.getvalue()


def graded(folder: Path, layout: str, sources: list[Path]) -> dict[int, tuple[str, float, str]]:
    """The verdict, score and feedback of each attempt, by its number."""
    with zipfile.ZipFile(folder / f"{layout}.zip", "w") as archive:
        for number, source in enumerate(sources):
            name, content = upload(number, source)
            archive.writestr(LAYOUTS[layout].format(number=number, name=name), content)
    command = [sys.executable, "-m", "judge", "grade", "--submissions", f"{layout}.zip", "-j1"]
    command += ["--problem", "task", "--out", f"{layout}.jsonl", "--csv", f"{layout}.csv"]
    subprocess.run([*command, "--feedback", layout], cwd=folder, stdout=sys.stderr, check=True)
    with (folder / f"{layout}.csv").open(encoding="utf-8-sig", newline="") as book:
        numbers = {row["submitter"]: int(row["id"]) for row in csv.DictReader(book)}
    return {
        numbers[row["id"]]: (
            row["verdict"],
            row["score"],
            (folder / layout / row["id"] / "task.txt").read_text(),
        )
        for row in map(json.loads, (folder / f"{layout}.jsonl").read_text().splitlines())
    }


def course_verdict(source: Path) -> str:
    """The course's words for the first case that failed."""
    failures = re.findall(
        r"^(?:-|!|@@) (?:ex\w+: )?(.*)", source.with_suffix(".md").read_text(), re.MULTILINE
    )
    return failures[0] if failures else "Accepted"


def compare(checkout: Path, exercise: str) -> bool:
    sources = sorted((checkout / "all_submissions" / exercise).glob("*/*/*.c"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "judge.yaml").write_text(SETTINGS)
        (folder / "problems/task").mkdir(parents=True)
        (folder / "problems/task/problem.yaml").write_text("checker: exact\n")
        cases = folder / "testcases/task"
        shutil.copytree(checkout / "tests" / exercise.partition("/")[2], cases)
        (cases / "sample").mkdir()
        for file in list(cases.glob("*_0.*")):
            file.rename(cases / "sample" / file.name)
        first, *others = (graded(folder, layout, sources) for layout in LAYOUTS)
    equal = sum(all(each[at] == first[at] for each in others) for at in range(len(sources)))
    print(f"{exercise}: {equal} of {len(sources)} programs have equal results in every layout")
    pairs = Counter((course_verdict(each), first[at][0]) for at, each in enumerate(sources))
    for (theirs, ours), number in pairs.most_common():
        print(f"  {number} with {theirs} from the course and {ours} here")
    return equal == len(sources) > 0


if __name__ == "__main__":
    outcomes = [compare(Path(sys.argv[1]), exercise) for exercise in sys.argv[2:]]
    sys.exit(not all(outcomes))
