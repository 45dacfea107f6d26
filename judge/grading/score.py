"""Case results -> group results and a score."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from judge.grading.tally import Outcome, ScoringFailed, add_up
from judge.model.problem import Problem
from judge.model.results import CaseResult, GroupResult
from judge.model.scoring import Group
from judge.model.tally import Tally
from judge.model.verdict import Verdict, first_failure

if TYPE_CHECKING:
    from judge.execute.session import Session


class Score(NamedTuple):
    verdict: Verdict
    total: float
    groups: tuple[GroupResult, ...]
    outcomes: Mapping[str | None, Outcome] = MappingProxyType({})
    """By the package's own rules: each node of the problem's tally, and None for the whole."""
    failure: str = ""
    """Why the verdict is JE although no case's is."""


def max_score(problem: Problem) -> float:
    """Infinite for a package that sets no bound."""
    if problem.tally:
        return problem.tally.full_score()
    return sum(group.points for group in problem.groups)


def _verdict(results: Sequence[CaseResult]) -> Verdict:
    return first_failure([result.verdict for result in results]) if results else Verdict.SKIP


def score(session: "Session", problem: Problem, results: Sequence[CaseResult]) -> Score:
    """`results` has one entry per case of `problem`; cases that were filtered out are SKIP."""
    if problem.tally:
        return _tallied(session, problem, problem.tally, results)
    groups = []
    for group in problem.groups:
        held = [r for c, r in zip(problem.cases, results, strict=True) if group.name in c.groups]
        verdict = _verdict(held)
        earned = min(_earned(group, result) for result in held) if verdict is Verdict.AC else 0
        groups.append(GroupResult(group.name, verdict, earned))
    return Score(_verdict(results), sum(group.score for group in groups), tuple(groups))


def _earned(group: Group, result: CaseResult) -> float:
    """The most that a group can get, given one of its cases."""
    if result.points is not None:
        return max(min(result.points, group.points), 0)
    return group.points * (1 if result.fraction is None else result.fraction)


def _tallied(
    session: "Session", problem: Problem, tally: Tally, results: Sequence[CaseResult]
) -> Score:
    by_name = {case.name: result for case, result in zip(problem.cases, results, strict=True)}
    try:
        outcomes = add_up(session, tally, by_name)
    except ScoringFailed as failure:
        groups = tuple(GroupResult(group.name, Verdict.JE, 0) for group in problem.groups)
        return Score(Verdict.JE, 0, groups, failure=str(failure))
    shown = [(group.name, outcomes[group.name]) for group in problem.groups]
    groups = tuple(GroupResult(name, each.first_failure, each.score) for name, each in shown)
    whole = outcomes[tally.name]
    return Score(_verdict(results), whole.score, groups, {None: whole} | outcomes)
