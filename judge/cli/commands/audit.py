import shlex
import sys
from pathlib import Path

import click
from msgspec.structs import replace

from judge.cli import console, judging, searching
from judge.errors import InvalidInput
from judge.formats.load import load_problem
from judge.formats.saved_case import save_case
from judge.formats.settings import MAX_JOBS
from judge.formats.workspace import workspace_for


@click.command("audit")
@click.argument("argument", metavar="PROBLEM")
@click.option(
    "--time", "time_s", metavar="SECONDS", type=float, default=45, help="The most to take (45)."
)
@click.option("--save", is_flag=True, help="Add cases that close the proven holes.")
@click.option("--solution", metavar="NAME", help="Mutate this one instead of the fastest.")
@click.option(
    "--spec", "spec_file", type=click.Path(path_type=Path), help="A file with an input spec."
)
@click.option("--seed", type=int, default=0, help="Try other inputs on the survivors.")
@click.option(
    "--inputs", type=click.IntRange(1), metavar="N", help="The most to try on each survivor."
)
@click.option("--all", "everything", is_flag=True, help="List every hole and survivor.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, MAX_JOBS), metavar="N", help="Programs to run at once."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(
    argument: str,
    time_s: float,
    save: bool,
    solution: str | None,
    spec_file: Path | None,
    seed: int,
    inputs: int | None,
    everything: bool,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Find what the tests would let through.

    Plants small mistakes in a reference solution to see which the cases miss, and checks the
    bounds, the checker and the time limit.

    \b
    Examples:
      judge audit tenka
      judge audit tenka --save
      judge audit path/to/package --spec input.yaml --time 300
    """
    from judge.analysis.audit.audit import audit
    from judge.report.audit import render_audit, render_audit_json

    if not 0 < time_s <= 10**7:
        raise InvalidInput("--time must be a positive number of seconds", "write --time 60")
    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    folder = searching.save_folder(problem, workspace) if save else None
    problem = searching.with_spec(problem, spec_file) if spec_file else problem
    with judging.open_session(workspace, jobs=jobs) as session:
        with console.live_progress() as progress:
            report = audit(
                session,
                problem,
                time_s,
                seed=seed,
                solution=solution,
                inputs=inputs,
                progress=progress,
            )
        notices = (*problem.warnings, *judging.example_notices([problem], workspace))
        report = replace(report, notices=(*notices, *session.notices, *report.notices))
        saved = []
        if folder and report.mutation:
            saved = [save_case(folder, "audit", c.data, c.answer) for c in report.mutation.closing]
        if as_json:
            console.show(render_audit_json(report, saved))
        else:
            flag = "--save" if searching.can_save(problem, workspace) else "--json"
            advice = shlex.join([*console.program_words(), *sys.argv[1:], flag])
            console.show(
                render_audit(report, console.screen(), saved, advice, everything=everything)
            )
    return 130 if report.interrupted else int(not report.ok)
