"""Whether a solution did what was expected of it."""

import math
from collections.abc import Iterator, Mapping, Sequence

from judge.grading.scoring import (
    GroupScore,
    Score,
    highest_possible,
    same_score,
    short_of_full_marks,
    within,
)
from judge.model.expectations import Rule, Target
from judge.model.problem import Problem, Solution
from judge.model.results import CaseResult, ExpectationFailure
from judge.model.verdict import Verdict, either
from judge.text import points


def needs_every_case(solution: Solution) -> bool:
    """Whether skipping cases after a time-out could hide what its expectation looks for."""
    rules = solution.expectation.rules
    may_time_out = all(Verdict.TLE in rule.permitted for rule in rules if rule.cases is None)
    return may_time_out and any(
        rule.message
        or (rule.cases is not None and rule.required)
        or (rule.group is None and rule.required and Verdict.TLE not in rule.required)
        for rule in rules
    )


def surprises(
    problem: Problem,
    solution: Solution,
    results: Sequence[CaseResult],
    score: Score,
    *,
    complete: bool,
) -> tuple[ExpectationFailure, ...]:
    """Lists the ways in which a solution's results break its expectation.

    Unless `complete`, some cases were left out, and a required failure may lie among them.
    """
    if score.failure:
        return (ExpectationFailure(score.failure),)
    expectation = solution.expectation
    whole = score.tree.get(None)
    found: dict[str | None, ExpectationFailure] = {}
    if not (whole and whole.verdict in expectation.sufficient):
        members = problem.cases_by_group()
        for rule in expectation.rules:
            among = range(len(results)) if rule.group is None else members.get(rule.group, [])
            held = [results[at] for at in among if rule.includes(problem.cases[at].name)]
            scope = rule.scope or (rule.group if len(problem.groups) > 1 else None)
            for failure in _breaches(rule, held, f" in {scope}" if scope else "", complete):
                found.setdefault(failure.case, failure)
            if rule.full_marks and (short := _short(problem, rule, held, score, complete)):
                found.setdefault(short.case, short)
    if complete:
        missed = [
            _miss(target, score, _first_failing(problem, results, target.group))
            for target in expectation.targets
        ]
    else:
        highest = highest_possible(problem, results) if expectation.targets else {}
        missed = [_certain_miss(each, score, highest) for each in expectation.targets if highest]
    return (*found.values(), *filter(None, missed))


def _short(
    problem: Problem, rule: Rule, held: list[CaseResult], score: Score, complete: bool
) -> ExpectationFailure | None:
    """The failure of a solution that is accepted on every case of a rule without full marks."""
    if any(each.verdict.failed for each in held):
        return None
    if all(each.points is None and each.fraction is None for each in held):
        return None
    root = problem.score_tree()
    group = root.by_name().get(rule.group, root) if rule.group else root
    earned = score.tree[rule.group if group is not root else None].unrounded
    most = group.full_score()
    if complete and within(earned, (most, math.inf)):
        return None
    for case, share in short_of_full_marks(group, {each.name: each for each in held}):
        given = f"{points(share * 100)}% of the points"
        if complete and math.isfinite(most):
            given = f"{points(earned)} of {points(most)} points"
        scope = f" in {rule.group}" if rule.group and len(problem.groups) > 1 else ""
        return ExpectationFailure(
            f"expected full marks{scope}, but the checker gave only {given}", case
        )
    return None


def _first_failing(
    problem: Problem, results: Sequence[CaseResult], group: str | None
) -> str | None:
    """The first failing case of the group, in scoring order; with no group, of all cases."""
    order = problem.score_tree().by_name()[group].cases() if group else None
    failing = dict.fromkeys(result.name for result in results if result.verdict.failed)
    return next((name for name in order or failing if name in failing), None)


def _breaches(
    rule: Rule, held: list[CaseResult], scope: str, complete: bool
) -> Iterator[ExpectationFailure]:
    judged = [result for result in held if result.verdict is not Verdict.SKIP]
    wanted = rule.wording or either(rule.required or rule.permitted)
    if stray := next((r for r in judged if r.verdict not in rule.permitted), None):
        yield ExpectationFailure(f"expected {wanted}{scope}, got {stray.verdict}", stray.name)
    elif complete and rule.required and not any(r.verdict in rule.required for r in held):
        yield ExpectationFailure(f"expected {wanted}{scope}, but no case gave that", too_good=True)
    elif complete and rule.message and not any(rule.message in r.message for r in held):
        yield ExpectationFailure(
            f"expected the checker to say '{rule.message}'{scope}, but it never did"
        )


def _wanted_score(target: Target) -> str:
    ends = " to ".join(dict.fromkeys(map(points, target.score_range)))
    scope = f" in {target.group}" if target.group else ""
    return f"expected {target.wording or ends} points{scope}"


def _certain_miss(
    target: Target, score: Score, highest: Mapping[str | None, GroupScore]
) -> ExpectationFailure | None:
    """How a score misses its range, whatever the cases that were left out would give."""
    least, most = score.tree[target.group].score, highest[target.group].score
    low, high = target.score_range
    if not within(most, (low, math.inf)):
        return ExpectationFailure(f"{_wanted_score(target)}, but it can get at most {points(most)}")
    if not within(least, (-math.inf, high)):
        message = f"{_wanted_score(target)}, but it already has {points(least)}"
        return ExpectationFailure(message, too_good=True)
    return None


def _miss(target: Target, score: Score, failing_case: str | None) -> ExpectationFailure | None:
    outcome = score.tree[target.group]
    scope = f" in {target.group}" if target.group else ""
    if outcome.verdict not in target.verdicts:
        is_partial = target.short_of is not None and target.verdicts == {Verdict.AC}
        wanted = "a partial score" if is_partial else either(target.verdicts)
        message = f"expected {wanted}{scope or ' overall'}, got {outcome.verdict}"
        passed = outcome.verdict is Verdict.AC
        return ExpectationFailure(message, None if passed else failing_case, too_good=passed)
    if not within(outcome.score, target.score_range):
        message = f"{_wanted_score(target)}, got {points(outcome.score)}"
        return ExpectationFailure(message, too_good=outcome.score > target.score_range[1])
    if target.short_of is not None and same_score(outcome.score, target.short_of):
        message = f"expected a partial score{scope}, got the full {points(outcome.score)}"
        return ExpectationFailure(message, too_good=True)
    return None
