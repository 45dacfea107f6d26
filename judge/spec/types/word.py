"""`word("add", "del")`: one of some words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from judge.spec.arguments import Arguments
from judge.spec.expression import quoted
from judge.spec.operations import Values
from judge.spec.types.field import Field

if TYPE_CHECKING:
    from judge.spec.build import InputBuilder
    from judge.spec.lines import LineReader
    from judge.spec.views import FlatView


class Word(Field):
    is_choice = columnar = True
    layout = "word"

    def parse(self, arguments: Arguments) -> None:
        self.symbols = arguments.words()

    @property
    def is_constant(self) -> bool:
        return len(self.symbols) == 1

    def read(self, reader: LineReader) -> str:
        token = reader.token()
        if not token:
            reader.missing(self.name, self)
        if token not in self.symbols:
            wanted = " or ".join(map(quoted, self.symbols))
            reader.fail(f"{self.name} is {quoted(token)}, not {wanted}", self.place)
        return self.symbols[self.symbols.index(token)]

    def possible_tokens(self) -> frozenset[str]:
        return frozenset(self.symbols)

    def parse_column(self, tokens: list[str]) -> list[Any]:
        # Equal words become one object, which takes less memory.
        return list(map({word: word for word in self.symbols}.get, tokens))

    def column_fits(self, column: list[Any], values: Values) -> bool:
        return set(column) <= set(self.symbols)

    def describe(self) -> str:
        return f"{self.name} is " + " or ".join(f'"{word}"' for word in self.symbols)

    def build(self, builder: InputBuilder) -> str:
        return self.symbols[builder.scalar(self, *builder.range_of(self))]

    def value_range(self, low: int, high: int) -> tuple[Any, Any] | None:
        return (self.symbols[low], self.symbols[low]) if low == high else None

    def drafted_units(self, items: list[Any]) -> list[int]:
        index = {word: at for at, word in enumerate(self.symbols)}
        return [index.get(item, 0) for item in items]

    def view_units(self, items: list[Any], view: FlatView) -> list[int]:
        index = {word: at for at, word in enumerate(view.symbols)}
        return list(map(index.__getitem__, items))
