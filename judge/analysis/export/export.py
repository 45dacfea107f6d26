"""Judging a problem, writing it as a package, and keeping the package only if it judges alike."""

from contextlib import suppress
from pathlib import Path

from judge.analysis.export.verify import verify
from judge.errors import MachineError, Unexpected
from judge.execute.session import Session
from judge.formats.export.files import check_destination, staged_package
from judge.formats.export.libraries import self_contained
from judge.formats.export.package import build_package, check_exportable
from judge.grading.grade import grade_problem
from judge.model.export import ExportResult, PackageFormat
from judge.model.problem import Problem
from judge.model.progress import OnProgress, ignore_progress
from judge.model.results import ProblemResult


class _Discarded(Exception):
    """The staged package is not to take the place of the old one."""


def export_problem(
    session: Session,
    problem: Problem,
    folder: Path,
    *,
    format: PackageFormat = "legacy",
    force: bool = False,
    rerun_hint: str = "judging the problem shows where",
    progress: OnProgress = ignore_progress,
) -> ExportResult:
    """Writes the package to `folder`, unless the result has differences or an error is raised.

    `force` allows an earlier export to be replaced. `rerun_hint` is the fix that an error gives
    when the problem's own references or checkers fail.
    """
    legacy, folder = format == "legacy", folder.absolute()
    check_destination(folder, problem, replace=force)
    check_exportable(problem, legacy=legacy)
    problem = self_contained(problem, session.settings.languages)
    # 2025-09 holds a solution to its folder on every case, so none may go unseen.
    result = grade_problem(session, problem, run_all=not legacy, progress=progress)
    _require_trust(result, rerun_hint)
    left_out: dict[str, str] = {}
    while True:
        package = build_package(result, left_out, legacy=legacy)
        with suppress(_Discarded), staged_package(package.files, folder) as staged:
            found = verify(session, result, package, staged, progress)
            if found.differences or found.to_leave_out:
                raise _Discarded
        if found.differences or not found.to_leave_out:
            return ExportResult(
                folder=folder,
                format=format,
                cases=len(result.problem.cases),
                solutions=len(package.solutions),
                notes=(*found.notes, *package.notes),
                differences=tuple(found.differences),
            )
        left_out |= found.to_leave_out


def _require_trust(result: ProblemResult, fix: str) -> None:
    if result.disputes:
        cause = f"nothing was written: the references disagree on case {result.disputes[0].case}"
        raise Unexpected(cause, fix)
    for grade in result.grades:
        name = grade.solution.name
        if grade.judge_failed:
            cause = f"nothing was written: a checker, an interactor or a toolchain failed on {name}"
            raise MachineError(cause, fix)
        if grade.solution.reference and not all(each.too_good for each in grade.surprises):
            raise Unexpected(f"nothing was written: {name}: {grade.surprises[0].message}", fix)
