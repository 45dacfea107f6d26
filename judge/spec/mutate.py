"""Small changes to an input that someone thought worth writing down.

A case holds structure that random values never have, such as a magic square, and the bugs that
depend on that structure lie a value or two away from it.
"""

from judge.spec import patterns
from judge.spec.axes import Axes
from judge.spec.cells import Channel, channels
from judge.spec.dice import Dice
from judge.spec.operations import Values
from judge.spec.plan import Plan
from judge.spec.repair import repair

ROOM_VALUES = 20_000
_TILED_VALUES = 1000


class Mutator:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.axes = plan, Axes(plan)
        every = channels(plan)
        self.channels = [one for one in every if one.name not in plan.sizes] or every

    def mutate(self, values: Values, dice: Dice) -> Values | None:
        style = dice.below(10)
        if style < 3:
            return self.tiled(values, dice)
        result: Values | None = values
        for _ in range(dice.pick((1, 1, 1, 2, 2, 3, 5))):
            if result is not None:
                reshaped = self.reshaped(result, dice) if style < 6 and dice.chance(0.6) else None
                result = repair(self.plan, reshaped or self.edited(result, dice, 1), ROOM_VALUES)
        return result

    def tiled(self, values: Values, dice: Dice) -> Values | None:
        """Many copies side by side, each with changes of its own: many tries in one run."""
        copies, size = 1, sum(len(channel.read(values)) for channel in self.channels)
        for axis in dice.shuffled(list(self.axes.of(values)))[:3]:
            axis = self.axes.current(values, axis)
            times = min(dice.between(2, 10), _TILED_VALUES // max(size * copies, 1))
            if times > 1 and axis.length * times <= _TILED_VALUES:
                draft = self.axes.select(values, axis, [*range(axis.length)] * times)
                if grown := repair(self.plan, draft, ROOM_VALUES):
                    values = grown
                    copies *= max(self.axes.current(values, axis).length // max(axis.length, 1), 1)
        return repair(self.plan, self.edited(values, dice, copies), ROOM_VALUES)

    def reshaped(self, values: Values, dice: Dice) -> Values | None:
        axes = [axis for axis in self.axes.of(values) if 0 < axis.length <= ROOM_VALUES]
        if not axes:
            return None
        axis = dice.pick(axes)
        order, start = list(range(axis.length)), dice.below(axis.length)
        end = start + 1 + dice.scale(axis.length - start - 1)
        before, part, after = order[:start], order[start:end], order[end:]
        keep = dice.pick(
            (
                before + after,
                part,
                before + part + part + after,
                part + order,
                order + part,
                before + part[::-1] + after,
                order[::-1],
                part + after + before,
            )
        )
        return self.axes.select(values, axis, keep)

    def edited(self, values: Values, dice: Dice, edits: int) -> Values:
        filled = [(channel, units) for channel in self.channels if (units := channel.read(values))]
        if not filled:
            return values
        # A long array is likelier to be picked than a lone number, but not in full proportion.
        channel, units = dice.pick([one for one in filled for _ in range(len(one[1]).bit_length())])
        # Decimals move in steps of the last digit that they use, so round numbers stay round.
        grain = 10 ** (channel.places - max(map(channel.digits, units))) if channel.places else 1
        low, high = (end // grain for end in self.range_of(channel, units))
        units = [unit // grain for unit in units]
        for _ in range(edits):
            at = dice.below(len(units))
            style = dice.below(10)
            if style < 3 or len(units) == 1:
                units[at] = _changed(dice, units[at], units, low, high)
                continue
            near = (at + dice.pick((-1, 1))) % len(units)
            other = near if dice.chance(0.7) else dice.below(len(units))
            if style == 3:
                units[at], units[other] = units[other], units[at]
            elif style == 4:
                step = 1 + dice.scale(min(high - low, 10))
                units[at], units[other] = units[at] + step, units[other] - step
            elif style == 5 and edits == 1:
                step = _changed(dice, units[at], units, low, high) - units[at]
                everywhere, old = dice.chance(0.5), units[at]
                units = [unit + step if everywhere or unit == old else unit for unit in units]
            else:
                units[at] = _changed(dice, units[at], units, low, high)
                units[other] = _changed(dice, units[other], units, low, high)
        return channel.write(values, [unit * grain for unit in units])

    def range_of(self, channel: Channel, units: list[int]) -> tuple[int, int]:
        field = channel.field
        if channel.symbols:
            return 0, len(channel.symbols) - 1
        if field and channel.is_quantity and not any(end.names for end in field.expressions[-2:]):
            return field.bounds({})
        return min(*units, 1) - 1, max(units) + 1


def _changed(dice: Dice, value: int, others: list[int], low: int, high: int) -> int:
    style = dice.below(10)
    if style < 4:
        return value + dice.pick((-1, 1))
    if style < 7:
        return dice.between(low, high)
    if style == 7:
        return patterns.special_number(dice, low, high)
    return dice.pick(others) if style == 8 else dice.pick((-value, value * 2, value // 2))
