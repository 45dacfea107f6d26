"""Running solutions on cases side by side, with results that do not depend on the order."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from judge.execute.session import NotCached, Session
from judge.model.problem import Case
from judge.model.progress import OnProgress, Progress
from judge.model.results import CaseResult
from judge.model.verdict import Verdict


class Lane:
    """One solution's way through the cases.

    A case is skipped when each of its groups has a time-out earlier in case order. A case that
    was started before that time-out was known is reported as skipped all the same.
    """

    def __init__(
        self,
        name: str,
        cases: Sequence[Case],
        judge: Callable[[Case], CaseResult],
        skippable_groups: frozenset[str],
    ) -> None:
        self.name = name
        self.next = 0
        self.slowest_s = 0.0
        self._cases, self._judge, self._skippable = cases, judge, skippable_groups
        self._results: dict[int, CaseResult] = {}
        self._first_timeouts: dict[str, int] = {}
        """By skippable group, the position of its earliest case that is known to time out."""
        self._lock = threading.Lock()

    @property
    def running(self) -> int:
        return self.next - len(self._results)

    def step(self, index: int) -> None:
        result = self._skipped(index) or self._judge(self._cases[index])
        if result.verdict is Verdict.TLE:
            with self._lock:
                for group in self._skippable.intersection(self._cases[index].groups):
                    self._first_timeouts[group] = min(index, self._first_timeouts.get(group, index))
        self.slowest_s = max(self.slowest_s, result.wall_s)
        self._results[index] = result

    def results(self) -> list[CaseResult]:
        return [self._skipped(index) or self._results[index] for index in range(len(self._cases))]

    def _skipped(self, index: int) -> CaseResult | None:
        case = self._cases[index]
        if not case.groups or any(self._first_timeouts.get(g, index) >= index for g in case.groups):
            return None
        return CaseResult(case.name, Verdict.SKIP, "it had already timed out in this group")


def drive(
    session: Session, stage: str, lanes: list[Lane], length: int, progress: OnProgress
) -> None:
    """Takes every lane through its `length` cases."""
    # What the cache knows comes first, so that no case starts that a known time-out rules out.
    for lane in lanes:
        with suppress(NotCached), session.cached_only():
            while lane.next < length:
                lane.step(lane.next)
                lane.next += 1
    finished = itertools.count(sum(lane.next for lane in lanes) + 1)

    def steps() -> Iterator[tuple[Lane, int]]:
        while waiting := [lane for lane in lanes if lane.next < length]:
            # A solution that is running may be about to time out, so another goes first.
            # Slow ones go early, which leaves the quick ones to fill the other cores.
            lane = min(waiting, key=lambda lane: (lane.running, lane.next > 0, -lane.slowest_s))
            lane.next += 1
            yield lane, lane.next - 1

    def take(step: tuple[Lane, int]) -> None:
        step[0].step(step[1])
        progress(Progress(stage, next(finished), length * len(lanes), step[0].name))

    session.map(take, steps())
