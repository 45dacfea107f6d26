"""Trying the problem's own cases, which come before any new input."""

from collections.abc import Iterator

from msgspec.structs import replace

from judge import data
from judge.analysis.stress.oracle import Oracle
from judge.errors import InvalidInput
from judge.execute.builds import Build
from judge.grading.inputs import prepare_case
from judge.model.problem import Case, Problem
from judge.model.progress import OnProgress, Progress
from judge.model.stress import Failure
from judge.spec import Condition, Violation


class OwnCases:
    """Judges a program on the cases of `problem` that are in `group` and meet `where`.

    The first case that fails wins. The attributes are right at any moment.
    """

    def __init__(
        self, oracle: Oracle, problem: Problem, where: Condition | None, group: str | None
    ) -> None:
        self._oracle, self._problem, self._where, self._group = oracle, problem, where, group
        self._results: dict[int, Failure | None] = {}
        self._first_failed = len(problem.cases)
        self._invalid: dict[int, str] = {}

    @property
    def failure(self) -> Failure | None:
        return self._results.get(self._first_failed)

    @property
    def tried(self) -> int:
        return sum(index <= self._first_failed for index in list(self._results))

    @property
    def notices(self) -> list[str]:
        return [f"left out: {self._invalid[min(self._invalid)]}"] if self._invalid else []

    def run(self, build: Build | None, progress: OnProgress) -> None:
        cases, failed = self._problem.cases, list[int]()

        def pending() -> Iterator[int]:
            return (index for index in range(len(cases)) if not failed)

        def work(index: int) -> None:
            progress(Progress("trying the cases", index, len(cases)))
            if case := self._prepared(index):
                self._results[index] = self._oracle.test_case(build, case)
                if self._results[index]:
                    failed.append(index)

        try:
            self._oracle.session.map(work, pending())
        finally:
            self._first_failed = min(failed, default=len(cases))

    def _prepared(self, index: int) -> Case | None:
        problem, case = self._problem, self._problem.cases[index]
        try:
            case = prepare_case(self._oracle.session, problem, case)
        except InvalidInput as error:
            self._invalid[index] = " ".join(error.cause.split())
            return None
        if (self._group and self._group not in case.groups) or not self._meets_condition(case):
            return None
        return replace(case, judging=problem.judging_of(case))

    def _meets_condition(self, case: Case) -> bool:
        spec = self._oracle.problem.spec
        try:
            return not (self._where and spec) or self._where.holds(spec.read(data.read(case.data)))
        except Violation:
            return False
