"""What decides a result, written out by name. Stored results are keyed on it.

This is the only place where the key meets the model. The names here are stored, by way of their
digest, so they stay as they are when the model's fields are renamed or regrouped. An empty fact
is no part of the key: word a new one so that it is empty for the problems that it leaves alone.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from judge import data
from judge.languages import Language
from judge.model.expectations import Group
from judge.model.problem import Case, Problem
from judge.model.program import Data, Limits, Program
from judge.model.score_tree import CaseScore, ScoreGroup
from judge.model.task import (
    Batch,
    Communication,
    Comparison,
    Function,
    Interactive,
    Judging,
    JuryProgram,
    MultiPass,
    NamedFiles,
    OutputOnly,
    Task,
    TwoSteps,
)


class Facts(dict[str, Any]):
    """Named values. A name that starts with `_` decides nothing: only `released_keys` reads it."""

    def deciding(self) -> Iterator[tuple[str, Any]]:
        for name, value in sorted(self.items()):
            is_empty = value is None or value is False or value in ("", (), [], {})
            if not is_empty and not name.startswith("_"):
                yield name, value


def digest_of(facts: object) -> str:
    """A digest of the deciding facts. Content counts by its bytes, and 2 is the same as 2.0."""
    shared: dict[int, str] = {}  # many cases may have one checker

    def plain(value: object) -> object:
        if isinstance(value, Facts):
            if id(value) not in shared:
                parts = [(name, plain(each)) for name, each in value.deciding()]
                shared[id(value)] = data.fingerprint(parts)
            return shared[id(value)]
        if isinstance(value, bytes | Path):
            return data.digest(value)
        if isinstance(value, dict):
            return sorted((str(name), plain(each)) for name, each in value.items())
        if isinstance(value, tuple | list):
            return [plain(each) for each in value]
        if isinstance(value, str):
            return str(value)
        return float(value) if type(value) is int else value

    return data.fingerprint(plain(facts))[:20]


def problem_facts(problem: Problem) -> Facts:
    """The facts of a prepared problem."""
    distinct = {id(each): each for each in map(problem.judging_of, problem.cases)}
    judgings = {identity: _judging(each) for identity, each in distinct.items()}
    tree = problem.stated_score_tree
    return Facts(
        cases=[_case(case, judgings[id(problem.judging_of(case))]) for case in problem.cases],
        groups=[_group(group) for group in problem.groups],
        score_tree=_score_part(tree) if tree else None,
        limits=limit_facts(problem.limits),
        judging=_judging(problem.judging),
        shared_files=problem.shared_files,
        renames_for_grader=bool(problem.shared_files) and problem.conventions.renames_for_grader,
        task_name=problem.conventions.task_name,
        python=problem.python,
        allowed_languages=sorted(problem.allowed_languages),
        code_bytes=problem.code_bytes,
        data_set_rules=problem.data_set_rules,
        _id=problem.id,
        _package=problem.conventions.groups_are_given,
    )


def language_facts(row: Language, libraries: list[Mapping[str, Data]], granted: list[str]) -> Facts:
    """`granted` are the digests of the other files that judge.yaml names for the language."""
    return Facts(
        compile=row.compile,
        run=row.run,
        syntax_check=row.syntax_check,
        env=row.env,
        time_multiplier=row.time_multiplier,
        readable=row.readable,
        libraries=libraries,
        granted=granted,
    )


def limit_facts(limits: Limits) -> Facts:
    return Facts(
        time_s=limits.time_s, memory_bytes=limits.memory_bytes, output_bytes=limits.output_bytes
    )


def _case(case: Case, judging: Facts) -> Facts:
    return Facts(
        name=case.name,
        input=case.data,
        answer=case.answer,
        groups=case.groups,
        judging=judging,
        args=case.args,
        files=case.files,
        _own_judging=case.judging is not None,
        _open=case.open,
    )


def _group(group: Group) -> Facts:
    return Facts(
        name=group.name,
        points=group.points,
        all_or_nothing=group.all_or_nothing,
        _includes=group.includes,
    )


def _judging(judging: Judging) -> Facts:
    return Facts(
        checkers=[_checker(each) for each in judging.checkers],
        _validators=[_checker(each) for each in judging.validators],
        **{"interactor": None, "max_passes": 1, "meters_talk": True} | _task(judging.task),
    )


def _task(task: Task) -> dict[str, object]:
    match task:
        case Batch():
            return {}
        case NamedFiles(input_file, output_file):
            return {"input_file": input_file, "output_file": output_file}
        case Function(name):
            return {"function": name}
        case MultiPass(max_passes):
            return {"max_passes": max_passes}
        case Interactive(interactor, max_passes, meters_talk):
            program = _checker(interactor)
            return {"interactor": program, "max_passes": max_passes, "meters_talk": meters_talk}
        case Communication():
            return {
                "manager": _checker(task.manager),
                "processes": task.processes,
                "streams": task.streams,
                "checked": task.checked,
                "opens_in_order": task.opens_in_order,
            }
        case TwoSteps():
            return {"two_steps": True}
        case OutputOnly(files):
            return {"output_only": True} | _task(files or Batch())


def _checker(checker: Comparison | JuryProgram) -> Facts:
    if isinstance(checker, JuryProgram):
        return Facts(
            program=_program(checker.program),
            protocol=checker.protocol,
            args=checker.args,
            limits=limit_facts(checker.limits),
        )
    return Facts(
        mode=checker.mode,
        ignore_case=checker.ignore_case,
        absolute_tolerance=checker.absolute_tolerance,
        relative_tolerance=checker.relative_tolerance,
        exact_integers=checker.tolerant and checker.exact_integers,
    )


def _program(program: Program) -> Facts:
    return Facts(
        language=program.language,
        files=program.files,
        sources=program.sources,
        main_class=program.main_class,
        home=program.home,
        optional_sources=program.optional_sources,
        absolute_files=program.absolute_files,
        standard=program.standard,
        older_standard=program.older_standard,
        called=program.called,
        refusal=program.refusal,
        local=program.local,
        defines=program.defines,
        cargo=program.cargo.files if program.cargo else None,
        _name=program.name,
    )


def _score_part(part: ScoreGroup | CaseScore) -> Facts:
    if isinstance(part, CaseScore):
        return Facts(
            case=part.case,
            accepted=part.accepted,
            rejected=part.rejected,
            from_checker=part.from_checker,
            threshold=part.threshold,
        )
    grader = part.grader
    return Facts(
        name=part.name,
        parts=[_score_part(each) for each in part.parts],
        combine=part.combine,
        verdict_mode=part.verdict_mode,
        accept_if_any=part.accept_if_any,
        stop_on_reject=part.stop_on_reject,
        last_only=part.last_only,
        grader=Facts(program=_program(grader.program), args=grader.args) if grader else None,
        requires=part.requires,
        rejected_scores=part.rejected_scores,
        judge_error_scores=part.judge_error_scores,
        score_range=part.score_range,
        digits=part.digits,
    )
