"""Inputs of a chosen size, for seeing how a solution's cost grows."""

from collections.abc import Sequence

from judge.spec import Instance, Spec
from judge.spec.build import DeadEnd, OutOfRoom
from judge.spec.dice import Dice
from judge.spec.generate import MAX_ROOM_VALUES, RandomBuilder, Style
from judge.spec.items import Field, Line
from judge.spec.operations import Undefined, flatten
from judge.spec.plan import Plan


def size_names(spec: Spec) -> list[str]:
    """What grows: lengths and counts, but not the number of tests. A spec that has none, such as
    a pair of numbers, grows in those. A string's name stands for its length."""
    plan = spec.plan()
    lengths = [
        name
        for name, (field, *_) in plan.fields.items()
        if (name in plan.sizes - plan.test_counts and field.kind == "number" and _is_free(field))
        or (field.kind == "string" and _is_free(field) and not field.expressions[-1].names)
    ]
    top = [field for item in plan.items if isinstance(item, Line) for field in item.fields]
    return lengths or [f.name for f in top if f.kind == "number" and _is_free(f) and not f.places]


def _is_free(field: Field) -> bool:
    return field.expressions[-2].text != field.expressions[-1].text


def size_range(spec: Spec, names: Sequence[str] = ()) -> tuple[int, int] | None:
    """The least and greatest n for `draw_sized`; None if nothing grows."""
    plan = spec.plan()
    ranges = [plan.widest(plan.fields[name][0]) for name in names or size_names(spec)]
    known = [ends for ends in ranges if ends]
    return (max(min(e[0] for e in known), 1), max(e[1] for e in known)) if known else None


class _SizedBuilder(RandomBuilder):
    def __init__(self, plan: Plan, dice: Dice, style: Style, names: Sequence[str]) -> None:
        super().__init__(plan, dice, style)
        self.names = names

    def scalar(self, field: Field, low: int, high: int) -> int:
        if field.name in self.names:
            wanted = min(max(self.style.size, low), high)
            return self.plan.next_possible(field, self.values, wanted, high)
        return super().scalar(field, low, high)


def draw_sized(spec: Spec, n: int, seed: int = 0, names: Sequence[str] = ()) -> bytes | None:
    """An input with uniform values in which each of `names`, by default `size_names`, is as near
    to n as its bounds allow. None if not even one of them can be within a tenth of n."""
    plan, names = spec.plan(), names or size_names(spec)
    for attempt in range(8):
        style = Style(size=n, full=True, plain=True, room=MAX_ROOM_VALUES)
        try:
            values = _SizedBuilder(plan, Dice("sized", seed, n, attempt), style, names).build()
        except (DeadEnd, OutOfRoom, Undefined):
            continue
        sizes = [
            len(v) if isinstance(v, str) else v for name in names for v in flatten(values[name])
        ]
        if any(abs(size - n) * 10 <= n for size in sizes):
            return spec.write(Instance(values))
        return None
    return None
