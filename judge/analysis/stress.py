"""Hunting for an input on which a program fails, and shrinking it.

Deadlines are values of `time.monotonic()`. A `build` of None stands for the references, tested
against each other.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from judge import data
from judge.analysis.stress_inputs import Source, starts_quickly
from judge.analysis.stress_oracle import Oracle
from judge.execute.builds import Build
from judge.execute.session import Session
from judge.model.progress import OnProgress, Progress, ignore_progress
from judge.model.stress import Failure, StressReport
from judge.model.verdict import Verdict
from judge.spec import Condition
from judge.spec.search import Slide, Trial
from judge.spec.shrink import Shrinker
from judge.text import byte_size, count

TIME_MARGIN = 1.5
"""A shrunk time-out takes this many times the limit, or it would pass on a better day."""
_SHORTER_TRIES = 300


class _OutOfTime(Exception):
    pass


class Hunt:
    """Of the inputs that fail, the earliest wins, so the result does not depend on the jobs.
    The attributes are right at any moment, such as after an interrupt."""

    def __init__(self, oracle: Oracle, build: Build | None) -> None:
        self.oracle, self.build = oracle, build
        self.failure: Failure | None = None
        self.origin = ""
        self.exhausted = False
        self._runs: dict[int, int] = {}
        self._found: dict[int, tuple[Failure, str]] = {}

    @property
    def tried(self) -> int:
        last = min(self._found, default=math.inf)
        return sum(runs for index, runs in list(self._runs.items()) if index <= last)

    def run(self, sources: Iterable[Source], deadline: float, progress: OnProgress) -> None:
        started_s, runs = time.monotonic(), itertools.count(1)

        def pending() -> Iterator[tuple[int, Source]]:
            for item in enumerate(sources):
                yield item
                if self._found or time.monotonic() > deadline:
                    return
            self.exhausted = True

        def work(item: tuple[int, Source]) -> None:
            index, source = item
            for trial in self._expanded(
                source if isinstance(source, Trial) else source(), deadline
            ):
                failure = self.oracle.test(self.build, trial.data, trial.instance)
                self._runs[index] = self._runs.get(index, 0) + 1
                if failure:
                    self._found[index] = failure, trial.origin
                    return
                spent_s, tried = time.monotonic() - started_s, next(runs)
                detail = f"s, {count(tried, 'input')} tried, {tried / spent_s:,.0f} a second"
                progress(
                    Progress("searching", int(spent_s), math.ceil(deadline - started_s), detail)
                )

        try:
            self.oracle.session.map(work, pending())
        finally:
            if self._found:
                self.failure, self.origin = self._found[min(self._found)]

    def _expanded(self, trial: Trial, deadline: float) -> Iterator[Trial]:
        yield trial
        if trial.slide:
            yield from self._turning_point(trial, trial.slide, deadline)

    def _turning_point(self, first: Trial, slide: Slide, deadline: float) -> Iterator[Trial]:
        """The two neighbouring inputs between which the answer first changes, roughly."""

        def answer(trial: Trial | None) -> str | None:
            case = trial and self.oracle.case(trial.data, trial.instance)
            return data.digest(case.answer) if case and case.answer is not None else None

        base, direction = answer(first), 1 if slide.end > slide.start else -1
        same, changed, reach = 0, None, abs(slide.end - slide.start)
        while base and same < reach and (changed is None or changed - same > 1):
            if time.monotonic() > deadline:
                return
            step = min(same * 256 or 1, reach) if changed is None else (same + changed) // 2
            if answer(slide.at(slide.start + direction * step)) == base:
                same = step
            else:
                changed = step
        for step in (same, changed) if same and changed else ():
            if trial := slide.at(slide.start + direction * step):
                yield trial


class Shrinking:
    """`best` is right at any moment, such as after an interrupt."""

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

    def by_spec(self, deadline: float, where: Condition | None, progress: OnProgress) -> None:
        """Asks only the fastest reference, unless the references are known to disagree."""
        doubtful = self.oracle.dispute is not None
        self._shrink(deadline, where, progress, confirm=doubtful)
        if doubtful or not self.build or self.best is self.first:
            return
        confirmed = self.oracle.confirmed(self.best)
        self.best = confirmed or self.first
        if not confirmed:
            self.finished = False
            self._shrink(deadline, where, progress, confirm=True)

    def _shrink(
        self, deadline: float, where: Condition | None, progress: OnProgress, confirm: bool
    ) -> None:
        spec, session = self.oracle.problem.spec, self.oracle.session
        assert spec

        def tick() -> None:
            if time.monotonic() > deadline:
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

    def by_luck(self, deadline: float, sources: Iterable[Source], progress: OnProgress) -> None:
        """With no spec an edit may make an input invalid, so look for a shorter one instead."""

        def attempt(source: Source) -> Failure | None:
            given = (source if isinstance(source, Trial) else source()).data
            shorter = len(given) < data.size(self.best.case.data)
            return self._same_failure(given, True) if shorter else None

        session, some = self.oracle.session, itertools.islice(sources, _SHORTER_TRIES)
        while batch := list(itertools.islice(some, 4 * session.jobs)):
            if time.monotonic() > deadline:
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


def hunt(
    session: Session,
    oracle: Oracle,
    build: Build | None,
    sources: Iterable[Source],
    deadline: float,
    progress: OnProgress = ignore_progress,
) -> Hunt:
    """Tries at least one input, even if the deadline has passed."""
    assert session is oracle.session
    search = Hunt(oracle, build)
    search.run(sources, deadline, progress)
    return search


def shrink(
    session: Session,
    oracle: Oracle,
    build: Build | None,
    failure: Failure,
    deadline: float,
    progress: OnProgress = ignore_progress,
) -> Failure:
    """The problem must have a spec."""
    assert session is oracle.session
    shrinking = Shrinking(oracle, build, failure)
    shrinking.by_spec(deadline, None, progress)
    return shrinking.best


def stress(
    oracle: Oracle,
    build: Build | None,
    sources: Callable[[], Iterable[Source]],
    seed: int,
    search_s: float,
    shrink_s: float,
    where: Condition | None = None,
    progress: OnProgress = ignore_progress,
) -> StressReport:
    """Hunts, then shrinks. An interrupt ends it early, with the best that it has."""
    search, shrinking, interrupted = Hunt(oracle, build), None, False
    started_s, found_s = time.monotonic(), None
    try:
        search.run(sources(), started_s + search_s, progress)
        found_s, notices = time.monotonic(), oracle.notices()
        if first := search.failure or oracle.dispute:
            shrinking = Shrinking(oracle, None if first.dispute else build, first)
            if oracle.problem.spec:
                shrinking.by_spec(found_s + shrink_s, where, progress)
            else:
                rest = itertools.islice(sources(), search.tried, None)
                shrinking.by_luck(found_s + shrink_s, rest, progress)
    except KeyboardInterrupt:
        interrupted = True
    ended_s, first = time.monotonic(), search.failure or oracle.dispute
    return StressReport(
        problem_id=oracle.problem.id,
        subject=build.program.name if build else None,
        seed=seed,
        tried=search.tried,
        search_s=(found_s or ended_s) - started_s,
        exhausted=search.exhausted,
        failure=shrinking.best if shrinking else first,
        origin=search.origin,
        found_bytes=data.size(first.case.data) if first else 0,
        shrink_tried=shrinking.tried if shrinking else 0,
        shrink_s=ended_s - (found_s or ended_s),
        shrink_finished=bool(shrinking and shrinking.finished),
        interrupted=interrupted,
        notices=tuple(notices if found_s else oracle.notices()),
    )
