import time

import click

from judge.cli import console, judging
from judge.errors import InvalidInput, Place
from judge.formats.load import load_all
from judge.formats.settings import MAX_JOBS
from judge.formats.workspace import workspace_for
from judge.grading.grade import grade_problem
from judge.model.results import Grade, ProblemResult, Report
from judge.report.terminal import render_problem, render_summary, rerun_command


@click.command("run")
@click.argument("arguments", metavar="[PROBLEM]...", nargs=-1)
@click.option("-j", "--jobs", type=click.IntRange(1, MAX_JOBS), help="Programs to run at once.")
@click.option(
    "--solution", "solutions", metavar="GLOB", multiple=True, help="Only these solutions."
)
@click.option("--case", "cases", metavar="GLOB", multiple=True, help="Only these cases.")
@click.option("--all", "run_all", is_flag=True, help="Skip no case after a time-out.")
@click.option("--fresh", is_flag=True, help="Ignore cached runs; builds are kept.")
@click.option("--debug", is_flag=True, help="Build C and C++ with sanitizers.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(
    arguments: tuple[str, ...],
    jobs: int | None,
    solutions: tuple[str, ...],
    cases: tuple[str, ...],
    run_all: bool,
    fresh: bool,
    debug: bool,
    as_json: bool,
) -> int:
    """Judge solutions against what is expected of them.

    A PROBLEM is an id or a path. With none, every problem of the workspace is judged.

    \b
    Examples:
      judge run tenka
      judge run tenka --solution 'dfs*' --case 'sample-*'
      judge run path/to/icpc-package
    """
    started_s = time.monotonic()
    workspace = workspace_for(arguments)
    problems = load_all(arguments, workspace)
    for problem in problems:
        if not problem.solutions:
            fix = "add one there, or judge a file with `judge submit`"
            raise InvalidInput(
                f"{problem.id} has no solutions", fix, Place(problem.folder / "solutions")
            )
    judging.require_matches(
        solutions, [s.name for p in problems for s in p.solutions], "--solution"
    )
    problems = [p for p in problems if any(judging.matches(s.name, solutions) for s in p.solutions)]
    judging.require_matches(cases, [case.name for p in problems for case in p.cases], "--case")
    problems = [
        p for p in problems if not cases or any(judging.matches(c.name, cases) for c in p.cases)
    ]

    def rerun(result: ProblemResult, grade: Grade | None, case: str | None) -> str:
        prefix = [
            *console.program_words(),
            "run",
            judging.argument_for(result.problem, arguments, workspace),
        ]
        return rerun_command(
            prefix + ["--debug"] * debug, grade.solution.name if grade else None, case
        )

    results = []
    with judging.open_session(workspace, jobs=jobs, fresh=fresh, debug=debug) as session:
        for problem in problems:
            with console.live_progress() as progress:
                result = grade_problem(
                    session,
                    problem,
                    [s for s in problem.solutions if judging.matches(s.name, solutions)],
                    wanted=lambda case: judging.matches(case.name, cases),
                    run_all=run_all,
                    progress=progress,
                )
            results.append(result)
            if not as_json:
                console.show(render_problem(result, console.screen(), rerun, scored=not cases))
        notices = (*judging.example_notices(problems, workspace), *session.notices)
        elapsed_s = time.monotonic() - started_s
        report = Report(tuple(results), session.sandbox, session.runner.kind, elapsed_s, notices)
        # Reports read case files of the session's, so they are written before it closes.
        if as_json:
            from judge.report.json_report import render_json

            console.show(render_json(report))
        else:
            console.show(render_summary(report, console.screen()))
    return judging.exit_code(report)
