"""Whether a solution did what was expected of it."""

from collections.abc import Sequence

from judge.grading.score import Score
from judge.model.problem import Case, Problem, Solution
from judge.model.results import CaseResult, Surprise
from judge.model.scoring import Rule
from judge.model.verdict import Verdict


def _covers(rule: Rule, case: Case) -> bool:
    return rule.group is None or rule.group in case.groups


def must_pass(solution: Solution, case: Case) -> bool:
    """Whether the solution is expected to be AC on this case."""
    rules = solution.expectation.rules
    return any(rule.permitted == {Verdict.AC} and _covers(rule, case) for rule in rules)


def surprises(
    problem: Problem,
    solution: Solution,
    results: Sequence[CaseResult],
    score: Score,
    *,
    complete: bool,
) -> tuple[Surprise, ...]:
    """Unless `complete`, some cases were left out, and a required failure may lie among them."""
    found: dict[str | None, Surprise] = {}
    for rule in solution.expectation.rules:
        held = [r for c, r in zip(problem.cases, results, strict=True) if _covers(rule, c)]
        wanted = " or ".join(v for v in Verdict if v in (rule.required or rule.permitted))
        scope = f" in {rule.group}" if rule.group and len(problem.groups) > 1 else ""
        stray = next(
            (r for r in held if r.verdict.failed and r.verdict not in rule.permitted), None
        )
        if stray:
            message = f"expected {wanted}{scope}, got {stray.verdict}"
            found.setdefault(stray.name, Surprise(message, stray.name))
        elif complete and rule.required and not any(r.verdict in rule.required for r in held):
            found.setdefault(None, Surprise(f"expected {wanted}{scope}, but no case gave that"))
    return tuple(found.values())
