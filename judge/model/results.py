"""What judging found. Strings and bytes here are raw: a report passes them through `visible`."""

from msgspec import Struct

from judge.errors import JudgeError, MachineError, Place
from judge.model.baseline import Changes, Failing
from judge.model.outcome import Outcome, Unused, decide
from judge.model.problem import JuryTestKind, Problem, Solution
from judge.model.scope import Scope
from judge.model.verdict import Verdict
from judge.text import visible


class Excerpt(Struct, frozen=True):
    """A few lines of an output around a difference, each cut to a showable length."""

    first_line: int
    lines: tuple[bytes, ...]
    marked: int
    """The index in `lines` of the line that differs; `len(lines)` if the output ended before."""
    column: int = 0
    """The byte offset of the difference in that line, as cut."""


class Remedy(Struct, frozen=True):
    """The looser comparison that would accept a whole output."""

    ignore_case: bool = False
    tolerance: float | None = None


class Difference(Struct, frozen=True):
    """Excerpts of the answer and the output where they first differ."""

    expected: Excerpt
    actual: Excerpt
    near_miss: bool = False
    """They differ in two numbers that are close, and no tolerance is set."""
    remedy: Remedy | None = None


class Message(Struct, frozen=True):
    """One turn of an interaction."""

    from_solution: bool
    content: bytes


class CaseResult(Struct, frozen=True):
    """The result of one solution on one case."""

    name: str
    verdict: Verdict
    message: str = ""
    cpu_s: float = 0.0
    wall_s: float = 0.0
    memory_bytes: int = 0
    cached: bool = False
    fraction: float | None = None
    """The share of the case's worth that a checker awarded, from 0 to 1."""
    points: float | None = None
    """The score that a checker awarded outright."""
    output: bytes = b""
    """The start of what the solution printed; kept for failures only."""
    stderr: bytes = b""
    """The end of its standard error; kept for failures, and for a program built as local."""
    difference: Difference | None = None
    transcript: tuple[Message, ...] = ()
    status: int | None = None
    """For a failure within the limits: the exit code, or the signal as a negative number."""
    warm: bool = False
    """The program was forked from a waiting interpreter."""
    note: str = ""
    """Something odd in the run that does not bear on its verdict."""
    has_output: bool = True
    """False if all that it printed went to a manager."""
    output_file: str = ""
    """The file that was judged, if its standard output was not."""


class GroupResult(Struct, frozen=True):
    """The verdict and score of one solution on one group."""

    name: str
    verdict: Verdict
    score: float


class ExpectationFailure(Struct, frozen=True):
    """One way in which a solution did not do as expected."""

    message: str
    case: str | None = None
    too_good: bool = False
    """It passed where it should have failed, so the cases may be too weak."""


class Grade(Struct, frozen=True):
    """The result of one solution on a whole problem."""

    solution: Solution
    verdict: Verdict
    score: float
    groups: tuple[GroupResult, ...]
    cases: tuple[CaseResult, ...]
    """One for each case of the problem, in the same order."""
    surprises: tuple[ExpectationFailure, ...] = ()
    message: str = ""
    """Why nothing ran: the compiler's words, or the toolchain that is missing."""
    toolchain: str = ""
    ran: bool = True
    """False if it could not be built; `message` then says why."""
    compiler_warnings: str = ""
    """Kept only if it failed a case."""
    case_points: tuple[float | None, ...] = ()
    """What each of `cases` earns by itself; None if it was not run."""
    partial: frozenset[str] = frozenset()
    """The cases that were accepted with less than their worth."""

    @property
    def as_expected(self) -> bool:
        return not self.surprises

    @property
    def surprising_case(self) -> str | None:
        """The first case on which the expectation failed."""
        return next((failure.case for failure in self.surprises if failure.case), None)

    @property
    def judge_failed(self) -> bool:
        return Verdict.JE in (self.verdict, *(case.verdict for case in self.cases))

    @property
    def skipped(self) -> bool:
        return all(case.verdict is Verdict.SKIP for case in self.cases)

    @property
    def first_failure(self) -> CaseResult | None:
        return next((case for case in self.cases if case.verdict.failed), None)

    @property
    def note(self) -> str:
        """The note of the first case that has one."""
        return next((f"on {case.name}, {case.note}" for case in self.cases if case.note), "")

    @property
    def slowest_s(self) -> float:
        return max((case.cpu_s for case in self.cases), default=0.0)

    @property
    def peak_memory_bytes(self) -> int:
        return max((case.memory_bytes for case in self.cases), default=0)


