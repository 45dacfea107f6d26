"""Time limits that are derived from how long the solutions take."""

import math

from judge.model.problem import Solution
from judge.model.scoring import TimeRule
from judge.model.verdict import Verdict


def bounds_time(solution: Solution, rule: TimeRule) -> bool:
    """Whether the limit must leave room for this solution."""
    rules = solution.expectation.rules
    return solution.reference and any(Verdict.TLE not in each.permitted for each in rules)


def derived_limit_s(rule: TimeRule, slowest_s: float) -> float:
    return max(math.ceil(slowest_s * rule.multiplier / rule.resolution_s), 1) * rule.resolution_s
