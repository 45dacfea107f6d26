"""The exit code for each kind of result. docs/verdicts.md lists their meanings."""

from collections.abc import Mapping

from judge.errors import JudgeError
from judge.model.results import Report

INTERRUPTED = 130


def of_report(report: Report) -> int:
    if any(grade.judge_failed for grade in report.grades):
        return 3
    if not report.ok:
        return of_errors(report.errors) or 1
    return 3 if report.all_skipped else 0


def of_errors(errors: Mapping[str, JudgeError]) -> int:
    return max((error.exit_code for error in errors.values()), default=0)
