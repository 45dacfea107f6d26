import click

from judge.cli import console, judging, options
from judge.formats.load import load_all
from judge.formats.workspace import workspace_for
from judge.grading.scoring import max_score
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
    workspace = workspace_for(arguments)
    problems, errors = load_all(arguments, workspace)
    scored = [(problem, max_score(problem)) for problem in problems]
    if as_json:
        console.show(render_list_json(scored))
    else:
        screen = console.screen()
        notes = screen.notices("note", judging.example_notices(problems, workspace))
        console.show_lines([*render_list(scored, screen), *notes])
    console.show_errors(errors)
    return judging.error_code(errors)
