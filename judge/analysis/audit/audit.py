"""The whole audit: each check in turn, within its share of the time."""

import time

from msgspec.structs import replace

from judge import data
from judge.analysis.audit import cases, probes
from judge.analysis.audit.killing import Killing
from judge.analysis.audit.proving import Proving
from judge.analysis.audit.reference import Reference, candidates, fastest_reference
from judge.analysis.audit.time_range import Timing, time_findings
from judge.analysis.budget import Budget, settle_within
from judge.analysis.stress_inputs import inputs_for, starts_quickly
from judge.analysis.stress_oracle import Oracle
from judge.execute.session import Session
from judge.grading.case import needs_answer
from judge.model.audit import LEVELS, AuditReport, Finding, Mutation, Survivor, TimeRange
from judge.model.problem import Case, Problem
from judge.model.progress import OnProgress, Progress, ignore_progress
from judge.text import clip, count

_INPUTS_PER_SECOND = 15
"""Of the budget: a survivor that passes that many is left alone, so an audit may end early."""
_NATIVE_SPEEDUP = 10
_MORE_TIME = "allow more with --time"


def audit(
    session: Session,
    problem: Problem,
    time_s: float,
    *,
    seed: int = 0,
    solution: str | None = None,
    progress: OnProgress = ignore_progress,
) -> AuditReport:
    """An interrupt ends it early, with what has been found."""
    started_s = time.monotonic()
    # A run that has started may take a whole time limit.
    budget = Budget.of(time_s - min(problem.limits.time_s, time_s / 10))
    settled = settle_within(session, problem, budget, progress)
    answered = tuple(
        case
        for case in settled.problem.cases
        if case.answer is not None or not needs_answer(settled.problem.judging_of(case))
    )
    work = _Audit(session, replace(settled.problem, cases=answered), seed, progress)
    if settled.disputes:
        names = cases.listed([dispute.case for dispute in settled.disputes])
        message = f"the references disagree on {names}"
        work.findings.append(Finding("error", "reference", message, "`judge run` shows how"))
    work.findings += [*cases.lone_answers(problem, settled), *cases.duplicates(settled.problem)]
    interrupted = False
    try:
        work.check_bounds(settled.problem, budget.share(0.3))
        reference = work.choose(solution, budget.share(0.6))
        work.probe(reference, budget.share(0.25))
        work.time(budget.share(0.35 if reference else 1))
        if reference:
            work.mutate(reference, budget, round(time_s * _INPUTS_PER_SECOND))
    except KeyboardInterrupt:
        interrupted = True
        work.left_out.append("whatever came after the interrupt")
    mutation = work.sum_up()
    return AuditReport(
        problem_id=problem.id,
        cases=len(problem.cases),
        seed=seed,
        elapsed_s=time.monotonic() - started_s,
        mutation=mutation,
        time_range=work.time_range,
        findings=tuple(sorted(work.findings, key=_rank)),
        left_out=tuple(work.left_out),
        notices=tuple(work.oracle.notices() if work.oracle else ()),
        interrupted=interrupted,
    )


def _rank(finding: Finding) -> tuple[int, int]:
    kinds = ("reference", "hole", "checker", "time-limit", "bound", "answer", "duplicate")
    return LEVELS.index(finding.level), kinds.index(finding.kind)


