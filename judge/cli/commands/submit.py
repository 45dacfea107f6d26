import math
import os
import time
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import Struct
from msgspec.structs import replace

from judge.cli import console, judging, options
from judge.cli.reporting import Flags, Reporter, shared_flags
from judge.errors import InvalidInput, JudgeError
from judge.execute.session import Session
from judge.formats.included import solution_for
from judge.formats.load import load_problem
from judge.formats.sources import hidden_from_submissions, read_program
from judge.formats.workspace import Workspace, workspace_for
from judge.grading.grade import grade_settled
from judge.grading.settle import Settled, settle
from judge.model.problem import Problem, Solution
from judge.model.program import Program
from judge.model.progress import OnProgress
from judge.model.results import Grade, ProblemResult, Surprise
from judge.model.scope import Scope
from judge.model.verdict import Verdict
from judge.report.advice import debugging_advice
from judge.report.terminal.run import render_problem, rerun_command
from judge.report.terminal.submission import render_submission, submission_outcome
from judge.text import points

MOST_REFERENCES = 3


class _Request(Struct, frozen=True):
    argument: str
    files: tuple[Path, ...]
    language: str | None
    tolerance: float | None
    limits: options.LimitOverrides
    save: bool
    name: str | None
    force: bool
    flags: Flags


@click.command("submit")
@click.argument("argument", metavar="PROBLEM")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.language
@options.tolerance
@options.limits
@click.option("--save", is_flag=True, help="Keep it in solutions/<id>/, with what it earned.")
@click.option("--name", metavar="NAME", help="With --save: the file name to keep it under.")
@click.option("--force", is_flag=True, help="With --save: replace a different file of that name.")
@shared_flags
def command(
    argument: str,
    files: tuple[str, ...],
    language: str | None,
    tolerance: float | None,
    limits: options.LimitOverrides,
    save: bool,
    name: str | None,
    force: bool,
    **shared: Any,
) -> int:
    """Judge files from anywhere, always afresh.

    PROBLEM is an id or a path. The exit code is 0 only if every file is AC.

    \b
    Examples:
      judge submit tenka mine.cpp
      judge submit tenka mine.cpp --samples --watch
      judge submit tenka mine.cpp --save
    """
    paths = tuple(dict.fromkeys(map(Path, files)))
    request = _Request(
        argument, paths, language, tolerance, limits, save, name, force, Flags(**shared)
    )
    _check(request)
    reporter = Reporter(request.flags)
    if not request.flags.watch:
        return _judge(request, reporter)
    from judge.cli.watch import keep_judging

    return keep_judging(
        [argument],
        request.flags.files.values(),
        lambda *_: _judge(request, reporter),
        lambda workspace: _sources(request, workspace),
    )


def _check(request: _Request) -> None:
    if not request.save and (request.name is not None or request.force):
        raise InvalidInput("--name and --force are about saving", "add --save")
    flags = request.flags
    altered = flags.samples or flags.cases or flags.debug or request.tolerance is not None
    if request.save and altered:
        cause = "--save records what a file earns in a normal run of every case"
        raise InvalidInput(cause, "leave out --samples, --case, --debug and --tolerance")
    if request.save:
        request.limits.refuse_saving()
    if request.save and flags.watch:
        raise InvalidInput("--save cannot go with --watch", "save it once it is as you want it")
    if request.name is not None and len(request.files) > 1:
        raise InvalidInput("--name is for one file", "save them one at a time")


def _sources(request: _Request, workspace: Workspace) -> list[Path]:
    """The submitted files, and the local files that they use."""
    found = list(request.files)
    for path in request.files:
        try:
            used = _read(path, request, workspace).local_files()
        except JudgeError:
            continue  # judging will say why
        found += [Path(os.path.normpath(path.resolve().parent / name)) for name in used]
    return found


def _read(
    path: Path, request: _Request, workspace: Workspace, hidden: Collection[Path] = ()
) -> Program:
    """As in `run`, it cannot import another solution."""
    hidden = {*hidden, *(other.resolve() for other in request.files)}
    return read_program(
        path, workspace.settings.languages, language=request.language, hidden=hidden
    )


