"""Making a problem's cases concrete: generated, validated and placed in their groups."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.checking.protocols import ACCEPT_STATUS, THREAD_DIED, thread_died
from judge.errors import InvalidInput, MachineError, Place
from judge.execute.cache.store import Stored
from judge.execute.run import Invocation, Run, ending
from judge.execute.session import Session
from judge.execute.workfolder import transient
from judge.grading import checker
from judge.grading.normalize import clean
from judge.grading.stages import run_stage
from judge.grading.tasks import runner_of
from judge.model.outcome import Unused
from judge.model.problem import Case, Drawn, Generated, Problem
from judge.model.program import MIB, Data, Limits, Program
from judge.model.progress import OnProgress, ignore_progress
from judge.model.task import JuryProgram
from judge.text import listed

GENERATOR_LIMITS = Limits(time_s=30, memory_bytes=2048 * MIB, output_bytes=512 * MIB)
_DRAWS = 50
_REDRAW_STEP = 4 * 10**9
_WORTH_REMEMBERING_BYTES = 2048
_PRINTS_NOTHING = "printed nothing"
_NOT_REPEATABLE = (
    "printed another input than last time; seed its random numbers from its arguments, "
    "so that every run judges the same cases"
)


class RejectedInput(InvalidInput):
    """An input that the spec, a validator or one of its groups does not allow."""


def prepare_inputs(
    session: Session, problem: Problem, progress: OnProgress = ignore_progress
) -> Problem:
    """Generates and validates every input, and hides the problem's files from programs.

    Cases with no answer still have none.
    """
    session.hide((problem.folder, *problem.private_paths))
    needed = _jury_programs(problem)
    if len(needed) > 1:
        session.map(lambda item: checker.build_trusted(session, *item), needed)
    stage = f"{problem.id}: preparing cases"
    doubts: dict[str, str] = {}
    cases = run_stage(
        session,
        stage,
        lambda session, case: prepare_case(session, problem, case, doubts=doubts),
        problem.cases,
        progress,
    )
    return _with_doubts(replace(problem, cases=tuple(cases)), problem.cases, doubts)


def _with_doubts(problem: Problem, written: Sequence[Case], doubts: dict[str, str]) -> Problem:
    """Records each doubt about a generator once, however many cases it concerns."""
    names: dict[tuple[str, str], list[str]] = {}
    for case in written:
        if isinstance(case.input, Generated) and case.name in doubts:
            names.setdefault((case.input.program.name, doubts[case.name]), []).append(case.name)
    for (generator, doubt), cases in names.items():
        text = f"for {listed(cases)}, the generator {generator} {doubt}"
        if doubt == _PRINTS_NOTHING:
            gap = Unused(generator, text, "have it write the input to standard output")
            problem = replace(problem, unused=(*problem.unused, gap))
        else:
            problem = replace(problem, warnings=(*problem.warnings, text))
    return problem


def prepare_for_new_inputs(session: Session, problem: Problem) -> Problem:
    """Prepares a problem without its cases, for judging other inputs.

    They are judged like the last case, whose group is the widest.
    """
    judging = problem.judging_of(problem.cases[-1]) if problem.cases else problem.judging
    scoring = [group for group in problem.groups if group.points]
    if scoring and problem.conventions.groups_are_given and not judging.validators:
        # An olympiad task may validate only by subtask, and a new input joins none.
        judging = replace(judging, validators=scoring[-1].validators)
    return prepare_inputs(session, replace(problem, cases=(), judging=judging))


def prepare_case(
    session: Session,
    problem: Problem,
    case: Case,
    *,
    doubts: dict[str, str] | None = None,
    met: Sequence[str] = (),
) -> Case:
    """Generates and validates a case's input, and finds its groups.

    Raises RejectedInput if the input breaks the spec or a validator rejects it. What is odd about
    its generator is put in `doubts`, under the case's name. `met` names groups whose `where` the
    input is already known to satisfy.
    """
    given, answer = case.input, case.answer
    if isinstance(given, Generated):
        earlier = _cached_digest(session, given) if session.policy.cache == "refresh" else None
        run = _generator_run(session, given, case.place)
        if answer is None and given.stem:
            answer = run.files.get(f"{given.stem}.ans")
        made = _generated(given, run)
        if doubts is not None and not any(chunk.strip() for chunk in data.chunks(made)):
            doubts[case.name] = _PRINTS_NOTHING
        elif doubts is not None and earlier and earlier != data.digest(made):
            doubts[case.name] = _NOT_REPEATABLE
        given = _framed(session, given, made)
    elif isinstance(given, Drawn):
        given = _valid_draw(session, problem, case, given)
    try:
        if problem.normalize_text:
            given = clean(given, session.cache.work, end_line=True)
            answer = None if answer is None else clean(answer, session.cache.work, end_line=False)
        runner_of(problem.judging.task).require_usable(case, given, answer)
        satisfied = [*met, *_satisfied_groups(session, problem, case, given)]
    except OSError as error:
        cause = f"cannot read {error.filename or case.name}: {error.strerror}"
        raise InvalidInput(
            cause, "check that it is a file that you may read", case.place
        ) from error
    for validator in problem.judging_of(case).validators:
        _validate(session, validator, case, given)
    groups = _validated_groups(session, problem, case, given, satisfied)
    if answer is None and case.answerer:
        answer = _printed_answer(session, case.answerer, case, given)
    for check in case.checks:
        _validate(session, check, replace(case, files={"answer": answer or b""}), given)
    is_open = case.open or answer is None
    return replace(
        case, input=given, answer=answer, groups=groups, open=is_open, answerer=None, checks=()
    )


def _printed_answer(session: Session, answerer: Program, case: Case, given: Data) -> Data:
    build = checker.build_trusted(session, answerer, "solution")
    run = session.run(build, Invocation(given, GENERATOR_LIMITS, case.args, case.files))
    if not run.succeeded or thread_died(run.stderr):
        failure_text = THREAD_DIED if run.succeeded else ending(run)
        cause = f"{answerer.name}, which gives the answer to case {case.name}, {failure_text}"
        raise InvalidInput(cause + _last_words(run), "mend it, or the case", case.place)
    return run.stdout


def generate(session: Session, source: Generated, place: Place | None) -> Data:
    return _framed(session, source, _generated(source, _generator_run(session, source, place)))


def _framed(session: Session, source: Generated, made: Data) -> Data:
    if not (source.header or source.footer):
        return made
    if isinstance(made, bytes):
        return source.header + made + source.footer
    with (path := session.cache.work.new_path()).open("wb") as sink:
        sink.writelines(chain([source.header], data.chunks(made), [source.footer]))
    return transient(path)


def _generator_run(session: Session, source: Generated, place: Place | None) -> Run:
    build = checker.build_trusted(session, source.program, "generator")
    # Without a sandbox, nothing tells which data files a generator has read.
    runner = session.uncached if session.sandbox == "none" else session
    for args in (source.args, *source.retries):
        run = runner.run(build, _generating(replace(source, args=args)))
        if run.exceeded or (run.succeeded and (run.files or data.size(run.stdout))):
            break
    call = " ".join((source.program.name, *source.args))
    if not run.succeeded or thread_died(run.stderr):
        failure_text = THREAD_DIED if run.succeeded else ending(run)
        cause = f"the generator `{call}` {failure_text}{_last_words(run)}"
        raise MachineError(cause, "mend it, or its arguments", place)
    if source.output_file and not run.files:
        raise MachineError(
            f"the generator `{call}` did not write {source.output_file}", place=place
        )
    return run


def _generating(source: Generated) -> Invocation:
    collect: tuple[str, ...] = (source.output_file,) if source.output_file else ()
    if source.stem:
        collect = (f"{source.stem}.in", f"{source.stem}.ans")
    limits = replace(GENERATOR_LIMITS, time_s=source.time_s or GENERATOR_LIMITS.time_s)
    return Invocation(b"", limits, source.args, {}, collect)


def _generated(source: Generated, run: Run) -> Data:
    if source.stem:
        return run.files.get(f"{source.stem}.in", run.stdout)
    return next(iter(run.files.values()), run.stdout)


def _cached_digest(session: Session, source: Generated) -> str | None:
    """The digest of the input that the same generator call made last time."""
    build = checker.build_trusted(session, source.program, "generator")
    run = session.last_run(build, _generating(source))
    return data.digest(_generated(source, run)) if run and run.succeeded else None


def _jury_programs(problem: Problem) -> list[tuple[Program, str]]:
    """Lists each checker, interactor and validator once, with its role, for compiling together."""
    found: dict[int, tuple[Program, str]] = {}
    for judging in {id(j): j for j in map(problem.judging_of, problem.cases)}.values():
        for role, members in (
            ("checker", judging.checkers),
            (judging.task.role, judging.task.partners),
            ("validator", judging.validators),
        ):
            found |= {
                id(m.program): (m.program, role) for m in members if isinstance(m, JuryProgram)
            }
    for group in problem.groups:
        found |= {id(each.program): (each.program, "validator") for each in group.validators}
    return list(found.values())


def _valid_draw(session: Session, problem: Problem, case: Case, drawn: Drawn) -> Data:
    """The first draw that the validators accept. Later ones are of the same kind as the first."""
    for attempt in range(_DRAWS):
        given = _draw(session, problem, replace(drawn, index=drawn.index + attempt * _REDRAW_STEP))
        try:
            for validator in problem.judging_of(case).validators:
                _validate(session, validator, case, given)
            for group in (group for group in problem.groups if group.name in case.groups):
                for validator in group.validators:
                    _validate(session, validator, case, given, group.name)
            return given
        except RejectedInput as error:
            cause = f"{error.cause}\n    and {_DRAWS - 1} other draws were rejected too"
    fix = "say the validator's rule in the input spec, or make the case with a generator"
    raise InvalidInput(cause, fix, case.place)


def _draw(session: Session, problem: Problem, drawn: Drawn) -> Data:
    assert problem.spec
    where = drawn.where and drawn.where.text
    key = data.fingerprint("drawn", problem.spec.fingerprint, where, drawn.seed, drawn.index)
    with suppress(OSError):
        if known := session.cache.get(key, list[Stored]):
            return session.cache.fetch(known[0])
    content = problem.spec.draw(drawn.seed, drawn.index, drawn.where)
    with suppress(OSError):
        session.cache.put(key, [session.cache.store(content)])
    return content


def _satisfied_groups(session: Session, problem: Problem, case: Case, given: Data) -> list[str]:
    """Validates the input against the spec, and against the groups that the case names."""
    if problem.spec is None:
        return []
    from judge.spec import Undecided, Violation

    conditions = {group.name: group.where for group in problem.groups if group.where}
    key = satisfied = None
    if session.policy.cache != "skip" and data.size(given) > _WORTH_REMEMBERING_BYTES:
        texts = {name: where.text for name, where in conditions.items()}
        key = data.fingerprint("valid", problem.spec.fingerprint, texts, data.digest(given))
        satisfied = session.cache.get(key, list[str])
    if satisfied is None:
        try:
            instance = problem.spec.read(data.read(given))
        except Undecided as error:
            cause = f"case {case.name} cannot be checked: {error.message}"
            raise InvalidInput(cause, error.fix, error.place) from None
        except Violation as violation:
            place = (
                Place(case.input, violation.line) if isinstance(case.input, Path) else case.place
            )
            fix = f"correct the case, or the rule at {violation.place or 'input:'}"
            raise RejectedInput(
                f"case {case.name} is not valid input: {violation}", fix, place
            ) from None
        satisfied = [name for name, where in conditions.items() if where.holds(instance)]
        if key:
            session.cache.put(key, satisfied)
    for name in case.groups:
        if name in conditions and name not in satisfied:
            cause = f"case {case.name} is put in group {name}, but breaks `{conditions[name].text}`"
            raise RejectedInput(cause, "move it to another group, or name none", case.place)
    return satisfied


def _validated_groups(
    session: Session, problem: Problem, case: Case, given: Data, satisfied: list[str]
) -> tuple[str, ...]:
    """The groups of a case, whose validators have all accepted it.

    A case that only satisfies a group's `where` stays out of it if they do not.
    """
    validated = {group.name: group.validators for group in problem.groups if group.validators}
    if not validated:
        return _close_groups(problem, {*case.groups, *satisfied})

    @cache
    def rejection(group: str) -> RejectedInput | None:
        try:
            for validator in validated.get(group, ()):
                _validate(session, validator, case, given, group)
        except RejectedInput as error:
            return error
        return None

    joined = [name for name in satisfied if not rejection(name)]
    groups = _close_groups(problem, {*case.groups, *joined})
    for error in filter(None, map(rejection, groups)):
        raise error
    return groups


def _close_groups(problem: Problem, held: set[str]) -> tuple[str, ...]:
    if not held and problem.groups and not problem.conventions.groups_are_given:
        held = {problem.groups[-1].name}
    including: dict[str, list[str]] = {}
    for group in problem.groups:
        for name in group.includes:
            including.setdefault(name, []).append(group.name)
    unvisited = list(held)
    while unvisited:
        wider = [name for name in including.get(unvisited.pop(), ()) if name not in held]
        held.update(wider)
        unvisited += wider
    return tuple(group.name for group in problem.groups if group.name in held)


def _validate(
    session: Session, validator: JuryProgram, case: Case, given: Data, group: str = ""
) -> None:
    build = checker.build_trusted(session, validator.program, "validator")
    statuses: tuple[int, ...] = checker.ICPC_STATUSES if validator.protocol == "icpc" else ()
    if statuses and session.policy.warm == "trust":
        statuses = (*statuses, 1)  # many reject by `assert`, and a search meets that all the time
    # Those of the Italian layout open the input by the name that their arguments give.
    files = case.files | {"input.txt": given} if validator.protocol == "cms" else case.files
    call = Invocation(given, validator.limits, validator.args, files, (), statuses)
    run = session.run(build, call)
    name = validator.program.name
    accept = ACCEPT_STATUS[validator.protocol]
    if run.exceeded or (run.status == accept and thread_died(run.stderr)):
        failure_text = ending(run) if run.exceeded else THREAD_DIED
        cause = f"the validator {name} {failure_text} on case {case.name}{_last_words(run)}"
        raise MachineError(cause, place=case.place)
    if run.status != accept:
        what, fix = "is not valid input", "correct the case"
        if group:
            what, fix = f"does not fit group {group}", "correct the case, or move it to another"
        cause = f"case {case.name} {what}: the validator {name} {ending(run)}"
        fix += f"; a validator ({validator.protocol}) exits with {accept} to accept"
        raise RejectedInput(cause + _last_words(run), fix, case.place)


def _last_words(run: Run) -> str:
    said = run.stderr.strip() or data.head(run.stdout, 300).strip()
    return "".join(
        f"\n    {line}" for line in said[-1000:].decode(errors="replace").splitlines()[-6:]
    )
