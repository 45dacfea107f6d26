"""`int(low, high)`: one integer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from judge.spec.arguments import Arguments
from judge.spec.operations import Undefined, Values
from judge.spec.types.numeric import Numeric, parse_integers, within

if TYPE_CHECKING:
    from judge.spec.build import InputBuilder
    from judge.spec.lines import LineReader


class Integer(Numeric):
    is_number = is_quantity = columnar = True

    def parse(self, arguments: Arguments) -> None:
        arguments.bind("low high")
        self.low, self.high = arguments.take("low", "high")

    @property
    def is_constant(self) -> bool:
        return not self.has_range

    def read(self, reader: LineReader) -> Any:
        return self.parse_item(reader, self.name, reader.token())

    def possible_tokens(self) -> frozenset[str] | None:
        if self.places or any(end.names for end in self.expressions):
            return None
        low, high = self.bounds({})
        return frozenset([str(low)]) if low == high else None

    def parse_column(self, tokens: list[str]) -> list[Any] | None:
        return parse_integers(tokens)

    def column_fits(self, column: list[Any], values: Values) -> bool:
        try:
            return within(column, *(end(values) for end in self.expressions))
        except Undefined:
            return False

    def describe(self) -> str:
        return self.describe_bounds(self.name)

    def can_be(self, value: Any, values: Values) -> bool:
        return type(value) is int and not self.places and self.column_fits([value], values)

    def build(self, builder: InputBuilder) -> Any:
        return self.from_units(builder.scalar(self, *builder.range_of(self)))
