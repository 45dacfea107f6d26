"""A grade as the expectation that a user would write for it."""

from collections.abc import Iterable

from judge.model.problem import Problem
from judge.model.results import Grade
from judge.model.verdict import Verdict

Verdicts = str | list[str]
ObservedExpectation = Verdicts | dict[str, Verdicts]


def observed_expectation(problem: Problem, grade: Grade) -> ObservedExpectation:
    """The strictest expectation that the grade meets."""

    def failures(positions: Iterable[int]) -> list[str]:
        seen = {grade.cases[at].verdict for at in positions}
        return [str(verdict) for verdict in Verdict if verdict.failed and verdict in seen]

    def spelled(verdicts: list[str]) -> Verdicts:
        return verdicts if len(verdicts) > 1 else verdicts[0]

    by_group = {str(name): failures(held) for name, held in problem.cases_by_group().items()}
    overall = failures(range(len(grade.cases)))
    if len(by_group) < 2 or grade.verdict is Verdict.CE or not any(by_group.values()):
        return spelled(overall or ["AC"])
    return {group: spelled(verdicts) for group, verdicts in by_group.items() if verdicts}


def spelling(value: ObservedExpectation) -> str:
    """Writes an expectation as YAML on one line."""
    import yaml

    listed = yaml.safe_dump(
        [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=1 << 20
    )
    return listed.strip()[1:-1]
