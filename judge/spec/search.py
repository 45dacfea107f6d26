"""The inputs that `stress` tries, in an order that depends on the seed and nothing else.

Several lanes take turns: the smallest inputs, random ones of each size, mutations of the
problem's cases, and slides. Each lane gets a fixed share of the estimated cost, so large inputs
come early but seldom. Costs are estimated from lengths, as timing would not be reproducible.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from judge.errors import InvalidInput
from judge.spec import Condition, Instance, Spec
from judge.spec.extremes import SHAPES, extreme
from judge.spec.generate import MAX_ROOM_VALUES, ROOM_VALUES, Style, generate
from judge.spec.mutate import Mutator
from judge.spec.operations import Values
from judge.spec.repair import repair
from judge.spec.rng import Rng
from judge.spec.smallest import smallest
from judge.spec.views import FlatView, views

_SLIDE_RUNS = 25
_MAX_REMEMBERED = 500_000
_GIVE_UP_AFTER = 300
"""A lane ends after this many turns in a row with nothing new."""


class Slide(NamedTuple):
    """One number of an input, free to move. Where the right answer changes along it, a rounding
    or an off-by-one shows; no list of special values can know where that is."""

    start: int
    end: int
    at: Callable[[int], "Trial | None"]


class Trial(NamedTuple):
    data: bytes
    instance: Instance | None
    origin: str
    """How it was made, in a few words."""
    slide: Slide | None = None
    smallest: bool = False
    """It is one of the smallest inputs, which come in order of size."""


def trials(
    spec: Spec,
    seed: int,
    examples: Sequence[Instance] = (),
    wheres: Sequence[Condition] = (),
    *,
    where: Condition | None = None,
    start_cost_bytes: int = 5000,
) -> Iterator[Trial]:
    """Ends only when no new input turns up. No input comes twice.

    `examples` are mutated, each of `wheres` gets a share of the random inputs, and all inputs
    meet `where`. Starting the programs is taken to cost as much as `start_cost_bytes` of input.
    """
    search = _Search(spec, seed, wheres, where)
    generate(search.constraints, Rng(seed), Style(size=4))  # raises if the spec cannot be met
    # A lane's source, its share, and how many runs pass before its first turn.
    lanes = [(search.smallest(), 20, -200)]
    for size, share, delay in ((4, 12, 0), (10, 16, 0), (40, 10, 20), (300, 6, 40), (5000, 4, 60)):
        lanes.append((search.random(size), share, delay))
    lanes += [(search.extremes(), 60, 50), (search.random(MAX_ROOM_VALUES), 16, 120)]
    lanes += [
        (search.mutations(examples), 30, 0),
        (search.slides(), 16 if spec.constraints().sizes else 60, 40),
    ]
    turns = [(float(delay), index, 0) for index, (_, _, delay) in enumerate(lanes)]
    heapq.heapify(turns)
    seen: set[int | bytes] = set()
    while turns:
        due, index, idle = heapq.heappop(turns)
        source, share, _ = lanes[index]
        trial = next(source, False)
        if trial is False or idle > _GIVE_UP_AFTER:
            continue
        cost, idle = 0.3, idle + 1
        if isinstance(trial, Trial):
            cost += len(trial.data) / start_cost_bytes
            key = trial.data if len(trial.data) < 64 else hash(trial.data)
            if key not in seen or trial.slide:
                cost += _SLIDE_RUNS if trial.slide else 0.7
                idle = idle if key in seen else 0
                if len(seen) < _MAX_REMEMBERED:
                    seen.add(key)
                yield trial
        heapq.heappush(turns, (due + cost * 100 / share, index, idle))


class _Search:
    def __init__(
        self, spec: Spec, seed: int, wheres: Sequence[Condition], where: Condition | None
    ) -> None:
        self.spec, self.seed, self.constraints = spec, seed, spec.constraints(where)
        self.group_constraints = [spec.constraints(where) for where in wheres]

    def trial(self, values: Values | None, origin: str) -> Trial | None:
        if values is None:
            return None
        return Trial(self.spec.write(Instance(values)), Instance(values), origin)

    def smallest(self) -> Iterator[Trial | None]:
        for values in smallest(self.constraints):
            trial = self.trial(values, "one of the smallest inputs")
            yield trial and trial._replace(smallest=True)

    def drawn(self, rng: Rng, size: int) -> Values | None:
        magnitude = rng.pick((None, None, None, size, 2 * size, 1 + rng.scale(10**9)))
        room = min(max(size * 20, 400), ROOM_VALUES)
        if size > 1000 and rng.chance(0.3):
            size = rng.pick((1000, 1 + rng.scale(size)))
        style = Style(
            size, rng.chance(0.5 if size > 100 else 0.2), rng.chance(0.25), magnitude, room
        )
        style = style._replace(palettes=not style.plain and rng.chance(0.3))
        constraints = (
            rng.pick(self.group_constraints)
            if self.group_constraints and rng.chance(0.4)
            else self.constraints
        )
        try:
            return generate(constraints, rng, style, attempts=24)
        except InvalidInput:
            return None

    def random(self, size: int) -> Iterator[Trial | None]:
        for index in count():
            yield self.trial(self.drawn(Rng(self.seed, size, index), size), "a random input")

    def extremes(self) -> Iterator[Trial | None]:
        for constraints in (self.constraints, *self.group_constraints):
            for shape in SHAPES:
                values = extreme(constraints, Rng(self.seed, shape), Style(), shape)
                yield self.trial(values, f"a largest input, with {shape} values")

    def mutations(self, examples: Sequence[Instance]) -> Iterator[Trial | None]:
        examples = [example.editable() for example in examples]
        mutator, rng = Mutator(self.constraints), Rng(self.seed, "mutations")
        for example in examples:
            yield self.trial(
                repair(self.constraints, example.values, ROOM_VALUES), "one of the cases"
            )
        while examples:
            yield self.trial(mutator.mutate(rng.pick(examples).values, rng), "a mutated case")

    def slid(self, view: FlatView, values: Values, number: int) -> Trial | None:
        draft = view.write(values, [*view.read(values)[:-1], number])
        return self.trial(
            repair(self.constraints, draft, ROOM_VALUES), "a point where the answer changes"
        )

    def slides(self) -> Iterator[Trial | None]:
        rng = Rng(self.seed, "slides")
        wide = [
            (view, ends)
            for view in views(self.constraints)
            if view.field and view.field.is_number and view.name not in self.constraints.sizes
            if (ends := self.constraints.widest(view.field)) and ends[1] - ends[0] > 1000
        ]
        while wide:
            view, (low, high) = rng.pick(wide)
            values = self.drawn(rng, 4)
            if not values or not (units := view.read(values)):
                yield None
                continue

            at = partial(self.slid, view, values)
            start = rng.between(low, high) if rng.chance(0.7) else units[-1]
            first = at(start)
            end = high if high - start > start - low else low
            yield first and first._replace(slide=Slide(start, end, at))
