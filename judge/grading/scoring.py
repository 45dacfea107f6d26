"""Scoring: case results are added up along the problem's score tree."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec import Struct

from judge.checking.protocols import THREAD_DIED, thread_died
from judge.data import head
from judge.execute.run import Invocation, ending
from judge.execute.session import Session
from judge.model.problem import Problem
from judge.model.program import MIB, Limits
from judge.model.results import CaseResult, GroupResult
from judge.model.score_tree import CaseScore, Grader, ScoreGroup
from judge.model.verdict import Verdict, first_failure
from judge.text import clip, points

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


class GroupScore(Struct, frozen=True):
    """The verdict and score of one group in the score tree."""

    verdict: Verdict
    """The verdict by the group's own rules, which may forgive a failure."""
    score: float
    first_failure: Verdict
    """The first failure among its cases or those that it requires; else SKIP if any was left out;
    else AC.
    """
    unrounded: float
    """The score before the group's own rounding, which could pass for full marks."""


class Score(Struct, frozen=True):
    """A solution's verdict and score, overall and by group."""

    verdict: Verdict
    total: float
    groups: tuple[GroupResult, ...]
    """The groups that reports list."""
    tree: Mapping[str | None, GroupScore] = MappingProxyType({})
    """Every group of the score tree by name, and its root under None."""
    failure: str = ""
    """Why the verdict is JE although no case's is."""


class _ScoringFailed(Exception):
    """A grader or a checker broke the package's rules, so there is no score."""


def same_score(one: float, other: float) -> bool:
    """Whether two scores are equal to the six decimals that graders print."""
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-6)


