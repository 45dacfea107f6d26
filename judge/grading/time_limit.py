"""Time limits that are derived from how long the solutions take."""

import math

from judge.model.expectations import Rule, TimeRule
from judge.model.problem import Case, Solution
from judge.model.verdict import Verdict


def _bounding_rules(solution: Solution) -> list[Rule]:
    rules = solution.expectation.rules if solution.reference else ()
    return [rule for rule in rules if rule.bounds_time and Verdict.TLE not in rule.permitted]


def bounds_time(solution: Solution) -> bool:
    """Whether the limit must leave room for this solution, on some of the cases at least."""
    return bool(_bounding_rules(solution))


def bounds_time_on(solution: Solution, case: Case) -> bool:
    """Whether the limit must leave room for this solution on this case."""
    return any(rule.covers(case) for rule in _bounding_rules(solution))


def derived_limit_s(rule: TimeRule, slowest_s: float) -> float:
    # Rounded, as 0.1 * 3 / 0.1 is a hair over 3, and 3 * 0.1 a hair over 0.3.
    steps = math.ceil(round(slowest_s * rule.multiplier / rule.resolution_s, 9))
    return round(max(steps, 1) * rule.resolution_s, 9)
