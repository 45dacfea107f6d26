"""The parts that a spec is made of.

An input is held as one dict from names to values. A name inside a `repeat` holds an `Each`, with
one level for each repeat around it. Which kind a `one_of` took is kept under its `key`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from judge.errors import Place
from judge.spec.expression import Expression, quoted
from judge.spec.operations import Undefined, Values

MULTILINE = ("grid", "chars", "graph")
TEXTUAL = ("string", "strings", "chars")


class Field(NamedTuple):
    """One named value.

    kind     sizes            low, high
    number                    the value
    numbers  count            each value
    parents  vertices
    word                                    (one of `symbols`)
    string                    the length    (made of `symbols`)
    strings  count            each length
    grid     rows, columns    each value
    chars    rows, columns
    graph    vertices, edges  each weight, if it has weights
    """

    name: str
    kind: str
    text: str
    place: Place | None
    sizes: tuple[Expression, ...] = ()
    low: Expression | None = None
    high: Expression | None = None
    symbols: tuple[str, ...] = ()
    flags: frozenset[str] = frozenset()
    places: int = 0
    """Digits after the point. Bounds and generators count in units of the last one."""
    base: int = 1
    """The number of the first vertex."""

    @property
    def multiline(self) -> bool:
        return self.kind in MULTILINE or "lines" in self.flags

    @property
    def expressions(self) -> list[Expression]:
        return [*self.sizes, *(end for end in (self.low, self.high) if end)]

    def bounds(self, values: Values) -> tuple[int, int]:
        if self.low is None or self.high is None:
            return 0, len(self.symbols) - 1
        low, high = self.low(values), self.high(values)
        if type(low) is int and type(high) is int and not self.places:
            return low, high
        low, high = _scaled(self.low, low, self.places), _scaled(self.high, high, self.places)
        return math.ceil(low), math.floor(high)

    def from_units(self, units: int) -> Any:
        return Decimal(f"{units}e-{self.places}") if self.places else units

    def to_units(self, value: Any) -> int:
        return int(_shifted(value, self.places) if self.places else value)

    def edge_capacity(self, vertices: int) -> int | float:
        if "acyclic" in self.flags and "directed" not in self.flags:
            return max(vertices - 1, 0)
        one_way = "directed" not in self.flags or self.flags & {"acyclic", "ordered"}
        pairs = vertices * (vertices - 1) // (2 if one_way else 1)
        pairs += vertices if "loops" in self.flags else 0
        return math.inf if pairs and "multi" in self.flags else pairs


def _shifted(value: Any, places: int) -> Any:
    """Times 10**places, without the rounding that Decimal arithmetic does."""
    if isinstance(value, int):
        return value * 10**places
    sign, digits, exponent = value.as_tuple()
    return Decimal((sign, digits, exponent + places))


def _scaled(bound: Expression, value: Any, places: int) -> Any:
    if not isinstance(value, (int, Decimal)):
        raise Undefined(f"the bound {quoted(bound.text)} is not a single number")
    return _shifted(value, places)


def size_of(size: Expression, values: Values) -> int:
    number = size(values)
    if isinstance(number, (int, Decimal)) and number >= 0 and number == int(number):
        return int(number)
    raise Undefined(f"the count {quoted(size.text)} is {quoted(number)}, not a whole number from 0")


class Line(NamedTuple):
    fields: tuple[Field, ...]


class Require(NamedTuple):
    condition: Expression


class Repeat(NamedTuple):
    times: Expression
    body: Block
    names: tuple[str, ...]
    """Every name and key inside it, at any depth."""


class OneOf(NamedTuple):
    key: str
    kinds: tuple[Block, ...]
    names: tuple[str, ...]
    place: Place | None


Block = tuple["Line | Require | Repeat | OneOf", ...]


def walk(
    block: Block, around: tuple[Repeat | OneOf, ...] = ()
) -> Iterator[tuple[Field | Require | Repeat | OneOf, tuple[Repeat | OneOf, ...]]]:
    """Every part in the order of the input, with what encloses it, outermost first."""
    for item in block:
        if isinstance(item, Line):
            yield from ((field, around) for field in item.fields)
            continue
        yield item, around
        if isinstance(item, Repeat):
            yield from walk(item.body, (*around, item))
        elif isinstance(item, OneOf):
            for kind in item.kinds:
                yield from walk(kind, (*around, item))


def names_in(block: Block) -> tuple[str, ...]:
    parts = [part for part, _ in walk(block) if isinstance(part, (Field, OneOf))]
    return tuple(dict.fromkeys(p.name if isinstance(p, Field) else p.key for p in parts))
