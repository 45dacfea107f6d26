"""What a release shows to scripts: its options, and the keys of its JSON with their types.

`record.py` describes a release with these functions, and the tests describe today's code.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict

_LIST_OPTIONS = """
import json, click
from judge.cli.main import judge
context, found = click.Context(judge), {}
commands = {name: judge.get_command(context, name) for name in judge.list_commands(context)}
for name, command in ({"": judge} | commands).items():
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    found[name] = {}
    for each in command.params:
        spellings = each.opts + each.secondary_opts
        if each in arguments:
            spellings = [f"argument {arguments.index(each) + 1}"]
        for spelling in spellings:
            found[name][spelling] = {
                "type": each.type.name,
                "many": each.multiple or each.nargs == -1,
                "required": each.required,
                "choices": list(getattr(each.type, "choices", ())),
            }
print(json.dumps(found))
"""

# Between them, these fill every list and object of the documents.
JSON_COMMANDS = {
    "list": "list",
    "doctor": "doctor",
    "run": "run total --baseline run.json --solution *.py --shard 1/1",
    "run with faults": "run disputed invalid total --baseline renamed.json",
    "submit": "submit total class/bo/total.sh",
    "stress": "stress total class/cy/total.sh --seed 1 --time 600 --shrink-time 600",
    "stress with a dispute": "stress disputed --seed 1 --time 600 --shrink-time 600",
    "audit": "audit weak --time 600",
    "scale": "scale total --solution sum.py --time 600",
}
_EXTRA_FILES = {
    "problems/invalid/cases.yaml": "[",
    "problems/disputed/problem.yaml": "input: [{N: 'int(1, 2)'}]",
    "problems/disputed/cases.yaml": "[{input: 1}]",
    "problems/disputed/solutions/one.sh": "echo 1",
    "problems/disputed/solutions/two.sh": "echo 2",
    "problems/weak/problem.yaml": "input: [{N: 'int(1, 3)'}]\nlimits: {time: 200ms}\n"
    "solutions: {slow.sh: TLE}",
    "problems/weak/cases.yaml": "[{input: 1, output: 1}]",
    "problems/weak/solutions/one.c": "#include <stdio.h>\nint main(void) {\n  int n;\n"
    '  scanf("%d", &n);\n  printf("%d", n < 2 ? 1 : 0);\n}',
    "problems/weak/solutions/slow.sh": "while :; do :; done",
}
_TYPE_NAMES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def python(checkout, folder, *arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout)} | environment,
        capture_output=True,
        encoding="utf-8",
    )


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


def options(checkout):
    """By command, and then by each spelling of an option."""
    return json.loads(python(checkout, checkout, "-c", _LIST_OPTIONS).stdout)


def json_output(checkout, folder, name):
    """The exit code and the keys of one of JSON_COMMANDS, run in a copy of the workspace."""
    renamed = (folder / "run.json").read_text().replace("sum.py", "gone.py")
    write(folder, _EXTRA_FILES | {"renamed.json": renamed})
    # With no toolchain to try, `doctor` is quick. Its exit code is the machine's affair.
    environment = {"PATH": str(folder)} if name == "doctor" else {}
    words = JSON_COMMANDS[name].split()
    done = python(checkout, folder, "-m", "judge", *words, "--json", **environment)
    assert done.stdout, done.stderr
    code = None if name == "doctor" else done.returncode
    return {"exit_code": code, "keys": key_types(json.loads(done.stdout))}


def key_types(document):
    """The types found at each path, such as `.problems[].id`. A null adds no type."""
    found = defaultdict(set)

    def visit(path, value):
        found[path] |= set() if value is None else {_TYPE_NAMES[type(value)]}
        if isinstance(value, dict):
            for key, item in value.items():
                visit(f"{path}.{key}", item)
        elif isinstance(value, list):
            for item in value:
                visit(f"{path}[]", item)

    visit("", document)
    return {path: " ".join(sorted(types)) for path, types in sorted(found.items()) if path}
