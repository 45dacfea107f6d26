"""`decimal(low, high)`: one number with digits after the point."""

from __future__ import annotations

from typing import Any

from judge.spec.arguments import Arguments
from judge.spec.types.integer import Integer


class DecimalNumber(Integer):
    def parse(self, arguments: Arguments) -> None:
        arguments.bind("low high", "places")
        self.low, self.high = arguments.take("low", "high")
        self.places = arguments.places()
        self.columnar = not self.places

    def render(self, value: Any) -> str:
        return "".join(self.render_items([value]))
