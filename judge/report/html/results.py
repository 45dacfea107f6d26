"""The page of `run --html` and `submit --html`."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from judge.model.results import CaseResult, Grade, ProblemResult, Report
from judge.model.sample import judged_samples
from judge.model.verdict import Verdict
from judge.report.axes import Dot, LogAxis, dots, memory_axis, time_axis
from judge.report.headline import advice, describe, headline
from judge.report.html.cells import cell_data, preview
from judge.report.html.page import render_page
from judge.report.html.statement import render_statement


class Strip(NamedTuple):
    """One solution's row of a plot."""

    name: str
    dots: list[Dot]
    peak: float


class StripPlot(NamedTuple):
    """A plot of time or of memory, with a row for each solution and a dot for each case."""

    title: str
    axis: LogAxis
    limit: float
    strips: list[Strip]


def render_html(report: Report) -> str:
    return render_page(
        "results.html",
        styles=["samples.css", "results.css"],
        script="results.js",
        report=report,
        outcome=report.outcome,
        describe=describe,
        advice=advice,
        headline=headline(report),
        regressed={each.problem for each in report.changes.regressions} if report.changes else (),
        cell_data=cell_data,
        inf=math.inf,
        matrix_row=_matrix_row,
        plots=_plots,
        preview=preview,
        rejected_solutions=rejected_solutions,
        judged_samples=judged_samples,
        statement=render_statement,
        sufficient_cases=sufficient_cases,
    )


def _matrix_row(result: ProblemResult, row: int) -> Markup:
    """One solution's cells as HTML. A template would take seconds over tens of thousands."""
    grade = result.grades[row]
    unexpected = {surprise.case for surprise in grade.surprises}
    cells = []
    for case in grade.cases:
        style = str(case.verdict)
        if case.verdict is Verdict.AC and case.cpu_s > result.problem.limits.time_s / 2:
            style += " slow"
        if case.name in grade.partial:
            style += " partial"
        if case.name in unexpected:
            style += " unexpected"
        cells.append(f'<td class="{style}">{case.verdict}</td>')
    return Markup("".join(cells))


def _plots(result: ProblemResult) -> list[StripPlot]:
    limits = result.problem.limits
    plots = [
        _plot(result, "CPU time", lambda case: case.cpu_s, limits.time_s, time_axis),
        _plot(result, "Memory", lambda case: case.memory_bytes, limits.memory_bytes, memory_axis),
    ]
    return [plot for plot in plots if plot.strips]


def _plot(
    result: ProblemResult,
    title: str,
    measure: Callable[[CaseResult], float],
    limit: float,
    axis_over: Callable[[list[float]], LogAxis],
) -> StripPlot:
    rows = []
    named = [(grade.solution.name, grade) for grade in result.grades]
    named += [(f"{grade.solution.name} (reference)", grade) for grade in result.references]
    for name, grade in named:
        ran = [case for case in grade.cases if case.verdict not in (Verdict.SKIP, Verdict.CE)]
        ran.sort(key=lambda case: case.verdict.failed)
        if ran:
            rows.append((name, [(measure(c), str(c.verdict)) for c in ran]))
    axis = axis_over([limit, *(value for _, points in rows for value, _ in points)])
    strips = [Strip(name, dots(axis, points), max(points)[0]) for name, points in rows]
    return StripPlot(title, axis, limit, strips)


_SAY_NOTHING_OF_A_CASE = (Verdict.CE, Verdict.JE)


class Rejected(NamedTuple):
    """A solution that some cases reject, and its row in the matrix."""

    row: int
    grade: Grade
    columns: list[int]
    """Indexes of the cases that reject it."""


def rejected_solutions(result: ProblemResult) -> list[Rejected]:
    """The solutions that some case rejects, those closest to passing first."""
    found = []
    for row, grade in enumerate(result.grades):
        columns = [
            column
            for column, case in enumerate(grade.cases)
            if case.verdict.failed and case.verdict not in _SAY_NOTHING_OF_A_CASE
        ]
        if columns:
            found.append(Rejected(row, grade, columns))
    return sorted(found, key=lambda rejected: len(rejected.columns))


def sufficient_cases(rejected: list[Rejected]) -> list[int]:
    """A few cases that between them reject every one of these. Greedy, so not always the fewest."""
    chosen = []
    while rejected:
        column = Counter(c for each in rejected for c in each.columns).most_common(1)[0][0]
        chosen.append(column)
        rejected = [each for each in rejected if column not in each.columns]
    return sorted(chosen)
