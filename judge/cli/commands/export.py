import shlex
from pathlib import Path

import click
from msgspec.structs import replace

from judge.cli import console, judging
from judge.errors import Place
from judge.formats.load import load_problem
from judge.formats.workspace import workspace_for
from judge.model.export import PackageFormat
from judge.model.verdict import Verdict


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
def command(argument: str, folder: Path, version: PackageFormat, force: bool) -> int:
    """Write a problem as an ICPC package, for DOMjudge or Kattis.

    The problem is judged first: that makes its inputs and answers, and tells in which folder
    each solution belongs. The package is then judged too, and is kept only if it gives the same
    verdicts and scores.

    \b
    Example:
      judge export tenka --to packages/tenka
    """
    from judge.analysis.export.export import export_problem
    from judge.report.terminal.export import render_export

    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    run = [*console.program_words(), "run"]
    with judging.open_session(workspace) as session, console.live_progress() as progress:
        result = export_problem(
            session,
            problem,
            folder,
            format=version,
            force=force,
            rerun_hint=f"`{shlex.join([*run, argument])}` shows where",
            progress=progress,
        )
    result = replace(result, notes=(*judging.example_notices([problem], workspace), *result.notes))
    run_command = shlex.join([*run, str(Place(result.folder))])
    console.show_lines(render_export(result, console.screen(), run_command))
    if any(each.verdict is Verdict.JE for each in result.differences):
        return 3
    return int(not result.ok)
