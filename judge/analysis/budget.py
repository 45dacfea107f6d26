"""Sharing out the time that the user allowed."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from judge.errors import InvalidInput
from judge.execute.session import NotCached, Session
from judge.grading.settle import Settled, settle
from judge.model.problem import Problem
from judge.model.progress import OnProgress, Progress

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


def settle_within(
    session: Session, problem: Problem, budget: Budget, progress: OnProgress
) -> Settled:
    """Raises InvalidInput if preparing the cases takes the whole budget."""

    def watched(step: Progress) -> None:
        if budget.spent and step.done < step.total:
            cause = f"the time ran out at '{step.stage}', with {step.done} of {step.total} done"
            raise InvalidInput(cause, "allow more with --time; what is done so far is cached")
        progress(step)

    return settle(session, problem, progress=watched)
