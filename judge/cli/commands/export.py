import shlex
from pathlib import Path

import click

from judge.cli import console, judging
from judge.errors import MachineError, Place, Unexpected
from judge.formats.export.files import check_destination, write_files
from judge.formats.export.package import check_exportable, export
from judge.formats.load import load_problem
from judge.formats.workspace import workspace_for
from judge.grading.grade import grade_problem
from judge.model.results import ProblemResult
from judge.text import count, visible


@click.command("export")
@click.argument("argument", metavar="PROBLEM")
@click.option(
    "--to",
    "folder",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="The package to make: a new or empty folder.",
)
@click.option(
    "--format",
    "version",
    type=click.Choice(["legacy", "2025-09"]),
    default="legacy",
    show_default=True,
    help="The version of the package format.",
)
@click.option("--force", is_flag=True, help="Replace an earlier export in DIR.")
def command(argument: str, folder: Path, version: str, force: bool) -> int:
    """Write a problem as an ICPC package, for DOMjudge or Kattis.

    The problem is judged first: that makes its inputs and answers, and tells in which folder
    each solution belongs.

    \b
    Example:
      judge export tenka --to packages/tenka
    """
    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    legacy, folder = version == "legacy", folder.absolute()
    check_destination(folder, replace=force, source=problem.folder)
    check_exportable(problem, legacy=legacy)
    run = [*console.program_words(), "run"]
    with judging.open_session(workspace) as session:
        with console.live_progress() as progress:
            # 2025-09 holds a solution to its folder on every case, so none may go unseen.
            result = grade_problem(session, problem, run_all=not legacy, progress=progress)
        _require_trust(result, f"`{shlex.join([*run, argument])}` shows where")
        files, solutions, notes = export(result, legacy=legacy)
        write_files(files, folder)
    held = f"{count(len(result.problem.cases), 'case')}, {count(solutions, 'solution')}"
    lines = [visible(f"Wrote {Place(folder)} ({version}): {held}")]
    notes = [*judging.example_notices([problem], workspace), *notes]
    lines += console.screen().notices("note", notes)
    console.show_lines(
        [*lines, visible(f"Judge it with: {shlex.join([*run, str(Place(folder))])}")]
    )
    return 0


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
