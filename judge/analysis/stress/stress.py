"""The whole stress test: a search, and then shrinking."""

import itertools
import math
import time
from collections.abc import Callable, Iterator

from judge import data
from judge.analysis.budget import Budget
from judge.analysis.stress.cases import OwnCases
from judge.analysis.stress.generator import Generator
from judge.analysis.stress.guide import Guide
from judge.analysis.stress.inputs import Source
from judge.analysis.stress.oracle import Oracle
from judge.analysis.stress.search import Search
from judge.analysis.stress.shrinking import Shrinking
from judge.analysis.stress.slowness import Climb
from judge.analysis.stress.starvation import starvation
from judge.execute.builds import Build
from judge.model.progress import OnProgress, Progress
from judge.model.stress import Failure, StressReport
from judge.spec import Condition, Violation
from judge.spec.search import Trials
from judge.text import count

_LONG_CASE_BYTES = 1000
_TURN_SHARE = 0.08
"""The search and the climb take turns of this share of the time."""


class StressTest:
    """Tries the problem's cases, searches for a failing input, and shrinks it.

    Inputs come from `origin`: a generator program, or a function whose every call starts the same
    stream again.
    """

    def __init__(
        self,
        oracle: Oracle,
        build: Build | None,
        cases: OwnCases,
        origin: Generator | Callable[[], Iterator[Source]],
        seed: int,
        where: Condition | None,
        progress: OnProgress,
    ) -> None:
        self._oracle, self._build, self._cases = oracle, build, cases
        self._generator = origin if isinstance(origin, Generator) else None
        self._sources = origin.inputs if isinstance(origin, Generator) else origin
        self._seed, self._where, self._progress = seed, where, progress
        self._search = Search(oracle, build)
        self._climb: Climb | None = None
        self._shrinking: Shrinking | None = None

    @property
    def _first(self) -> Failure | None:
        climbed = self._climb.failure if self._climb else None
        return self._cases.failure or self._search.failure or climbed or self._oracle.dispute

    def run(self, search_s: float, shrink_s: float) -> StressReport:
        """Runs the test. An interrupt ends it early, with the best that it has."""
        oracle, search, cases = self._oracle, self._search, self._cases
        interrupted, starved, shortfalls = False, "", list[str]()
        started_s, found_s = time.monotonic(), None
        try:
            cases.run(self._build, self._progress)
            sources = iter(()) if cases.failure else self._sources()
            if not cases.failure:
                self._look(sources, search_s)
            found_s, notices = time.monotonic(), oracle.notices()
            if first := self._first:
                self._shrink(first, Budget.of(shrink_s))
            else:
                oracle.require_sound_judge()
                starved, shortfalls = starvation(oracle, search, sources)
        except KeyboardInterrupt:
            interrupted = True
        ended_s, first, shrinking = time.monotonic(), self._first, self._shrinking
        failure, problem = shrinking.best if shrinking else first, oracle.problem
        return StressReport(
            problem_id=problem.id,
            subject=self._build.program.name if self._build else None,
            seed=self._seed,
            tried=cases.tried + search.tried + (self._climb.tried if self._climb else 0),
            cases_tried=cases.tried,
            passed_over=oracle.passed_over,
            drawn=search.tried,
            search_s=(found_s or ended_s) - started_s,
            exhausted=search.exhausted,
            unchecked=problem.judging.needs_answer
            and len(oracle.references) + bool(self._build) < 2,
            starved=starved,
            failure=failure,
            accepted_by=self._accepted_by(failure) if failure else (),
            origin=self._origin(),
            found_bytes=data.size(first.case.data) if first else 0,
            shrink_tried=shrinking.tried if shrinking else 0,
            shrink_s=ended_s - (found_s or ended_s) if shrinking else 0.0,
            shrink_finished=bool(shrinking and shrinking.finished),
            shrink_skipped=not shrink_s,
            interrupted=interrupted,
            notices=(*cases.notices, *(notices if found_s else oracle.notices()), *shortfalls),
        )

    def _look(self, sources: Iterator[Source], search_s: float) -> None:
        budget, started_s, runs = Budget.of(search_s), time.monotonic(), itertools.count(1)

        def on_input() -> None:
            spent_s, tried = time.monotonic() - started_s, next(runs)
            detail = f"s, {count(tried, 'input')} tried, {tried / spent_s:,.0f} a second"
            self._progress(Progress("searching", int(spent_s), math.ceil(search_s), detail))

        search, oracle, build = self._search, self._oracle, self._build
        if isinstance(sources, Trials):
            sources.is_late = lambda: budget.spent
        if not (build and isinstance(sources, Trials)):
            search.run(sources, budget, on_input)
            return
        guide = Guide(oracle, build, sources, self._seed)
        climb = self._climb = Climb(
            oracle, build, self._seed, self._where, sources.stricter, budget
        )
        climbed_s = 0.0
        while True:
            now_s, turn = time.monotonic(), Budget.of(min(search_s * _TURN_SHARE, budget.left_s))
            if search.tried and climbed_s < climb.share * (
                now_s - started_s - search_s * _TURN_SHARE
            ):
                climb.run(turn, on_input)
                climbed_s += time.monotonic() - now_s
            else:
                search.run(guide, budget, on_input, turn)
            if search.failure or climb.failure or search.exhausted or budget.spent:
                return

    def _shrink(self, first: Failure, budget: Budget) -> None:
        oracle, progress = self._oracle, self._progress
        shrinking = self._shrinking = Shrinking(
            oracle, None if first.dispute else self._build, first
        )
        if self._generator and not oracle.problem.spec:
            trial = self._search.trial
            if not (trial and shrinking.by_choices(budget, self._generator, trial, progress)):
                rest = itertools.islice(
                    self._sources(), 0 if trial is None else self._search.tried, None
                )
                if trial := shrinking.by_retrying(budget, rest, progress):
                    shrinking.by_choices(budget, self._generator, trial, progress)
            return
        # A short input that fails is often found sooner than a long case is cut down.
        if self._cases.failure and data.size(first.case.data) > _LONG_CASE_BYTES:
            shrinking.by_retrying(budget.share(0.3), self._sources(), progress, once=True)
        shrinking.by_spec(budget, self._where, progress)

    def _origin(self) -> str:
        if failure := self._cases.failure:
            return f"the case {failure.case.name}"
        if self._search.trial:
            return self._search.trial.origin
        return "one of the costliest inputs" if self._climb and self._climb.failure else ""

    def _accepted_by(self, failure: Failure) -> tuple[str, ...]:
        problem = self._oracle.problem
        groups = (group for group in problem.groups if group.name in failure.case.groups)
        validators = itertools.chain(
            problem.judging_of(failure.case).validators, *(group.validators for group in groups)
        )
        names = [each.program.name for each in validators]
        try:
            if problem.spec:
                if failure is self._cases.failure:  # it has not met a spec from --spec yet
                    problem.spec.read(data.read(failure.case.data))
                names.insert(0, "the spec")
        except Violation:
            pass
        return tuple(dict.fromkeys(names))
