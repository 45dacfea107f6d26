"""Which cases reject which solutions."""

from collections import Counter
from typing import NamedTuple

from judge.model.results import Grade, ProblemResult
from judge.model.verdict import Verdict

_SAY_NOTHING_OF_A_CASE = (Verdict.CE, Verdict.JE)


class Rejected(NamedTuple):
    """A solution that some cases reject, and its row in the matrix."""

    row: int
    grade: Grade
    columns: list[int]
    """Indexes of the cases that reject it."""


def rejected_solutions(result: ProblemResult) -> list[Rejected]:
    """The solutions that some case rejects, those closest to passing first."""
    found = []
    for row, grade in enumerate(result.grades):
        columns = [
            column
            for column, case in enumerate(grade.cases)
            if case.verdict.failed and case.verdict not in _SAY_NOTHING_OF_A_CASE
        ]
        if columns:
            found.append(Rejected(row, grade, columns))
    return sorted(found, key=lambda rejected: len(rejected.columns))


def sufficient_cases(rejected: list[Rejected]) -> list[int]:
    """A few cases that between them reject every one of these. Greedy, so not always the fewest."""
    chosen = []
    while rejected:
        column = Counter(c for each in rejected for c in each.columns).most_common(1)[0][0]
        chosen.append(column)
        rejected = [each for each in rejected if column not in each.columns]
    return sorted(chosen)
