from pathlib import Path

import click
from msgspec.structs import replace

from judge.cli import console, judging, reporting, searching
from judge.errors import InvalidInput, Place
from judge.formats.load import load_problem
from judge.formats.settings import MAX_JOBS
from judge.formats.workspace import workspace_for
from judge.model.scope import matches


@click.command("scale")
@click.argument("argument", metavar="PROBLEM")
@click.option(
    "--time", "time_s", metavar="SECONDS", type=float, default=60, help="The most to take (60)."
)
@click.option("--solution", "globs", metavar="GLOB", multiple=True, help="Only these solutions.")
@click.option(
    "--grow", metavar="NAME", multiple=True, help="Let only these values of the spec be n."
)
@click.option(
    "--spec", "spec_file", type=click.Path(path_type=Path), help="A file with an input spec."
)
@click.option("--seed", type=int, default=0, help="Draw other inputs.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, MAX_JOBS), metavar="N", help="Programs to run at once."
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write a page that works offline.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(
    argument: str,
    time_s: float,
    globs: tuple[str, ...],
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
    from judge.report.scale import render_scale, render_scale_json

    if not 0 < time_s <= 10**7:
        raise InvalidInput("--time must be a positive number of seconds", "write --time 60")
    if html:
        reporting.check_target(html, [html])
    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    problem = searching.with_spec(problem, spec_file) if spec_file else problem
    if not problem.solutions:
        place = Place(problem.folder / "solutions")
        raise InvalidInput(f"{problem.id} has no solutions", "add one there", place)
    judging.require_matches(globs, [solution.name for solution in problem.solutions], "--solution")
    solutions = [solution for solution in problem.solutions if matches(solution.name, globs)]
    with judging.open_session(workspace, jobs=jobs) as session, console.live_progress() as progress:
        report = scale(session, problem, solutions, time_s, grow=grow, seed=seed, progress=progress)
    notices = (*judging.example_notices([problem], workspace), *session.notices)
    report = replace(report, notices=notices)
    console.show(render_scale_json(report) if as_json else render_scale(report, console.screen()))
    if html:
        from judge.report.html.scale import render_scale_html

        reporting.write_report(html, render_scale_html(report))
    return 130 if report.interrupted else 0
