"""Loading the problems that a PROBLEM argument names, in any format."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judge.errors import InvalidInput, JudgeError, Place, suggest
from judge.formats.detect import PartlyInvalid, is_package, read_detected, refuse_unsupported_format
from judge.formats.package import has_plain_cases
from judge.formats.workspace.find import FOLDERS, MARKER, Workspace, examples_root, find_root
from judge.formats.yaml.problem import beside, is_yaml_problem, read_yaml_problem
from judge.model.problem import Problem
from judge.text import natural_key


class Loaded(NamedTuple):
    """The problems that were read, and the errors of those that were not."""

    problems: list[Problem]
    errors: dict[str, JudgeError]
    """The error of each problem in a workspace or a contest that cannot be read, by name."""


def is_lone_problem(folder: Path) -> bool:
    """Whether the folder is plainly a problem, and in no workspace."""
    is_problem = is_yaml_problem(folder) or is_package(folder) or has_plain_cases(folder)
    return is_problem and find_root(folder) is None


def load_all(arguments: Sequence[str], workspace: Workspace) -> Loaded:
    """Load each named problem once, or the whole workspace if there are no arguments.

    Raises if none can be read.
    """
    problems: list[Problem] = []
    errors: dict[str, JudgeError] = {}
    for argument in list[str | None](arguments) or [None]:
        try:
            problems += (
                _whole(workspace) if argument is None else load_problems(argument, workspace)
            )
        except PartlyInvalid as some:
            problems += some.problems
            errors |= some.errors
        except InvalidInput as error:
            if not argument or not (workspace.path_of(argument) or workspace.has_problem(argument)):
                raise
            errors[Path(argument).name or argument] = error
    if not problems:
        raise next(iter(errors.values()))
    return Loaded(list({problem.folder: problem for problem in problems}.values()), errors)


def load_problem(argument: str, workspace: Workspace) -> Problem:
    problems = load_problems(argument, workspace)
    if len(problems) > 1:
        fix = f"name one of them, such as {Place(problems[0].folder)}"
        raise InvalidInput(f"{argument} holds {len(problems)} problems", fix)
    return problems[0]


def load_problems(argument: str, workspace: Workspace) -> list[Problem]:
    path = workspace.path_of(argument)
    if path and (problems := _read_path(path, workspace)):
        return problems
    if workspace.has_problem(argument):
        return _read_folder(workspace.root / "problems" / argument, workspace)
    if path:
        for member in sorted(path.glob("*/")):
            refuse_unsupported_format(member)
        fix = "a problem needs a cases.yaml, NAME.in files, or the layout of a package"
        raise InvalidInput("there is no problem here", fix, Place(path))
    where = "among the bundled examples (there is no judge.yaml here or above)"
    if not workspace.bundled:
        where = f"in {workspace.root}"
    ids = workspace.problem_ids()
    fix = suggest(argument, ids) if ids else f"`judge new {argument}` starts one"
    if not workspace.bundled and (examples_root() / "problems" / argument).is_dir():
        fix = "`judge init` adds the bundled examples"
    raise InvalidInput(f"there is no problem '{argument}' {where}", fix)


def _whole(workspace: Workspace) -> list[Problem]:
    folders = [workspace.root / "problems" / name for name in workspace.problem_ids()]
    if not folders:
        fix = "`judge new ID` starts one, and `judge init` adds the examples"
        raise InvalidInput("there are no problems", fix, Place(workspace.root / "problems"))
    problems: list[Problem] = []
    errors: dict[str, JudgeError] = {}
    for folder in folders:
        try:
            problems += _read_folder(folder, workspace)
        except InvalidInput as error:
            errors[folder.name] = error
    if errors:
        raise PartlyInvalid(problems, errors) if problems else next(iter(errors.values()))
    return problems


def _read_folder(folder: Path, workspace: Workspace) -> list[Problem]:
    """Read a folder under `problems/`, in the YAML format unless it is plainly in another."""
    other_format = is_package(folder) or not is_yaml_problem(folder)
    if not (problems := other_format and _read_detected(folder, workspace)):
        return [read_yaml_problem(folder, workspace.settings)]
    if (testcases := beside(folder, "testcases")).is_dir():
        warning = f"{Place(testcases)} is not judged: a package's cases belong in the package"
        return [replace(each, warnings=(*each.warnings, warning)) for each in problems]
    return problems


def _read_path(path: Path, workspace: Workspace) -> list[Problem] | None:
    if path.name in (
        "problem.yaml",
        "cases.yaml",
        "problem.xml",
        "info.toml",
        "statement.md",
        MARKER,
    ):
        path = path.parent
    root = workspace.root
    if path == root / "problems" or (path == root and (root / "problems").is_dir()):
        return _whole(workspace)
    if path.parent in (root / name for name in FOLDERS) and workspace.has_problem(path.name):
        return _read_folder(root / "problems" / path.name, workspace)
    if is_yaml_problem(path) and not is_package(path):
        return [read_yaml_problem(path, workspace.settings)]
    if problems := _read_detected(path, workspace):
        return problems
    members = sorted(
        filter(is_yaml_problem, path.glob("*/")), key=lambda member: natural_key(member.name)
    )
    return [read_yaml_problem(member, workspace.settings) for member in members]


def _read_detected(path: Path, workspace: Workspace) -> list[Problem] | None:
    settings = workspace.settings
    return read_detected(path, settings.languages, settings.limits, settings.cache_folder)
