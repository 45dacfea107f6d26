"""Which bounds of a spec a set of inputs never touches."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

from judge.spec import Condition, Instance, Spec
from judge.spec.expression import Expression
from judge.spec.items import Field, OneOf, walk
from judge.spec.operations import LISTS, Undefined, Values, each_item, flatten, itemwise
from judge.spec.plan import Plan


class Missed(NamedTuple):
    name: str
    """Such as `N`, `len(S)` or `a weight of E`."""
    side: str
    """`lower`, `upper`, or `kind` for a kind of a `one_of` that never occurs."""
    bound: str
    nearest: str
    """The value that came nearest; empty if the bound depends on other values."""

    def __str__(self) -> str:
        if self.side == "kind":
            return f"no input has a line of kind {self.bound} ({self.name})"
        nearest = f" (the nearest is {self.nearest})" if self.nearest else ""
        return f"{self.name} never reaches its {self.side} bound {self.bound}{nearest}"


def missed_bounds(
    spec: Spec, instances: Iterable[Instance], where: Condition | None = None
) -> list[Missed]:
    """In the spec's order. `where` tightens the bounds: under `N <= 4`, N should reach 4."""
    plan, inputs = spec.plan(where), [instance.values for instance in instances]
    found: list[Missed] = []
    for part, _ in walk(spec.items):
        if isinstance(part, OneOf):
            taken = {kind for values in inputs for kind in flatten(values[part.key])}
            for index, kind in enumerate(part.kinds):
                if index not in taken:
                    names = " ".join(p.name for p, _ in walk(kind) if isinstance(p, Field))
                    found.append(Missed(names, "kind", str(index + 1), ""))
        elif isinstance(part, Field) and len(plan.fields[part.name]) == 1:
            found += _missed(plan, part, inputs)
    return found


def _measured(field: Field, value: Any) -> Any:
    if "string" in field.kind:
        return each_item(len)(value)
    if field.kind == "graph" and isinstance(value, LISTS):
        return (
            value[2]
            if isinstance(value, tuple)
            else type(value)(_measured(field, v) for v in value)
        )
    return value


def _missed(plan: Plan, field: Field, inputs: list[Values]) -> Iterable[Missed]:
    if not field.low or not field.high or "permutation" in field.flags:
        return
    measured = [_measured(field, values[field.name]) for values in inputs]
    every = flatten(measured)
    label = f"len({field.name})" if "string" in field.kind else field.name
    label = f"a weight of {label}" if field.kind == "graph" else label
    is_size, widest = field.name in plan.sizes or "string" in field.kind, plan.widest(field)
    for at, (side, end, nearest) in enumerate(
        (("lower", field.low, min), ("upper", field.high, max))
    ):
        if not every:
            return
        if widest and (limit := field.from_units(widest[at])) in every:
            continue
        if widest and (not end.names or (is_size and side == "upper")):
            yield Missed(label, side, str(limit), str(nearest(every)))
        elif not any(_touches(end, *pair) for pair in zip(measured, inputs, strict=True)):
            yield Missed(label, side, end.text, "")


def _touches(bound: Expression, measured: Any, values: Values) -> bool:
    try:
        return any(flatten(itemwise(operator.eq)(measured, bound(values))))
    except Undefined:  # it has a value only within one round, so give it the benefit of the doubt
        return True
