"""What the commands share: the session, checks of what was asked for, and the exit code."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from judge.errors import InvalidInput, JudgeError, Place, suggest
from judge.execute.session import Session
from judge.formats.workspace import Workspace
from judge.model.problem import Judging, Problem
from judge.model.results import Report
from judge.model.scope import Scope, matches


def open_session(
    workspace: Workspace, *, jobs: int | None = None, fresh: bool = False, debug: bool = False
) -> Session:
    settings = workspace.settings
    return Session(replace(settings, jobs=jobs or settings.jobs, fresh=fresh, debug=debug))


def is_example(problem: Problem, workspace: Workspace) -> bool:
    return workspace.bundled and problem.folder.parent == workspace.root / "problems"


def save_folder(
    folder: Path | None, problem: Problem, workspace: Workspace, otherwise: str
) -> Path:
    """One of the problem's folders to save to. `otherwise` is the fix if its format has none."""
    if is_example(problem, workspace):
        fix = "`judge init DIR` starts a workspace with a copy of it; run this there"
        raise InvalidInput(f"{problem.id} is a bundled example, so nothing can be saved to it", fix)
    if folder is None:
        raise InvalidInput("--save writes nothing into a problem of another format", otherwise)
    return folder


def example_notices(problems: Sequence[Problem], workspace: Workspace) -> list[str]:
    if not any(is_example(problem, workspace) for problem in problems):
        return []
    return [
        "there is no judge.yaml here or above, so these are the bundled examples; "
        "`judge init` makes a copy to edit"
    ]


def argument_for(problem: Problem, arguments: Sequence[str], workspace: Workspace) -> str:
    """A PROBLEM argument that names just this problem."""
    if problem.folder == workspace.root / "problems" / problem.id and (
        not arguments or problem.id in arguments
    ):
        return problem.id
    archives = [path for path in problem.private_paths if path.is_file()]
    return str(Place(archives[-1] if archives else problem.folder))


def require_solutions(problems: Sequence[Problem]) -> None:
    """A problem with none does not stop the others; `unsolved_notices` names it."""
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
        if problems[0].format == "native":
            fix += ", or give a case `sample: true`"
        raise InvalidInput(f"{problems[0].id} has no sample to run", fix, Place(problems[0].folder))
    require_matches(scope.cases, [case.name for case in cases], "--case")


def for_newcomer(problem: Problem, tolerance: float | None) -> Problem:
    """For a file from outside: with `--tolerance`, and without what only the setter can mend."""
    warnings = problem.submitter_warnings
    if tolerance is None:
        return replace(problem, warnings=warnings)
    if not 0 <= tolerance <= 1:
        raise InvalidInput(f"--tolerance {tolerance:g} is not from 0 to 1", "1e-6 is usual")
    if problem.judging.output_programs:
        cause = f"{problem.id} is judged by {problem.judging.output_programs[0].program.name}"
        raise InvalidInput(cause, "leave out --tolerance")

    def tolerant(judging: Judging) -> Judging:
        bounds = {"absolute_tolerance": tolerance, "relative_tolerance": tolerance}
        return judging.comparing(exact_integers=True, printed_answer=True, **bounds)

    cases = (
        replace(case, judging=case.judging and tolerant(case.judging)) for case in problem.cases
    )
    return replace(
        problem, warnings=warnings, judging=tolerant(problem.judging), cases=tuple(cases)
    )


def exit_code(report: Report) -> int:
    grades = [grade for result in report.problems for grade in result.grades]
    if any(grade.judge_failed for grade in grades):
        return 3
    if not report.ok:
        return error_code(report.errors) or 1
    return 3 if grades and all(grade.skipped for grade in grades) else 0


def error_code(errors: Mapping[str, JudgeError]) -> int:
    return max((error.exit_code for error in errors.values()), default=0)