def _judge(request: _Request, reporter: Reporter) -> int:
    started_s, flags = time.monotonic(), request.flags
    workspace = workspace_for([request.argument])
    problem = judging.for_newcomer(load_problem(request.argument, workspace), request.tolerance)
    problem = request.limits.applied_to(problem)
    hidden = hidden_from_submissions(problem)
    programs = [_read(path, request, workspace, hidden) for path in request.files]
    solutions = _solutions(problem, programs)
    names = tuple(solution.name for solution in solutions)
    scope = Scope((problem.id,), names, flags.cases, flags.samples)
    judging.require_cases([problem], scope)
    saved: list[Path] = []
    if request.save:
        from judge.cli import saving

        copies = saving.plan_saving(problem, workspace, programs, request.name, request.force)
        saved = [path for copy in copies for path in (*copy.files, copy.listing)]
    reporter.check_inputs(workspace, [problem], *programs, *saved)

    def rerun(_: ProblemResult, grade: Grade | None, case: str | None) -> str:
        words = [*console.program_words(), "submit" if grade else "run", request.argument]
        if grade:
            path = str(grade.solution.program.origin)
            words += [f"./{path}" if path.startswith("-") else path]
            words += ["--language", request.language] if request.language else []
            if request.tolerance is not None:
                words += ["--tolerance", f"{request.tolerance:g}"]
        words += request.limits.words
        return rerun_command(words + ["--debug"] * flags.debug, None, case)

    with judging.open_session(workspace, jobs=flags.jobs, debug=flags.debug) as session:
        for solution in solutions:
            session.toolchain(solution.program.language)  # a missing one is an error, not a SKIP
        with console.live_progress() as progress:
            settled = settle(session, problem, scope.wants, progress)
            # While watching, only a file or a case that changed is run again.
            result = grade_settled(
                session,
                settled,
                solutions,
                run_all=flags.run_all,
                cached=flags.watch,
                progress=progress,
            )
        screen, scored = console.screen(), scope.every_case
        if scored:
            grades = tuple(_wanting_full_score(grade, result.max_score) for grade in result.grades)
            result = replace(result, grades=grades)
        reporter.show(lambda: render_problem(result, screen, rerun, scored=scored))
        if any(grade.ran for grade in result.grades):
            with console.live_progress() as progress:
                result = replace(result, references=_references(session, settled, progress))
        reporter.show(lambda: render_submission(result, screen, scored=scored))
        notices = judging.example_notices([problem], workspace)
        notices += debugging_advice(result.grades, workspace.settings.languages, flags.debug)
        if request.save:
            notices += saving.save(copies, result, request.force)
        report = reporter.finish(session, [result], scope, started_s, notices, submission_outcome)
    return judging.exit_code(report)


def _wanting_full_score(grade: Grade, max_score: float) -> Grade:
    """A checker may accept every case and still withhold points."""
    if grade.verdict is not Verdict.AC or not grade.score + 1e-9 < max_score < math.inf:
        return grade
    short = Surprise(f"the checker gave only {points(grade.score)} of {points(max_score)} points")
    return replace(grade, surprises=(*grade.surprises, short))


def _solutions(problem: Problem, programs: Sequence[Program]) -> list[Solution]:
    """Files of one name are told apart by their paths."""
    uses = Counter(program.name for program in programs)
    return [
        solution_for(problem, program, str(program.origin) if uses[program.name] > 1 else None)
        for program in programs
    ]


def _references(session: Session, settled: Settled, progress: OnProgress) -> tuple[Grade, ...]:
    """Some that solve the whole problem. Waiting for the others to time out would tell nothing."""
    problem = settled.problem
    complete = [
        solution
        for solution in problem.solutions
        if solution.reference and all(solution.must_pass(case) for case in problem.cases)
    ]
    result = grade_settled(session, settled, complete[:MOST_REFERENCES], progress=progress)
    return tuple(grade for grade in result.grades if grade.ran)
