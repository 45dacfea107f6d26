"""Grading solutions: building them, running them on the cases and scoring the results."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute.builds import Build
from judge.execute.run import Run
from judge.execute.session import Session
from judge.execute.toolchain import MissingToolchain
from judge.grading.building import build_all, runnable
from judge.grading.case import judge_case, run_ahead
from judge.grading.expectations import needs_every_case, surprises
from judge.grading.prepare import PreparedProblem, prepare_problem
from judge.grading.prompts import with_prompt_named
from judge.grading.schedule import SolutionRun, run_all_cases
from judge.grading.scoring import case_points, max_score, score, short_of_full_marks
from judge.model.outcome import Unused
from judge.model.problem import Case, Problem, Solution
from judge.model.progress import OnProgress, ignore_progress
from judge.model.results import CaseResult, ExpectationFailure, Grade, ProblemResult
from judge.model.verdict import Verdict
from judge.text import listed


def grade_problem(
    session: Session,
    problem: Problem,
    solutions: Sequence[Solution] | None = None,
    *,
    run_all: bool = False,
    progress: OnProgress = ignore_progress,
) -> ProblemResult:
    """Judges `solutions`, by default the problem's own. Its references supply missing answers."""
    chosen = problem.solutions if solutions is None else solutions
    prepared = prepare_problem(
        session, problem, progress=progress, judged=judged_whole(problem, chosen)
    )
    return grade_prepared(session, prepared, chosen, run_all=run_all, progress=progress)


def judged_whole(problem: Problem, chosen: Sequence[Solution]) -> set[str]:
    """The names of the problem's own solutions among those to be judged on every case."""
    return {own.name for own in problem.solutions if any(own is each for each in chosen)}


def grade_prepared(
    session: Session,
    prepared: PreparedProblem,
    solutions: Sequence[Solution],
    *,
    run_all: bool = False,
    first_failure: bool = False,
    progress: OnProgress = ignore_progress,
) -> ProblemResult:
    problem = prepared.problem
    cases = tuple(case for case in problem.cases if case.name in prepared.wanted)
    admitted = [_admitted(problem, solution) for solution in solutions]
    builds = build_all(session, f"{problem.id}: compiling", admitted, progress)
    decisive = frozenset(group.name for group in problem.groups if group.all_or_nothing)
    solution_runs = {}
    for index, (solution, build) in enumerate(zip(solutions, builds, strict=True)):
        if runnable(build):
            judging = _Judging(session, prepared, solution, build)
            skippable = frozenset() if run_all or needs_every_case(solution) else decisive
            solution_runs[index] = SolutionRun(
                solution.name, cases, judging.judge, skippable, first_failure, judging.run_ahead
            )
    run_all_cases(
        session, f"{problem.id}: judging", list(solution_runs.values()), len(cases), progress
    )
    grades = tuple(
        _grade(
            session,
            prepared,
            solution,
            build,
            solution_runs[index].results() if index in solution_runs else None,
            cases,
        )
        for index, (solution, build) in enumerate(zip(solutions, builds, strict=True))
    )
    warnings = [f"{grade.solution.name}: {grade.note}" for grade in grades if grade.note]
    lacks_pypy = problem.conventions.assumes_pypy and problem.python == "python"
    if lacks_pypy and any(map(_slow_python, grades)):
        warnings.append("PyPy is not installed, and the time limit is meant for it")
    unused = _missing_toolchains(solutions, builds)
    return ProblemResult(
        replace(
            problem,
            cases=cases,
            warnings=(*problem.warnings, *warnings),
            unused=(*problem.unused, *unused),
        ),
        max_score(problem),
        grades,
        prepared.disputes,
    )


def _admitted(problem: Problem, solution: Solution) -> Solution:
    """The solution, made to fail to build if the problem forbids its language or its size."""
    program, refusal = solution.program, ""
    language = "python" if program.language == "pypy" else program.language
    if problem.allowed_languages and language not in problem.allowed_languages:
        refusal = f"this problem takes only solutions in {', '.join(problem.allowed_languages)}"
    elif problem.code_bytes:
        shared = problem.shared_files.get(language, problem.shared_files.get("default", {}))
        own = (
            each for name, each in program.files.items() if program.from_home(name) not in shared
        )
        if (size := sum(map(data.size, own))) > problem.code_bytes:
            refusal = f"its source has {size:,} bytes, and the limit is {problem.code_bytes:,}"
    return replace(solution, program=replace(program, refusal=refusal)) if refusal else solution


