"""The whole stress test: a search, and then shrinking."""

import itertools
import time
from collections.abc import Callable, Iterable

from judge import data
from judge.analysis.budget import Budget
from judge.analysis.stress.inputs import Source
from judge.analysis.stress.oracle import Oracle
from judge.analysis.stress.search import Search
from judge.analysis.stress.shrinking import Shrinking
from judge.execute.builds import Build
from judge.model.progress import OnProgress, ignore_progress
from judge.model.stress import StressReport
from judge.spec import Condition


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
    """Searches for a failing input and shrinks it.

    An interrupt ends it early, with the best that it has.
    """
    search, shrinking, interrupted = Search(oracle, build), None, False
    started_s, found_s = time.monotonic(), None
    try:
        search.run(sources(), Budget(started_s + search_s), progress)
        found_s, notices = time.monotonic(), oracle.notices()
        if first := search.failure or oracle.dispute:
            shrinking = Shrinking(oracle, None if first.dispute else build, first)
            if oracle.problem.spec:
                shrinking.by_spec(Budget(found_s + shrink_s), where, progress)
            else:
                rest = itertools.islice(sources(), search.tried, None)
                shrinking.by_retrying(Budget(found_s + shrink_s), rest, progress)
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
        unchecked=oracle.problem.judging.needs_answer and len(oracle.references) + bool(build) < 2,
        failure=shrinking.best if shrinking else first,
        origin=search.origin,
        found_bytes=data.size(first.case.data) if first else 0,
        shrink_tried=shrinking.tried if shrinking else 0,
        shrink_s=ended_s - (found_s or ended_s),
        shrink_finished=bool(shrinking and shrinking.finished),
        interrupted=interrupted,
        notices=tuple(notices if found_s else oracle.notices()),
    )
