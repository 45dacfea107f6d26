"""What the olympiad formats share: how CMS builds a task's programs, and how it scores."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judge.errors import Place
from judge.formats.groups import with_score_tree
from judge.formats.package import Package, unsupported
from judge.formats.programs.read import read_program
from judge.languages import Language, language_of
from judge.model.problem import Problem
from judge.model.program import MIB, Limits, Program
from judge.model.score_tree import CaseScore, Combine, ScoreGroup
from judge.model.task import Comparison, JuryProgram

WHITE_DIFF = Comparison("white-diff")
"""What judges an output where there is no checker."""
NO_SUBTASK = "no subtask"
"""The group of the cases that no subtask holds. They are judged, and earn nothing."""
GENERATOR_TIME_S = 900
"""TPS and task-maker set no limit, and an output-only task's generator may solve its own input."""

_CPP_STANDARD = "20"
_JURY_LIMITS = Limits(time_s=10, memory_bytes=4096 * MIB)


class Subtask(NamedTuple):
    name: str
    points: float
    cases: Sequence[str]
    place: Place | None = None
    combine: Combine = "min"
    """`min` is CMS's GroupMin. With `sum`, each case earns an equal share."""
    validators: tuple[JuryProgram, ...] = ()
    threshold: float | None = None
    """That of CMS's GroupThreshold."""


def with_subtasks(problem: Problem, subtasks: Sequence[Subtask], digits: int) -> Problem:
    """The problem, scored by these subtasks. Scores are rounded to `digits` decimals.

    With no subtasks, the cases share 100 points.
    """
    names = [case.name for case in problem.cases]
    subtasks = list(subtasks) or [Subtask("all", 100, names, combine="sum")]
    held = {name for subtask in subtasks for name in subtask.cases}
    if rest := [name for name in names if name not in held]:
        subtasks.append(Subtask(NO_SUBTASK, 0, rest))
    groups = [_score_group(subtask) for subtask in subtasks]
    scored = with_score_tree(problem, ScoreGroup("", tuple(groups), digits=digits), groups)
    validated = (
        replace(group, validators=subtask.validators)
        for group, subtask in zip(scored.groups, subtasks, strict=True)
    )
    return replace(scored, groups=tuple(validated))


def _score_group(subtask: Subtask) -> ScoreGroup:
    worth = subtask.points
    if subtask.combine == "sum":
        worth /= max(len(subtask.cases), 1)
    # CMS does not cut back an outcome above 1.
    parts = tuple(CaseScore(name, worth, threshold=subtask.threshold) for name in subtask.cases)
    group = ScoreGroup(subtask.name, parts, subtask.combine, place=subtask.place)
    return replace(group, score_range=(0, worth)) if subtask.combine == "product" else group


def read_tool(
    package: Package, path: Path, languages: Mapping[str, Language], arguments: Sequence[str] = ()
) -> Program:
    """A checker, a manager, a validator or a generator, with the task's own files that it uses."""
    package.file(path)
    if language_of(path.name, languages) is None:
        fix = "add its language under 'languages' in judge.yaml"
        raise unsupported(
            f"the language of {os.path.relpath(path, package.root)}", Place(path), fix
        )
    program = read_program(path, languages, within=package.root, jury=True, arguments=arguments)
    return replace(program, standard=_CPP_STANDARD) if program.language == "cpp" else program


def jury_program(program: Program, args: Sequence[str] = ()) -> JuryProgram:
    """A checker, a manager or a validator that is called as CMS calls it, under CMS's limits."""
    return JuryProgram(program, "cms", tuple(args), _JURY_LIMITS)
