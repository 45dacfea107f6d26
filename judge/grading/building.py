"""Building a problem's solutions side by side."""

from collections.abc import Sequence
from typing import TypeGuard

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
) -> list[Build | MachineError]:
    """Builds the solutions, giving each one's build or why this machine cannot make it."""

    session.expect_builds(solution.program for solution in solutions)
    return run_stage(session, stage, try_build, solutions, progress)


def try_build(session: Session, solution: Solution) -> Build | MachineError:
    try:
        return session.build(solution.program)
    except MachineError as error:
        return error


def runnable(build: Build | MachineError) -> TypeGuard[Build]:
    return isinstance(build, Build) and not build.error


def obstacle(build: Build | MachineError) -> str:
    """Why a build cannot be run."""
    return "it does not compile" if isinstance(build, Build) else build.cause
