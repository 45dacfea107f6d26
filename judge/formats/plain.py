"""A folder of NAME.in and NAME.out or NAME.ans, as online-judge-tools saves them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from judge.errors import InvalidInput, Place
from judge.formats.native.problem import DESCRIBING_KEYS, described, read_description
from judge.formats.package import PLAIN_CASE_FOLDERS, NoTestData, Package
from judge.formats.sources import is_module, read_program
from judge.languages import Language, language_of
from judge.model.problem import Case, Judging, Problem, Solution
from judge.model.program import Limits
from judge.model.scoring import Group
from judge.text import natural_key

_GROUP = "all"
_TRUSTED = ("brute", "naive")
_TOOL = re.compile(r"(gen|generate|generator|check|checker|judge|validator|interactor)(?![a-z])")


def read_plain(folder: Path, languages: Mapping[str, Language], limits: Limits) -> Problem | None:
    """The cases are in the folder or in its `test`; the programs in the folder are solutions."""
    inputs = next(filter(None, (_files(folder / name, ".in") for name in PLAIN_CASE_FOLDERS)), None)
    if not inputs:
        return None
    package = Package(folder)
    cases = []
    for path in inputs:
        answers = [a for end in (".ans", ".out") if os.path.lexists(a := path.with_suffix(end))]
        if not answers:
            package.warn(path, f"not judged: there is no {path.stem}.out or {path.stem}.ans")
            continue
        if len(answers) > 1:
            package.warn(answers[1], f"ignored: {answers[0].name} is the answer")
        data, answer = package.file(path), package.file(answers[0])
        sample = path.stem.lower().startswith(("sample", "example"))
        cases.append(Case(path.stem, data, answer, (_GROUP,), sample, Place(path)))
    if not cases:
        fix = f"save the right output as {inputs[0].stem}.out"
        raise NoTestData("no input here has an answer", fix, Place(inputs[0]))
    named = folder.parent if folder.name in PLAIN_CASE_FOLDERS else folder
    problem = Problem(named.name or folder.name, folder, tuple(cases), (Group(_GROUP, 100),))
    problem = described(problem, read_description(folder, DESCRIBING_KEYS), limits, languages)
    return replace(
        problem,
        format="plain",
        solutions=_solutions(package, problem.judging, languages),
        private_paths=tuple(package.outside),
        warnings=tuple(package.warnings),
        case_folder=inputs[0].parent,
    )


def _files(folder: Path, suffix: str = "") -> list[Path]:
    """Without hidden files and editors' backups."""
    try:
        names = os.listdir(folder) if os.path.isdir(folder) else []
    except OSError as error:
        cause = f"cannot read the folder: {error.strerror}"
        raise InvalidInput(cause, "check its permissions", Place(folder)) from error
    kept = [name for name in names if name.endswith(suffix) and not name.startswith((".", "#"))]
    ordered = sorted(kept, key=lambda name: natural_key(name.removesuffix(suffix)))
    return [folder / name for name in ordered if not os.path.isdir(folder / name)]


def _solutions(
    package: Package, judging: Judging, languages: Mapping[str, Language]
) -> tuple[Solution, ...]:
    jury = {each.program.origin for each in judging.programs}
    programs = []
    for path in _files(package.root):
        if not language_of(path.name, languages) or path in jury:
            continue
        if _TOOL.match(path.stem.lower()):
            package.warn(
                path, "not judged: its name is that of a generator or a checker", aside=True
            )
        else:
            programs.append(read_program(path, languages))
    imported = {name for program in programs for name in program.files if name != program.name}
    return tuple(
        Solution(program.name, program, reference=program.name.lower().startswith(_TRUSTED))
        for program in programs
        if not (program.name in imported and is_module(program, languages[program.language]))
    )
