"""Running the custom grader of a legacy ICPC package."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from judge.model.tally import Grader
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.execute.session import Session


def run_grader(
    session: "Session", grader: Grader, parts: Sequence[tuple[Verdict, float]]
) -> tuple[Verdict, float] | str:
    """The group's verdict and score, or what went wrong."""
    return "custom graders cannot be run yet"
