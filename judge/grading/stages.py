"""Parallel work that reports its progress."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from judge.execute.session import NotCached, Session
from judge.model.progress import OnProgress, Progress

T = TypeVar("T")
R = TypeVar("R")


def run_stage(
    session: Session,
    stage: str,
    function: Callable[[T], R],
    items: Sequence[T],
    progress: OnProgress,
) -> list[R]:
    """`function` of each item. Threads start only at the first item that has to run a program."""
    results: list[R] = []
    finished = itertools.count(1)

    def counted(item: T) -> R:
        result = function(item)
        progress(Progress(stage, next(finished), len(items)))
        return result

    if items:
        progress(Progress(stage, 0, len(items)))
    with suppress(NotCached), session.cached_only():
        for item in items:
            results.append(counted(item))
    return results + session.map(counted, items[len(results) :])
