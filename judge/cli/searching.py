"""What the commands that make their own inputs share."""

import shlex
import sys
from pathlib import Path

from msgspec.structs import replace

from judge.cli import console, judging
from judge.errors import InvalidInput, Place
from judge.execute.session import Session
from judge.formats import values, yamlfile
from judge.formats.workspace import Workspace
from judge.model.problem import Problem


def with_spec(problem: Problem, spec_file: Path) -> Problem:
    """The file holds the list of input lines, bare or under `input:`."""
    from judge.spec import parse_spec

    node = yamlfile.load(spec_file.absolute())
    if isinstance(node, dict):
        node = values.mapping(node, "a spec file").get("input", node)
    if node is None:
        fix = "list the lines of input, such as '- N: int(1, 100)'"
        raise InvalidInput("this spec is empty", fix, Place(spec_file.absolute()))
    spec = parse_spec(node)
    groups = (replace(g, where=g.where and spec.condition(g.where.text)) for g in problem.groups)
    return replace(problem, spec=spec, groups=tuple(groups))


def save_folder(problem: Problem, workspace: Workspace) -> Path:
    fix = "--json prints the whole input and its answer"
    return judging.save_folder(problem.case_folder, problem, workspace, fix)


def can_save(problem: Problem, workspace: Workspace) -> bool:
    return problem.case_folder is not None and not judging.is_example(problem, workspace)


def keeping_command(*added: str, can_save: bool) -> str:
    """This command again, so as to keep the inputs that it found."""
    flag = "--save" if can_save else "--json"
    return shlex.join([*console.program_words(), *sys.argv[1:], *added, flag])


def notices(problem: Problem, workspace: Workspace, session: Session) -> tuple[str, ...]:
    return (*problem.warnings, *judging.example_notices([problem], workspace), *session.notices)
