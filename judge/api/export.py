"""`export`: writing a problem as an ICPC package."""

from pathlib import Path

from msgspec.structs import replace

from judge.analysis.export.export import export_problem
from judge.api.context import Context
from judge.model.export import ExportResult, PackageFormat
from judge.model.problem import Problem


def export(
    context: Context,
    problem: Problem,
    folder: Path,
    *,
    format: PackageFormat,
    force: bool,
    rerun_hint: str,
) -> ExportResult:
    """Writes the problem to `folder` as an ICPC package.

    `rerun_hint` is the fix that an error gives when the problem's own programs fail.
    """
    with context.progress() as progress:
        result = export_problem(
            context.session,
            problem,
            folder,
            format=format,
            force=force,
            rerun_hint=rerun_hint,
            progress=progress,
        )
    return replace(result, notes=(*context.example_notices([problem]), *result.notes))
