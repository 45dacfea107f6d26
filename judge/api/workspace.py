"""`init`, `new`, `list` and `show`, and the files that a workspace's problems depend on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from judge.api.context import Context
from judge.formats.workspace.examples import copy_examples
from judge.formats.workspace.find import FOLDERS, MARKER, Workspace, workspace_for
from judge.formats.workspace.new_problem import start_problem
from judge.formats.yaml.problem import beside
from judge.grading.prepare import prepared_samples
from judge.grading.scoring import max_score
from judge.model.problem import Case, Problem
from judge.model.program import Data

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


def samples(context: Context, problem: Problem) -> tuple[Case, ...]:
    """The samples with their inputs and answers. Programs run only if one of those is missing."""
    cases = tuple(case for case in problem.cases if case.sample)
    if all(isinstance(case.input, Data) and case.answer is not None for case in cases):
        return cases
    return prepared_samples(context.session, problem)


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
