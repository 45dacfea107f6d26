from pathlib import Path

import click
from msgspec.structs import replace

from judge.cli import console, judging, options, searching
from judge.errors import InvalidInput
from judge.formats.load import load_problem
from judge.formats.saved_case import save_case
from judge.formats.workspace import workspace_for


@click.command("audit")
@click.argument("argument", metavar="PROBLEM")
@options.seconds("--time", "time_s", 45, "The most to take")
@click.option("--save", is_flag=True, help="Add cases that close the proven holes.")
@click.option("--solution", metavar="NAME", help="Mutate this one instead of the fastest.")
@options.spec_file
@click.option("--seed", type=int, metavar="N", default=0, help="Try other inputs on the survivors.")
@click.option(
    "--inputs", type=click.IntRange(1), metavar="N", help="The most to try on each survivor."
)
@click.option("--all", "everything", is_flag=True, help="List every hole and survivor.")
@options.jobs
@options.as_json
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
    from judge.report.json.audit import render_audit_json
    from judge.report.terminal.audit import render_audit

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
        notices = searching.notices(problem, workspace, session)
        report = replace(report, notices=(*notices, *report.notices))
        saved = []
        if folder and report.mutation:
            saved = [save_case(folder, "audit", c.data, c.answer) for c in report.mutation.closing]
        if as_json:
            console.show(render_audit_json(report, saved))
        else:
            advice = searching.keeping_command(can_save=searching.can_save(problem, workspace))
            console.show(
                render_audit(report, console.screen(), saved, advice, everything=everything)
            )
    if report.interrupted:
        return 130
    if report.has_errors:
        return 1
    return 0 if report.ok else InvalidInput.exit_code
