"""The one walk that makes valid values. Subclasses supply the choices, always as whole numbers:
a decimal in units of its last digit, a letter or a word by its index, a vertex from 0."""

from abc import ABC, abstractmethod
from typing import Any

from judge.spec.conditions import ROOM
from judge.spec.items import Block, Field, Line, OneOf, Repeat, size_of
from judge.spec.operations import Each, Undefined, Values, flatten, truth
from judge.spec.plan import Plan

Edge = tuple[int, int]


class DeadEnd(Exception):
    """The choices made so far cannot be completed to a valid input. It may carry the rule."""


class OutOfRoom(Exception):
    """The input is growing far beyond the room that it was given."""


def origin(low: int, high: int) -> int:
    """The simplest value of a range: the one nearest zero."""
    return min(max(0, low), high)


class Builder(ABC):
    attempts_per_round = 1

    def __init__(self, plan: Plan, room: int) -> None:
        self.plan = plan
        self.values: Values = {ROOM: room}
        self.work_left = 12 * room + 2000
        self.path: list[int] = []
        """The current round of each enclosing repeat."""
        self.retrying = False

    @abstractmethod
    def scalar(self, field: Field, low: int, high: int) -> int:
        """A number, a word, or the length of a string."""

    @abstractmethod
    def sequence(self, field: Field, length: int, low: int, high: int, distinct: bool) -> list[int]:
        """The items of an array or a string, or the weights of a graph."""

    @abstractmethod
    def parents(self, field: Field, vertices: int) -> list[int]: ...

    @abstractmethod
    def edges(self, field: Field, vertices: int, size: int) -> list[Edge]: ...

    @abstractmethod
    def kind(self, choice: OneOf) -> int: ...

    def table(self, field: Field, rows: int, columns: int, low: int, high: int) -> list[int]:
        return self.sequence(field, rows * columns, low, high, False)

    def share(self, most: int, even: int) -> int:
        """What one round may use of a total that all the rounds share."""
        return most

    def narrow(self, field: Field, low: int, high: int) -> tuple[int, int]:
        return self.plan.narrow(field, self.values, low, high)

    def build(self) -> Values:
        """Raises `DeadEnd` or `OutOfRoom`."""
        try:
            self.block(self.plan.items)
        except Undefined as error:
            raise DeadEnd from error
        where = self.plan.where
        if where and not truth(where(self.values)):
            raise DeadEnd(where)
        kept = self.plan.fields
        return {name: v for name, v in self.values.items() if name in kept or name[0] == "#"}

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfRoom

    def block(self, items: Block) -> None:
        for item in items:
            if isinstance(item, Line):
                for field in item.fields:
                    self.values[field.name] = self.field(field)
            elif isinstance(item, Repeat):
                rounds = size_of(item.times, self.values)
                self.spend(rounds)
                self.repeat(item, rounds)
            elif isinstance(item, OneOf):
                self.values.update(dict.fromkeys(item.names))
                index = self.values[item.key] = self.kind(item)
                self.block(item.kinds[index])
            elif not truth(item.condition(self.values)):
                raise DeadEnd(item.condition)

    def repeat(self, repeat: Repeat, rounds: int) -> None:
        plan, values = self.plan, self.values
        columns = [(name, Each()) for name in repeat.names]
        budgets = plan.budgets.get(id(repeat), [])
        left = [int(budget.limit(values)) for budget in budgets]
        least = [max(plan.least(b.cost, values, plan.known_before(repeat)), 0) for b in budgets]
        seen: list[tuple[list[str], set[str]]]
        seen = [(names, set()) for names in plan.unique.get(id(repeat), ())]
        self.path.append(0)
        try:
            for at in range(rounds):
                self.path[-1] = at
                for index, budget in enumerate(budgets):
                    most = int(left[index] - least[index] * (rounds - at - 1))
                    values[budget.share] = self.share(most, left[index] // (rounds - at))
                self.round(repeat, seen)
                for index, budget in enumerate(budgets):
                    left[index] -= sum(flatten(budget.cost(values)))
                for name, column in columns:
                    column.append(values[name])
        finally:
            self.path.pop()
        values.update(columns)
        self.sort_rounds(repeat)

    def sort_rounds(self, repeat: Repeat) -> None:
        keys = self.values.get(self.plan.sort_key.get(id(repeat), ""))
        if keys and None not in keys:
            order = sorted(range(len(keys)), key=keys.__getitem__)
            for name in repeat.names:
                self.values[name] = Each(map(self.values[name].__getitem__, order))

    def round(self, repeat: Repeat, seen: list[tuple[list[str], set[str]]]) -> None:
        outer = self.retrying
        try:
            for attempt in range(1, self.attempts_per_round + 1):
                try:
                    self.block(repeat.body)
                    if seen:
                        self.note_distinct(seen)
                    return
                except (DeadEnd, Undefined):
                    if attempt == self.attempts_per_round:
                        raise
                    self.spend(1)
                    self.retrying = True
        finally:
            self.retrying = outer

    def note_distinct(self, seen: list[tuple[list[str], set[str]]]) -> None:
        rows = [([self.values[name] for name in names], taken) for names, taken in seen]
        keys = [(repr(row), taken) for row, taken in rows if None not in row]
        if any(key in taken for key, taken in keys):
            raise DeadEnd
        for key, taken in keys:
            taken.add(key)

    def range_of(self, field: Field, needed: int = 1) -> tuple[int, int]:
        low, high = field.bounds(self.values)
        low, high = self.narrow(field, max(low, 0) if "string" in field.kind else low, high)
        if high - low + 1 < needed and needed:
            raise DeadEnd(field)
        return low, high

    def text(self, field: Field) -> str:
        length = self.scalar(field, *self.range_of(field))
        self.spend(length)
        letters = self.sequence(field, length, 0, len(field.symbols) - 1, False) if length else []
        return "".join(map(field.symbols.__getitem__, letters))

    def field(self, field: Field) -> Any:
        kind = field.kind
        if kind == "number":
            return field.from_units(self.scalar(field, *self.range_of(field)))
        if kind == "word":
            return field.symbols[self.scalar(field, *self.range_of(field))]
        if kind == "string":
            return self.text(field)
        first, *others = sizes = [size_of(size, self.values) for size in field.sizes]
        self.spend(sum(sizes) if kind == "graph" or not others else first * max(others[0], 1))
        if kind == "numbers":
            return self.numbers(field, first)
        if kind == "strings":
            return self.strings(field, first)
        if kind == "parents":
            return [parent + field.base for parent in self.parents(field, first)]
        return (self.graph if kind == "graph" else self.grid)(field, first, others[0])

    def numbers(self, field: Field, length: int) -> list[Any]:
        if not length:
            return []
        flags = self.plan.flags.get(id(field), field.flags)
        distinct = "distinct" in flags
        low, high = self.range_of(field, length if distinct else 1)
        items = self.sequence(field, length, low, high, distinct)
        for total in () if distinct else self.plan.totals.get(id(field), ()):
            excess = sum(items) - field.to_units(total.limit(self.values))
            sign = (excess > 0) - (excess < 0)
            if sign not in total.signs:
                items = _moved(items, -excess + (0 not in total.signs) * total.signs[0], low, high)
        if "sorted" in flags:
            items = sorted(items)
        return list(map(field.from_units, items)) if field.places else items

    def strings(self, field: Field, length: int) -> list[str]:
        words: list[str] = []
        taken: set[str] = set()
        outer = self.retrying
        self.path.append(0)
        try:
            for at in range(length):
                self.path[-1], self.retrying = at, outer
                for _ in range(self.attempts_per_round):
                    word = self.text(field)
                    if word and not ("distinct" in field.flags and word in taken):
                        break
                    self.retrying = True
                else:
                    raise DeadEnd(field)
                words.append(word)
                taken.add(word)
        finally:
            self.path.pop()
            self.retrying = outer
        return words

    def grid(self, field: Field, rows: int, columns: int) -> list[Any]:
        cells: list[Any] = []
        if rows and columns:
            ends = field.bounds({}) if field.kind == "chars" else self.range_of(field)
            cells = self.table(field, rows, columns, *ends)
        if field.symbols or field.places:
            cells = list(
                map(field.symbols.__getitem__ if field.symbols else field.from_units, cells)
            )
        lines = [cells[row * columns : (row + 1) * columns] for row in range(rows)]
        return list(map("".join, lines)) if field.symbols else lines

    def graph(self, field: Field, vertices: int, size: int) -> list[Any]:
        fewest = vertices - 1 if "connected" in field.flags else 0
        if not fewest <= size <= field.edge_capacity(vertices):
            raise DeadEnd(field)
        edges, base = self.edges(field, vertices, size), field.base
        if "ordered" in field.flags:
            edges = [(u, v) if u < v else (v, u) for u, v in edges]
        if not (field.low and size):
            return [(u + base, v + base) for u, v in edges]
        low, high = field.bounds(self.values)
        if low > high:
            raise DeadEnd(field)
        weights = self.sequence(field, size, low, high, False)
        return [(u + base, v + base, w) for (u, v), w in zip(edges, weights, strict=True)]


def _moved(items: list[int], change: int, low: int, high: int) -> list[int]:
    """With `change` added to the sum, in proportion to how far each item can go."""
    step = 1 if change > 0 else -1
    slack = [high - item if change > 0 else item - low for item in items]
    spare, change = sum(slack), abs(change)
    if spare < change:
        raise DeadEnd
    moved = []
    for item, free in zip(items, slack, strict=True):
        part = change * free // spare if free else 0
        moved.append(item + step * part)
        spare, change = spare - free, change - part
    return moved
