import click

from judge.cli import console, judging
from judge.formats.load import load_all
from judge.formats.workspace import workspace_for
from judge.grading.score import max_score
from judge.report.overview import problem_facts, render_list
from judge.report.terminal import notice


@click.command("list")
@click.argument("arguments", metavar="[PATH]...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(arguments: tuple[str, ...], as_json: bool) -> None:
    """List the problems of the workspace, or of a contest folder.

    \b
    Examples:
      judge list
      judge list path/to/contest
    """
    workspace = workspace_for(arguments)
    problems = load_all(arguments, workspace)
    scored = [(problem, max_score(problem)) for problem in problems]
    if as_json:
        console.show_json({"format": 1, "problems": [problem_facts(*each) for each in scored]})
        return
    screen = console.screen()
    notes = [notice("note", text, screen) for text in judging.example_notices(problems, workspace)]
    console.show_lines([*render_list(scored, screen), *(line for note in notes for line in note)])
