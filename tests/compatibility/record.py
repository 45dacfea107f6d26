"""Records the files of a release: python -m tests.compatibility.record CHECKOUT NAME

They go to fixtures/NAME, and are never edited afterwards.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.compatibility import interface

READ = "read n; read -a a;"
FILES = {
    "judge.yaml": "limits: {time: 5s}",
    "problems/total/problem.yaml": """\
title: Total
input:
  - N: int(1, 16)
  - A: ints(N, 0, 9)
groups:
  small: {points: 40, where: N <= 2}
  full: {points: 60, includes: [small]}
solutions:
  first_two.sh: {full: WA}""",
    "problems/total/cases.yaml": """\
- {name: pair, input: "2\\n1 2", output: 3, sample: true}
- {name: triple, input: "3\\n1 2 3"}
- {name: drawn, random: {count: 2}}""",
    "problems/total/solutions/sum.py": "input()\nprint(sum(map(int, input().split())))",
    "problems/total/solutions/first_two.sh": f"{READ} echo $((a[0] + a[1]))",
    "class/al/total.sh": f"{READ} s=0; for x in ${{a[@]}}; do ((s += x)); done; echo $s",
    "class/bo/total.sh": f"{READ} echo $((a[0] + a[1] + a[2]))",
    "class/cy/total.sh": "echo 3",
}
STEPS = [
    "submit total class/al/total.sh --save --name loop",
    "submit total class/bo/total.sh --save --name first_three",
    "stress total class/cy/total.sh --seed 1 --save",
    "run --json-file run.json",
    "submit total class/bo/total.sh --json-file submit.json",
    "grade --submissions class --out results.jsonl --csv grades.csv -j 1",
]


def record(checkout, target):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "workspace")
        interface.write(folder, FILES)
        for step in STEPS:
            done = interface.python(checkout, folder, "-m", "judge", *step.split())
            assert done.returncode in (0, 1), done.stderr
        _remove_machine(folder)
        shutil.copytree(folder, target / "workspace")
        outputs = {
            name: interface.json_output(checkout, folder, name) for name in interface.JSON_COMMANDS
        }
    for name, content in (("json", outputs), ("options", interface.options(checkout))):
        (target / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


def _remove_machine(folder):
    """Takes out the names of the host and of its processor."""
    changes = {
        "results.jsonl": {"worker": "worker"},
        "run.json": {"machine": {"system": "Linux", "processor": "processor", "cores": 2}},
    }
    changes["submit.json"] = changes["run.json"]
    for name, change in changes.items():
        documents = [json.loads(line) | change for line in (folder / name).read_text().splitlines()]
        lines = [json.dumps(each, separators=(",", ":")) + "\n" for each in documents]
        (folder / name).write_text("".join(lines))


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute(), Path(__file__).parent / "fixtures" / sys.argv[2])
