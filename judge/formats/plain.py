"""A folder of NAME.in and NAME.out or NAME.ans, as online-judge-tools saves them."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge.errors import InvalidInput, Place
from judge.formats.package import PLAIN_CASE_FOLDERS, NoTestData, Package
from judge.formats.programs.graders import completed
from judge.formats.programs.read import hidden_from_submissions, read_programs
from judge.formats.yaml.problem import DESCRIBING_KEYS, described, read_description
from judge.languages import Language, language_of
from judge.model.expectations import Group
from judge.model.problem import Case, Problem, Solution
from judge.model.program import Limits
from judge.text import natural_key

_GROUP = "all"
_TRUSTED = ("brute", "naive")
_TOOL = re.compile(r"(gen|generate|generator|check|checker|judge|validator|interactor)(?![a-z])")


def read_plain(folder: Path, languages: Mapping[str, Language], limits: Limits) -> Problem | None:
    """Read a folder of cases as a problem; None if it has no inputs.

    The cases are in the folder, its `test` and its `tests`. Its programs are solutions.
    """
    inputs = [path for name in PLAIN_CASE_FOLDERS for path in _files(folder / name, ".in")]
    if not inputs:
        return None
    package = Package(folder)
    homes = list(dict.fromkeys(path.parent for path in inputs))
    cases: list[Case] = []
    for home in homes:
        cases += _cases(package, home, f"{home.name}/" if cases else "")
    if not cases:
        fix = f"save the right output as {inputs[0].stem}.out"
        raise NoTestData("no input here has an answer", fix, Place(inputs[0]))
    named = folder.parent if folder.name in PLAIN_CASE_FOLDERS else folder
    problem = Problem(named.name or folder.name, folder, tuple(cases), (Group(_GROUP, 100),))
    problem = described(problem, read_description(folder, DESCRIBING_KEYS), limits, languages)
    solutions = _solutions(package, problem, languages)
    package.warn_of_unread_cases("a case is NAME.in with NAME.out, here or in test/")
    return replace(
        problem,
        format="plain",
        solutions=completed(problem, solutions),
        private_paths=tuple(package.outside),
        warnings=tuple(package.warnings),
        case_folder=homes[0],
    )


def _cases(package: Package, home: Path, prefix: str) -> Iterable[Case]:
    answers: dict[str, list[Path]] = {}
    for path in _files(home, ".ans") + _files(home, ".out"):
        answers.setdefault(path.stem, []).append(path)
    for stem, path in {path.stem: path for path in _files(home, ".in")}.items():
        if stem not in answers:
            package.warn(path, f"not judged: there is no {stem}.out or {stem}.ans")
            continue
        answer, *others = answers[stem]
        for other in others:
            package.warn(other, f"ignored: {answer.name} is the answer")
        files = package.file(path), package.file(answer)
        sample = stem.lower().startswith(("sample", "example"))
        yield Case(prefix + stem, *files, (_GROUP,), sample, Place(path))


def _files(folder: Path, suffix: str = "") -> list[Path]:
    """The files with this ending, in either letter case, without hidden files and backups."""
    try:
        names = os.listdir(folder) if os.path.isdir(folder) else []
    except OSError as error:
        cause = f"cannot read the folder: {error.strerror}"
        raise InvalidInput(cause, "check its permissions", Place(folder)) from error
    kept = [n for n in names if n.lower().endswith(suffix) and not n.startswith((".", "#"))]
    ordered = sorted(kept, key=lambda name: (natural_key(name[: len(name) - len(suffix)]), name))
    return [folder / name for name in ordered if not os.path.isdir(folder / name)]


def _solutions(
    package: Package, problem: Problem, languages: Mapping[str, Language]
) -> tuple[Solution, ...]:
    jury = {each.program.origin for each in problem.judging.programs}
    paths = []
    for path in _files(package.root):
        if not language_of(path.name, languages) or path in jury:
            continue
        if _TOOL.match(path.stem.lower()):
            package.warn(
                path, "not judged: its name is that of a generator or a checker", aside=True
            )
        else:
            paths.append(path)
    programs = read_programs(paths, languages, hidden=hidden_from_submissions(problem))
    return tuple(
        Solution(name, program, reference=name.lower().startswith(_TRUSTED))
        for name, program in programs.items()
    )
