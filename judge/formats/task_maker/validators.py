"""A task's validators. A case must pass that of each subtask which holds it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.errors import Place
from judge.formats.package import Package
from judge.formats.task_maker.plan import INPUT, Call, Plan
from judge.formats.task_maker.programs import TaskPrograms, Unrunnable
from judge.model.problem import Case
from judge.model.program import MIB, Limits, Program
from judge.model.task import Judging, JuryProgram

_LIMITS = Limits(time_s=60, memory_bytes=4096 * MIB, output_bytes=1024 * MIB)
"""task-maker sets none. Most validators are written in Python, and some print their input."""


def with_validators(
    package: Package, programs: TaskPrograms, plan: Plan, judging: Judging, cases: Sequence[Case]
) -> list[Case]:
    @cache
    def validator(stem: Path) -> Program | None:
        try:
            program = programs.tool(stem, "validator")
        except Unrunnable as error:
            path = (error.place or Place(stem)).path
            package.skip(path, error.cause, error.fix, kind="validator")
            return None
        if any(b"TM_SUBTASK" in data.read(each) for each in program.files.values()):
            cause = "not run, as it reads the subtask from the environment"
            package.skip(program.origin or stem, cause, "use its arguments", kind="validator")
            return None
        return program

    @cache
    def judged_with(calls: tuple[Call, ...]) -> Judging:
        validators = (
            JuryProgram(program, "cms", call.args, _LIMITS)
            for call in calls
            if (program := validator(call.program))
        )
        return replace(judging, validators=tuple(validators))

    by_case = _calls(programs, plan)
    for path in () if any(by_case) else programs.files_in("gen"):
        if path.name.lower().startswith("valid") and programs.language_of(path):
            fix = f"call it validator{path.suffix}"
            if plan.path.name == "cases.gen":
                fix = f"add ': VAL default gen/{path.name}' to cases.gen"
            package.skip(path, "not run", fix, kind="validator")
    return [
        replace(case, judging=judged_with(tuple(dict.fromkeys(calls))))
        for case, calls in zip(cases, by_case, strict=True)
    ]


def _calls(programs: TaskPrograms, plan: Plan) -> list[list[Call]]:
    """For each case, the calls that validate it."""
    usual = None
    if plan.path.name in ("GEN", "input"):
        usual = programs.find("gen/validator", "gen/valida")
    if not plan.subtasks:
        return [[Call(usual, (INPUT, "1"))] if usual else [] for _ in plan.cases]
    calls: list[list[Call]] = [[] for _ in plan.cases]
    members = plan.members()
    for number, subtask in enumerate(plan.subtasks, 1):
        if call := Call(usual, (INPUT, str(number))) if usual else subtask.validator:
            for case in members[subtask.name]:
                calls[case].append(call)
    return calls
