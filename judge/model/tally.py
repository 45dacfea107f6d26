"""Scoring as a tree, for packages whose rules go beyond "all of a group's cases are AC"."""

import math
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from judge.errors import Place
from judge.model.program import Program

Combine = Literal["sum", "avg", "min", "max"]
VerdictMode = Literal["first_error", "worst_error", "always_accept"]
Awards = Literal["any", "up_to_worth", "percent", "ignored", "forbidden"]


class Stake(Struct, frozen=True):
    """What one case is worth in one place. A case that several groups hold has several."""

    case: str
    worth: float | None
    """The score when accepted, unless the checker awards one. None if the checker must."""
    forfeit: float = 0.0
    """The score when rejected."""
    awards: Awards = "any"
    """How a score from the checker is taken."""


class Grader(Struct, frozen=True):
    """A program that reads one `VERDICT score` line for each part and prints one for the whole."""

    program: Program
    args: tuple[str, ...] = ()


class Tally(Struct, frozen=True):
    """A group whose verdict and score follow from those of its parts."""

    name: str
    parts: "tuple[Tally | Stake, ...]"
    combine: Combine = "sum"
    verdict_mode: VerdictMode = "first_error"
    accept_if_any: bool = False
    stop_on_reject: bool = False
    """The parts after the first rejected one do not count."""
    last_only: bool = False
    """Only the last part that is reached counts, which is how samples are left out."""
    grader: Grader | None = None
    """Replaces `combine`, `verdict_mode`, `accept_if_any` and `last_only`."""
    requires: tuple[str, ...] = ()
    """It scores only if every case of these groups is accepted."""
    rejected_scores: bool = True
    """It keeps its score when its verdict is not AC."""
    score_range: tuple[float, float] = (-math.inf, math.inf)
    place: Place | None = None

    def walk(self) -> "Iterator[Tally]":
        yield self
        for part in self.parts:
            if isinstance(part, Tally):
                yield from part.walk()

    def cases(self) -> list[str]:
        """In the order in which they count."""
        return [
            name
            for part in self.parts
            for name in (part.cases() if isinstance(part, Tally) else [part.case])
        ]

    def required_cases(self, root: "Tally") -> list[str]:
        """Of the groups that it requires, directly or not: one that never ran was not passed."""
        nodes = {node.name: node for node in root.walk()} if self.requires else {}
        required = list(self.requires)
        for name in required:
            required += [each for each in nodes[name].requires if each not in required]
        return [case for name in required for case in nodes[name].cases()]

    def combined(self, scores: list[float]) -> float:
        if not scores:
            return 0.0
        if self.combine in ("min", "max"):
            return min(scores) if self.combine == "min" else max(scores)
        return math.fsum(scores) / (len(scores) if self.combine == "avg" else 1)

    def full_score(self) -> float:
        """The stated maximum, or else what accepting every case gives; infinite if unknown."""
        if math.isfinite(self.score_range[1]) or self.grader:
            return self.score_range[1]
        return self.combined(
            [
                part.full_score()
                if isinstance(part, Tally)
                else (math.inf if part.worth is None else part.worth)
                for part in (self.parts[-1:] if self.last_only else self.parts)
            ]
        )
