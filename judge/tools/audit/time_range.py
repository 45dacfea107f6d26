"""The time limits that separate the solutions which must pass from those which must time out."""

from collections.abc import Iterator

from judge.execute.session import Session
from judge.grading.building import runnable, try_build, unbuilt
from judge.grading.case import judge_case
from judge.grading.full_marks import FullMarks
from judge.grading.time_limit import (
    Timed,
    bounds_time_on,
    heaviest_first,
    quickest_time_out,
    timed,
    wants_time_out,
)
from judge.model.outcome import Unused
from judge.model.problem import Case, Problem, Solution
from judge.model.progress import OnProgress, Progress
from judge.model.verdict import Verdict
from judge.search.budget import Budget
from judge.text import duration
from judge.tools.audit.result import Finding, TimeRange

ROOM_BELOW = 2.0
ROOM_ABOVE = 1.5
"""The margins that the ICPC package format takes by default."""
_CEILING = 2
"""Solutions are timed up to this many times the limit."""


class Timing:
    """Times the solutions to find the range of time limits that would work."""

    def __init__(self, session: Session, problem: Problem, progress: OnProgress) -> None:
        self.failures: dict[str, Finding] = {}
        """Failures other than time-outs on cases that must pass, by solution."""
        self.unbuilt: dict[str, Unused] = {}
        self._session, self._problem, self._progress = session, problem, progress
        self._cases = heaviest_first(problem.cases)
        self._ceiling_s = problem.limits.time_s * _CEILING
        self._roomy = problem.with_time_limit(self._ceiling_s)
        self._marks = FullMarks(problem)
        self._over: set[str] = set()
        self._passed: list[Timed] = []
        self._timed_out: list[Timed] = []
        self._ended = self._gaps = False

    @property
    def range(self) -> TimeRange:
        return TimeRange(
            self._problem.limits.time_s,
            max(self._passed, key=lambda run: run.cpu_s, default=None),
            min(self._timed_out, key=lambda run: run.cpu_s, default=None),
            self._ended and not self._gaps,
        )

    def measure(self, budget: Budget) -> None:
        solutions, jury = self._problem.solutions, self._problem.jury_solutions
        slow = [s for s in solutions if any(map(wants_time_out, s.expectation.rules))]
        pairs = [
            (solution, case)
            for case in self._cases
            for solution in jury
            if solution.must_pass(case) and bounds_time_on(solution, case)
        ]
        first = budget.share(0.5 if slow else 1)

        def time_passing(at: int) -> None:
            solution, case = pairs[at]
            self._progress(Progress("timing the solutions", at, len(pairs), solution.name))
            if solution.name not in self._over and (run := self._passing(solution, case, first)):
                self._passed.append(run)

        def time_slow(solution: Solution) -> None:
            if run := self._quickest_time_out(solution, budget):
                self._timed_out.append(run)

        self._session.map(time_passing, range(len(pairs)))
        self._session.map(time_slow, slow)
        self._ended = True

    def _run(
        self, solution: Solution, case: Case, problem: Problem, budget: Budget, cost_s: float
    ) -> tuple[Verdict, Timed] | None:
        def work(session: Session) -> tuple[Verdict, Timed] | None:
            if not runnable(build := try_build(session, solution)):
                self.unbuilt[solution.name] = unbuilt(solution, build)
                return None
            result = judge_case(session, problem, build, case)
            if solution.must_pass(case) and (short := self._marks.shortfall(result)):
                self._note_failure(solution, f"must pass {case.name}, but {short}")
            return result.verdict, timed(solution.name, build, result, problem)

        if solution.name in self.unbuilt:
            return None
        found = budget.afford(self._session, cost_s, work)
        self._gaps |= found is None and solution.name not in self.unbuilt
        return found

    def _passing(self, solution: Solution, case: Case, budget: Budget) -> Timed | None:
        # Under the real limit first, as `run` has probably left that in the cache.
        if (found := self._run(solution, case, self._problem, budget, 0)) is None:
            return None
        if found[0] is Verdict.TLE:
            self._over.add(solution.name)
            found = self._run(solution, case, self._roomy, budget, self._ceiling_s) or found
        verdict, run = found
        if verdict not in (Verdict.AC, Verdict.TLE):
            self._note_failure(solution, f"gets {verdict} on {case.name}, where it must pass")
        return run

    def _note_failure(self, solution: Solution, how: str) -> None:
        message = f"{solution.name} {how}"
        finding = Finding("error", "reference", message, "`judge run` shows the details")
        self.failures.setdefault(solution.name, finding)

    def _quickest_time_out(self, solution: Solution, budget: Budget) -> Timed | None:
        self._progress(Progress("timing the solutions that must time out", 0, 0, solution.name))

        def run(case: Case) -> tuple[Verdict, Timed] | None:
            return self._run(solution, case, self._roomy, budget, self._ceiling_s)

        return quickest_time_out(solution, self._cases, run, self._ceiling_s)


def time_findings(found: TimeRange) -> Iterator[Finding]:
    limit_s, slowest, fastest = found.limit_s, found.slowest, found.fastest
    limit, fix = f"the limit of {duration(limit_s)}", _advice(found)
    if slowest and slowest.cpu_s * ROOM_BELOW > limit_s:
        too_low = slowest.cpu_s >= limit_s
        where = "is too low" if too_low else "is near the low end"
        message = f"{limit} {where}: {slowest.took()}, where it must pass"
        yield Finding(
            "error" if too_low else "warning", "time-limit", message, fix or "raise the limit"
        )
    if fastest and fastest.cpu_s <= limit_s:
        message = f"{limit} is too high for these cases: {fastest.took()}, and no more on any "
        message += "other where it must time out"
        yield Finding("error", "time-limit", message, fix or "add a harder case")
    elif fastest and fastest.cpu_s < limit_s * ROOM_ABOVE:
        message = f"{limit} is near the high end: {fastest.took()}, where it must time out"
        yield Finding("warning", "time-limit", message, fix or "add a harder case")


def _advice(found: TimeRange) -> str:
    if not found.slowest or found.slowest.stopped:
        return ""
    low_s = found.slowest.cpu_s * ROOM_BELOW
    if not found.fastest or found.fastest.stopped:
        return f"a limit of {duration(low_s)} or a little more would leave room"
    if low_s <= (high_s := found.fastest.cpu_s / ROOM_ABOVE):
        return f"add a harder case, or set a limit from {duration(low_s)} to {duration(high_s)}"
    return "add harder cases, as no limit leaves room on both sides"
