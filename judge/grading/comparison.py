"""An output against its answer, by a built-in checker."""

from typing import NamedTuple

from judge import data
from judge.grading.difference import explain
from judge.model.problem import Comparison
from judge.model.program import Data
from judge.model.results import Difference
from judge.rules.comparison import first_difference


class Mismatch(NamedTuple):
    """How an output differs from its answer."""

    message: str
    difference: Difference


def compare(expected: Data, actual: Data, comparison: Comparison) -> Mismatch | None:
    if comparison.mode == "value":
        from judge.grading.returned_value import compare_values

        found = compare_values(expected, actual, comparison)
        return Mismatch(*found) if found else None
    if isinstance(expected, bytes) and expected == actual:
        return None
    with data.stream(expected) as answer, data.stream(actual) as output:
        offsets = first_difference(answer, output, comparison)
    return None if offsets is None else Mismatch(*explain(expected, actual, offsets, comparison))
