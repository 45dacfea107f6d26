from pathlib import Path

import click
from msgspec.structs import replace

from judge.cli import console, judging, options, reporting, searching
from judge.formats.destinations import check_not_inputs
from judge.formats.load import load_problem
from judge.formats.workspace import workspace_for
from judge.model.scope import matches


@click.command("scale")
@click.argument("argument", metavar="PROBLEM")
@options.seconds("--time", "time_s", 60, "The most to take")
@options.solutions
@click.option(
    "--grow", metavar="NAME", multiple=True, help="Let only these values of the spec be n."
)
@options.spec_file
@click.option("--seed", type=int, metavar="N", default=0, help="Draw other inputs.")
@options.jobs
@options.html
@options.as_json
def command(
    argument: str,
    time_s: float,
    solutions: tuple[str, ...],
    grow: tuple[str, ...],
    spec_file: Path | None,
    seed: int,
    jobs: int | None,
    html: Path | None,
    as_json: bool,
) -> int:
    """Show how time and memory grow with the input.

    Gives the growth that fits each solution, and the largest size that it handles within the
    limits.

    \b
    Examples:
      judge scale tenka
      judge scale tenka --solution 'dfs*' --html growth.html
      judge scale rivals --grow M
    """
    from judge.analysis.scale.scale import scale
    from judge.report.json.scale import render_scale_json
    from judge.report.terminal.scale import render_scale

    targets = {"--html": html} if html else {}
    reporting.check_targets(targets)
    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    check_not_inputs(targets, workspace, [problem], [spec_file])
    problem = searching.with_spec(problem, spec_file) if spec_file else problem
    judging.require_solutions([problem])
    judging.require_matches(solutions, [each.name for each in problem.solutions], "--solution")
    chosen = [each for each in problem.solutions if matches(each.name, solutions)]
    with judging.open_session(workspace, jobs=jobs) as session, console.live_progress() as progress:
        report = scale(session, problem, chosen, time_s, grow=grow, seed=seed, progress=progress)
    report = replace(report, notices=searching.notices(problem, workspace, session))
    console.show(render_scale_json(report) if as_json else render_scale(report, console.screen()))
    if html:
        from judge.report.html.scale import render_scale_html

        reporting.write_report(html, render_scale_html(report))
    return 130 if report.interrupted else 0
