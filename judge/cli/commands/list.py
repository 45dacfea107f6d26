"""The `judge list` command."""

import click

from judge.api.context import open_context
from judge.api.workspace import max_score
from judge.cli import console, exit_codes, options
from judge.report.json.problems import render_list_json
from judge.report.terminal.overview import render_list


@click.command("list")
@click.argument("arguments", metavar="[PATH]...", nargs=-1)
@options.as_json
def command(arguments: tuple[str, ...], as_json: bool) -> int:
    """List the problems of the workspace, or of a contest folder.

    \b
    Examples:
      judge list
      judge list path/to/contest
    """
    with open_context(arguments) as context:
        problems, errors = context.load_all(arguments)
    scored = [(problem, max_score(problem)) for problem in problems]
    if as_json:
        console.show(render_list_json(scored))
    else:
        screen = console.screen()
        notes = screen.notices("note", context.example_notices(problems))
        console.show_lines([*render_list(scored, screen), *notes])
    console.show_errors(errors)
    return exit_codes.of_errors(errors)
