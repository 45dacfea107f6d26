"""Putting an export together."""

import math
import uuid
from typing import NamedTuple

from judge.errors import Place
from judge.formats.export import programs, testdata
from judge.formats.export.files import MARK, Files, yaml_bytes
from judge.formats.export.statement import statement_files
from judge.formats.export.submissions import submission_files
from judge.formats.included import needs_cpython
from judge.formats.package import unsupported
from judge.model.problem import Problem
from judge.model.program import MIB
from judge.model.results import ProblemResult
from judge.model.verdict import Verdict
from judge.text import duration

_USUAL_MULTIPLIER = 5


class Export(NamedTuple):
    files: Files
    solutions: int
    notes: list[str]


def check_exportable(problem: Problem, *, legacy: bool) -> None:
    """Refuses what the package could not say, before anything is judged."""
    place, judging = Place(problem.folder), problem.judging
    if legacy and judging.max_passes > 1:
        raise unsupported("multi-pass problems in the legacy format", place, "add --format 2025-09")
    if problem.shared_files or any(
        case.args
        or case.files
        or problem.judging_of(case).checkers != judging.checkers
        or problem.judging_of(case).interactor != judging.interactor
        for case in problem.cases
    ):
        feature = "exporting included files, or cases with settings of their own"
        raise unsupported(feature, place, "use the package that it was read from")


def export(result: ProblemResult, *, legacy: bool) -> Export:
    """`result` holds every case, with its answer, and every solution."""
    problem, judging = result.problem, result.problem.judging
    awarded = any(
        case.points is not None or case.fraction not in (None, 1)
        for grade in result.grades
        for case in grade.cases
    )
    partial = awarded or programs.gives_partial_scores(judging)
    scored = partial or len(problem.groups) > 1 or result.max_score != 100
    secret = testdata.subtasks(problem, scored=scored)
    samples = any(case.sample for case in problem.cases)
    flags = programs.default_flags(judging)
    title = problem.title or problem.id
    notes: list[str] = []

    files = testdata.case_files(problem, secret)
    files |= statement_files(problem, title, legacy=legacy)
    files |= programs.input_validators(problem, legacy=legacy)
    submissions, solutions = submission_files(result, secret, notes, legacy=legacy, scored=scored)
    files |= submissions
    if flags is None:
        path = "output_validators/validator" if legacy else "output_validator"
        files |= programs.output_validator(judging, path, legacy=legacy, partial=partial)
    if not problem.spec and not judging.validators:
        notes.append("there is no input spec, so the package's validator accepts any input")

    jury = [each.program for each in judging.programs]
    notes += [
        f"{program.name} uses `match` or NumPy, which the PyPy of problemtools may lack"
        for program in (*jury, *(solution.program for solution in problem.solutions))
        if needs_cpython(program)
    ]
    if problem.python == "python" and any(
        s.program.language == "python" for s in problem.solutions
    ):
        notes.append(
            "the format runs Python on PyPy, which is faster and takes more memory; "
            "judging the package shows whether that changes a verdict"
        )
    # The same problem keeps its uuid, so that a second upload updates the first.
    identity = str(uuid.uuid5(uuid.NAMESPACE_URL, f"judge:{problem.id}:{title}"))
    limits: dict[str, object] = {
        "memory": math.ceil(problem.limits.memory_bytes / MIB),
        "output": math.ceil(problem.limits.output_bytes / MIB),
    }
    settings: dict[str, object] = {"name": title, "uuid": identity}
    time_s = problem.limits.time_s
    if legacy:
        settings["type"] = "scoring" if scored else "pass-fail"
        if flags is None:
            extras = ["interactive"] * bool(judging.interactor) + ["score"] * partial
            settings["validation"] = " ".join(["custom", *extras])
        elif flags:
            settings["validator_flags"] = " ".join(flags)
        if scored:
            settings["grading"] = {"show_test_data_groups": True}
            files |= testdata.legacy_scoring(secret, samples=samples, partial=partial)
        limits["time_multiplier"] = _multiplier(result)
        files[".timelimit"] = f"{time_s:g}\n".encode()
        files["domjudge-problem.ini"] = f"timelimit='{time_s:g}'\n".encode()
        notes.append(
            f"DOMjudge reads the time limit of {duration(time_s)}; problemtools derives its own "
            f"unless it is run with -t {time_s:g}"
        )
    else:
        kinds = ["scoring" if scored else "pass-fail"] + ["interactive"] * bool(judging.interactor)
        if judging.max_passes > 1:
            kinds.append("multi-pass")
            limits["validation_passes"] = judging.max_passes
        settings = {"problem_format_version": "2025-09", **settings, "type": kinds}
        limits |= {"time_limit": time_s} | ({"time_resolution": time_s} if time_s % 1 else {})
        files |= testdata.current_settings(
            secret, flags or [], samples=samples, scored=scored, partial=partial
        )
    files["problem.yaml"] = MARK.encode() + yaml_bytes(settings | {"limits": limits})
    return Export(files, solutions, notes)


def _multiplier(result: ProblemResult) -> float:
    """The usual one, unless that would derive a limit above the problem's."""
    times = [grade.slowest_s for grade in result.grades if grade.verdict is Verdict.AC]
    room = result.problem.limits.time_s / max([*times, 0.001])
    return min(_USUAL_MULTIPLIER, max(math.floor(room * 10) / 10, 1))
