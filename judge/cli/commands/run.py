import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.cli import console, judging, options
from judge.cli.reporting import Flags, Reporter, shared_flags
from judge.errors import InvalidInput, JudgeError
from judge.formats.load import is_lone_problem, load_all
from judge.formats.workspace import workspace_for
from judge.grading.grade import grade_problem
from judge.model.problem import Problem
from judge.model.results import Grade, ProblemResult
from judge.model.scope import Scope, Shard, matches
from judge.report.terminal.run import render_problem, rerun_command


@click.command("run")
@click.argument("arguments", metavar="[PROBLEM]...", nargs=-1)
@options.solutions
@click.option("--shard", metavar="K/N", help="Only part K of N of the solutions.")
@click.option("--fresh", is_flag=True, help="Ignore cached runs; builds are kept.")
@click.option(
    "--require-toolchains", is_flag=True, help="Exit with 3 if a solution's toolchain is missing."
)
@options.limits
@shared_flags
def command(
    arguments: tuple[str, ...],
    solutions: tuple[str, ...],
    shard: str | None,
    fresh: bool,
    require_toolchains: bool,
    limits: options.LimitOverrides,
    **shared: Any,
) -> int:
    """Judge solutions against what is expected of them.

    A PROBLEM is an id or a path. With none, every problem of the workspace is judged; outside
    a workspace, the problem that you are in.

    \b
    Examples:
      judge run tenka
      judge run tenka --solution 'dfs*' --case 'sample-*'
      judge run path/to/icpc-package --html report.html
      judge run --baseline main.json --junit junit.xml
    """
    flags = Flags(**shared)
    if not arguments and is_lone_problem(Path.cwd()):
        arguments = (".",)
    asked = Scope(
        solutions=solutions, cases=flags.cases, samples_only=flags.samples, shard=_shard(shard)
    )
    judge = partial(_judge, arguments, asked, flags, limits, Reporter(flags), require_toolchains)
    if not flags.watch:
        return judge(fresh, lambda _: True)
    from judge.cli.watch import keep_judging

    return keep_judging(
        arguments, flags.files.values(), lambda first, touched: judge(fresh and first, touched)
    )


def _shard(text: str | None) -> Shard | None:
    if text is None:
        return None
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        fix = "write K/N with K from 1 to N, such as 1/4"
        raise InvalidInput(f"--shard '{text}' is not a shard", fix)
    return Shard(int(found[1]), int(found[2]))


def _judge(
    arguments: Sequence[str],
    asked: Scope,
    flags: Flags,
    limits: options.LimitOverrides,
    reporter: Reporter,
    require_toolchains: bool,
    fresh: bool,
    touched: Callable[[Problem], bool],
) -> int:
    """A problem that passes is shown only if it was `touched`."""
    started_s = time.monotonic()
    workspace = workspace_for(arguments)
    loaded, errors = load_all(arguments, workspace)
    reporter.check_inputs(workspace, loaded)
    try:
        problems = [limits.applied_to(problem) for problem in _selected(loaded, asked)]
    except InvalidInput:
        console.show_errors(errors)  # what was asked for may lie in one of these
        raise
    # Only a run of the whole workspace misses, against a baseline, the problems that are gone.
    roots = (workspace.root, workspace.root / "problems")
    whole = not arguments or any(workspace.path_of(argument) in roots for argument in arguments)
    scope = asked if whole else replace(asked, problems=tuple(problem.id for problem in loaded))
    notices = judging.example_notices(loaded, workspace) + judging.unsolved_notices(loaded)
    notices += workspace.strays()
    if not problems:
        notices.append(f"no solution falls in shard {scope.shard}; the other shards have them all")

    def rerun(result: ProblemResult, grade: Grade | None, case: str | None) -> str:
        argument = judging.argument_for(result.problem, arguments, workspace)
        prefix = [*console.program_words(), "run", argument, *["--debug"] * flags.debug]
        return rerun_command([*prefix, *limits.words], grade.solution.name if grade else None, case)

    results = []
    with judging.open_session(
        workspace, jobs=flags.jobs, fresh=fresh, debug=flags.debug
    ) as session:
        for problem in problems:
            chosen = [each for each in problem.solutions if scope.holds(problem.id, each.name)]
            try:
                for solution in chosen if require_toolchains else ():
                    session.toolchain(solution.program.language)
                with console.live_progress() as progress:
                    result = grade_problem(
                        session,
                        problem,
                        chosen,
                        wanted=scope.wants,
                        run_all=flags.run_all,
                        progress=progress,
                    )
            except JudgeError as error:
                if len(problems) == 1 and not errors:
                    raise
                errors[problem.id] = error
                continue
            results.append(result)
            if touched(problem) or not result.ok:
                screen, scored = console.screen(), scope.every_case
                reporter.show(
                    partial(render_problem, result, screen, rerun, scored=scored, own=True)
                )
        report = reporter.finish(session, results, scope, started_s, notices, errors=errors)
    return judging.exit_code(report)


def _selected(problems: list[Problem], scope: Scope) -> list[Problem]:
    """Those with something to judge. A filter must match in some shard, not in each."""
    judging.require_solutions(problems)
    names = [solution.name for problem in problems for solution in problem.solutions]
    judging.require_matches(scope.solutions, names, "--solution")
    problems = [p for p in problems if any(matches(s.name, scope.solutions) for s in p.solutions)]
    judging.require_cases(problems, scope)
    return [
        problem
        for problem in problems
        if any(scope.holds(problem.id, solution.name) for solution in problem.solutions)
        and (scope.every_case or any(map(scope.wants, problem.cases)))
    ]