def within(score: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= score <= bounds[1] or any(same_score(score, end) for end in bounds)


def max_score(problem: Problem) -> float:
    """The full score, which is infinite for a package that sets no bound."""
    return problem.score_tree().full_score()


def score(session: "Session", problem: Problem, results: Sequence[CaseResult]) -> Score:
    """Scores a solution. `results` has one entry for each case; those not run are SKIP."""
    by_name = {case.name: result for case, result in zip(problem.cases, results, strict=True)}
    try:
        tree = _add_up(session, problem.score_tree(), by_name)
    except _ScoringFailed as failure:
        groups = tuple(GroupResult(group.name, Verdict.JE, 0) for group in problem.groups)
        return Score(Verdict.JE, 0, groups, failure=str(failure))
    shown = [(group.name, tree[group.name]) for group in problem.groups]
    groups = tuple(GroupResult(name, each.first_failure, each.score) for name, each in shown)
    verdict = first_failure([result.verdict for result in results] or [Verdict.SKIP])
    return Score(verdict, tree[None].score, groups, tree)


def highest_possible(
    problem: Problem, results: Sequence[CaseResult]
) -> Mapping[str | None, GroupScore]:
    """The scores if every case that was not run got full marks.

    Empty where that need not be the highest, as with a package's own grader.
    """
    root = problem.score_tree()
    is_open = (p.rejected or p.threshold or p.from_checker == "any" for p in root.case_scores())
    if any(is_open) or any(group.grader for group in root.walk()):
        return {}
    hoped = {
        each.name: CaseResult(each.name, Verdict.AC) if each.verdict is Verdict.SKIP else each
        for each in results
    }
    try:
        return _add_up(None, root, hoped)
    except _ScoringFailed:
        return {}


def case_worths(problem: Problem) -> dict[str, float]:
    """For each case, the most that it is worth in any group."""
    worths: dict[str, float] = {}
    for part in problem.score_tree().case_scores():
        worths[part.case] = max(worths.get(part.case, 0), part.accepted or 0)
    return worths


def case_points(root: ScoreGroup, results: Mapping[str, CaseResult]) -> dict[str, float]:
    """What each judged case earns by itself, in the group where that is most."""
    earned: dict[str, float] = {}
    for part in root.case_scores():
        if (result := results.get(part.case)) and result.verdict is not Verdict.SKIP:
            with suppress(_ScoringFailed):  # the solution's score says so
                own = round(_of_case(part, result)[1], _DIGITS)
                earned[part.case] = max(earned.get(part.case, own), own)
    return earned


def short_of_full_marks(
    group: ScoreGroup, results: Mapping[str, CaseResult]
) -> Iterator[tuple[str, float]]:
    """The accepted cases that earn less than they are worth, each with the share that it earns."""
    for part in group.case_scores():
        result = results.get(part.case)
        if not result or result.verdict is not Verdict.AC or not part.accepted:
            continue
        try:
            earned = _of_accepted_case(part, result)
        except _ScoringFailed:  # the solution's score says so
            continue
        if earned < part.accepted and not same_score(earned, part.accepted):
            yield part.case, earned / part.accepted


def _add_up(
    session: "Session | None", root: ScoreGroup, results: Mapping[str, CaseResult]
) -> dict[str | None, GroupScore]:
    """The score of every group. A case that was not run earns nothing."""
    scores: dict[str | None, GroupScore] = {}
    groups = root.by_name()

    def failure_in(group: ScoreGroup) -> Verdict:
        verdicts = [results[c].verdict if c in results else Verdict.SKIP for c in group.cases()]
        return first_failure(verdicts or [Verdict.SKIP])

    failures = {name: failure_in(group) for name, group in groups.items()}

    def visit(group: ScoreGroup, reached: bool) -> tuple[Verdict, float]:
        counted = []
        needed = first_failure([failures[name] for name in group.required_groups(groups)])
        going = reached = reached and needed is Verdict.AC
        for part in group.parts:
            if isinstance(part, ScoreGroup):
                verdict, score = visit(part, going)
            elif going:
                verdict, score = _of_case(part, results.get(part.case))
            if going:
                counted.append((verdict, score))
                going = not (group.stop_on_reject and verdict.failed)
        failure = first_failure([failures[group.name], needed])
        verdict, score = _of_group(session, group, counted) if reached else (failure, 0.0)
        exact = round(score, _DIGITS)
        shown = exact if group.digits is None else round(exact, group.digits)
        found = GroupScore(verdict, shown, failure, exact)
        scores.setdefault(group.name, found)
        if group is root:
            scores[None] = found
        return verdict, score

    visit(root, reached=True)
    return scores


def _of_case(worth: CaseScore, result: CaseResult | None) -> tuple[Verdict, float]:
    verdict = result.verdict if result else Verdict.SKIP
    if result and verdict is Verdict.AC:
        return verdict, _of_accepted_case(worth, result)
    return verdict, worth.rejected if verdict.failed else 0.0


def _of_accepted_case(worth: CaseScore, result: CaseResult) -> float:
    given, share, rule = result.points, result.fraction, worth.from_checker
    if rule == "percent" and result.points is not None:
        given, share = None, result.points / 100
    elif rule == "ignored":
        given = share = None
    if rule == "forbidden" and (given, share) != (None, None):
        raise _ScoringFailed(
            f"the checker gave {worth.case} a score, but the package takes none from it there: "
            "the case is pass-fail, or problem.yaml lacks 'validation: custom score'"
        )
    if worth.threshold is not None:
        share = float(0 < (1 if share is None else share) <= worth.threshold)
    if given is None:
        if worth.accepted is None:
            raise _ScoringFailed(f"the checker accepted {worth.case} but wrote no score.txt")
        given = worth.accepted * (1 if share is None else share)
    most = math.inf if worth.accepted is None else worth.accepted
    if rule in ("bounded", "percent") and not within(given, (0, most)):
        raise _ScoringFailed(
            f"the checker gave {worth.case} {points(given)} points; "
            f"it is worth from 0 to {points(most)}"
        )
    return max(min(given, most), 0.0) if rule == "clamped" else given


def _of_group(
    session: "Session | None", group: ScoreGroup, parts: list[tuple[Verdict, float]]
) -> tuple[Verdict, float]:
    verdicts = [verdict for verdict, _ in parts]
    for broken in () if group.judge_error_scores else (Verdict.JE, Verdict.CE):
        if broken in verdicts:
            return broken, 0.0
    if group.grader and parts:
        if first_failure(verdicts) is Verdict.SKIP:
            return Verdict.SKIP, 0.0

        assert session
        judged = [part for part in parts if part[0] is not Verdict.SKIP]
        answer = run_grader(session, group.grader, judged)
        if isinstance(answer, str):
            raise _ScoringFailed(f"on group {group.name}, {answer}")
        verdict, score = answer
    else:
        if group.last_only:
            parts, verdicts = parts[-1:], verdicts[-1:]
        verdict = _verdict(group, verdicts)
        score = group.combined([each for _, each in parts])
    if verdict is not Verdict.AC and not group.rejected_scores:
        return verdict, 0.0
    whole = parts and Verdict.SKIP not in verdicts
    if verdict is Verdict.AC and whole and not within(score, group.score_range):
        low, high = map(points, group.score_range)
        raise _ScoringFailed(
            f"group {group.name} scored {points(score)}, outside its range of {low} to {high}"
        )
    return verdict, score


def _verdict(group: ScoreGroup, verdicts: list[Verdict]) -> Verdict:
    if set(verdicts) == {Verdict.SKIP}:
        return Verdict.SKIP
    if group.verdict_mode == "always_accept" or (group.accept_if_any and Verdict.AC in verdicts):
        return Verdict.AC
    if group.verdict_mode == "worst_error":
        return min(verdicts, key=_WORST_FIRST.index, default=Verdict.AC)
    return first_failure(verdicts)


_LIMITS = Limits(time_s=10, memory_bytes=1024 * MIB, output_bytes=MIB)
# A grader is promised only AC, WA, RTE and TLE.
_TOLD = {Verdict.RE: "RTE", Verdict.MLE: "RTE", Verdict.OLE: "WA"}
_ANSWER = r"(AC|WA|TLE|RTE|MLE|OLE)\s+([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)"
_SHOWN_LENGTH = 400


def run_grader(
    session: Session, grader: Grader, parts: Sequence[tuple[Verdict, float]]
) -> tuple[Verdict, float] | str:
    """The group's verdict and score, or what went wrong."""
    who = f"the grader {grader.program.name}"
    build = session.using(keep_builds=True).build(grader.program)
    if build.error:
        return f"{who} did not compile: {clip(build.error, _SHOWN_LENGTH)}"
    lines = "".join(f"{_TOLD.get(verdict, verdict)} {score}\n" for verdict, score in parts)
    run = session.run(build, Invocation(lines.encode(), _LIMITS, grader.args))
    if not run.succeeded or thread_died(run.stderr):
        said = run.stderr.decode(errors="replace").strip()[-_SHOWN_LENGTH:]
        return f"{who} {THREAD_DIED if run.succeeded else ending(run)}" + (
            f": {said}" if said else ""
        )
    printed = head(run.stdout, _SHOWN_LENGTH).decode(errors="replace").strip()
    if not (answer := re.fullmatch(_ANSWER, printed)):
        return f"{who} printed '{clip(printed, 60)}', not a verdict and a score"
    return Verdict.RE if answer[1] == "RTE" else Verdict(answer[1]), float(answer[2])
