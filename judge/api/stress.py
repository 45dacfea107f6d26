"""`stress`: finding the smallest input that breaks a program."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.analysis.stress.cases import OwnCases
from judge.analysis.stress.generator import Generator
from judge.analysis.stress.inputs import Source, examples_of, inputs_for
from judge.analysis.stress.oracle import Oracle
from judge.analysis.stress.stress import StressTest
from judge.api import selection
from judge.api.context import Context
from judge.api.overrides import LimitOverrides, for_submitter, with_spec
from judge.errors import InvalidInput, Place, suggest
from judge.execute.session import Session
from judge.formats.programs.graders import solution_for
from judge.formats.programs.read import hidden_from_submissions, read_program
from judge.formats.workspace.find import Workspace
from judge.formats.workspace.saved_case import save_case
from judge.grading.prepare import prepare_problem
from judge.model.problem import Generated, Problem, Solution
from judge.model.program import Program
from judge.model.progress import OnProgress
from judge.model.scope import matches
from judge.model.stress import StressReport, UnrunValidator
from judge.model.verdict import Verdict
from judge.spec import Condition

_FEW_INPUTS = 20


class StressRequest(Struct, frozen=True, kw_only=True):
    """The arguments of `stress`: the program, where inputs come from, and the time allowed."""

    file: Path | None
    """A path, or the name of one of the problem's solutions."""
    program: Program | None = None
    """A program to test in place of `file`."""
    language: str | None
    search_s: float
    shrink_s: float
    seed: int | None
    save: bool
    where: str | None
    group: str | None
    cases: tuple[str, ...]
    references: tuple[Path, ...]
    spec_file: Path | None
    generator: str | None
    tolerance: float | None
    limits: LimitOverrides


def stress(context: Context, problem: Problem, request: StressRequest) -> StressReport:
    """Searches for a failing input and shrinks it. An interrupt returns the best so far."""
    if request.save:
        request.limits.refuse_saving()
    unrun = tuple(str(each) for each in problem.warnings if isinstance(each, UnrunValidator))
    problem = request.limits.applied_to(for_submitter(problem, request.tolerance))
    folder = context.case_folder(problem) if request.save else None
    with context.progress() as progress:
        report = _search(request, context.session, problem, context.workspace, progress)
    notices = (*context.notices(problem), *report.notices)
    report = replace(report, notices=notices, validators_not_run=unrun)
    if not (folder and report.failure):
        return report
    found = report.failure.case
    group = request.group if request.group and len(problem.groups) > 1 else ""
    return replace(report, saved=save_case(folder / group, "stress", found.data, found.answer))


def _search(
    request: StressRequest,
    session: Session,
    written: Problem,
    workspace: Workspace,
    progress: OnProgress,
) -> StressReport:
    file, generator = request.file, request.generator
    program = _subject(file, request.language, written, workspace) if file else None
    if request.program:
        program = solution_for(written, request.program).program
    maker = _generator(generator, written, workspace) if generator else None
    selection.require_matches(request.cases, [case.name for case in written.cases], "--case")
    problem = _described(written, request.spec_file, maker)
    condition = _condition(problem, request.where, request.group, maker)
    chosen = replace(
        problem, cases=tuple(c for c in problem.cases if matches(c.name, request.cases))
    )
    notices = examples_of(chosen)[1] if problem.spec else []
    seed = int.from_bytes(os.urandom(2)) if request.seed is None else request.seed
    if written.time_rule:
        derived = prepare_problem(session, written, progress=progress).problem.limits
        problem = problem.with_time_limit(derived.time_s)
    if request.references:
        trusted = (
            Solution(str(path), _subject(path, None, written, workspace))
            for path in request.references
        )
        problem = replace(problem, solutions=tuple(trusted))
    oracle = Oracle(session, problem, program, group=request.group, progress=progress)
    build = session.build(program) if program else None
    if build and build.error:
        raise InvalidInput(f"{build.program.name} does not compile:\n{build.error}")
    _require_references(oracle, program, len(request.references))

    def sources() -> Iterator[Source]:
        references = [each for _, each in oracle.references]
        builds = [build] if build else references
        return inputs_for(chosen, seed, builds, where=condition, references=references)

    cases = OwnCases(oracle, replace(written, cases=chosen.cases), condition, request.group)
    origin = Generator(session, maker, seed) if maker else sources
    test = StressTest(oracle, build, cases, origin, seed, condition, progress)
    report = test.run(request.search_s, request.shrink_s)
    _check_something_was_judged(report, oracle)
    notices += _expected_failure(report, written, program)
    return replace(report, notices=(*notices, *report.notices))


