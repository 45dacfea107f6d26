from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """How far one stage of the work has got."""

    stage: str
    done: int
    total: int
    detail: str = ""


OnProgress = Callable[[Progress], None]
"""Called from any thread."""


def ignore_progress(_: Progress) -> None:
    pass
