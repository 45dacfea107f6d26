"""Grading solutions: building them, running them on the cases and scoring the results."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judge.errors import MachineError
from judge.execute.builds import Build
from judge.execute.session import Session
from judge.execute.toolchain import MissingToolchain
from judge.grading.building import build_all, runnable
from judge.grading.case import judge_case
from judge.grading.expectations import needs_every_case, surprises
from judge.grading.prepare import PreparedProblem, prepare_problem
from judge.grading.schedule import SolutionRun, run_all_cases
from judge.grading.scoring import max_score, score
from judge.model.problem import Case, Problem, Solution
from judge.model.progress import OnProgress, ignore_progress
from judge.model.results import CaseResult, ExpectationFailure, Grade, ProblemResult
from judge.model.verdict import Verdict


def grade_problem(
    session: Session,
    problem: Problem,
    solutions: Sequence[Solution] | None = None,
    *,
    wanted: Callable[[Case], bool] = lambda _: True,
    run_all: bool = False,
    progress: OnProgress = ignore_progress,
) -> ProblemResult:
    """Judges `solutions`, by default the problem's own. Its references supply missing answers."""
    prepared = prepare_problem(session, problem, wanted, progress)
    chosen = problem.solutions if solutions is None else solutions
    return grade_prepared(session, prepared, chosen, run_all=run_all, progress=progress)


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
    builds = build_all(session, f"{problem.id}: compiling", solutions, progress)
    decisive = frozenset(group.name for group in problem.groups if group.all_or_nothing)
    solution_runs = {
        index: SolutionRun(
            solution.name,
            cases,
            _judging(prepared, solution, build),
            frozenset() if run_all or needs_every_case(solution) else decisive,
            first_failure,
        )
        for index, (solution, build) in enumerate(zip(solutions, builds, strict=True))
        if runnable(build)
    }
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
    warnings = (*problem.warnings, *(f"{g.solution.name}: {g.note}" for g in grades if g.note))
    return ProblemResult(
        replace(problem, cases=cases, warnings=warnings),
        max_score(problem),
        grades,
        prepared.disputes,
    )


def _judging(
    prepared: PreparedProblem, solution: Solution, build: Build
) -> Callable[[Session, Case], CaseResult]:
    problem = prepared.problem
    own = any(solution is reference for reference in problem.solutions)

    def judge(session: Session, case: Case) -> CaseResult:
        known = (
            own
            and session.policy.cache != "skip"
            and prepared.known.get((solution.name, case.name))
        )
        if known:
            return known
        if problem.lacks_answer(case):
            return CaseResult(case.name, Verdict.SKIP, "the references disagree on the answer")
        return judge_case(session, problem, build, case)

    return judge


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
        compiler_warnings=build.warnings if isinstance(build, Build) and failed else "",
    )
