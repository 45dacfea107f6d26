import math
import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from judge.cli import console, judging
from judge.cli.searching import can_save, save_folder, with_spec
from judge.errors import InvalidInput, Place, suggest
from judge.formats.included import solution_for
from judge.formats.load import load_problem
from judge.formats.saved_case import save_case
from judge.formats.settings import MAX_JOBS
from judge.formats.sources import read_program
from judge.formats.workspace import Workspace, workspace_for
from judge.model.problem import Generated, Problem
from judge.model.program import Program
from judge.model.scope import matches

if TYPE_CHECKING:
    from judge.analysis.stress.oracle import Oracle
    from judge.model.stress import StressReport
    from judge.spec import Condition

_SECONDS = click.FloatRange(0, 10**7)


@click.command("stress")
@click.argument("argument", metavar="PROBLEM")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--time",
    "search_s",
    metavar="SECONDS",
    type=_SECONDS,
    default=30,
    help="How long to search (30).",
)
@click.option(
    "--shrink-time",
    "shrink_s",
    metavar="SECONDS",
    type=_SECONDS,
    default=30,
    help="How long to shrink (30).",
)
@click.option("--seed", type=int, help="Repeat a search; by default a new one.")
@click.option("--save", is_flag=True, help="Keep the result under testcases/.")
@click.option("--where", metavar="CONDITION", help="Only inputs that meet this.")
@click.option("--group", metavar="NAME", help="Only inputs of this group.")
@click.option("--case", "cases", metavar="GLOB", multiple=True, help="Mutate only these cases.")
@click.option(
    "--spec", "spec_file", type=click.Path(path_type=Path), help="A file with an input spec."
)
@click.option(
    "--generator", metavar="COMMAND", help="A program that prints an input, given a seed."
)
@click.option("-j", "--jobs", type=click.IntRange(1, MAX_JOBS), help="Programs to run at once.")
@click.option("--debug", is_flag=True, help="Build C and C++ with sanitizers.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead.")
def command(
    argument: str,
    file: Path | None,
    search_s: float,
    shrink_s: float,
    seed: int | None,
    save: bool,
    where: str | None,
    group: str | None,
    cases: tuple[str, ...],
    spec_file: Path | None,
    generator: str | None,
    jobs: int | None,
    debug: bool,
    as_json: bool,
) -> int:
    """Find the smallest input that breaks a solution.

    With no FILE, find one on which the reference solutions disagree or fail.

    \b
    Examples:
      judge stress tenka mine.cpp
      judge stress tenka early_period.py --seed 7 --save
      judge stress path/to/package mine.py --spec input.yaml
      judge stress path/to/package mine.py --generator 'gen.py 10 {seed}'
    """
    from judge.analysis.stress.inputs import Source, examples_of, generated_inputs, inputs_for
    from judge.analysis.stress.oracle import Oracle
    from judge.analysis.stress.stress import stress
    from judge.grading.settle import settle
    from judge.report.stress import render_stress, render_stress_json

    if math.isnan(search_s + shrink_s):
        raise InvalidInput("a time must be a number of seconds", "write --time 10")
    workspace = workspace_for([argument])
    problem = load_problem(argument, workspace)
    program = _subject(file, problem, workspace) if file else None
    maker = _generator(generator, problem, workspace) if generator else None
    folder = save_folder(problem, workspace) if save else None
    judging.require_matches(cases, [case.name for case in problem.cases], "--case")
    described = _described(problem, spec_file, maker)
    condition = _condition(described, where, group, maker)
    chosen = tuple(case for case in problem.cases if matches(case.name, cases))
    notices = [*judging.example_notices([problem], workspace)]
    notices += examples_of(replace(described, cases=chosen))[1] if described.spec else []
    number = int.from_bytes(os.urandom(2)) if seed is None else seed

    with judging.open_session(workspace, jobs=jobs, debug=debug) as session:
        with console.live_progress() as progress:
            if problem.time_rule:
                limits = settle(session, problem, progress=progress).problem.limits
                described = replace(described, limits=limits, time_rule=None)
            oracle = Oracle(session, described, program, group=group, progress=progress)
            build = session.build(program) if program else None
            if build and build.error:
                raise InvalidInput(f"{build.program.name} does not compile:\n{build.error}")
            if maker:
                session.build(maker.program)
            notices += _check_references(oracle, program)

            def sources() -> Iterable[Source]:
                if maker:
                    return generated_inputs(session, maker, number)
                builds = [build] if build else [each for _, each in oracle.references]
                return inputs_for(replace(described, cases=chosen), number, builds, where=condition)

            report = stress(oracle, build, sources, number, search_s, shrink_s, condition, progress)
        _check_something_was_judged(report, oracle)
        report = replace(report, notices=(*notices, *session.notices, *report.notices))
        saved = None
        if folder and report.failure:
            found = report.failure.case
            saved = save_case(folder / (group or ""), "stress", found.data, found.answer)
        if as_json:
            console.show(render_stress_json(report, saved))
        else:
            rerun = _rerun(number, seed is None, can_save(problem, workspace))
            console.show(render_stress(report, console.screen(), rerun, saved))
    return 130 if report.interrupted else 1 if report.failure else 0


