"""`init`, `new`, `list` and `show`, and the files that a workspace's problems depend on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from judge.api.context import Context
from judge.formats.public import stated_samples
from judge.formats.workspace.examples import copy_examples
from judge.formats.workspace.find import FOLDERS, MARKER, Workspace, workspace_for
from judge.formats.workspace.new_problem import start_problem
from judge.formats.yaml.problem import beside
from judge.grading.samples import make_samples
from judge.grading.scoring import max_score
from judge.model.problem import Case, Problem
from judge.model.program import Data
from judge.model.sample import Sample, is_conversation

__all__ = [
    "Workspace",
    "copy_examples",
    "max_score",
    "problem_paths",
    "samples",
    "shared_paths",
    "start_problem",
    "workspace_for",
]


def samples(context: Context, problem: Problem) -> list[Sample]:
    """The samples as contestants see them. Programs run only if something is not on disk."""
    stated = stated_samples(problem)
    cases = tuple(case for case in problem.cases if case.sample and case.name not in stated)
    if all(_is_ready(problem, case) for case in cases):
        made = [Sample(case.name, case.data, case.answer) for case in cases]
    else:
        made = make_samples(context.session, replace(problem, cases=cases))
    return sorted([*made, *stated.values()], key=lambda each: each.name) if stated else made


def _is_ready(problem: Problem, case: Case) -> bool:
    """Whether the case can be shown as it was read. A file may first need cleaning."""
    kind = bytes if problem.normalize_text else Data
    whole = isinstance(case.input, kind) and isinstance(case.answer, kind)
    return whole and not is_conversation(problem, case)


def shared_paths(workspace: Workspace) -> list[Path]:
    """The files and folders that every problem depends on."""
    libraries = (path for row in workspace.settings.languages.values() for path in row.libraries)
    return [workspace.root / MARKER, *set(libraries)]


def problem_paths(arguments: Sequence[str], workspace: Workspace) -> Iterator[Path]:
    """The problems' folders, found without reading them: they may be invalid just now."""
    if not arguments:
        yield from (workspace.root / name for name in FOLDERS)
    for argument in arguments:
        path = workspace.path_of(argument) or workspace.root / "problems" / argument
        if path.suffix in (".yaml", ".xml", ".md"):
            path = path.parent
        if path in (workspace.root, workspace.root / "problems"):
            yield from (workspace.root / name for name in FOLDERS)
        elif path.parent in (workspace.root / name for name in FOLDERS):
            yield from (workspace.root / name / path.name for name in FOLDERS)
        else:
            yield from (path, beside(path, "solutions"), beside(path, "testcases"))
