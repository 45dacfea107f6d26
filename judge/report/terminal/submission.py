"""What `submit` adds to the terminal report: points by group, and figures beside the references."""

import math

from judge.model.results import Grade, ProblemResult, Report
from judge.model.verdict import Verdict
from judge.report.headline import out_of
from judge.report.terminal.layout import VERDICT_COLOURS, Screen, aligned, column_widths
from judge.report.terminal.run import SummaryLine
from judge.text import byte_size, count, duration, visible


def render_submission(result: ProblemResult, screen: Screen, *, scored: bool) -> str:
    ran = [grade for grade in result.grades if grade.ran]
    sections = [_groups(result, grade, screen) for grade in ran if scored and len(grade.groups) > 1]
    if ran and result.references:
        sections.append(_beside(ran, result.references, screen))
    return "".join("\n".join(lines) + "\n\n" for lines in sections)


def submission_outcome(report: Report) -> list[SummaryLine]:
    """The closing lines of `submit`: one for each file, then disputes and regressions."""
    (result,) = report.problems
    lines = []
    for grade in result.grades:
        line = f"{grade.solution.name}: {grade.verdict}"
        if (failure := grade.first_failure) and grade.ran:
            line += f" on {failure.name}"
        if report.scope.every_case:
            line += f", {out_of(grade.score, result.max_score)} points"
        elif grade.verdict is Verdict.AC:
            line += (
                f" on {count(len(grade.cases), 'sample' if report.scope.samples_only else 'case')}"
            )
        lines.append(SummaryLine(grade.as_expected and grade.verdict is Verdict.AC, visible(line)))
    if result.disputes:
        disputes = count(len(result.disputes), "case")
        lines.append(SummaryLine(False, f"the references disagree on {disputes}"))
    if report.changes and report.changes.regressions:
        lines.append(SummaryLine(False, count(len(report.changes.regressions), "regression")))
    return lines


def _groups(result: ProblemResult, grade: Grade, screen: Screen) -> list[str]:
    worth = {group.name: group.points for group in result.problem.groups}
    rows = [[grade.solution.name, "", "points", "passed"]]
    for group in grade.groups:
        pairs = zip(result.problem.cases, grade.cases, strict=True)
        held = [each.verdict for case, each in pairs if group.name in case.groups]
        score = out_of(group.score, worth.get(group.name, math.inf))
        rows.append([group.name, group.verdict, score, f"{held.count(Verdict.AC)}/{len(held)}"])
    return _table(rows, screen)


def _beside(grades: list[Grade], references: tuple[Grade, ...], screen: Screen) -> list[str]:
    def row(name: str, grade: Grade) -> list[str]:
        return [name, grade.verdict, duration(grade.slowest_s), byte_size(grade.peak_memory_bytes)]

    rows = [["beside the references", "", "slowest", "memory"]]
    rows += [row(grade.solution.name, grade) for grade in grades]
    rows += [row(f"{grade.solution.name} (reference)", grade) for grade in references]
    return _table(rows, screen)


def _table(rows: list[list[str]], screen: Screen) -> list[str]:
    """A header, then rows of a name, a verdict and figures."""
    rows = [list(map(visible, row)) for row in rows]
    widths = column_widths(rows)
    widths[0] = min(widths[0], screen.width - sum(widths[1:]) - 2 * len(widths))
    lines = []
    for row in rows:
        name, verdict, *figures = aligned(row, widths, "<<>")
        colours = [VERDICT_COLOURS[Verdict(row[1])]] if row[1] else []
        lines.append("  " + "  ".join([name, screen.paint(verdict, *colours), *figures]))
    return [screen.paint(lines[0], "dim"), *lines[1:]]
