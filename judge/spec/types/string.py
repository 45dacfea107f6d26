"""`string(shortest, longest, alphabet)`: one string."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from judge.spec.arguments import Arguments
from judge.spec.operations import Values
from judge.spec.types.textual import BoundedText

if TYPE_CHECKING:
    from judge.spec.axes import Selection
    from judge.spec.build import InputBuilder
    from judge.spec.lines import LineReader


class String(BoundedText):
    is_string = True
    layout = "string"

    def parse(self, arguments: Arguments) -> None:
        arguments.bind("shortest longest alphabet")
        self.low, self.high = arguments.take("shortest", "longest")
        self.symbols = arguments.alphabet()
        self.whole_lines = " " in self.symbols

    def read(self, reader: LineReader) -> Any:
        text = reader.next_text() if self.whole_lines else reader.token()
        return self.parse_item(reader, self.name, text)

    def describe(self) -> str:
        return f"{self.describe_bounds(f'|{self.name}|')}, made of {self.describe_alphabet()}"

    def build(self, builder: InputBuilder) -> str:
        return self.build_string(builder)

    def can_be(self, value: Any, values: Values) -> bool:
        low, high = self.bounds(values)
        plain = type(self) is String and type(value) is str  # digits and brackets have more rules
        return plain and low <= len(value) <= high and self.has_only_letters([value])

    def size_factors(self) -> list[str]:
        return [f"len({self.name})"]

    def select(self, selection: Selection, depth: int) -> None:
        if selection.is_of(self.low):
            selection.pick(self.name, depth)
