"""The `judge export` command."""

import shlex
from pathlib import Path

import click

from judge.api.context import open_context
from judge.cli import console
from judge.errors import Place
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
    from judge.api.export import export
    from judge.report.terminal.export import render_export

    run = [*console.program_words(), "run"]
    hint = f"`{shlex.join([*run, argument])}` shows where"
    with open_context([argument], console.live_progress) as context:
        problem = context.load(argument)
        result = export(context, problem, folder, format=version, force=force, rerun_hint=hint)
    run_command = shlex.join([*run, str(Place(result.folder))])
    console.show_lines(render_export(result, console.screen(), run_command))
    if any(each.verdict is Verdict.JE for each in result.differences):
        return 3
    return int(not result.ok)
