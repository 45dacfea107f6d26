"""A program as a solution of a problem that supplies part of every submission."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.data import read
from judge.model.problem import Problem, Solution
from judge.model.program import Program
from judge.model.scoring import ACCEPTED, Expectation

_CPP = {".cpp", ".cc", ".cxx", ".c++", ".C"}
_PYTHON = {".py", ".py3"}
_KIN = {"cpp": _CPP, "python": _PYTHON, "pypy": _PYTHON}
# The PyPy of most distributions has neither these libraries nor the match statement.
_CPYTHON_ONLY = re.compile(
    rb"^[ \t]*(?:(?:import|from)[ \t]+(?:numpy|scipy)\b|match\b.*:[ \t]*\n[ \t]+case\b)",
    re.MULTILINE,
)


def solution_for(
    problem: Problem,
    program: Program,
    name: str | None = None,
    expectation: Expectation = ACCEPTED,
    reference: bool = False,
) -> Solution:
    """Lays the problem's shared files over the program, and picks the Python that it assumes."""
    language = "python" if program.language == "pypy" else program.language
    if shared := problem.shared_files.get(language, problem.shared_files.get("default")):
        suffixes = _KIN.get(language, {PurePosixPath(name).suffix for name in program.sources})
        added = [file for file in shared if PurePosixPath(file).suffix in suffixes]
        driver = main_file(added)
        sources = dict.fromkeys([driver] if driver else []) | dict.fromkeys(program.sources)
        program = replace(
            program,
            files=program.files | shared,
            sources=tuple(sources | dict.fromkeys(added)),
            main_class=None if driver else program.main_class,
        )
    if program.language == "python" != problem.python and not needs_cpython(program):
        program = replace(program, language=problem.python)
    return Solution(name or program.name, program, expectation, reference)


def needs_cpython(program: Program) -> bool:
    modules = (each for name, each in program.files.items() if name.endswith(tuple(_PYTHON)))
    return any(_CPYTHON_ONLY.search(read(module)) for module in modules)


def main_file(sources: Iterable[str]) -> str | None:
    """The source whose name makes it the entry point: `__main__.py`, `Main.java`, `main.js`."""
    named = [s for s in sources if PurePosixPath(s).stem.lower() in ("__main__", "main")]
    return min(named, key=lambda name: (name.count("/"), "__main__" not in name), default=None)
