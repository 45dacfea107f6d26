"""The `judge show` command."""

import click

from judge.api.context import open_context
from judge.api.workspace import samples
from judge.cli import console
from judge.report.terminal.overview import render_overview


@click.command("show")
@click.argument("argument", metavar="PROBLEM")
def command(argument: str) -> None:
    """Print a problem's statement, limits, constraints and samples.

    \b
    Example:
      judge show tenka
    """
    with open_context([argument]) as context:
        problem, screen = context.load(argument), console.screen()
        lines = render_overview(problem, samples(context, problem), screen)
    if notes := screen.notices("note", context.example_notices([problem])):
        lines += ["", *notes]
    console.show_lines(lines)
