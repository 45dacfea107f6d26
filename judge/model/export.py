"""The result of an export. Strings here are raw: a report passes them through `visible`."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from judge.model.verdict import Verdict

PackageFormat = Literal["legacy", "2025-09"]


class ExportDifference(Struct, frozen=True):
    """One way in which the package judges a solution differently from the problem."""

    solution: str
    message: str
    case: str | None = None
    """None if the difference is in the solution's score or overall result."""
    verdict: Verdict | None = None
    """What the package gave on that case."""
    fix: str = ""


class ExportResult(Struct, frozen=True, kw_only=True):
    """The package that was written, or the differences that prevented it."""

    folder: Path
    format: PackageFormat
    cases: int
    solutions: int
    """How many the package holds. `notes` names those that were left out."""
    notes: tuple[str, ...] = ()
    differences: tuple[ExportDifference, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether the package was written. If not, `folder` is as it was."""
        return not self.differences
