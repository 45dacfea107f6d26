"""Judging one solution at a time, in processes that share the machine, as pytest's workers do."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from judge.api.context import Context
from judge.data import fingerprint
from judge.errors import JudgeError
from judge.execute.parallel import usable_cores
from judge.execute.session import Session
from judge.formats.detect import read_detected
from judge.formats.load import load_problems
from judge.formats.workspace.find import Workspace, find_workspace
from judge.grading.grade import grade_prepared
from judge.grading.jury_tests import run_jury_tests
from judge.grading.prepare import PreparedProblem, prepare_problem
from judge.model.jury_result import JuryResult
from judge.model.problem import Problem, Solution
from judge.model.results import ProblemResult


def problems_at(path: Path) -> tuple[Workspace, list[Problem]]:
    workspace = find_workspace(path)
    return workspace, load_problems(str(path), workspace)


def is_package_with_solutions(path: Path) -> bool:
    """Whether it is a package, a contest, an archive or a folder of cases, with one to judge."""
    settings = find_workspace(path).settings
    found = read_detected(path, settings.languages, settings.limits, settings.cache_folder)
    return any(problem.solutions for problem in found or ())


class SolutionJudge:
    """Judges solutions as process `number` of `total`.

    The processes divide the jobs, or take turns if there are too few.
    """

    def __init__(self, workspace: Workspace, number: int, total: int, *, fresh: bool) -> None:
        jobs = workspace.settings.jobs or usable_cores()
        self._turn = f"turn-{number % jobs}" if total > jobs else None
        self._prepared: dict[Path, PreparedProblem | JudgeError] = {}
        session = Session(replace(workspace.settings, jobs=max(jobs // total, 1)))
        self._session = session.using(cache="refresh" if fresh else "use")
        self.context = Context(workspace, lambda: self._session)

    def close(self) -> None:
        self._session.close()

    def judge(self, problem: Problem, solution: Solution, *, run_all: bool) -> ProblemResult:
        with self._holding(self._turn):
            return grade_prepared(
                self._session, self._prepare(problem), [solution], run_all=run_all
            )

    def test_jury(self, problem: Problem) -> tuple[JuryResult, ...]:
        with self._holding(self._turn):
            return run_jury_tests(self._session, self._prepare(problem).problem)

    def _prepare(self, problem: Problem) -> PreparedProblem:
        """Prepares the problem under a lock, so one worker does it and the rest use the cache."""
        if problem.folder not in self._prepared:
            with self._holding(f"problem-{fingerprint(problem.id)[:2]}"):
                try:
                    self._prepared[problem.folder] = prepare_problem(self._session, problem)
                except JudgeError as error:
                    self._prepared[problem.folder] = error
        if isinstance(prepared := self._prepared[problem.folder], JudgeError):
            raise prepared
        return prepared

    @contextmanager
    def _holding(self, name: str | None) -> Iterator[None]:
        if name is None:
            yield
            return
        folder = self._session.cache.root / "locks"
        folder.mkdir(exist_ok=True)
        with open(folder / name, "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
