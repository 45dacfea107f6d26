"""Judging a problem's outputs in another way for one call: `--checker` and its kin."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.errors import InvalidInput, Place, suggest
from judge.formats.programs.read import read_program
from judge.formats.programs.testlib import only_records, testlib_protocol
from judge.languages import Language
from judge.model.problem import Problem
from judge.model.task import (
    PROTOCOLS,
    Batch,
    Communication,
    Comparison,
    Interactive,
    Judging,
    JuryProgram,
    MultiPass,
)


class JudgingFlags(Struct, frozen=True, kw_only=True):
    """What takes the place of `checker` and `interactor` in problem.yaml."""

    tolerance: float | None = None
    ignore_case: bool = False
    checker: Path | None = None
    interactor: Path | None = None
    protocol: str | None = None

    def __post_init__(self) -> None:
        tolerance, protocol = self.tolerance, self.protocol
        if not isinstance(tolerance, int | float | None):
            raise InvalidInput(f"the tolerance {tolerance!r:.60} is not a number", "1e-6 is usual")
        if tolerance is not None and not 0 <= tolerance <= 1:
            raise InvalidInput(f"--tolerance {tolerance:g} is not from 0 to 1", "1e-6 is usual")
        if protocol is not None and protocol not in PROTOCOLS:
            fix = suggest(str(protocol), PROTOCOLS)
            raise InvalidInput(f"there is no protocol {protocol!r:.60}", fix)
        if protocol and not self.files:
            raise InvalidInput("--protocol is that of a program", "add --checker or --interactor")

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.checker, self.interactor) if path]

    @property
    def words(self) -> list[str]:
        """The flags, for a command that is to be run again."""
        values = {
            "--tolerance": None if self.tolerance is None else f"{self.tolerance:g}",
            "--checker": self.checker,
            "--interactor": self.interactor,
            "--protocol": self.protocol,
        }
        words = [word for flag, value in values.items() if value for word in (flag, str(value))]
        return [*words, "--ignore-case"] if self.ignore_case else words

    def applied_to(self, problem: Problem, languages: Mapping[str, Language]) -> Problem:
        if not self.words:
            return problem
        checker = self._jury(self.checker, "--checker", problem, languages)
        interactor = self._jury(self.interactor, "--interactor", problem, languages)

        def changed(judging: Judging) -> Judging:
            if interactor:
                judging = _with_interactor(judging, interactor)
            if checker:
                judging = _with_checker(judging, checker)
            return self._loosened(judging, problem.id)

        cases = (replace(c, judging=c.judging and changed(c.judging)) for c in problem.cases)
        problem = replace(problem, judging=changed(problem.judging), cases=tuple(cases))
        return _with_jury_files(problem, self.files) if self.files else problem

    def solutions_among(self, paths: Sequence[Path]) -> list[Path]:
        """The paths but for the checker and the interactor, which a shell's `*.py` takes too."""
        jury = {path.resolve() for path in self.files}
        solutions = [path for path in paths if path.resolve() not in jury]
        if paths and not solutions:
            cause = "this file cannot be both the jury's program and a solution"
            raise InvalidInput(cause, "name the solution's own file", Place(paths[0]))
        return solutions

    def _jury(
        self, path: Path | None, flag: str, problem: Problem, languages: Mapping[str, Language]
    ) -> JuryProgram | None:
        if path is None:
            return None
        program = read_program(path.absolute(), languages, jury=True)
        protocol = next((p for p in PROTOCOLS if p == self.protocol), testlib_protocol(program))
        if protocol is None:
            # The protocols read the same exit codes differently, so none can be a default.
            fix = (
                "add --protocol testlib if it takes INPUT OUTPUT ANSWER and exits with 0 to "
                "accept, icpc if it exits with 42, or cms if it prints a score"
            )
            raise InvalidInput(f"{flag} {path.name} needs a protocol", fix)
        return JuryProgram(problem.constants.fill_program(program), protocol)

    def _loosened(self, judging: Judging, problem_id: str) -> Judging:
        if self.tolerance is None and not self.ignore_case:
            return judging
        if judging.output_programs:
            cause = f"{problem_id} is judged by {judging.output_programs[-1].program.name}"
            flag = "--ignore-case" if self.ignore_case else "--tolerance"
            raise InvalidInput(cause, f"leave out {flag}")
        if self.ignore_case:
            judging = judging.comparing(ignore_case=True)
        if (error := self.tolerance) is None:
            return judging
        return judging.comparing(
            exact_integers=True, absolute_tolerance=error, relative_tolerance=error
        )


def _with_interactor(judging: Judging, interactor: JuryProgram) -> Judging:
    """The problem's own checker stays only where the interactor does not decide alone."""
    task = judging.task
    from judge.formats.yaml.checkers import check_interactor

    check_interactor(interactor)
    checkers = (judging.checkers or (Comparison(),)) if only_records(interactor) else ()
    if isinstance(task, Batch):
        return replace(judging, checkers=checkers, task=Interactive(interactor))
    if not isinstance(task, Interactive):
        cause = f"--interactor cannot go with the problem's `{task.key}`"
        raise InvalidInput(cause, "leave it out")
    _require_passes(task.max_passes, interactor)
    task = replace(task, interactor=interactor)
    if task.leaves_output:
        checkers = judging.checkers or checkers
    return replace(judging, checkers=checkers, task=task)


def _with_checker(judging: Judging, checker: JuryProgram) -> Judging:
    task = judging.task
    if isinstance(task, MultiPass):
        _require_passes(task.max_passes, checker)
    elif isinstance(task, Interactive | Communication) and not task.leaves_output:
        cause = f"the {task.role} gives the verdict itself, so the checker would never run"
        raise InvalidInput(cause, "leave out --checker")
    return replace(judging, checkers=(checker,))


def _require_passes(max_passes: int, jury: JuryProgram) -> None:
    if max_passes > 1 and jury.protocol != "icpc":
        cause = f"{jury.program.name} cannot ask for this problem's second pass"
        raise InvalidInput(cause, "only a program of --protocol icpc can")


def _with_jury_files(problem: Problem, paths: list[Path]) -> Problem:
    """The problem, in which these files are no solutions, and are tried before they are trusted."""
    real = {path.resolve() for path in paths}
    solutions = (
        each
        for each in problem.solutions
        if not (each.program.origin and each.program.origin.resolve() in real)
    )
    # An interactor may need no answer.
    usable = {case.name: case for case in problem.unanswered if not problem.lacks_answer(case)}
    unused = (
        gap
        for gap in problem.unused
        if gap.case not in usable and not (gap.paths and real >= {Path(p) for p in gap.paths})
    )
    return replace(
        problem,
        cases=(*problem.cases, *usable.values()),
        unanswered=tuple(case for case in problem.unanswered if case.name not in usable),
        solutions=tuple(solutions),
        unused=tuple(unused),
        conventions=replace(problem.conventions, tries_checker=True),
    )