class Claim(Struct, frozen=True):
    """What some reference solutions printed for a case that has no stored answer."""

    solutions: tuple[str, ...]
    excerpt: Excerpt


class Dispute(Struct, frozen=True):
    """A case on which the references give different answers."""

    case: str
    claims: tuple[Claim, ...]


class JuryResult(Struct, frozen=True):
    """Whether a test of the validators or of the checker held."""

    case: str
    kind: JuryTestKind
    ok: bool
    message: str = ""
    place: Place | None = None
    input: bytes = b""
    output: bytes = b""
    """The start of the input and of the output; kept for failures only."""


class ProblemResult(Struct, frozen=True):
    """The grades of the solutions of one problem."""

    problem: Problem
    """The prepared problem, with the answers that the references agreed on and only the cases
    judged.
    """
    max_score: float
    grades: tuple[Grade, ...]
    disputes: tuple[Dispute, ...] = ()
    references: tuple[Grade, ...] = ()
    """Grades of references, judged only to compare submitted files with."""
    jury_tests: tuple[JuryResult, ...] = ()

    @property
    def jury_failures(self) -> list[JuryResult]:
        return [test for test in self.jury_tests if not test.ok]

    @property
    def failures(self) -> list[Failing]:
        id = visible(self.problem.id)
        return [
            *(
                Failing(id, "solution", visible(g.solution.name))
                for g in self.grades
                if g.surprises
            ),
            *(Failing(id, "dispute", visible(each.case)) for each in self.disputes),
            *(Failing(id, test.kind, visible(test.case)) for test in self.jury_failures),
        ]

    @property
    def failed(self) -> bool:
        return bool(self.failures)

    @property
    def judge_failed(self) -> bool:
        return any(grade.judge_failed for grade in self.grades)

    @property
    def outcome(self) -> Outcome:
        """The outcome of this problem alone."""
        unused = self.problem.unused
        return decide(failed=self.failed, judge_failed=self.judge_failed, unused=unused)


class Report(Struct, frozen=True):
    """The results of a whole run, over all its problems."""

    problems: tuple[ProblemResult, ...]
    sandbox: str
    """`landlock+seccomp`, `namespaces+seccomp` or `none`."""
    runner: str
    """`native` or `portable`."""
    elapsed_s: float = 0.0
    notices: tuple[str, ...] = ()
    scope: Scope = Scope()
    changes: Changes | None = None
    """The differences from the baseline, if one was given."""
    errors: dict[str, JudgeError] = {}
    """Why some problems could not be judged at all, by their ids."""
    unused: tuple[Unused, ...] = ()
    """The gaps that are not those of one of `problems`."""
    unwritten: tuple[JudgeError, ...] = ()
    """Why some of the reports that were asked for could not be written."""

    @property
    def grades(self) -> list[Grade]:
        return [grade for result in self.problems for grade in result.grades]

    @property
    def all_skipped(self) -> bool:
        """Whether there were solutions, and none of them could be judged here."""
        return bool(self.grades) and all(grade.skipped for grade in self.grades)

    @property
    def old_failures(self) -> frozenset[Failing]:
        return frozenset(self.changes.old_failures if self.changes else ())

    @property
    def new_failures(self) -> list[Failing]:
        """What fails the run. With `--only-regressions`, that is not all that fails."""
        old = self.old_failures
        return [each for result in self.problems for each in result.failures if each not in old]

    @property
    def failed(self) -> bool:
        return bool(self.new_failures or (self.changes and self.changes.regressions))

    @property
    def judge_failed(self) -> bool:
        return any(result.judge_failed for result in self.problems)

    @property
    def outcome(self) -> Outcome:
        errors = [*self.errors.values(), *self.unwritten]
        if self.all_skipped and not self.new_failures:
            errors.append(MachineError("no solution could be built on this machine"))
        return decide(
            failed=self.failed,
            judge_failed=self.judge_failed,
            errors=errors,
            unused=[*self.unused, *(gap for each in self.problems for gap in each.problem.unused)],
        )
