"""Reading an input against a spec, which is also how it is validated."""

from __future__ import annotations

import ast
import re
from decimal import Decimal
from itertools import chain
from typing import Any, NoReturn

from judge.errors import Place
from judge.spec.columns import integers, opening, read_repeat, within
from judge.spec.expression import Expression, quoted
from judge.spec.graphs import graph_fault
from judge.spec.items import (
    Block,
    Field,
    Line,
    OneOf,
    Repeat,
    size_of,
)
from judge.spec.operations import Each, Undefined, Values, truth
from judge.text import clip, count, visible

MAX_EMPTY_ROUNDS = 10**6
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,1300}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,1300})(?:\.([0-9]+))?")
_ODD_SPACE = re.compile(r"[^\S \t\n]")


class Violation(Exception):
    """An input breaks its spec. `line` is in the input, and `place` is that of the rule."""

    def __init__(self, line: int, message: str, place: Place | None = None) -> None:
        super().__init__(line, message, place)
        self.line, self.message, self.place = line, message, place

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


def read_values(items: Block, data: bytes, *, blank_end: bool = True) -> Values:
    text = data.decode(errors="surrogateescape").replace("\r\n", "\n").removesuffix("\r")
    if odd := _ODD_SPACE.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise Violation(line, f"{quoted(odd.group())} is not a space, a tab or a line end")
    reader = _Reader(text.removesuffix("\n").split("\n") if text else [])
    reader.block(items)
    for at in range(reader.at, len(reader.lines)):
        if (extra := reader.lines[at].strip()) or not blank_end:
            raise Violation(at + 1, f"the input should have ended, but has {quoted(extra)}")
    return reader.values


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_shown, value[:6])) + ", ..." * (len(value) > 6) + "]"
    return quoted(value) if isinstance(value, str) else clip(str(value), 60)


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.at = 0
        """How many lines have been read, which is also the number of the line being read."""
        self.values: Values = {}
        self.progress = 0
        """How many values have been read, to tell which kind of a `one_of` came closest."""
        self.rounds_left = 10 * len(lines) + MAX_EMPTY_ROUNDS
        self.openings: dict[str, list[frozenset[str] | None]] = {}

    def fail(self, message: str, place: Place | None, line: int = 0) -> NoReturn:
        raise Violation(max(line or self.at, 1), message, place)

    def missing(self, what: str, field: Field) -> NoReturn:
        ended = not any(map(str.strip, self.lines[self.at - 1 :]))
        self.fail(f"the {'input' if ended else 'line'} ends before {what}", field.place)

    def next_line(self) -> str:
        self.at += 1
        return self.lines[self.at - 1] if self.at <= len(self.lines) else ""

    def block(self, items: Block) -> None:
        for item in items:
            if isinstance(item, Line):
                self.line(item.fields)
            elif isinstance(item, Repeat):
                self.repeat(item)
            elif isinstance(item, OneOf):
                self.one_of(item)
            else:
                self.require(item.condition)

    def require(self, condition: Expression) -> None:
        try:
            if truth(condition(self.values)):
                return
        except Undefined as error:
            self.fail(str(error), condition.place)
        facts = [f"{name} = {_shown(self.values[name])}" for name in sorted(condition.names)]
        compared = condition.tree.left if isinstance(condition.tree, ast.Compare) else None
        if isinstance(compared, ast.Call):  # such as sum(N), which says more than N's values
            total = Expression(ast.unparse(compared))
            facts = [f"{visible(total.text)} = {_shown(total(self.values))}"]
        message = f"{quoted(condition.text)} does not hold"
        self.fail(message + (f": {', '.join(facts)}" if facts else ""), condition.place)

    def repeat(self, repeat: Repeat) -> None:
        try:
            rounds = size_of(repeat.times, self.values)
        except Undefined as error:
            self.fail(str(error), repeat.times.place)
        lines = self.lines[self.at : self.at + rounds]
        if len(lines) == rounds > 8 and (found := read_repeat(repeat, lines, self.values)):
            self.values.update(found)
            self.at, self.progress = self.at + rounds, self.progress + rounds
            return
        columns = [(name, Each()) for name in repeat.names]
        for _ in range(rounds):
            self.rounds_left -= 1
            if self.rounds_left < 0:
                self.fail("the input has too many empty rounds", repeat.times.place)
            self.block(repeat.body)
            for name, column in columns:
                column.append(self.values[name])
        self.values.update(columns)

    def table(self, rows: int, width: int) -> list[int] | None:
        """The integers of the next lines; None if anything is amiss, for the slow way to name."""
        lines = self.lines[self.at : self.at + rows]
        if len(lines) < rows or set(map(len, map(str.split, lines))) - {width}:
            return None
        return integers(" ".join(lines).split())

    def one_of(self, choice: OneOf) -> None:
        if choice.key not in self.openings:
            self.openings[choice.key] = [opening(kind) for kind in choice.kinds]
        openings, start, progress = self.openings[choice.key], self.at, self.progress
        first = ([*self.next_line().split(None, 1), ""])[0]
        closest: tuple[int, Violation] | None = None
        for index, words in enumerate(openings):
            if words is not None and first not in words:
                continue
            self.at, self.progress = start, progress
            self.values.update(dict.fromkeys(choice.names))
            try:
                self.block(choice.kinds[index])
            except Violation as violation:
                if closest is None or self.progress > closest[0]:
                    closest = self.progress, violation
            else:
                self.values[choice.key] = index
                return
        if closest:
            raise closest[1]
        wanted = " or ".join(map(quoted, sorted(chain.from_iterable(filter(None, openings)))))
        found = quoted(first) if first else "nothing"
        self.fail(f"expected a line that starts with {wanted}, found {found}", choice.place)

    def line(self, fields: tuple[Field, ...]) -> None:
        field, values = fields[0], self.values
        try:
            if field.multiline:
                values[field.name] = self.whole_lines(field)
                return
            text = self.next_line()
            tokens = [text] if field.kind == "string" and " " in field.symbols else text.split()
            used = 0
            for field in fields:
                if field.sizes:
                    wanted = self.length(field)
                    mine = tokens[used:] if field is fields[-1] else tokens[used : used + wanted]
                    self.check_count(field, field.name, mine, wanted)
                    values[field.name] = self.sequence(field, mine, self.at, 0)
                    used += wanted
                else:
                    token = tokens[used] if used < len(tokens) else ""
                    values[field.name] = self.single(field, field.name, token)
                    used += 1
                self.progress += 1
        except Undefined as error:
            self.fail(f"{field.name}: {error}", field.place)
        if used < len(tokens):
            message = f"the line should end after {field.name}, but has {quoted(tokens[used])}"
            self.fail(message, field.place)

    def length(self, field: Field) -> int:
        size = size_of(field.sizes[0], self.values)
        return max(size - 1, 0) if field.kind == "parents" else size

    def check_count(self, field: Field, label: str, tokens: list[str], wanted: int) -> None:
        if wanted and not tokens:
            self.missing(label, field)
        if len(tokens) != wanted:
            self.fail(f"{label} has {count(len(tokens), 'value')}, not {wanted:,}", field.place)

    def single(self, field: Field, label: str, token: str) -> Any:
        low, high = field.bounds(self.values)
        if not token and not (field.kind == "string" and low <= 0):
            self.missing(label, field)
        if field.kind == "word":
            if token not in field.symbols:
                wanted = " or ".join(map(quoted, field.symbols))
                self.fail(f"{label} is {quoted(token)}, not {wanted}", field.place)
            return token
        if field.symbols:
            self.check_symbols(field, label, token)
            if not low <= len(token) <= high:
                self.out_of_bounds(field, f"len({label})", len(token), len(token) < low)
            return token
        value = self.number(field, label, token)
        units = field.to_units(value) if field.places else value
        if not low <= units <= high:
            self.out_of_bounds(field, label, value, units < low)
        return value

    def number(self, field: Field, label: str, token: str) -> Any:
        if not field.places:
            if not _INTEGER.fullmatch(token):
                self.fail(f"{label} is {quoted(token)}, not a plainly written integer", field.place)
            return int(token)
        if not (match := _DECIMAL.fullmatch(token)):
            self.fail(f"{label} is {quoted(token)}, not a plainly written decimal", field.place)
        if len(match[1] or "") > field.places:
            most = count(field.places, "digit")
            self.fail(f"{label} = {clip(token, 60)} has over {most} after the point", field.place)
        return Decimal(token)

    def out_of_bounds(self, field: Field, label: str, value: Any, below: bool) -> NoReturn:
        bound = field.expressions[-2 if below else -1]
        limit = _shown(bound(self.values))
        rule = limit if bound.text == limit else f"{visible(bound.text)} = {limit}"
        side = "below the lower" if below else "above the upper"
        self.fail(f"{label} = {_shown(value)} is {side} bound {rule}", field.place)

    def check_symbols(self, field: Field, label: str, text: str) -> None:
        if stray := set(text).difference(field.symbols):
            at = min(map(text.index, stray))
            alphabet = quoted("".join(field.symbols))
            message = f"character {at + 1} of {label} is {quoted(text[at])}, not one of {alphabet}"
            self.fail(message, field.place)

    def sequence(self, field: Field, tokens: list[str], line: int, step: int) -> list[Any]:
        """Item i stands on line `line + i * step`."""
        name, end = field.name, self.at
        items: list[Any] | None = None if field.symbols or field.places else integers(tokens)
        if field.kind == "parents":
            for at, token in enumerate(tokens):
                self.at, vertex = line + at * step, field.base + at + 1
                label = f"the parent of vertex {vertex} in {name}"
                parent = items[at] if items else self.number(field, label, token)
                if not field.base <= parent < vertex:
                    message = f"{label} is {parent}, not from {field.base} to {vertex - 1}"
                    self.fail(message, field.place)
            return items or []
        if items is None or (items and not within(items, *field.bounds(self.values))):
            items = []
            for at, token in enumerate(tokens):
                self.at = line + at * step
                items.append(self.single(field, f"value {at + 1} of {name}", token))
        if "distinct" in field.flags and len(set(items)) < len(items):
            seen: dict[Any, int] = {}
            at = next(at for at, item in enumerate(items) if seen.setdefault(item, at) != at)
            message = f"values {seen[items[at]] + 1} and {at + 1} of {name} are both"
            message += f" {_shown(items[at])}, but must be distinct"
            self.fail(message, field.place, line + at * step)
        if "sorted" in field.flags and items != sorted(items):
            at = next(at for at in range(1, len(items)) if items[at] < items[at - 1])
            message = f"value {at + 1} of {name} is {_shown(items[at])}, after"
            message += f" {_shown(items[at - 1])}, but they must be sorted"
            self.fail(message, field.place, line + at * step)
        self.at = end
        return items

    def row(self, field: Field, label: str, width: int) -> list[str]:
        tokens = self.next_line().split()
        self.check_count(field, label, tokens, width)
        return tokens

    def whole_lines(self, field: Field) -> list[Any]:
        name, first = field.name, self.at + 1
        if field.kind == "graph":
            return self.graph(field)
        rows = self.length(field)
        if len(field.sizes) == 1:
            tokens = [self.row(field, f"value {at + 1} of {name}", 1)[0] for at in range(rows)]
            return self.sequence(field, tokens, first, 1)
        width = size_of(field.sizes[1], self.values)
        if not width and rows > MAX_EMPTY_ROUNDS:
            self.fail(f"{name} has too many empty rows", field.place)
        if field.kind == "chars":
            return [self.text_row(field, f"row {at + 1} of {name}", width) for at in range(rows)]
        cells = None if field.places else self.table(rows, width)
        if cells and within(cells, *field.bounds(self.values)):
            self.at += rows
            return [cells[at : at + width] for at in range(0, len(cells), width)]
        return [
            [
                self.single(field, f"row {row + 1}, column {column + 1} of {name}", token)
                for column, token in enumerate(self.row(field, f"row {row + 1} of {name}", width))
            ]
            for row in range(rows)
        ]

    def text_row(self, field: Field, label: str, width: int) -> str:
        text = self.next_line()
        text = text if " " in field.symbols else text.strip()
        if width and not text:
            self.missing(label, field)
        self.check_symbols(field, label, text)
        if len(text) != width:
            self.fail(f"{label} has {count(len(text), 'character')}, not {width:,}", field.place)
        return text

    def graph(self, field: Field) -> list[Any]:
        vertices, size = (size_of(one, self.values) for one in field.sizes)
        first, last, width = self.at + 1, field.base + vertices - 1, 3 if field.low else 2
        limits = [(field.base, last), (field.base, last), field.bounds(self.values)][:width]
        numbers = self.table(size, width)
        if numbers and all(within(numbers[at::width], *limits[at]) for at in range(width)):
            self.at += size
            edges = list(zip(*(numbers[at::width] for at in range(width)), strict=False))
        else:
            edges = [self.edge(field, at + 1, width, last) for at in range(size)]
        if fault := graph_fault(field, vertices, edges):
            self.fail(fault[1], field.place, first + fault[0])
        return edges

    def edge(self, field: Field, index: int, width: int, last: int) -> tuple[int, ...]:
        label = f"edge {index} of {field.name}"
        tokens = self.row(field, label, width)
        ends = [self.number(field, f"an end of {label}", token) for token in tokens[:2]]
        for end in ends:
            if not field.base <= end <= last:
                message = f"{label} names vertex {_shown(end)}, not one from {field.base} to {last}"
                self.fail(message, field.place)
        return (*ends, *(self.single(field, f"the weight of {label}", t) for t in tokens[2:]))
