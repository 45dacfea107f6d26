"""Making a program of a solution that only defines a function."""

import posixpath
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.languages.outline.python import Python
from judge.model.program import Program

_CALLER = "call-function.py"
"""No import can name a file with a hyphen."""


def with_caller(program: Program, own: str, function: str) -> Program:
    """The program with an entry file that calls a function of its file `own`."""
    if program.language not in ("python", "pypy"):
        why = f"this problem calls the Python function {function}, so a solution must be in Python"
        return replace(program, refusal=why)
    folder, name = posixpath.split(own)
    # A solution called random.py must not be what the caller imports.
    name = Python(data.read(program.files[own])).required_name(name) or name
    called, caller = (posixpath.join(folder, each) for each in (name, _CALLER))
    files = {called if known == own else known: each for known, each in program.files.items()}
    files[caller] = _caller_source() + f"\n\ncall({name!a}, {function!a})\n".encode()
    others = (source for source in program.sources if source not in (own, caller))
    return replace(program, files=files, sources=(caller, called, *others), called=called)


@cache
def _caller_source() -> bytes:
    return Path(__file__).with_name("function_caller.py").read_bytes()
