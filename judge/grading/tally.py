"""Adding up a tree of groups, as ICPC and Polygon packages define it."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from judge.model.results import CaseResult
from judge.model.tally import Stake, Tally
from judge.model.verdict import Verdict, first_failure
from judge.text import points

if TYPE_CHECKING:
    from judge.execute.session import Session

_WORST_FIRST = (
    Verdict.JE,
    Verdict.CE,
    Verdict.RE,
    Verdict.MLE,
    Verdict.TLE,
    Verdict.OLE,
    Verdict.WA,
    Verdict.SKIP,
    Verdict.AC,
)
_DIGITS = 9  # Seven cases of 100/7 points make 100, not 100.00000000000001.


class Outcome(NamedTuple):
    verdict: Verdict
    """By the group's own rules, which may forgive a failure."""
    score: float
    first_failure: Verdict
    """Among its cases, or those that it requires; else SKIP if any was left out; else AC."""


class ScoringFailed(Exception):
    """A grader or a checker broke the package's rules, so there is no score."""


def same_score(one: float, other: float) -> bool:
    """Graders print six decimals."""
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-6)


def within(score: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= score <= bounds[1] or any(same_score(score, end) for end in bounds)


def add_up(
    session: "Session", root: Tally, results: Mapping[str, CaseResult]
) -> dict[str, Outcome]:
    """The outcome of every node, by name. A case that was not run earns nothing."""
    outcomes: dict[str, Outcome] = {}

    def verdict_of(case: str) -> Verdict:
        return results[case].verdict if case in results else Verdict.SKIP

    def visit(tally: Tally, reached: bool) -> Outcome:
        counted: list[Outcome] = []
        needed = first_failure([verdict_of(case) for case in tally.required_cases(root)])
        going = reached = reached and needed is Verdict.AC
        for part in tally.parts:
            if isinstance(part, Tally):
                outcome = visit(part, going)
            elif going:
                outcome = _staked(part, results.get(part.case))
            if going:
                counted.append(outcome)
                going = not (tally.stop_on_reject and outcome.verdict.failed)
        failure = first_failure([*map(verdict_of, tally.cases()), needed])
        verdict, score = _joined(session, tally, counted) if reached else (failure, 0.0)
        outcomes[tally.name] = Outcome(verdict, round(score, _DIGITS), failure)
        return Outcome(verdict, score, failure)

    visit(root, reached=True)
    return outcomes


def _staked(stake: Stake, result: CaseResult | None) -> Outcome:
    verdict = result.verdict if result else Verdict.SKIP
    if result and verdict is Verdict.AC:
        return Outcome(verdict, _awarded(stake, result), verdict)
    return Outcome(verdict, stake.forfeit if verdict.failed else 0.0, verdict)


def _awarded(stake: Stake, result: CaseResult) -> float:
    outright, share = result.points, result.fraction
    if stake.awards == "percent" and result.points is not None:
        outright, share = None, result.points / 100
    elif stake.awards == "ignored":
        outright = share = None
    if stake.awards == "forbidden" and (outright, share) != (None, None):
        raise ScoringFailed(f"the checker gave {stake.case} a score, but its group is pass-fail")
    if outright is None:
        if stake.worth is None:
            raise ScoringFailed(f"the checker accepted {stake.case} but wrote no score.txt")
        outright = stake.worth * (1 if share is None else share)
    most = math.inf if stake.worth is None else stake.worth
    if stake.awards in ("up_to_worth", "percent") and not within(outright, (0, most)):
        raise ScoringFailed(
            f"the checker gave {stake.case} {points(outright)} points; "
            f"it is worth from 0 to {points(most)}"
        )
    return outright


def _joined(session: "Session", tally: Tally, parts: list[Outcome]) -> tuple[Verdict, float]:
    for broken in (Verdict.JE, Verdict.CE):
        if any(part.verdict is broken for part in parts):
            return broken, 0.0
    if tally.grader and parts:
        if first_failure([part.verdict for part in parts]) is Verdict.SKIP:
            return Verdict.SKIP, 0.0
        from judge.grading.grader import run_grader

        judged = [(p.verdict, p.score) for p in parts if p.verdict is not Verdict.SKIP]
        answer = run_grader(session, tally.grader, judged)
        if isinstance(answer, str):
            raise ScoringFailed(f"on group {tally.name}, {answer}")
        verdict, score = answer
    else:
        parts = parts[-1:] if tally.last_only else parts
        verdict = _verdict(tally, [part.verdict for part in parts])
        score = tally.combined([part.score for part in parts])
    if verdict is not Verdict.AC and not tally.rejected_scores:
        return verdict, 0.0
    whole = all(part.verdict is not Verdict.SKIP for part in parts)
    if verdict is Verdict.AC and whole and parts and not within(score, tally.score_range):
        low, high = map(points, tally.score_range)
        raise ScoringFailed(
            f"group {tally.name} scored {points(score)}, outside its range of {low} to {high}"
        )
    return verdict, score


def _verdict(tally: Tally, verdicts: list[Verdict]) -> Verdict:
    if verdicts and set(verdicts) == {Verdict.SKIP}:
        return Verdict.SKIP
    if tally.verdict_mode == "always_accept" or (tally.accept_if_any and Verdict.AC in verdicts):
        return Verdict.AC
    if tally.verdict_mode == "worst_error":
        return min(verdicts, key=_WORST_FIRST.index, default=Verdict.AC)
    return first_failure(verdicts)
