"""Progress reports from long-running work."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """How far one stage of the work has got."""

    stage: str
    done: int
    total: int
    detail: str = ""


OnProgress = Callable[[Progress], None]
"""A progress callback, which may be called from any thread."""


def ignore_progress(_: Progress) -> None:
    pass
