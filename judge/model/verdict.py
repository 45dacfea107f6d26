"""Verdicts, and how several of them combine."""

from collections.abc import Collection
from enum import StrEnum


class Verdict(StrEnum):
    """The outcome of judging a case, a group or a solution."""

    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RE = "RE"
    CE = "CE"
    JE = "JE"
    SKIP = "SKIP"

    @property
    def failed(self) -> bool:
        return self not in (Verdict.AC, Verdict.SKIP)


def either(verdicts: Collection[Verdict]) -> str:
    """Lists verdicts as text, such as `TLE or MLE`."""
    return " or ".join(verdict for verdict in Verdict if verdict in verdicts)


def first_failure(verdicts: Collection[Verdict]) -> Verdict:
    """The first failing verdict; with none, SKIP if any was skipped, and else AC."""
    otherwise = Verdict.SKIP if Verdict.SKIP in verdicts else Verdict.AC
    return next((verdict for verdict in verdicts if verdict.failed), otherwise)