def _subject(file: Path, problem: Problem, workspace: Workspace) -> Program:
    """A path, or the name of one of the problem's solutions."""
    if not os.path.lexists(file):
        for solution in problem.solutions:
            if solution.name == str(file):
                return solution.program
        names = [solution.name for solution in problem.solutions]
        fix = suggest(str(file), names) if names else "check the path"
        raise InvalidInput(f"there is no file '{file}', and no solution of that name", fix)
    for solution in problem.solutions:
        if solution.program.origin and solution.program.origin.resolve() == file.resolve():
            return solution.program
    program = read_program(file.absolute(), workspace.settings.languages)
    return solution_for(problem, program).program


def _generator(text: str, problem: Problem, workspace: Workspace) -> Generated:
    try:
        name, *args = [text] if os.path.isfile(text) else shlex.split(text)
    except ValueError:
        fix = "write --generator 'gen.py 10 {seed}'"
        raise InvalidInput("--generator needs a program and its arguments", fix) from None
    path = Path(name).absolute() if os.path.lexists(name) else problem.folder / name
    if not os.path.lexists(path):
        fix = "name a source file, here or in the problem's folder, with no interpreter before it"
        raise InvalidInput(f"there is no generator '{name}'", fix)
    return Generated(read_program(path, workspace.settings.languages), tuple(args))


def _described(problem: Problem, spec_file: Path | None, maker: Generated | None) -> Problem:
    if spec_file is None:
        if problem.spec is None and maker is None:
            fix = "describe the input under `input:` in problem.yaml, or give --spec or --generator"
            raise InvalidInput(f"{problem.id} has no input spec", fix, Place(problem.folder))
        return problem
    return with_spec(problem, spec_file)


def _condition(
    problem: Problem, where: str | None, group: str | None, maker: Generated | None
) -> "Condition | None":
    groups = {each.name: each for each in problem.groups}
    if group is not None and group not in groups:
        raise InvalidInput(f"there is no group '{group}'", suggest(group, groups))
    if where and (maker or not problem.spec):
        raise InvalidInput("--where cannot steer a generator", "pass it arguments instead")
    if problem.spec is None:
        return None
    own = groups[group].where if group else None
    texts = [problem.spec.condition(where).text] if where else []
    texts += [own.text] if own else []
    joined = texts[0] if len(texts) == 1 else " and ".join(f"({text})" for text in texts)
    return problem.spec.condition(joined) if texts else None


def _check_references(oracle: "Oracle", program: Program | None) -> list[str]:

    problem, references = oracle.problem, len(oracle.references)
    if program is None and not references:
        cause = "; ".join([f"{problem.id} has no reference solution to test", *oracle.notices()])
        fix = "add one that is expected to be AC, or name a FILE"
        raise InvalidInput(cause, fix, Place(problem.folder / "solutions"))
    if references < (1 if program else 2) and problem.judging.needs_answer:
        return ["there is no other reference to compare with, so wrong answers may go unseen"]
    return []


def _check_something_was_judged(report: "StressReport", oracle: "Oracle") -> None:
    passed_over = oracle.counts["invalid"] + oracle.counts["unsolved"]
    passed_over += oracle.counts["unanswered"] * (report.subject is None)
    if not report.failure and not report.interrupted and passed_over >= report.tried:
        cause = "\n    ".join(["no input could be judged", *report.notices])
        raise InvalidInput(cause, "mend the spec or the generator, or give --group")


def _rerun(seed: int, add_seed: bool, savable: bool) -> str:
    """This command again, so as to keep its result."""
    import sys

    words = [*console.program_words(), *sys.argv[1:], *["--seed", str(seed)] * add_seed]
    return shlex.join([*words, "--save" if savable else "--json"])