class _Audit:
    def __init__(self, session: Session, problem: Problem, seed: int, progress: OnProgress) -> None:
        self.findings: list[Finding] = []
        self.left_out: list[str] = []
        self.time_range: TimeRange | None = None
        self.oracle: Oracle | None = None
        self._session, self._problem, self._seed, self._progress = session, problem, seed, progress
        self._reference: Reference | None = None
        self._killing: Killing | None = None
        self._proving: Proving | None = None

    def check_bounds(self, problem: Problem, budget: Budget) -> None:
        self._progress(Progress("reading the cases", 0, 0))
        if problem.spec is None:
            self.left_out.append(
                "stress-testing the survivors, and the bounds that cases reach, as there is no "
                "input spec; write one under `input:` in problem.yaml, or give --spec"
            )
        elif (found := cases.unreached_bounds(problem, budget)) is None:
            self.left_out.append(f"the bounds that cases reach; {_MORE_TIME}")
        else:
            self.findings += found

    def choose(self, name: str | None, budget: Budget) -> Reference | None:
        found: Reference | str = "no reference in Python, C or C++ is expected to pass every case"
        if not self._problem.cases:
            found = "no case has an answer"
        elif able := candidates(self._problem, name):
            found = fastest_reference(self._session, self._problem, able, budget, self._progress)
        if isinstance(found, str):
            self.left_out.append(f"mutants, as {found}")
            return None
        return found

    def probe(self, reference: Reference | None, budget: Budget) -> None:
        problem = self._problem
        if any(probes.has_jury(problem.judging_of(case)) for case in problem.cases):
            self._progress(Progress(f"probing the {self._role}", 0, 0))
            found = probes.jury_faults(self._session, problem, reference, budget)
            self.findings += found or ()
            if found is None:
                self.left_out.append(f"probing the {self._role}; {_MORE_TIME}")

    def time(self, budget: Budget) -> None:
        timing = Timing(self._session, self._problem, self._progress)
        self.time_range = timing.measure(budget)
        self.findings += [*timing.failures.values(), *time_findings(self.time_range)]
        if timing.unbuilt:
            names = cases.listed(sorted(timing.unbuilt))
            self.left_out.append(f"timing {names}, which cannot be built here")
        if not self.time_range.complete:
            self.left_out.append(f"some of the runs that bound the time limit; {_MORE_TIME}")

    def mutate(self, reference: Reference, budget: Budget, enough_inputs: int) -> None:
        problem, session, build = self._problem, self._session, reference.build
        self._reference = reference
        self._killing = killing = Killing(session, problem, reference, self._progress)
        killing.run(budget.share(0.55 if problem.spec else 1))
        if not killing.untried:
            killing.retry_stopped(budget.share(0.2 if problem.spec else 1))
        if problem.spec is None:
            return
        self.oracle = Oracle(session, problem, progress=self._progress)
        trials = inputs_for(problem, self._seed, [build])
        self._proving = Proving(self.oracle, build, killing.mutants, trials, self._progress)
        enough_inputs *= _NATIVE_SPEEDUP if starts_quickly([build]) else 1
        self._proving.add(killing.survivors)
        if killing.untried:
            self._proving.run(budget.share(0.4), enough_inputs // 5)
            killing.run(budget.share(0.6))
            self._proving.add(killing.survivors)
        self._proving.run(budget.share(0.88), enough_inputs)
        self._progress(Progress("choosing the cases to add", 0, 0))
        self._proving.drop_needless_inputs(budget)

    def sum_up(self) -> Mutation | None:
        """Adds the findings that come from the mutants."""
        reference, killing, proving = self._reference, self._killing, self._proving
        if reference is None or killing is None:
            return None
        mutation = Mutation(
            solution=reference.solution.name,
            file=reference.solution.program.sources[0],
            killed=len(killing.killed) + len(killing.stopped),
            untried=killing.untried,
        )
        if proving:
            proving.add(killing.survivors)
            holes, closing = tuple(proving.holes), tuple(proving.closing)
            mutation = replace(mutation, holes=holes, closing=closing)
            survivors = proving.survivors
            self._add_stress_findings(proving)
        else:
            survivors = [Survivor(mutant.change, 0) for mutant, _ in killing.survivors]
        if mutation.holes:
            passes = "passes" if len(mutation.holes) == 1 else "pass"
            message = f"{count(len(mutation.holes), 'wrong variant')} of {mutation.solution} "
            self.findings.append(Finding("error", "hole", f"{message}{passes} every case"))
        if killing.untried:
            self.left_out.append(f"{count(killing.untried, 'mutant')}; {_MORE_TIME}")
        if self._problem.spec and (unstressed := sum(not each.tried for each in survivors)):
            self.left_out.append(f"stress-testing {count(unstressed, 'survivor')}; {_MORE_TIME}")
        if killing.crash:
            self._add_crash(f"a mutant's output (on {killing.crash.name})", killing.crash.message)
        survivors.sort(key=lambda survivor: (survivor.change.line, survivor.change.after))
        return replace(mutation, survivors=tuple(survivors))

    @property
    def _role(self) -> str:
        return "interactor" if self._problem.judging.interactor else "checker"

    def _add_stress_findings(self, proving: Proving) -> None:
        fix = f"`judge stress {self._problem.id}` shrinks it"
        if self.oracle and (dispute := self.oracle.dispute):
            message = f"the references disagree on the valid input {_glimpse(dispute.case)}"
            self.findings.append(Finding("error", "reference", message, fix))
        elif failure := proving.original_failure:
            message = f"{failure.solution} gets {failure.verdict} on the valid input "
            self.findings.append(
                Finding("error", "reference", message + _glimpse(failure.case), fix)
            )
        if proving.crash:
            self._add_crash("a mutant's output", proving.crash)

    def _add_crash(self, on: str, message: str) -> None:
        if not any(f.kind == "checker" and " crashes " in f.message for f in self.findings):
            self.findings.append(probes.crash_finding(self._role, on, message))


def _glimpse(case: Case) -> str:
    start = data.head(case.data, 200).decode(errors="replace").strip().replace("\n", " / ")
    return f"'{clip(start, 60)}'"
