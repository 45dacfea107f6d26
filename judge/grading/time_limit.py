"""Time limits that are derived from how long the solutions take."""

import math
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge import data
from judge.errors import InvalidInput, Place
from judge.execute.builds import Build
from judge.model.expectations import Rule, TimeRule
from judge.model.problem import Case, Problem, Solution
from judge.model.program import OUTPUTS
from judge.model.results import CaseResult
from judge.model.verdict import Verdict
from judge.text import duration


class Timed(Struct, frozen=True):
    """The CPU time of one solution on one case."""

    solution: str
    case: str
    cpu_s: float
    """The time divided by the language's multiplier, so that it compares with the limit."""
    stopped: bool = False
    """It would have taken longer than that."""

    @property
    def time_text(self) -> str:
        return f"over {duration(self.cpu_s)}" if self.stopped else duration(self.cpu_s)

    def took(self) -> str:
        return f"{self.solution} takes {self.time_text} on {self.case}"


def _bounding_rules(solution: Solution) -> list[Rule]:
    rules = solution.expectation.rules
    timed_rules = (rule for rule in rules if rule.bounds_time and rule.required != {Verdict.CE})
    return [rule for rule in timed_rules if Verdict.TLE not in rule.permitted]


def bears_on_limit(problem: Problem, solution: Solution) -> bool:
    """Whether the problem's time limit is still to be derived, in part from this solution."""
    rule, expectation = problem.time_rule, solution.expectation
    if not rule or not solution.reference:
        return False
    bounds_below = bool(_bounding_rules(solution))
    if not rule.separates:
        return bounds_below
    if solution.program.language == OUTPUTS:
        return False
    bounds_above = bool(expectation.targets) or any(map(wants_time_out, expectation.rules))
    return bounds_below or bounds_above


def bounds_time_on(solution: Solution, case: Case) -> bool:
    """Whether the limit must leave room for this solution on this case."""
    return any(rule.covers(case) for rule in _bounding_rules(solution))


def derived_limit_s(rule: TimeRule, slowest_s: float) -> float:
    # Rounded, as 0.1 * 3 / 0.1 is a hair over 3, and 3 * 0.1 a hair over 0.3.
    steps = math.ceil(round(slowest_s * rule.multiplier / rule.resolution_s, 9))
    return round(max(steps, 1) * rule.resolution_s, 9)


def nothing_to_time(problem: Problem) -> InvalidInput:
    cause = f"{problem.id} has no solution to derive its time limit from"
    if problem.time_rule and problem.time_rule.separates:
        fix = "state a time limit, or add a reference: a program that must pass, and builds here"
        return InvalidInput(cause, fix, problem.time_rule.place)
    fix = "give --time-limit, or add an accepted solution that builds here"
    return InvalidInput(cause, fix, Place(problem.folder))


def timed(solution: str, build: Build, result: CaseResult, problem: Problem) -> Timed:
    """The time of a run that was made under the problem's limit."""
    if result.verdict is Verdict.TLE:
        return Timed(solution, result.name, problem.limits.time_s, stopped=True)
    return Timed(solution, result.name, result.cpu_s / build.language.time_multiplier)


def wants_time_out(rule: Rule) -> bool:
    return Verdict.TLE in rule.required and Verdict.WA not in rule.required


def heaviest_first(cases: Iterable[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: -data.size(case.data))


def quickest_time_out(
    solution: Solution,
    cases: Sequence[Case],
    run: Callable[[Case], tuple[Verdict, Timed] | None],
    ceiling_s: float,
) -> Timed | None:
    """The run that bounds the time limit from above for this solution.

    Each rule needs one case to time out, so the rule with the quickest cases decides. `run` times
    it up to `ceiling_s`, and a rule for which that gives None bounds nothing.
    """
    known: dict[str, tuple[Verdict, Timed] | None] = {}

    def slowest(rule: Rule) -> Timed | None:
        held = heaviest_first(filter(rule.covers, cases))
        held.sort(key=lambda case: (case.name not in known, solution.must_pass(case)))
        runs = []
        for case in held:
            if case.name not in known:
                known[case.name] = run(case)
            if (found := known[case.name]) is None:
                return None
            if found[1].stopped:
                return found[1]
            if found[0] in rule.required:  # such as MLE, which no time limit changes
                return replace(found[1], cpu_s=ceiling_s, stopped=True)
            runs.append(found[1])
        return max(runs, key=lambda run: run.cpu_s, default=None)

    ends = map(slowest, filter(wants_time_out, solution.expectation.rules))
    return min(filter(None, ends), key=lambda run: run.cpu_s, default=None)
