"""From a failure to a simpler input that fails in the same way."""

import itertools
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from judge import data
from judge.analysis.budget import Budget
from judge.analysis.stress.inputs import Source, made, starts_quickly
from judge.analysis.stress.oracle import Oracle
from judge.execute.builds import Build
from judge.model.progress import OnProgress, Progress, ignore_progress
from judge.model.stress import Failure
from judge.model.verdict import Verdict
from judge.spec import Condition
from judge.spec.shrink import Shrinker
from judge.text import byte_size, count

TIME_MARGIN = 1.5
"""A shrunk time-out takes this many times the limit, or it would pass on a better day."""
_SHORTER_TRIES = 300


class _OutOfTime(Exception):
    pass


class Shrinking:
    """Shrinks a failing input. `best` is valid at any moment, such as after an interrupt."""

    def __init__(self, oracle: Oracle, build: Build | None, failure: Failure) -> None:
        self.oracle, self.build, self.first, self.best = oracle, build, failure, failure
        self.tried = 0
        self.finished = False

    def _same_failure(self, given: bytes, confirm: bool) -> Failure | None:
        factor = TIME_MARGIN if self.first.verdict is Verdict.TLE else 1
        found = self.oracle.test(self.build, given, confirm=confirm, time_factor=factor)
        if not found or found.kind != self.first.kind:
            return None
        # What is shown must speak of the real limit, which it passed as well.
        return (
            replace(found, result=replace(found.result, message=self.first.result.message))
            if factor > 1
            else found
        )

    def by_spec(
        self, budget: Budget, where: Condition | None = None, progress: OnProgress = ignore_progress
    ) -> None:
        """Shrinks the input within the spec.

        Asks only the fastest reference, unless the references are known to disagree.
        """
        doubtful = self.oracle.dispute is not None
        self._shrink(budget, where, progress, confirm=doubtful)
        if doubtful or not self.build or self.best is self.first:
            return
        confirmed = self.oracle.confirmed(self.best)
        self.best = confirmed or self.first
        if not confirmed:
            self.finished = False
            self._shrink(budget, where, progress, confirm=True)

    def _shrink(
        self, budget: Budget, where: Condition | None, progress: OnProgress, confirm: bool
    ) -> None:
        spec, session = self.oracle.problem.spec, self.oracle.session
        assert spec

        def tick() -> None:
            if budget.spent:
                raise _OutOfTime

        def fails(batch: list[bytes]) -> list[bool]:
            found = session.map(lambda given: self._same_failure(given, confirm), batch)
            self.best = next(filter(None, found), self.best)
            self._advance(len(batch), progress)
            return [failure is not None for failure in found]

        start = spec.read(data.read(self.first.case.data))
        builds = [self.build] if self.build else [build for _, build in self.oracle.references]
        patience = 200 if starts_quickly(builds) else 50
        with suppress(_OutOfTime):
            Shrinker(spec, start, fails, min(session.jobs, 4), tick, where, patience).run()
            self.finished = True

    def by_retrying(self, budget: Budget, sources: Iterable[Source], progress: OnProgress) -> None:
        """Looks for a shorter failing input among `sources`.

        With no spec, an edit could make an input invalid.
        """

        def attempt(source: Source) -> Failure | None:
            given = made(source).data
            shorter = len(given) < data.size(self.best.case.data)
            return self._same_failure(given, True) if shorter else None

        session, some = self.oracle.session, itertools.islice(sources, _SHORTER_TRIES)
        while batch := list(itertools.islice(some, 4 * session.jobs)):
            if budget.spent:
                return
            found = [self.best, *filter(None, session.map(attempt, batch))]
            self.best = min(found, key=lambda failure: data.size(failure.case.data))
            self._advance(len(batch), progress)
        self.finished = True

    def _advance(self, tried: int, progress: OnProgress) -> None:
        self.tried += tried
        size = byte_size(data.size(self.best.case.data))
        progress(
            Progress(
                f"shrinking a {self.best.verdict}", 0, 0, f"{size} after {count(self.tried, 'run')}"
            )
        )
