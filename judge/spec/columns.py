"""Long repeats of short lines, handled a column at a time, which is several times faster."""

from __future__ import annotations

import ast
import operator
import re
from typing import Any

from judge.spec.items import Block, Field, Line, OneOf, Repeat
from judge.spec.operations import Each, Undefined, Values

_LEADING_ZERO = re.compile(" 0[0-9]")


def plain_columns(body: Block, names: tuple[str, ...]) -> tuple[Field, ...]:
    """The fields, if `body` is one line of integers and words whose bounds are plain arithmetic
    wherever they use `names`, the values of the same round."""
    line = body[0]
    if len(body) > 1 or not isinstance(line, Line):
        return ()
    for field in line.fields:
        if field.kind not in ("number", "word") or field.places:
            return ()
        for end in field.expressions:
            arithmetic = (ast.Name, ast.Constant, ast.BinOp, ast.operator, ast.Load)
            plain = all(isinstance(node, arithmetic) for node in ast.walk(end.tree))
            if not plain and end.names.intersection(names):
                return ()
    return line.fields


def plain_kinds(repeat: Repeat) -> tuple[OneOf, list[tuple[Field, ...]]] | None:
    """For a repeat of one `one_of` whose kinds are all plain: it, and the fields of each."""
    choice = repeat.body[0]
    if len(repeat.body) > 1 or not isinstance(choice, OneOf):
        return None
    kinds = [plain_columns(kind, repeat.names) for kind in choice.kinds]
    return (choice, kinds) if all(kinds) else None


def interleaved(choice: OneOf, taken: list[int], parts: list[Values]) -> Values:
    """Whole columns, from the kind that each round took and the columns of each kind."""
    columns = {choice.key: Each(taken)}
    for name in choice.names[1:]:
        sources = [iter(part.get(name, ())) for part in parts]
        columns[name] = Each([next(sources[kind], None) for kind in taken])
    return columns


def integers(tokens: list[str]) -> list[int] | None:
    """None unless every token is an integer written in the one usual way."""
    text = " " + " ".join(tokens)
    if (
        not text.isascii()
        or "+" in text
        or "_" in text
        or "-0" in text
        or _LEADING_ZERO.search(text)
    ):
        return None
    try:
        return list(map(int, tokens))
    except ValueError:
        return None


def within(column: list[int], low: Any, high: Any) -> bool:
    for end, holds, extreme in ((low, operator.ge, min), (high, operator.le, max)):
        if isinstance(end, Each):
            if set(map(type, end)) != {int} or not all(map(holds, column, end)):
                return False
        elif type(end) is not int or not holds(extreme(column), end):
            return False
    return True


def fits(field: Field, column: list[Any], values: Values) -> bool:
    if field.kind == "word":
        return set(column) <= set(field.symbols)
    try:
        return within(column, *(end(values) for end in field.expressions))
    except Undefined:
        return False


def read_columns(fields: tuple[Field, ...], lines: list[str], known: Values) -> Values | None:
    """None if anything is amiss, for the slow way to name."""
    if set(map(len, map(str.split, lines))) - {len(fields)}:
        return None
    tokens = " ".join(lines).split()
    columns: Values = {}
    for at, field in enumerate(fields if lines else ()):
        mine = tokens[at :: len(fields)]
        column = mine if field.kind == "word" else integers(mine)
        if column is None or not fits(field, column, {**known, **columns}):
            return None
        columns[field.name] = Each(column)
    return columns


def read_repeat(repeat: Repeat, lines: list[str], known: Values) -> Values | None:
    """The columns of a repeat with one round a line, or None to leave it to the slow way."""
    if fields := plain_columns(repeat.body, repeat.names):
        return read_columns(fields, lines, known)
    if not (plain := plain_kinds(repeat)):
        return None
    choice, kinds = plain
    openings = [opening(kind) for kind in choice.kinds]
    kind_of = {word: index for index, words in enumerate(openings) for word in words or ()}
    if None in openings or len(kind_of) < sum(len(words or ()) for words in openings):
        return None
    taken = [kind_of.get(line.partition(" ")[0], -1) for line in lines]
    parts = []
    for index, fields in enumerate(kinds):
        mine = [line for line, kind in zip(lines, taken, strict=False) if kind == index]
        if (part := read_columns(fields, mine, known)) is None:
            return None
        parts.append(part)
    return None if -1 in taken else interleaved(choice, taken, parts)


def opening(kind: Block) -> frozenset[str] | None:
    """The words that a kind can start with, where the spec lists them."""
    if not isinstance(kind[0], Line):
        return None
    field = kind[0].fields[0]
    if field.kind == "word":
        return frozenset(field.symbols)
    if field.kind == "number" and not field.places and not any(e.names for e in field.expressions):
        low, high = field.bounds({})
        return frozenset([str(low)]) if low == high else None
    return None
