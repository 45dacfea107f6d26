"""A quick lower bound on a time limit that must be derived, which takes every case."""

from msgspec.structs import replace

from judge import data
from judge.errors import InvalidInput
from judge.execute.session import Session
from judge.grading.prepare import prepare_problem
from judge.grading.time_limit import bears_on_limit
from judge.model.problem import Drawn, Generated, Problem
from judge.model.progress import OnProgress

_CASES, _SOLUTIONS = 2, 3


def derived_limit_s(session: Session, problem: Problem, progress: OnProgress) -> float:
    return prepare_problem(session, problem, progress=progress).problem.limits.time_s


def least_limit_s(session: Session, problem: Problem, progress: OnProgress) -> float | None:
    """The limit that a few solutions give on the largest cases; None if they give none.

    What passes under it passes under the real limit too.
    """
    if problem.time_rule and problem.time_rule.separates:  # a slow solution may bring it down
        return None
    ready = [
        case
        for case in problem.cases
        if not isinstance(case.input, Generated | Drawn) and not problem.lacks_answer(case)
    ]
    largest = sorted(ready, key=lambda case: data.size(case.data))[-_CASES:]
    solutions = [each for each in problem.solutions if bears_on_limit(problem, each)][:_SOLUTIONS]
    part = replace(problem, cases=tuple(largest), solutions=tuple(solutions))
    try:
        return derived_limit_s(session, part, progress)
    except InvalidInput:
        return None
