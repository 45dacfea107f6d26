"""An input's values as flat lists of whole numbers, which is how edits see them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from judge.spec.items import TEXTUAL, Field, OneOf, walk
from judge.spec.operations import LISTS, Values, flatten
from judge.spec.plan import Plan


class Channel(NamedTuple):
    """All the values of one name. A graph has two channels: its ends, and its weights."""

    name: str
    field: Field | None
    """None for the kinds that a `one_of` took."""
    symbols: tuple[str, ...] = ()
    weights: bool = False

    @property
    def is_quantity(self) -> bool:
        """Its values are amounts, rather than letters, vertices or kinds."""
        kind = self.field.kind if self.field else ""
        return self.weights or kind in ("number", "numbers", "grid")

    @property
    def places(self) -> int:
        return self.field.places if self.field else 0

    def digits(self, unit: int) -> int:
        """How many digits after the point this value needs."""
        return len(str(abs(unit) % 10**self.places).zfill(self.places).rstrip("0"))

    def read(self, values: Values) -> list[int]:
        items, field = flatten(values[self.name]), self.field
        if field and field.kind == "graph" and field.low:
            return items[2::3] if self.weights else [v for at, v in enumerate(items) if at % 3 < 2]
        if field and self.symbols:
            index = {symbol: at for at, symbol in enumerate(self.symbols)}
            return list(map(index.__getitem__, items if field.kind == "word" else "".join(items)))
        return list(map(field.to_units, items)) if field and field.places else items

    def write(self, values: Values, units: list[int]) -> Values:
        field, items = self.field, list[Any](units)
        if field and field.kind == "graph" and field.low:
            items = flatten(values[self.name])
            if self.weights:
                items[2::3] = units
            else:
                items[::3], items[1::3] = units[::2], units[1::2]
        elif self.symbols:
            items = [self.symbols[min(max(at, 0), len(self.symbols) - 1)] for at in units]
        elif field and field.places:
            items = list(map(field.from_units, units))
        letters = field is not None and field.kind in TEXTUAL
        return {**values, self.name: _refilled(values[self.name], iter(items), letters)}


def _refilled(shape: Any, items: Iterator[Any], letters: bool) -> Any:
    if isinstance(shape, LISTS):
        if set(map(type, shape)) <= {int, Decimal}:
            return type(shape)([item for _, item in zip(shape, items, strict=False)])
        return type(shape)([_refilled(part, items, letters) for part in shape])
    if letters and shape is not None:
        return "".join([item for _, item in zip(shape, items, strict=False)])
    return None if shape is None else next(items)


def channels(plan: Plan) -> list[Channel]:
    found = [Channel(part.key, None) for part, _ in walk(plan.items) if isinstance(part, OneOf)]
    for name, fields in plan.fields.items():
        types = {
            (f.kind if f.symbols or f.kind == "graph" else "", f.places, not f.low) for f in fields
        }
        if len(types) > 1 or all(map(_is_fixed, fields)):
            continue
        symbols = tuple(dict.fromkeys(symbol for field in fields for symbol in field.symbols))
        found.append(Channel(name, fields[0], symbols))
        if fields[0].kind == "graph" and fields[0].low:
            found.append(Channel(name, fields[0], weights=True))
    return found


def _is_fixed(field: Field) -> bool:
    if field.kind == "number" and field.low and field.high:
        return field.low.text == field.high.text
    return field.kind == "word" and len(field.symbols) == 1
