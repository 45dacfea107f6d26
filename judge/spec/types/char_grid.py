"""`chars(rows, columns, alphabet)`: lines of characters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from judge.spec.arguments import Arguments
from judge.spec.types.table import Table
from judge.spec.types.textual import Textual
from judge.text import count

if TYPE_CHECKING:
    from judge.spec.build import InputBuilder
    from judge.spec.lines import LineReader


class CharGrid(Textual, Table):
    in_estimates = False
    layout = "chars"

    def parse(self, arguments: Arguments) -> None:
        arguments.bind("rows columns alphabet", "symmetric diagonal")
        self.sizes = arguments.take("rows", "columns")
        self.symbols = arguments.alphabet()
        self.take_options(arguments, self.symbols.__contains__)

    def parse_rows(self, reader: LineReader, width: int, lines: list[str]) -> list[Any] | None:
        return lines if set(map(len, lines)) == {width} and self.has_only_letters(lines) else None

    def read_row(self, reader: LineReader, width: int, number: int) -> str:
        label, text = f"row {number} of {self.name}", reader.next_text()
        text = text if " " in self.symbols else text.strip()
        if width and not text:
            reader.missing(label, self)
        self.check_letters(reader, label, text)
        if len(text) != width:
            reader.fail(f"{label} has {count(len(text), 'character')}, not {width:,}", self.place)
        return text

    def describe(self) -> str:
        shape = f"{self.describe_size(0)} lines of {self.describe_size(1)} characters"
        return f"{shape} from {self.describe_alphabet()}{self.describe_options()}"

    def cell_range(self, builder: InputBuilder) -> tuple[int, int]:
        return self.bounds({})

    def build(self, builder: InputBuilder) -> list[Any]:
        return list(map("".join, super().build(builder)))