def _slow_python(grade: Grade) -> bool:
    timed_out = any(case.verdict is Verdict.TLE for case in grade.cases)
    return timed_out and grade.solution.program.language == "python"


def _missing_toolchains(
    solutions: Sequence[Solution], builds: Sequence[Build | MachineError]
) -> Iterator[Unused]:
    """A gap for each language whose solutions cannot be built here."""
    skipped: dict[str, list[tuple[Solution, MissingToolchain]]] = {}
    for solution, build in zip(solutions, builds, strict=True):
        if isinstance(build, MissingToolchain):
            skipped.setdefault(solution.program.language, []).append((solution, build))
    for language, pairs in skipped.items():
        names, error = listed([solution.name for solution, _ in pairs]), pairs[0][1]
        paths = tuple(os.path.abspath(each.program.origin or each.name) for each, _ in pairs)
        yield Unused(language, f"{names}: {error.cause}", error.fix, paths=paths, machine=True)


class _Judging:
    """Judges one solution's cases, but for those whose results are known."""

    def __init__(
        self, session: Session, prepared: PreparedProblem, solution: Solution, build: Build
    ) -> None:
        self._problem, self._build, self._name = prepared.problem, build, solution.name
        own = any(solution is reference for reference in self._problem.solutions)
        self._known = prepared.known if own and session.policy.cache != "skip" else {}
        self._made: dict[str, Run] = {}
        self._failures = None
        # Cached runs, or cases side by side, would not show which failure came first.
        if session.policy.inline and session.policy.cache == "skip":
            from judge.grading.warm_failures import WarmFailures

            self._failures = WarmFailures(build)

    def judge(self, session: Session, case: Case) -> CaseResult:
        problem, build = self._problem, self._build
        result = self._known.get((self._name, case.name))
        if not result and problem.lacks_answer(case):
            return CaseResult(case.name, Verdict.SKIP, "the references disagree on the answer")
        made = self._made.pop(case.name, None)
        result = result or judge_case(session, problem, build, case, self._failures, made)
        return with_prompt_named(result, case, build.program, build.language)

    def run_ahead(self, session: Session, cases: Sequence[Case]) -> int:
        runs = run_ahead(session, self._problem, self._build, takewhile(self._needs_run, cases))
        self._made.update(zip((case.name for case in cases), runs, strict=False))
        return len(runs)

    def _needs_run(self, case: Case) -> bool:
        return (self._name, case.name) not in self._known and not self._problem.lacks_answer(case)


def _unbuilt(build: Build | MachineError) -> tuple[Verdict, str]:
    if isinstance(build, Build):
        return Verdict.CE, build.error
    return Verdict.SKIP if isinstance(build, MissingToolchain) else Verdict.JE, str(build)


def _grade(
    session: Session,
    prepared: PreparedProblem,
    solution: Solution,
    build: Build | MachineError,
    results: list[CaseResult] | None,
    cases: Sequence[Case],
) -> Grade:
    problem, message = prepared.problem, ""
    if results is None:
        verdict, message = _unbuilt(build)
        results = [
            CaseResult(c.name, verdict, message[: 200 if at else None])
            for at, c in enumerate(cases)
        ]
    by_name = {result.name: result for result in results}
    everything = [by_name.get(c.name) or CaseResult(c.name, Verdict.SKIP) for c in problem.cases]
    scored = score(session, problem, everything)
    complete = (
        len(cases) == len(problem.cases) and not prepared.disputes and isinstance(build, Build)
    )
    found = surprises(problem, solution, everything, scored, complete=complete)
    broken = next((result for result in results if result.verdict is Verdict.JE), None)
    if broken and all(failure.case != broken.name for failure in found):
        found = (ExpectationFailure("it could not be judged", broken.name), *found)
    verdict = scored.verdict
    if verdict is Verdict.SKIP and results and all(r.verdict is Verdict.AC for r in results):
        verdict = Verdict.AC  # on the cases that were asked for
    failed = any(result.verdict.failed for result in results)
    earned = case_points(problem.score_tree(), by_name)
    is_scored = any(each.fraction is not None or each.points is not None for each in results)
    partial = dict(short_of_full_marks(problem.score_tree(), by_name)) if is_scored else {}
    toolchain = build.toolchain.version if isinstance(build, Build) else ""
    return Grade(
        solution,
        verdict,
        scored.total,
        scored.groups,
        tuple(results),
        found,
        message,
        toolchain,
        ran=runnable(build),
        case_points=tuple(earned.get(result.name) for result in results),
        partial=frozenset(partial),
        compiler_warnings=build.warnings if isinstance(build, Build) and failed else "",
    )
