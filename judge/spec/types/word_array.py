"""`words(count, "add", "del")`: a list of words, each one of those given."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from judge.spec.arguments import Arguments
from judge.spec.operations import Values
from judge.spec.types.array import Array
from judge.spec.types.word import Choice

if TYPE_CHECKING:
    from judge.spec.build import InputBuilder


class WordArray(Choice, Array):
    in_estimates = False
    layout = "words"

    def parse(self, arguments: Arguments) -> None:
        self.symbols = arguments.words(arguments.bind_list("count", '"a", "b"', "distinct lines"))
        self.sizes = arguments.take("count")
        self.take_flags(arguments)

    def parse_items(self, tokens: list[str], values: Values) -> list[Any] | None:
        items = self.parse_column(tokens)
        return None if None in items else items

    def describe(self) -> str:
        return f"{self.describe_items('words')}, each {self.describe_words()}"

    def build(self, builder: InputBuilder) -> list[str]:
        length, distinct = self.item_count(builder.values), "distinct" in self.flags
        builder.spend(length)
        if not length:
            return []
        ends = builder.range_of(self, length) if distinct else self.bounds({})
        units = builder.sequence(self, length, *ends, distinct)
        return self.items_of(units if distinct else builder.with_counts(self, units))

    def implied_conditions(self) -> Iterator[str]:
        if "distinct" in self.flags:
            yield f"({self.sizes[0].text}) <= {len(self.symbols)}"
