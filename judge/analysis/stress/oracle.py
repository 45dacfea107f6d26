"""Judging a program on an input that is not a case: the references supply the answer."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judge import data
from judge.analysis.stress.inputs import PYTHONS
from judge.errors import InvalidInput, MachineError
from judge.execute.builds import Build
from judge.execute.session import Session
from judge.grading.answers import AgreedAnswer, answer_by, find_answer
from judge.grading.building import build_all, obstacle, runnable
from judge.grading.case import UncheckedRun, check_output, run_case
from judge.grading.inputs import prepare_case, prepare_for_new_inputs
from judge.model.problem import Case, Problem
from judge.model.program import MIB, Data, Program
from judge.model.progress import OnProgress, ignore_progress
from judge.model.results import CaseResult
from judge.model.stress import Failure
from judge.model.verdict import Verdict
from judge.spec import Instance
from judge.text import clip, count

_REMEMBERED_BYTES = 128 * MIB
_CASE_OVERHEAD_BYTES = 400
_NEEDING_NO_ANSWER = (Verdict.RE, Verdict.TLE, Verdict.MLE)
_COLD_ATTEMPTS = 10
_LARGEST_TRIED_WARM_BYTES = 10_000
_TRACEBACK_FILLER = re.compile(r"[ ~^]*| *Traceback \(most recent call last\):")
_NEW = "stress"
"""The name of every input that is not a case."""


class Oracle:
    """Judges programs on new inputs, with answers from the references.

    It is thread-safe. `without` is a program under test, which must not vouch for itself. Every
    input is taken to be in `group`, as well as in those whose `where` it meets.
    """

    def __init__(
        self,
        session: Session,
        problem: Problem,
        without: Program | None = None,
        *,
        group: str | None = None,
        progress: OnProgress = ignore_progress,
    ) -> None:
        self.session = session
        self._quick = session.using(cache="skip", warm="trust")
        self._exact = session.using(cache="skip", warm="off")
        self.problem = prepare_for_new_inputs(session, problem)
        judging = self.problem.judging
        self._trusting = replace(self.problem, spec=None, judging=replace(judging, validators=()))
        self._validating = replace(self.problem, spec=None)
        self._groups = (group,) if group else ()
        own = without and without.origin and without.origin.resolve()
        solutions = [
            solution
            for solution in problem.solutions
            if solution.reference
            and any(rule.permitted == {Verdict.AC} for rule in solution.expectation.rules)
            and not (solution.program.origin and solution.program.origin.resolve() == own)
        ]
        builds = build_all(session, f"{problem.id}: compiling", solutions, progress)
        # Compiled now, so that it takes none of the time for searching.
        session.map(session.build, [each.program for each in judging.programs])
        pairs = list(zip(solutions, builds, strict=True))
        self.references = [(solution, build) for solution, build in pairs if runnable(build)]
        unbuilt = [f"{s.name} is left out: {obstacle(b)}" for s, b in pairs if not runnable(b)]
        self._left_out = unbuilt[:1]
        if unbuilt[1:]:
            self._left_out[0] += f"; {len(unbuilt) - 1} more cannot be built either"
        self.counts: Counter[str] = Counter()
        """How many inputs met each of the fates that `notices` names."""
        self.rejection = ""
        self.dispute: Failure | None = None
        """The shortest input on which the references disagreed while a program was tested."""
        self._judge_failure: Failure | None = None
        """The first new input on which the checker or the interactor failed."""
        self._judge_works = False
        self._reference_failures: dict[str, str] = {}
        self._costs: dict[tuple[str, int], tuple[float, int]] = {}
        self._cases: dict[bytes, Case] = {}
        self._room_bytes = _REMEMBERED_BYTES
        self._lock = threading.Lock()

    @property
    def passed_over(self) -> int:
        return self.counts["invalid"] + self.counts["unsolved"] + self.counts["unjudged"]

    def require_sound_judge(self) -> None:
        """Raises the error of a checker or an interactor that failed on some input."""
        _unless_judge_failed(self._judge_failure)

    def place(
        self, given: bytes, instance: Instance | None = None, *, counted: bool = True
    ) -> Case | None:
        """Makes an input a case in its groups, with no answer yet; None if it is invalid.

        Unless `counted`, it is not among the inputs tried, so neither among those passed over.
        """
        case = Case(_NEW, given, groups=self._groups)
        if instance is None and self.problem.spec:
            return self._validated(case, self.problem, counted=counted)
        met = [
            g.name for g in self.problem.groups if instance and g.where and g.where.holds(instance)
        ]
        return self._validated(case, self._trusting, met, counted=counted)

    def case(
        self, given: bytes, instance: Instance | None = None, *, counted: bool = True
    ) -> Case | None:
        """Makes an input a case, answered by the fastest reference expected to pass it, if any.

        None if the input is invalid, or all those references fail on it.
        """
        if known := self._cases.get(given):
            return known
        case = self.place(given, instance, counted=counted)
        case = case and self._answered(case)
        return self._remembered(given, case) if case and case.answer is not None else case

    def _answered(self, case: Case) -> Case | None:
        if not self.problem.judging_of(case).needs_answer:
            return case
        size = data.size(case.data)
        scale, asked = (size > 1000) + (size > 50_000), self._asked(case)
        for name in sorted(asked, key=lambda name: self._mean_cost_s(name, scale)):
            outcome = answer_by(self._quick, self.problem, asked[name], case)
            spent_s, runs = self._costs.get((name, scale), (0.0, 0))
            cost_s = (
                outcome.run.cpu_s
                if isinstance(outcome, UncheckedRun)
                else self.problem.limits.time_s
            )
            self._costs[name, scale] = spent_s + cost_s, runs + 1
            if isinstance(outcome, UncheckedRun):
                return replace(case, answer=outcome.output)
            if not self.admits(data.read(case.data)):  # then the reference is not to blame
                return None
            self._note_failure(name, case, outcome)
        self._count("unsolved" if asked else "unanswered")
        return None if asked else case

    def test_case(self, build: Build | None, case: Case) -> Failure | None:
        """How `build`, or with None the references, fail on a prepared case of the problem."""
        problem, asked = self.problem, self._asked(case)
        if not problem.lacks_answer(case):
            tested = {build.program.name: build} if build else asked
            failures = (
                replace(failure, solution=name)
                for name, each in tested.items()
                if (failure := self._run(self.session, problem, each, case))
            )
            return _unless_judge_failed(next(failures, None))
        consensus = find_answer(self.session, problem, case, asked)
        if build is None:
            return _unless_judge_failed(_failure_in(case, consensus))
        failure = self._run(self.session, problem, build, replace(case, answer=consensus.answer))
        if consensus.dispute:
            return self._despite_dispute(problem, build, case, consensus, failure)
        return _unless_judge_failed(failure and replace(failure, answered_by=_agreeing(consensus)))

    def test(
        self,
        build: Build | None,
        given: bytes,
        instance: Instance | None = None,
        *,
        confirm: bool = True,
        time_factor: float = 1.0,
        on_output: Callable[[Data], object] | None = None,
    ) -> Failure | None:
        """How `build` fails on a valid input; with None, how the references do.

        Unless `confirm`, the word of one reference is taken, without asking the others.
        """
        problem = self.problem
        if time_factor != 1:
            problem = problem.with_time_limit(problem.limits.time_s * time_factor)
        if build is None:
            case = self.place(given, instance)
            failure = case and self._cross_check(self._quick, problem, case)
        else:
            case = self.case(given, instance)
            failure = case and self._run(self._quick, problem, build, case, on_output)
        return self.standing(failure, build, time_factor, confirm=confirm) if failure else None

    def standing(
        self, failure: Failure, build: Build | None, time_factor: float = 1.0, *, confirm: bool
    ) -> Failure | None:
        """The failure if its input is valid and, with `confirm`, if it is confirmed."""
        # Validators are slow next to a small run, and matter only for what will be reported.
        if not self._validated(failure.case, self.problem):
            return None
        if failure.verdict is Verdict.JE and self._judge_works:
            # It may choke on this input alone, and another may yet break the program.
            self._judge_failure = self._judge_failure or failure
            self._count("unjudged")
            return None
        _unless_judge_failed(failure)
        return self.confirmed(failure, build, time_factor) if confirm else failure

    def confirmed(
        self, failure: Failure, build: Build | None, time_factor: float = 1.0
    ) -> Failure | None:
        """Checks a failure of `build` with all the references, and with no short cuts.

        None if it does not stand, or no reference can solve its input.
        """
        problem = self.problem.with_time_limit(self.problem.limits.time_s * time_factor)
        case = replace(failure.case, answer=None)
        if _may_be_validated_warm(case) and self.rejection_of(data.read(case.data), exact=True):
            return None
        if build is None:
            return self._cross_check(self._exact, problem, case)
        asked = self._asked(case)
        consensus = find_answer(self._exact, self.problem, case, asked)
        if consensus.dispute:
            unanswered = failure if failure.verdict in _NEEDING_NO_ANSWER else None
            return self._despite_dispute(problem, build, case, consensus, unanswered)
        for name, result in consensus.results.items():
            if result.verdict.failed:
                self._note_failure(name, case, result)
        if asked and all(result.verdict.failed for result in consensus.results.values()):
            self._count("unsolved")
            return None
        # Where many answers are right, show the first reference's rather than the fastest's.
        case = replace(case, answer=consensus.answer)
        if failure.verdict in _NEEDING_NO_ANSWER:  # a run that ends so was not started warm
            return replace(failure, case=case)
        # A program that fails only now and then is wrong too, unless a warm start may be to blame.
        programs = [build.program, *(each.program for each in problem.judging.output_programs)]
        warm = any(each.language in PYTHONS for each in programs)
        same_answer = _same(case.answer, failure.case.answer)
        for _ in range(_COLD_ATTEMPTS if warm and same_answer else 1):
            if again := _unless_judge_failed(self._run(self._exact, problem, build, case)):
                return replace(again, answered_by=_agreeing(consensus))
        if warm and same_answer:
            self._count("unrepeated")
        stands = same_answer and not warm
        return replace(failure, answered_by=_agreeing(consensus)) if stands else None

    def _despite_dispute(
        self,
        problem: Problem,
        build: Build,
        case: Case,
        consensus: AgreedAnswer,
        unanswered: Failure | None,
    ) -> Failure | None:
        """The failure that stands whichever reference is right, if there is one.

        `unanswered` is how `build` is known to fail with no answer to compare with.
        """
        assert consensus.dispute
        asked = self._asked(case)
        failures: list[Failure | None] = [unanswered] if unanswered else []
        for claim in () if unanswered else consensus.dispute.claims:
            said = answer_by(self._exact, self.problem, asked[claim.solutions[0]], case)
            answer = said.output if isinstance(said, UncheckedRun) else None
            failures.append(self._run(self._exact, problem, build, replace(case, answer=answer)))
        if all(failures) and (failure := _unless_judge_failed(failures[0])):
            return replace(failure, case=case, answer_disputed=True)
        self._count("disputed")
        with self._lock:
            if not self.dispute or data.size(case.data) < data.size(self.dispute.case.data):
                self.dispute = _failure_in(case, consensus)
        return None

    def run_alone(self, build: Build, case: Case) -> CaseResult | UncheckedRun:
        """Runs `build` on a case, and asks no reference and no checker."""
        return run_case(self._quick, self.problem, build, case)

    def admits(self, given: bytes) -> bool:
        """Whether the validators accept an input that the spec made. If not, it is passed over."""
        return bool(self._validated(Case(_NEW, given), self._validating))

    def rejection_of(self, given: bytes, *, exact: bool = False) -> str:
        """Why a validator rejects an input, or else ""."""
        case = Case(_NEW, given)
        try:
            prepare_case(self._exact if exact else self._quick, self._validating, case)
        except InvalidInput as error:
            return _rejection(case, error)
        return ""

    def notices(self) -> list[str]:
        """What the user should know about the references and the inputs that were passed over."""
        remarks = {
            "invalid": f"passed over as invalid, such as {self.rejection}",
            "disputed": "passed over, as the references disagree; stress with no FILE shows where",
            "unrepeated": "failed once and then passed, so the program may depend on chance",
            "unjudged": "passed over, as the checker or the interactor failed",
            "unsolved": "passed over, as no reference could solve them",
            "unanswered": "not checked for wrong answers, as no reference is expected to pass them",
        }
        counted = [
            f"{count(n, 'input')} {remarks[key]}"
            for key, n in sorted(self.counts.items())
            if self.references or key != "unanswered"
        ]
        return [*self._left_out, *self._reference_failures.values(), *counted]

    def _run(
        self,
        session: Session,
        problem: Problem,
        build: Build,
        case: Case,
        on_output: Callable[[Data], object] | None = None,
    ) -> Failure | None:
        result = run_case(session, problem, build, case)
        if isinstance(result, UncheckedRun):
            if on_output:
                on_output(result.output)
            if case.answer is None:
                return None
            result = check_output(session, problem, case, result, case.answer)
        self._judge_works = self._judge_works or result.verdict is Verdict.AC
        return Failure(case, build.program.name, result) if result.verdict.failed else None

    def _cross_check(self, session: Session, problem: Problem, case: Case) -> Failure | None:
        if not (asked := self._asked(case)):
            self._count("unanswered")
            return None
        return _failure_in(case, find_answer(session, problem, case, asked))

    def _asked(self, case: Case) -> dict[str, Build]:
        return {s.name: build for s, build in self.references if s.must_pass(case)}

    def _mean_cost_s(self, name: str, scale: int) -> float:
        spent_s, runs = self._costs.get((name, scale), (0.0, 1))
        return spent_s / runs

    def _validated(
        self, case: Case, problem: Problem, met: Sequence[str] = (), *, counted: bool = True
    ) -> Case | None:
        session = self._quick if _may_be_validated_warm(case) else self._exact
        try:
            return prepare_case(session, problem, case, met=met)
        except InvalidInput as error:
            if counted:
                self._count("invalid")
                self.rejection = self.rejection or _rejection(case, error)
            return None

    def _remembered(self, given: bytes, case: Case) -> Case:
        with self._lock:
            size = len(given) + data.size(case.answer or b"") + _CASE_OVERHEAD_BYTES
            if size <= self._room_bytes:
                self._cases[given], self._room_bytes = case, self._room_bytes - size
        return case

    def _count(self, what: str) -> None:
        with self._lock:
            self.counts[what] += 1

    def _note_failure(self, name: str, case: Case, result: CaseResult) -> None:
        notice = f"the reference {name} got {result.verdict} on {input_preview(case)}"
        self._reference_failures.setdefault(name, notice)


def _may_be_validated_warm(case: Case) -> bool:
    return data.size(case.data) < _LARGEST_TRIED_WARM_BYTES


def _agreeing(consensus: AgreedAnswer) -> tuple[str, ...]:
    if consensus.answer is None:
        return ()
    return tuple(name for name, result in consensus.results.items() if not result.verdict.failed)


def _same(one: Data | None, other: Data | None) -> bool:
    return one is other or (
        one is not None and other is not None and data.digest(one) == data.digest(other)
    )


def _rejection(case: Case, error: InvalidInput) -> str:
    reason = error.cause.removeprefix(f"case {case.name} is not valid input: ")
    reason = reason.replace(f"case {case.name} ", "it ", 1)
    ending, *said = reason.splitlines()
    telling = " ".join(line for line in said if not _TRACEBACK_FILLER.fullmatch(line))
    words = f"{ending}: {telling}" if telling else ending
    return f"{input_preview(case)} ({clip(' '.join(words.split()), 300)})"


def _unless_judge_failed(failure: Failure | None) -> Failure | None:
    if failure and failure.verdict is Verdict.JE:
        cause = f"{failure.result.message}\n    on the input {input_preview(failure.case)}"
        raise MachineError(cause, "mend the checker or the interactor")
    return failure


def _failure_in(case: Case, consensus: AgreedAnswer) -> Failure | None:
    for name, result in consensus.results.items():
        disputed = consensus.dispute and name in consensus.dispute.claims[-1].solutions
        if disputed or (result.verdict.failed and not consensus.dispute):
            return Failure(replace(case, answer=consensus.answer), name, result, consensus.dispute)
    return None


def input_preview(case: Case) -> str:
    """The start of its input, on one line and in quotes."""
    start = data.head(case.data, 200).decode(errors="replace").strip().replace("\n", " / ")
    return f"'{clip(start, 50)}'"
