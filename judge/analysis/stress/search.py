"""Trying inputs side by side until one fails."""

import itertools
import math
import time
from collections.abc import Iterable, Iterator

from judge import data
from judge.analysis.budget import Budget
from judge.analysis.stress.inputs import Source, made
from judge.analysis.stress.oracle import Oracle
from judge.execute.builds import Build
from judge.model.progress import OnProgress, Progress, ignore_progress
from judge.model.stress import Failure
from judge.spec.search import Slide, Trial
from judge.text import count


class Search:
    """A parallel search for an input that fails.

    The earliest such input wins, so the result does not depend on the number of jobs. The
    attributes are right at any moment, such as after an interrupt.
    """

    def __init__(self, oracle: Oracle, build: Build | None) -> None:
        self.oracle, self.build = oracle, build
        self.failure: Failure | None = None
        self.origin = ""
        self.smallest = False
        """The input that failed is one of the smallest."""
        self.exhausted = False
        self._runs: dict[int, int] = {}
        self._found: dict[int, tuple[Failure, Trial]] = {}

    @property
    def tried(self) -> int:
        last = min(self._found, default=math.inf)
        return sum(runs for index, runs in list(self._runs.items()) if index <= last)

    def run(
        self, sources: Iterable[Source], budget: Budget, progress: OnProgress = ignore_progress
    ) -> None:
        """Tries inputs until one fails or the budget is spent, but always at least one."""
        started_s, runs = time.monotonic(), itertools.count(1)
        allowed_s = math.ceil(budget.left_s)

        def pending() -> Iterator[tuple[int, Source]]:
            for item in enumerate(sources):
                yield item
                if self._found or budget.spent:
                    return
            self.exhausted = True

        def work(item: tuple[int, Source]) -> None:
            index, source = item
            for trial in self._expanded(made(source), budget):
                failure = self.oracle.test(self.build, trial.data, trial.instance)
                self._runs[index] = self._runs.get(index, 0) + 1
                if failure:
                    self._found[index] = failure, trial
                    return
                spent_s, tried = time.monotonic() - started_s, next(runs)
                detail = f"s, {count(tried, 'input')} tried, {tried / spent_s:,.0f} a second"
                progress(Progress("searching", int(spent_s), allowed_s, detail))

        try:
            self.oracle.session.map(work, pending())
        finally:
            if self._found:
                self.failure, trial = self._found[min(self._found)]
                self.origin, self.smallest = trial.origin, trial.smallest

    def _expanded(self, trial: Trial, budget: Budget) -> Iterator[Trial]:
        yield trial
        if trial.slide:
            yield from self._turning_point(trial, trial.slide, budget)

    def _turning_point(self, first: Trial, slide: Slide, budget: Budget) -> Iterator[Trial]:
        """The two neighbouring inputs between which the answer first changes, roughly."""

        def answer(trial: Trial | None) -> str | None:
            case = trial and self.oracle.case(trial.data, trial.instance)
            return data.digest(case.answer) if case and case.answer is not None else None

        base, direction = answer(first), 1 if slide.end > slide.start else -1
        same, changed, distance = 0, None, abs(slide.end - slide.start)
        while base and same < distance and (changed is None or changed - same > 1):
            if budget.spent:
                return
            step = min(same * 256 or 1, distance) if changed is None else (same + changed) // 2
            if answer(slide.at(slide.start + direction * step)) == base:
                same = step
            else:
                changed = step
        for step in (same, changed) if same and changed else ():
            if trial := slide.at(slide.start + direction * step):
                yield trial
