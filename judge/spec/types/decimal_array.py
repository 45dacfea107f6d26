"""`decimals(count, low, high)`: a list of numbers with digits after the point."""

from __future__ import annotations

from judge.spec.arguments import Arguments
from judge.spec.types.integer_array import IntegerArray


class DecimalArray(IntegerArray):
    def parse(self, arguments: Arguments) -> None:
        arguments.bind("count low high", "places distinct sorted lines")
        self.sizes = arguments.take("count")
        self.low, self.high = arguments.take("low", "high")
        self.places = arguments.places()
        self.take_flags(arguments)
