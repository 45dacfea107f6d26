"""Records in the judge's own shape: an id, cases, and keys of problem.yaml.

Only keys that are known to name no file are let through.
"""

from collections.abc import Collection
from itertools import islice
from typing import Any

from judge.errors import InvalidInput, did_you_mean
from judge.formats.datasets.definition import Definition, Row, typed
from judge.text import clip

_KEYS = (
    *("title", "limits", "checker", "groups", "function", "files", "input"),
    *("constants", "author", "source", "license"),
)
_PROGRAM_KEYS = ("interactor", "validators", "passes", "solutions")
_MOST_WARNINGS = 10
_CASE_KEYS = ("input", "output", "name", "sample", "group")
_GROUP_KEYS = ("points", "where", "includes", "scoring")
_CHECKER_KEYS = ("mode", "ignore_case", "tolerance", "absolute_tolerance", "relative_tolerance")


def read(row: Row) -> Definition:
    # Tables give every record every key, with null for what it does not say.
    given = {k: _stated(v) for k, v in _stated(row).items() if k not in ("id", "cases")}
    _allow({key: given[key] for key in _PROGRAM_KEYS if key in given}, _KEYS, "a record")
    keys = {key: value for key, value in given.items() if key in _KEYS}
    unread = (f"the key '{clip(key, 40)}' is not read" for key in given if key not in _KEYS)
    if isinstance(checker := keys.get("checker"), dict):
        _allow(checker, _CHECKER_KEYS, "its checker")
    elif checker is not None:
        keys["checker"] = {"mode": checker}  # never the name of a program
    for group in typed(keys.get("groups", {}), Row, "groups").values():
        _allow(group if isinstance(group, dict) else {}, _GROUP_KEYS, "a group")
    cases = list(map(_stated, typed(row["cases"] or [], list[Row], "cases")))
    for number, case in enumerate(cases, 1):
        _allow(case, _CASE_KEYS, "a case")
        for key in ("input", "output"):
            if not isinstance(case.get(key), str | int | float):
                fix = 'give it as a string, such as "1 2\\n" or, for a function, "[1, 2]\\n3"'
                raise InvalidInput(f'case {number} has no text as its "{key}"', fix)
    return Definition(cases, keys, warnings=tuple(islice(unread, _MOST_WARNINGS)))


def _stated(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: each for key, each in value.items() if each is not None}


def _allow(given: Row, keys: Collection[str], what: str) -> None:
    for key in given:
        if key not in keys:
            fix = did_you_mean(key[:40], keys) or (
                f"a data set can name no program or file; use only {', '.join(keys)}"
            )
            raise InvalidInput(f"{what} cannot have the key '{clip(key, 40)}'", fix)
