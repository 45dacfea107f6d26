"""What the commands share: the session, checks of what was asked for, and the exit code."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from judge.errors import InvalidInput, JudgeError, Place, suggest
from judge.execute.session import Session
from judge.formats.workspace import Workspace
from judge.model.problem import Problem
from judge.model.results import Report
from judge.model.scope import matches


def open_session(
    workspace: Workspace, *, jobs: int | None = None, fresh: bool = False, debug: bool = False
) -> Session:
    settings = workspace.settings
    return Session(replace(settings, jobs=jobs or settings.jobs, fresh=fresh, debug=debug))


def is_example(problem: Problem, workspace: Workspace) -> bool:
    return workspace.bundled and problem.folder.parent == workspace.root / "problems"


def is_editable(problem: Problem, workspace: Workspace) -> bool:
    """Whether `--save` may add to it: it is the user's own, and in the judge's own format."""
    return problem.native and not is_example(problem, workspace)


def require_editable(problem: Problem, workspace: Workspace, otherwise: str) -> None:
    """`otherwise` is what to do about a problem in another format."""
    if is_example(problem, workspace):
        fix = "`judge init DIR` starts a workspace with a copy of it; run this there"
        raise InvalidInput(f"{problem.id} is a bundled example, so nothing can be saved to it", fix)
    if not is_editable(problem, workspace):
        raise InvalidInput("--save writes nothing into a problem of another format", otherwise)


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


def exit_code(report: Report) -> int:
    grades = [grade for result in report.problems for grade in result.grades]
    if any(grade.judge_failed for grade in grades):
        return 3
    if not report.ok:
        return error_code(report.errors) or 1
    return 3 if grades and all(grade.skipped for grade in grades) else 0


def error_code(errors: Mapping[str, JudgeError]) -> int:
    return max((error.exit_code for error in errors.values()), default=0)
