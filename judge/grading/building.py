"""Building a problem's solutions side by side."""

from collections.abc import Sequence

from judge.errors import MachineError
from judge.execute.builds import Build
from judge.execute.session import Session
from judge.grading.stages import run_stage
from judge.model.problem import Solution
from judge.model.progress import OnProgress


def build_all(
    session: Session,
    stage: str,
    solutions: Sequence[Solution],
    progress: OnProgress,
    keep: bool = True,
) -> list[Build | MachineError]:
    """For each, its build or why this machine cannot make one."""

    def build(solution: Solution) -> Build | MachineError:
        try:
            return session.build(solution.program, keep=keep)
        except MachineError as error:
            return error

    session.expect_builds(solution.program for solution in solutions)
    return run_stage(session, stage, build, solutions, progress)
