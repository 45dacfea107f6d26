"""Choosing the problems, solutions and cases that were asked for, and refusing a choice of none."""

from collections.abc import Sequence

from judge.errors import InvalidInput, Place, suggest
from judge.model.problem import Problem
from judge.model.scope import Scope, matches


def to_judge(problems: list[Problem], scope: Scope) -> list[Problem]:
    """The problems with something to judge. A filter must match in some shard, not in each."""
    require_solutions(problems)
    names = [solution.name for problem in problems for solution in problem.solutions]
    require_matches(scope.solutions, names, "--solution")
    problems = [p for p in problems if any(matches(s.name, scope.solutions) for s in p.solutions)]
    require_cases(problems, scope)
    return [
        problem
        for problem in problems
        if any(scope.holds(problem.id, solution.name) for solution in problem.solutions)
        and (scope.every_case or any(map(scope.wants, problem.cases)))
    ]


def require_solutions(problems: Sequence[Problem]) -> None:
    """Raises if no problem has a solution. If only some lack one, see `unsolved_notices`."""
    if not any(problem.solutions for problem in problems):
        fix = "add one to its solutions or submissions folder, or judge a file with `judge submit`"
        raise InvalidInput(f"{problems[0].id} has no solutions", fix, Place(problems[0].folder))


def unsolved_notices(problems: Sequence[Problem]) -> list[str]:
    ids = [problem.id for problem in problems if not problem.solutions]
    return [f"not judged, for lack of solutions: {', '.join(ids)}"] if ids else []


def require_matches(globs: Sequence[str], names: Sequence[str], flag: str) -> None:
    for glob in globs:
        if not any(matches(name, [glob]) for name in names):
            raise InvalidInput(
                f"{flag} '{glob}' matches nothing", suggest(glob, dict.fromkeys(names))
            )


def require_cases(problems: Sequence[Problem], scope: Scope) -> None:
    cases = [c for problem in problems for c in problem.cases if c.sample or not scope.samples_only]
    if scope.samples_only and not cases:
        fix = "leave out --samples"
        if problems[0].format == "yaml":
            fix += ", or give a case `sample: true`"
        raise InvalidInput(f"{problems[0].id} has no sample to run", fix, Place(problems[0].folder))
    require_matches(scope.cases, [case.name for case in cases], "--case")
