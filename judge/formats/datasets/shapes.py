"""Telling which data set a record is from."""

from collections.abc import Callable
from typing import NamedTuple

from judge.errors import InvalidInput
from judge.formats.datasets import apps, code_contests, livecodebench, open_r1, own
from judge.formats.datasets.definition import Definition, Row
from judge.formats.json_lines import first_key, name_at

SHAPES_FIX = (
    'write {"id", "cases"}, or a record of APPS, TACO, LiveCodeBench, CodeContests or '
    "open-r1/codeforces, on each line"
)


class Shape(NamedTuple):
    """How the records of one data set are recognised and read."""

    test_keys: tuple[str, ...]
    """A record has one of these."""
    id_keys: tuple[str, ...]
    read: Callable[[Row], Definition]


_SHAPES = (
    Shape(("cases",), ("id",), own.read),
    Shape(("input_output",), ("problem_id", "id", "question_id", "task_id"), apps.read),
    Shape(("public_test_cases", "private_test_cases"), ("question_id",), livecodebench.read),
    Shape(("official_tests",), ("id",), open_r1.read),
    Shape(("public_tests", "private_tests", "generated_tests"), ("name",), code_contests.read),
)


def shape_of(row: Row) -> Shape:
    for shape in _SHAPES:
        if not row.keys().isdisjoint(shape.test_keys):
            return shape
    raise InvalidInput("this record has no tests under a key that is known", SHAPES_FIX)


def id_of(row: Row, position: int) -> str:
    """A record's id. TACO's have none, and are known by their position, from 0."""
    shape = shape_of(row)
    if key := first_key(row, shape.id_keys):
        return str(name_at(row, key))
    if shape.read is apps.read:
        return str(position)
    raise InvalidInput(f'it has no "{shape.id_keys[0]}"', "give each record one")
