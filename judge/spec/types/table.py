"""What the types that hold rows and columns share."""

from __future__ import annotations

from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Any

from judge.spec.types.field import MAX_EMPTY_ROUNDS, Field, size_of

if TYPE_CHECKING:
    from judge.spec.axes import Selection
    from judge.spec.build import InputBuilder
    from judge.spec.lines import LineReader


class Table(Field):
    """A field of `sizes[0]` lines, each of `sizes[1]` cells."""

    multiline = True

    @abstractmethod
    def read_row(self, reader: LineReader, width: int, number: int) -> Any:
        """The valid row on the next line. Raises `Violation`."""

    @abstractmethod
    def parse_rows(self, reader: LineReader, width: int, lines: list[str]) -> list[Any] | None:
        """Many valid rows, quickly; None leaves them to `read_row`."""

    @abstractmethod
    def cell_range(self, builder: InputBuilder) -> tuple[int, int]:
        """The units that a generated cell may take."""

    def read(self, reader: LineReader) -> Any:
        rows, width = (size_of(size, reader.values) for size in self.sizes)
        if not width and rows > MAX_EMPTY_ROUNDS:
            reader.fail(f"{self.name} has too many empty rows", self.place)
        many, one = partial(self.parse_rows, reader, width), partial(self.read_row, reader, width)
        return reader.collect(reader.rows(rows, many, one))

    def build(self, builder: InputBuilder) -> list[Any]:
        rows, columns = (size_of(size, builder.values) for size in self.sizes)
        builder.spend(rows * max(columns, 1))
        cells = []
        if rows and columns:
            cells = self.items_of(builder.table(self, rows, columns, *self.cell_range(builder)))
        return [cells[row * columns : (row + 1) * columns] for row in range(rows)]

    def select(self, selection: Selection, depth: int) -> None:
        super().select(selection, depth)
        if selection.is_of(self.sizes[1]):
            selection.pick(self.name, depth + 1)
