"""Case results -> group results and a score."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from judge.model.problem import Problem
from judge.model.results import CaseResult, GroupResult
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.execute.session import Session


class Score(NamedTuple):
    verdict: Verdict
    total: float
    groups: tuple[GroupResult, ...]


def max_score(problem: Problem) -> float:
    return sum(group.points for group in problem.groups)


def first_failure(results: Iterable[CaseResult]) -> Verdict:
    """The first failing verdict; otherwise SKIP unless there are cases and all were judged."""
    verdicts = [result.verdict for result in results]
    passed = verdicts and Verdict.SKIP not in verdicts
    return next((v for v in verdicts if v.failed), Verdict.AC if passed else Verdict.SKIP)


def score(session: "Session", problem: Problem, results: Sequence[CaseResult]) -> Score:
    """`results` has one entry per case of `problem`; cases that were filtered out are SKIP."""
    groups = []
    for group in problem.groups:
        held = [r for c, r in zip(problem.cases, results, strict=True) if group.name in c.groups]
        verdict = first_failure(held)
        share = min((1 if r.fraction is None else r.fraction for r in held), default=0)
        earned = group.points * share if verdict is Verdict.AC else 0
        groups.append(GroupResult(group.name, verdict, earned))
    return Score(first_failure(results), sum(group.score for group in groups), tuple(groups))
