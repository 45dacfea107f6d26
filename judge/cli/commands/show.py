import click

from judge.cli import console, judging
from judge.formats.load import load_problem
from judge.formats.workspace import workspace_for
from judge.grading.settle import prepared_samples
from judge.model.program import Data
from judge.report.terminal.overview import render_overview


@click.command("show")
@click.argument("argument", metavar="PROBLEM")
def command(argument: str) -> None:
    """Print a problem's statement, limits, constraints and samples.

    \b
    Example:
      judge show tenka
    """
    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    samples = tuple(case for case in problem.cases if case.sample)
    screen = console.screen()
    if all(isinstance(case.input, Data) and case.answer is not None for case in samples):
        lines = render_overview(problem, samples, screen)
    else:
        with judging.open_session(workspace) as session:
            samples = prepared_samples(session, problem)
            lines = render_overview(problem, samples, screen)
    if notes := screen.notices("note", judging.example_notices([problem], workspace)):
        lines += ["", *notes]
    console.show_lines(lines)