def _subject(file: Path, language: str | None, problem: Problem, workspace: Workspace) -> Program:
    """The program that `file` names, as a path or as one of the problem's solutions."""
    if not os.path.lexists(file):
        for solution in problem.solutions:
            if solution.name == str(file):
                return solution.program
        names = [solution.name for solution in problem.solutions]
        fix = suggest(str(file), names) if names else "check the path"
        raise InvalidInput(f"there is no file '{file}', and no solution of that name", fix)
    for solution in () if language else problem.solutions:
        if solution.program.origin and solution.program.origin.resolve() == file.resolve():
            return solution.program
    languages, hidden = workspace.settings.languages, hidden_from_submissions(problem)
    program = read_program(file.absolute(), languages, language=language, hidden=hidden)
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
    program = read_program(path, workspace.settings.languages, jury=True, arguments=args)
    constants = problem.constants
    return Generated(constants.fill_program(program), constants.fill_words(tuple(args), None))


def _described(problem: Problem, spec_file: Path | None, maker: Generated | None) -> Problem:
    if spec_file is None:
        if problem.spec is None and maker is None:
            fix = "give --spec or --generator"
            if not problem.is_package:
                fix += ", or describe the input under `input:` in problem.yaml"
            raise InvalidInput(f"{problem.id} has no input spec", fix, Place(problem.folder))
        return problem
    return with_spec(problem, spec_file)


def _condition(
    problem: Problem, where: str | None, group: str | None, maker: Generated | None
) -> Condition | None:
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


def _require_references(oracle: Oracle, program: Program | None, named: int) -> None:
    problem = oracle.problem
    if len(oracle.references) < named:
        if not (unbuilt := oracle.notices()):
            raise InvalidInput("a --reference is FILE itself", "name another program to trust")
        cause = "; ".join(["a --reference cannot be used", *unbuilt])
        raise InvalidInput(cause, "name a source that compiles")
    if program is None and not oracle.references:
        cause = "; ".join([f"{problem.id} has no reference solution to test", *oracle.notices()])
        fix = "add one that is expected to be AC, or name a FILE"
        raise InvalidInput(cause, fix, Place(problem.folder / "solutions"))


def _expected_failure(report: StressReport, problem: Problem, program: Program | None) -> list[str]:
    """Suggests a group to test instead, if the solution is expected to fail on this input."""
    failure = report.failure
    for solution in problem.solutions:
        if failure and solution.program is program and not solution.must_pass(failure.case):
            rules = solution.expectation.rules
            if groups := [r.group for r in rules if r.group and r.permitted == {Verdict.AC}]:
                return [
                    f"{solution.name} is expected to fail on such input; try --group {groups[-1]}"
                ]
    return []


def _check_something_was_judged(report: StressReport, oracle: Oracle) -> None:
    passed_over = oracle.passed_over + oracle.counts["unanswered"] * (report.subject is None)
    if not report.failure and not report.interrupted and passed_over >= report.drawn > 0:
        cause = "\n    ".join(["no input could be judged", *report.notices])
        fix = "mend the spec or the generator, or steer it with --where or --group"
        hurried = report.drawn < _FEW_INPUTS and not report.exhausted
        raise InvalidInput(cause, "allow more --time; or " * hurried + fix)
