"""The exceptions of reading and generating inputs."""

from __future__ import annotations

from judge.errors import Place


class Violation(Exception):
    """An input breaks its spec. `line` is in the input, and `place` is that of the rule."""

    def __init__(self, line: int, message: str, place: Place | None = None) -> None:
        super().__init__(line, message, place)
        self.line, self.message, self.place = line, message, place

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class Undecided(Violation):
    """A condition takes too many steps on an input, which may nevertheless be valid."""

    fix = "check it in a validator program, and take it out of the spec"


class DeadEnd(Exception):
    """The choices made so far cannot be completed to a valid input. It may carry the rule."""


class TooLarge(Exception):
    """The input being generated is growing far beyond the room that it was given."""
