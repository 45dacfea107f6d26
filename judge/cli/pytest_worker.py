"""One pytest process's share of the judging.

Under pytest-xdist the workers divide the jobs, so that together they load the machine as `run`
would. Where there are more workers than jobs, they take turns.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from judge.cli.judging import open_session
from judge.data import fingerprint
from judge.errors import JudgeError
from judge.execute.parallel import usable_cores
from judge.formats.workspace import Workspace
from judge.grading.grade import grade_settled
from judge.grading.settle import Settled, settle
from judge.model.problem import Problem, Solution
from judge.model.results import ProblemResult

_WORKERS = pytest.StashKey[dict[Path, "Worker"]]()


def worker_for(config: pytest.Config, workspace: Workspace) -> "Worker":
    workers = config.stash.setdefault(_WORKERS, {})
    if workspace.root not in workers:
        workers[workspace.root] = Worker(config, workspace)
    return workers[workspace.root]


class Worker:
    def __init__(self, config: pytest.Config, workspace: Workspace) -> None:
        # Not xdist's environment variables: a pytest started by a test inherits those.
        xdist = getattr(config, "workerinput", {"workerid": "gw0", "workercount": 1})
        number, workers = int(xdist["workerid"].removeprefix("gw")), xdist["workercount"]
        jobs = workspace.settings.jobs or usable_cores()
        self._turn = f"turn-{number % jobs}" if workers > jobs else None
        self._run_all = config.getoption("judge_all")
        self._settled: dict[Path, Settled | JudgeError] = {}
        self._session = open_session(
            workspace, jobs=max(jobs // workers, 1), fresh=config.getoption("judge_fresh")
        )
        config.add_cleanup(self._session.close)

    @property
    def notices(self) -> list[str]:
        return self._session.notices

    def grade(self, problem: Problem, solution: Solution) -> ProblemResult:
        with self._holding(self._turn):
            settled = self._settle(problem)
            return grade_settled(self._session, settled, [solution], run_all=self._run_all)

    def _settle(self, problem: Problem) -> Settled:
        """One worker finds the inputs and answers; the others then read them from the cache."""
        if problem.folder not in self._settled:
            with self._holding(f"problem-{fingerprint(problem.id)[:2]}"):
                try:
                    self._settled[problem.folder] = settle(self._session, problem)
                except JudgeError as error:
                    self._settled[problem.folder] = error
        if isinstance(settled := self._settled[problem.folder], JudgeError):
            raise settled
        return settled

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
