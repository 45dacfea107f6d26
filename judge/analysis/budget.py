"""Sharing out the time that the user allowed."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from judge.errors import InvalidInput
from judge.execute.session import NotCached, Session

T = TypeVar("T")


class Budget(NamedTuple):
    deadline: float
    """A value of `time.monotonic()`."""

    @classmethod
    def of(cls, seconds: float) -> "Budget":
        return cls(time.monotonic() + seconds)

    @property
    def left_s(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    @property
    def spent(self) -> bool:
        return not self.left_s

    def share(self, fraction: float) -> "Budget":
        """Of what is left."""
        return Budget.of(self.left_s * fraction)

    def within(self, items: Iterable[T]) -> Iterator[T]:
        """The items, for as long as there is time."""
        for item in items:
            if self.spent:
                return
            yield item

    def afford(self, session: Session, cost_s: float, work: Callable[[], T]) -> T | None:
        """The result of `work`, if there is time for it or the cache has all that it needs."""
        if self.left_s > cost_s:
            return work()
        try:
            with session.cached_only():
                return work()
        except NotCached:
            return None


class OutOfTime(KeyboardInterrupt):
    """Ends the work in the way that the user's own interrupt does."""


@contextmanager
def hard_stop(seconds: float) -> Iterator[Budget]:
    """A budget a little short of `seconds`, at which OutOfTime is raised in the main thread.

    Work keeps to its budget between runs. This is for the run that is still going at the end.
    """

    def stop(*_: object) -> None:
        raise OutOfTime

    budget = Budget.of(seconds * 0.96)
    if threading.current_thread() is not threading.main_thread():
        yield budget
        return
    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield budget
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def too_short(doing: str) -> InvalidInput:
    fix = "allow more with --time; what is done so far is cached"
    return InvalidInput(f"the time ran out while {doing}", fix)
