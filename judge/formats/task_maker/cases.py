"""A task's cases: the stored ones if they are complete and current, or else new ones."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.cms import GENERATOR_TIME_S
from judge.formats.freshness import changed_since
from judge.formats.package import NoTestData, Package
from judge.formats.task_maker.cases_gen import read_cases_gen
from judge.formats.task_maker.gen_file import read_gen
from judge.formats.task_maker.gen_toml import read_gen_toml
from judge.formats.task_maker.plan import MAX_CASES, Call, ListedCase, Plan
from judge.formats.task_maker.programs import STATEMENT_FOLDERS, TaskPrograms, Unrunnable
from judge.formats.task_maker.settings import TOML, Settings
from judge.model.problem import Case, Generated, JuryTest
from judge.model.program import Data, Program

_SAMPLE_SET = re.compile(r"(?i)(?:examples?|samples?|esemp[io]o?)\d*")


def case_name(number: int) -> str:
    return f"{number:03}"


def read_plan(package: Package, settings: Settings, programs: TaskPrograms) -> Plan:
    folder = package.root / "gen"
    if settings.path.name == TOML:
        plan = read_gen_toml(package, folder / "gen.toml")
    elif os.path.lexists(folder / "cases.gen"):
        plan = read_cases_gen(package, folder / "cases.gen")
    elif os.path.lexists(folder / "GEN"):
        generator = programs.find("gen/generator", "gen/generatore") or folder / "generator"
        plan = read_gen(package, folder / "GEN", generator, read_by_cms=settings.read_by_cms)
    else:
        plan = Plan(package.root / "input")
    if not plan.cases:
        _add_stored(package, plan, settings.integer("n_input", 0, 0, MAX_CASES))
    if not plan.cases:
        fix = "list some in gen/GEN, or store them as input/input0.txt and so on"
        raise NoTestData("this task has no cases", fix, Place(package.root))
    return plan


def _add_stored(package: Package, plan: Plan, stated: int) -> None:
    for number in range(stated or MAX_CASES):
        path = _stored(package, "input", number)
        if not stated and not os.path.lexists(path):
            return
        plan.add(path, Place(path))


def _stored(package: Package, kind: str, number: int) -> Path:
    return package.root / kind / f"{kind}{number}.txt"


def read_cases(package: Package, plan: Plan, programs: TaskPrograms) -> list[Case]:
    inputs = [_stored(package, "input", number) for number in range(len(plan.cases))]
    outputs = [_stored(package, "output", number) for number in range(len(plan.cases))]
    fresh = _generated_inputs(package, plan, programs, inputs)
    if fresh:
        package.pass_over([*inputs, *outputs])
    samples = {n for each in plan.sets if _SAMPLE_SET.fullmatch(each.name) for n in each.cases}
    return [
        Case(
            case_name(number),
            fresh[number] if fresh else package.file(inputs[number]),
            None if fresh else package.optional(outputs[number]),
            sample=number in samples or _is_shown(package, listed),
            place=listed.place,
        )
        for number, listed in enumerate(plan.cases)
    ]


def _generated_inputs(
    package: Package, plan: Plan, programs: TaskPrograms, stored: Sequence[Path]
) -> list[Data | Generated]:
    """The inputs as the plan gives them; none if the stored ones stand."""

    @cache
    def generator(path: Path) -> Program:
        calls = (each.source for each in plan.cases if isinstance(each.source, Call))
        words = {word for call in calls if call.program == path for word in call.args}
        return programs.with_named_files(programs.tool(path, "generator"), words)

    def made(listed: ListedCase) -> Data | Generated:
        if isinstance(listed.source, Call):
            program, args = generator(listed.source.program), listed.source.args
            return Generated(program, args, time_s=GENERATOR_TIME_S)
        if not os.path.lexists(listed.source):
            cause = f"there is no file {os.path.relpath(listed.source, package.root)}"
            raise Unrunnable(cause, "restore it, or mend the path", listed.place)
        return package.file(listed.source)

    if [each.source for each in plan.cases] == list(stored):
        return []
    missing = [path for path in stored if not os.path.isfile(path)]
    if not missing and not _is_outdated(programs, plan, stored):
        return []
    try:
        inputs = list(map(made, plan.cases))
    except Unrunnable as error:
        if not missing:
            return []
        if len(missing) == len(stored):
            raise
        cause = f"this input is missing, and cannot be generated: {error.cause}"
        raise InvalidInput(cause, f"restore it, or {error.fix}", Place(missing[0])) from error
    if len(missing) < len(stored):
        package.warn(stored[0].parent, "it is out of date, so the cases are generated", aside=True)
    return inputs


def _is_outdated(programs: TaskPrograms, plan: Plan, stored: Sequence[Path]) -> bool:
    """Whether something that the inputs come from has changed since they were stored."""
    copied = [
        (listed.source, path)
        for listed, path in zip(plan.cases, stored, strict=True)
        if isinstance(listed.source, Path) and os.path.isfile(listed.source)
    ]
    sources = [path for path in programs.files_in("gen") if not path.name.startswith("valid")]
    try:
        differs = any(data.digest(source) != data.digest(path) for source, path in copied)
        return differs or changed_since(stored, sources)
    except OSError as error:
        cause = f"cannot read the file: {error.strerror}"
        raise InvalidInput(cause, "check its permissions", Place(Path(error.filename))) from error


def _is_shown(package: Package, listed: ListedCase) -> bool:
    """Whether it is a copy of an input that the statement shows."""
    homes = [package.root / name for name in STATEMENT_FOLDERS]
    return isinstance(listed.source, Path) and listed.source.parent in homes


def shown_outputs(package: Package, plan: Plan, cases: Sequence[Case]) -> Iterator[JuryTest]:
    """The outputs that the statement shows for its samples, which the checker must accept."""
    for listed, case in zip(plan.cases, cases, strict=True):
        if isinstance(listed.source, Path) and _is_shown(package, listed):
            before, found, after = listed.source.name.rpartition("input")
            path = listed.source.with_name(f"{before}output{after}")
            if found and os.path.isfile(path):
                yield JuryTest("accept", case, package.file(path), Place(path))
