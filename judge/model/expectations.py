"""How cases turn into points, and what a solution is expected to get."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from judge.errors import Place
from judge.model.score_tree import CaseScore, Combine, ScoreGroup
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.model.problem import Case
    from judge.model.task import JuryProgram
    from judge.spec import Condition


class Group(Struct, frozen=True):
    """A test group: a named set of cases that is worth some points."""

    name: str
    points: float
    where: "Condition | None" = None
    includes: tuple[str, ...] = ()
    all_or_nothing: bool = True
    """One failure decides the group, so its cases after a time-out need not run."""
    place: Place | None = None
    validators: "tuple[JuryProgram, ...]" = ()
    """They must accept each of its cases."""
    description: str = ""
    """Markdown for the scoring table."""

    def scored(self, cases: Sequence[str]) -> ScoreGroup:
        """The group in a score tree.

        It is worth as much as its weakest case if it is all or nothing. If not, each case earns
        an equal share.
        """
        worth = self.points if self.all_or_nothing else self.points / max(len(cases), 1)
        parts = tuple(CaseScore(name, worth, from_checker="clamped") for name in cases)
        combine: Combine = "min" if self.all_or_nothing else "sum"
        return ScoreGroup(
            self.name,
            parts,
            combine,
            judge_error_scores=not self.all_or_nothing,
            score_range=(0, self.points),
            place=self.place,
        )


class Rule(Struct, frozen=True):
    """A condition on the verdicts of some cases.

    No case gets a verdict outside `permitted`, and some case gets one in `required`.
    """

    permitted: frozenset[Verdict]
    required: frozenset[Verdict] = frozenset()
    group: str | None = None
    """The group that the rule is about; None for all cases."""
    cases: frozenset[str] | None = None
    """Narrows the rule to these cases, which the user knows as `scope`."""
    scope: str = ""
    wording: str = ""
    """What is wanted in the user's words, where these stand for several verdicts each."""
    message: str = ""
    """Text that the checker must say on some case."""
    bounds_time: bool = True
    """Unless the rule permits TLE, a derived time limit leaves room for its cases."""
    tests_margin: bool = True
    """If the rule requires TLE, the margin above the time limit applies to it."""
    full_marks: bool = False
    """A case that the checker accepts with only some of its points breaks the rule."""

    def covers(self, case: "Case") -> bool:
        return (self.group is None or self.group in case.groups) and self.includes(case.name)

    def includes(self, name: str) -> bool:
        """Whether the rule is about this case of its group."""
        return self.cases is None or name in self.cases


class Target(Struct, frozen=True):
    """What a group's result must be; with no `group`, that of the whole solution."""

    group: str | None = None
    verdicts: frozenset[Verdict] = frozenset(Verdict)
    score_range: tuple[float, float] = (-math.inf, math.inf)
    short_of: float | None = None
    """A score that it must not get."""
    wording: str = ""
    """The range as the user wrote it, where `score_range` also allows for rounding."""


class Expectation(Struct, frozen=True):
    """The results that a solution is expected to get."""

    rules: tuple[Rule, ...]
    """All must hold. With none, any result will do."""
    label: str
    """The expectation as a user would say it: `AC`, `any`, `medium: TLE, full: TLE or MLE`."""
    place: Place | None = None
    targets: tuple[Target, ...] = ()
    """All must hold too."""
    sufficient: frozenset[Verdict] = frozenset()
    """If the root of the score tree ends in one of these, the rules are waived."""
    doubt: str = ""
    """Why the expectation itself may be at fault, and how to mend it."""


ACCEPTED = Expectation((Rule(frozenset({Verdict.AC}), full_marks=True),), "AC")


class TimeRule(Struct, frozen=True):
    """A time limit that is derived from the solutions which must not time out."""

    multiplier: float
    resolution_s: float
    separates: bool = False
    """It must also stop the solutions that must time out, and give each its expected score."""
    place: Place | None = None


class TimeMargins(Struct, frozen=True):
    """How far from the time limit a problem's own solutions must stay."""

    below: float
    """One that must not time out takes at most the limit divided by this."""
    above: float
    """One that must time out takes at least the limit times this."""
