"""The geometry of plots. Positions are percentages, so that text keeps its size on a phone."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

from judge.model.program import MIB
from judge.text import byte_size, duration

_MOST_TICKS = 5


class Tick(NamedTuple):
    """A labelled position on an axis."""

    percent: float
    label: str


class LogAxis(NamedTuple):
    """A logarithmic axis from `low` to `high`."""

    low: float
    high: float
    step: float
    """The ratio of one tick to the one before."""
    label: Callable[[float], str]

    @classmethod
    def covering(
        cls, values: Iterable[float], *, floor: float, step: float, label: Callable[[float], str]
    ) -> Self:
        """An axis that covers the values.

        Ticks are `floor` times a power of `step`. Values under `floor` are drawn at it.
        """
        known = [max(value, floor) for value in values] or [floor]
        low = floor * step ** math.floor(math.log(min(known) / floor, step))
        return cls(low, max(max(known) * 1.3, low * step), step, label)

    def percent(self, value: float) -> float:
        share = math.log(max(value, self.low) / self.low) / math.log(self.high / self.low)
        return round(100 * min(share, 1), 1)

    @property
    def ticks(self) -> list[Tick]:
        total = math.floor(math.log(self.high / self.low, self.step) + 1e-9) + 1
        powers = range(0, total, math.ceil(total / _MOST_TICKS))
        values = [self.low * self.step**power for power in powers]
        return [Tick(self.percent(value), self.label(value)) for value in values]


def time_axis(values_s: Iterable[float]) -> LogAxis:
    return LogAxis.covering(values_s, floor=0.001, step=10, label=duration)


def memory_axis(values_bytes: Iterable[float]) -> LogAxis:
    return LogAxis.covering(values_bytes, floor=MIB, step=4, label=byte_size)


class Dot(NamedTuple):
    """A point on an axis, with its CSS class."""

    percent: float
    style: str


def dots(axis: LogAxis, points: Sequence[tuple[float, str]]) -> list[Dot]:
    """A dot for each value and style, less those that another would hide. Later ones are on top."""
    shown = {(round(axis.percent(value)), style): axis.percent(value) for value, style in points}
    return [Dot(percent, style) for (_, style), percent in shown.items()]
