"""The results that `Judge` returns, where they add to the types of the JSON reports."""

from msgspec.structs import asdict

from judge.model import results as model
from judge.report.json import as_text
from judge.report.json.run import CaseEntry, SolutionEntry, case_entry, solution_entry


class CaseResult(CaseEntry, frozen=True):
    """What a submitted program got on one case."""

    output: str = ""
    """For a failure, the start of what it printed."""
    stderr: str = ""
    """For a failure, or with `local`, the end of its standard error."""


class SubmitResult(SolutionEntry, frozen=True, kw_only=True):
    """What a submitted program got."""

    ok: bool
    """Whether it is AC on every case that was asked for, with full points."""
    max_score: float | None
    """None when scores have no upper bound."""
    cases: tuple[CaseResult, ...] = ()
    warnings: tuple[str, ...] = ()


def submit_result(result: model.ProblemResult, notices: list[str]) -> SubmitResult:
    """Converts the result of judging one program to its public form."""
    (grade,) = result.grades
    cases = tuple(
        CaseResult(**asdict(case_entry(c)), output=as_text(c.output), stderr=as_text(c.stderr))
        for c in grade.cases
    )
    disputes = (f"the references disagree on case {each.case}" for each in result.disputes)
    fields = asdict(solution_entry(grade))
    fields["cases"] = cases
    return SubmitResult(
        **fields,
        ok=result.ok and not grade.judge_failed,
        max_score=result.max_score if result.max_score != float("inf") else None,
        warnings=tuple(map(as_text, (*result.problem.warnings, *disputes, *notices))),
    )
