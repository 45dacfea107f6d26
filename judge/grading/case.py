"""One solution on one case: run it, then have its output checked."""

from typing import NamedTuple

from msgspec.structs import replace

from judge import data
from judge.execute.builds import Build
from judge.execute.run import Invocation, Run
from judge.execute.session import Session
from judge.grading import jury
from judge.grading.compare import compare
from judge.grading.jury import Ruling
from judge.grading.verdict import failed_result, result_of
from judge.model.problem import Case, Comparison, Judging, Problem
from judge.model.program import Data
from judge.model.results import CaseResult
from judge.model.verdict import Verdict


class Unchecked(NamedTuple):
    """A run that ended well, and the output that the checkers have yet to judge."""

    run: Run
    output: Data
    talk: CaseResult | None = None
    """The interactor's result, if it wrote the output."""


def judge_case(
    session: Session, problem: Problem, build: Build, case: Case, *, cached: bool = True
) -> CaseResult:
    """The case must be prepared, and have its answer if the problem needs one."""
    outcome = perform(session, problem, build, case, cached=cached)
    if isinstance(outcome, CaseResult):
        return outcome
    if case.answer is None:
        raise ValueError(f"case {case.name} has no answer yet")
    return assess(session, problem, case, outcome, case.answer, cached=cached)


def perform(
    session: Session, problem: Problem, build: Build, case: Case, *, cached: bool = True
) -> CaseResult | Unchecked:
    judging, limits = problem.judging_of(case), problem.limits
    # A right answer always fits, with room for other whitespace.
    if (
        case.answer is not None
        and (answer_bytes := data.size(case.answer)) * 1.5 > limits.output_bytes
    ):
        limits = replace(limits, output_bytes=2 * answer_bytes)
    invocation = Invocation(case.data, limits, case.args, case.files)
    if judging.interactor or judging.max_passes > 1:
        from judge.grading.dialogue import converse

        result, run, output = converse(session, judging, build, invocation, case, cached)
        if result.verdict is Verdict.AC and judging.needs_answer:
            return Unchecked(run, output, result)
        return result if result.verdict.failed else replace(result, transcript=())
    run = session.run(build, invocation, cached=cached)
    return failed_result(case.name, run) or Unchecked(run, run.stdout)


def assess(
    session: Session,
    problem: Problem,
    case: Case,
    unchecked: Unchecked,
    answer: Data,
    *,
    cached: bool = True,
) -> CaseResult:
    judging = problem.judging_of(case)
    if case.open:
        judging = judging.comparing(printed_answer=True)
    ruling = check(session, judging, case.data, answer, unchecked.output, cached=cached)
    result = jury.ruled(result_of(case.name, unchecked.run, ruling.verdict), ruling)
    if (talk := unchecked.talk) and ruling.verdict.failed:
        return replace(result, transcript=talk.transcript)
    if talk and not ruling.scored:
        return replace(result, fraction=talk.fraction, points=talk.points)
    return result


def check(
    session: Session,
    judging: Judging,
    given: Data,
    answer: Data,
    output: Data,
    *,
    cached: bool = True,
) -> Ruling:
    """The first rejection; or else the last acceptance that has something to say."""
    accepted = Ruling(Verdict.AC)
    for checker in judging.checkers:
        if isinstance(checker, Comparison):
            if mismatch := compare(answer, output, checker):
                return Ruling(Verdict.WA, mismatch.message, difference=mismatch.difference)
            continue
        build = jury.build_trusted(session, checker.program, "checker")
        run = session.run(build, jury.invocation(checker, given, answer, output, {}), cached=cached)
        ruling = jury.ruling(checker, run, "checker", output)
        if ruling.verdict.failed:
            return ruling
        if not accepted.scored:
            accepted = ruling
    return accepted
