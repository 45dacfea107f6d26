"""Dropping, repeating and reordering the items that a size counts, in every field at once.

Selecting items of N moves the matching items of each array of length N, rounds of each repeat
and vertices of each graph, and renumbers the values that point at them. The result is a draft.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from judge.spec.expression import Expression
from judge.spec.items import Field, Repeat, walk
from judge.spec.operations import LISTS, Values, each_item
from judge.spec.plan import Plan

Path = tuple[int, ...]


class Axis(NamedTuple):
    """A count, such as N in the second test, or the letters of a string of free length."""

    name: str
    path: Path
    length: int


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, list):
        for at, item in enumerate(value):
            yield from _leaves(item, (*path, at))
    elif value is not None:
        yield path, value


def _get(value: Any, path: Path) -> Any:
    for at in path:
        value = value[at] if isinstance(value, list) and at < len(value) else None
    return value


def _changed(value: Any, path: Path, depth: int, change: Callable[[Any], Any]) -> Any:
    """With `change` applied to all that lies `depth` repeats deep, within `path`."""
    if value is None or not depth:
        return value if value is None else change(value)
    if not isinstance(value, list):
        return value
    if not path:
        return type(value)([_changed(item, (), depth - 1, change) for item in value])
    copy = type(value)(value)
    if path[0] < len(copy):
        copy[path[0]] = _changed(copy[path[0]], path[1:], depth - 1, change)
    return copy


def _picked(items: Any, keep: Sequence[int], length: int) -> Any:
    """The same selection of a list that may have length - 1, length + 1 or 2 * length items."""
    if not isinstance(items, (*LISTS, str)) or not length:
        return items
    width = len(items) // length
    if width > 1 and len(items) == width * length:
        keep = [at * width + part for at in keep for part in range(width)]
    elif len(items) != length:
        keep = [*(at for at in keep if at < len(items)), *range(length, len(items))]
    chosen = [items[at] for at in keep]
    return "".join(chosen) if isinstance(items, str) else type(items)(chosen)


def _ranked(items: list[int], base: int) -> list[int]:
    ranks = [0] * len(items)
    for rank, at in enumerate(sorted(range(len(items)), key=items.__getitem__), base):
        ranks[at] = rank
    return ranks


class Axes:
    def __init__(self, plan: Plan) -> None:
        self.fields: list[tuple[Field, int]] = []
        self.repeats: list[tuple[Repeat, int]] = []
        for part, around in walk(plan.items):
            depth = sum(isinstance(item, Repeat) for item in around)
            if isinstance(part, Field):
                self.fields.append((part, depth))
            elif isinstance(part, Repeat):
                self.repeats.append((part, depth))
        self.depths = {field.name: depth for field, depth in self.fields}
        highs = [f.high.names for f, _ in self.fields if f.high and f.kind != "graph"]
        counts = plan.sizes.union(*highs)
        self.names = [
            name
            for name, (field, *_) in plan.fields.items()
            if (name in counts and field.kind == "number" and not field.places)
            or ("string" in field.kind and field.expressions[-2].text != field.expressions[-1].text)
        ]
        self.sizes = plan.sizes

    def of(self, values: Values) -> Iterator[Axis]:
        """Outer counts first. A number that only bounds others is an axis while it is small."""
        for name in self.names:
            for path, value in _leaves(values[name]):
                if isinstance(value, str):
                    yield Axis(name, path, len(value))
                elif type(value) is int and 0 < value <= self.longest(name):
                    yield Axis(name, path, value)

    def longest(self, name: str) -> int:
        return 2 * 10**6 if name in self.sizes else 5000

    def current(self, values: Values, axis: Axis) -> Axis:
        """The same axis after other edits; of length 0 if it is gone."""
        value = _get(values[axis.name], axis.path)
        length = len(value) if isinstance(value, str) else value if type(value) is int else 0
        return axis._replace(
            length=length if 0 < length <= self.longest(axis.name) or isinstance(value, str) else 0
        )

    def select(
        self, values: Values, axis: Axis, keep: Sequence[int], *, follow: bool = True
    ) -> Values:
        """With `follow`, values that look like indices are renumbered, and a dropped vertex is
        merged into a neighbour. Without it they stay, and a vertex takes its edges with it."""
        draft, name, path, length = dict(values), axis.name, axis.path, axis.length

        def change(target: str, depth: int, function: Callable[..., Any], *more: Any) -> None:
            draft[target] = _changed(draft[target], path, depth, lambda old: function(old, *more))

        def pick(items: Any) -> Any:
            return _picked(items, keep, length)

        is_text = isinstance(_get(values[name], path), str)
        change(name, len(path), pick if is_text else lambda _: len(keep))
        for repeat, depth in self.repeats:
            for inner in repeat.names if name in repeat.times.names else ():
                change(inner, depth, pick)
        numbering = _Numbering(keep, length)
        pointers: dict[str, tuple[Field, int, int]] = {}
        for field, depth in {field.name: (field, depth) for field, depth in self.fields}.values():
            counted = [name in size.names for size in field.sizes] + [False, False]
            if field.kind == "graph" and counted[0]:
                change(field.name, depth, numbering.graph, field.base, follow)
                if field.sizes[1].text in self.depths.keys() - {name} and depth == len(path):
                    edges = len(_get(draft[field.name], path) or ())
                    edge_count = field.sizes[1].text
                    change(edge_count, self.depths[edge_count], lambda _, new: new, edges)
            elif field.kind == "parents" and counted[0]:
                change(field.name, depth, numbering.parents, field.base)
            elif counted[field.kind == "graph"] or (
                field.kind == "string" and _uses(field.low, name)
            ):
                change(field.name, depth, pick)
            if field.kind in ("grid", "chars") and counted[1]:
                change(field.name, depth + 1, pick)
        for field, depth in self.fields:
            if "permutation" in field.flags and _uses(field.sizes[0], name):
                change(field.name, depth, _ranked, field.base)
            elif field.kind in ("number", "numbers", "grid") and not field.places and field.high:
                if field.name in self.sizes or field.name in pointers:
                    continue
                if name in field.high.names:
                    from_zero = field.high.text.endswith("1") and _is_zero(field.low)
                    pointers[field.name] = field, depth, 0 if from_zero else 1
                elif through := next(
                    (pointers[n] for n in pointers if n in field.high.names), None
                ):
                    pointers[field.name] = field, depth, through[2]
        for field, depth, base in pointers.values() if follow else ():
            # The far end of a range stays inside what the range held.
            is_end = bool(field.low and field.low.names & pointers.keys())
            base = next((pointers[n][2] for n in pointers if _uses(field.low, n)), base)
            change(field.name, depth, each_item(numbering.index(base, is_end)))
        return draft


def _uses(expression: Expression | None, name: str) -> bool:
    return expression is not None and name in expression.names


def _is_zero(expression: Expression | None) -> bool:
    return expression is not None and expression.constant == 0


class _Numbering:
    """Where each old item went, from 0."""

    def __init__(self, keep: Sequence[int], length: int) -> None:
        self.keep, self.length = keep, length
        self._new: dict[int, int] | None = None
        self.merged: dict[int, int] = {}
        """For a dropped vertex, the new number of the one that took its place."""

    @property
    def new(self) -> dict[int, int]:
        if self._new is None:
            self._new = {old: at for at, old in reversed(list(enumerate(self.keep)))}
        return self._new

    def index(self, base: int, is_end: bool) -> Callable[[Any], Any]:
        known, kept = self.merged | self.new, sorted(self.new)

        def moved(value: Any) -> Any:
            if type(value) is not int or value < base:
                return value
            if value - base in known:
                return known[value - base] + base
            return bisect_left(kept, value - base) - is_end + base

        return moved

    def graph(self, edges: list[tuple[int, ...]], base: int, merge: bool) -> list[tuple[int, ...]]:
        place = dict(self.new)
        if merge:
            neighbours: dict[int, list[int]] = {}
            for u, v, *_ in edges:
                neighbours.setdefault(u - base, []).append(v - base)
                neighbours.setdefault(v - base, []).append(u - base)
            reached = list(place)
            for vertex in reached:
                for other in neighbours.get(vertex, ()):
                    if other not in place:
                        place[other] = self.merged[other] = place[vertex]
                        reached.append(other)
        moved, seen = [], set()
        for u, v, *weight in edges:
            ends = place.get(u - base, -1), place.get(v - base, -1)
            touched = u - base not in self.new or v - base not in self.new
            redundant = ends[0] == ends[1] or ends in seen or ends[::-1] in seen
            if -1 not in ends and not (touched and redundant):
                seen.add(ends)
                moved.append((ends[0] + base, ends[1] + base, *weight))
        return moved

    def parents(self, parents: list[int], base: int) -> list[int]:
        above, place = [0, *(parent - base for parent in parents)], list[int]()
        for vertex, parent in enumerate(above):
            place.append(self.new.get(vertex, place[parent] if vertex else 0))
            if vertex not in self.new:
                self.merged[vertex] = place[vertex]
        return [place[above[old]] + base for old in self.keep[1:] if old < len(above)]
