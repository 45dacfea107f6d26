"""Running solutions on cases side by side, with results that do not depend on the order."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence

from judge.execute.session import Session
from judge.model.problem import Case
from judge.model.progress import OnProgress, Progress
from judge.model.results import CaseResult
from judge.model.verdict import Verdict


class SolutionRun:
    """One solution's progress through the cases.

    A case is skipped when each of its groups has a time-out earlier in case order. A case that was
    started before that time-out was known is reported as skipped all the same.
    """

    def __init__(
        self,
        name: str,
        cases: Sequence[Case],
        judge: Callable[[Session, Case], CaseResult],
        skippable_groups: frozenset[str],
        first_failure: bool = False,
    ) -> None:
        """With `first_failure`, every case after a failing one is skipped too."""
        self._stops, self._last_wanted = first_failure, len(cases)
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

    def step(self, session: Session, index: int) -> None:
        result = self._skipped(index) or self._judge(session, self._cases[index])
        if result.verdict is Verdict.TLE:
            with self._lock:
                for group in self._skippable.intersection(self._cases[index].groups):
                    self._first_timeouts[group] = min(index, self._first_timeouts.get(group, index))
        if self._stops and result.verdict.failed:
            with self._lock:
                self._last_wanted = min(index, self._last_wanted)
        self.slowest_s = max(self.slowest_s, result.wall_s)
        self._results[index] = result

    def finish(self, session: Session) -> None:
        """Judges the remaining cases in order."""
        while self.next < len(self._cases):
            self.step(session, self.next)
            self.next += 1

    def results(self) -> list[CaseResult]:
        return [self._skipped(index) or self._results[index] for index in range(len(self._cases))]

    def _skipped(self, index: int) -> CaseResult | None:
        case = self._cases[index]
        if index > self._last_wanted:
            return CaseResult(case.name, Verdict.SKIP, "an earlier case had failed")
        if not case.groups or any(self._first_timeouts.get(g, index) >= index for g in case.groups):
            return None
        return CaseResult(case.name, Verdict.SKIP, "it had already timed out in this group")


def run_all_cases(
    session: Session,
    stage: str,
    solution_runs: list[SolutionRun],
    length: int,
    progress: OnProgress,
) -> None:
    """Runs every solution on its `length` cases."""
    # What the cache knows comes first, so that no case starts that a known time-out rules out.
    for solution_run in solution_runs:
        session.if_cached(solution_run.finish)
    finished = itertools.count(sum(solution_run.next for solution_run in solution_runs) + 1)

    def steps() -> Iterator[tuple[SolutionRun, int]]:
        while waiting := [run for run in solution_runs if run.next < length]:
            # A solution that is running may be about to time out, so another goes first.
            # Slow ones go early, which leaves the quick ones to fill the other cores.
            solution_run = min(waiting, key=lambda run: (run.running, run.next > 0, -run.slowest_s))
            solution_run.next += 1
            yield solution_run, solution_run.next - 1

    def take(step: tuple[SolutionRun, int]) -> None:
        step[0].step(session, step[1])
        progress(Progress(stage, next(finished), length * len(solution_runs), step[0].name))

    session.map(take, steps())
