"""Problems as `list` and `show` print them."""

import math
from collections.abc import Sequence

from judge import data
from judge.errors import Place
from judge.model.problem import Case, Comparison, Problem
from judge.model.program import Data
from judge.report.terminal.layout import Screen, aligned, cells, column_widths, fit, pad
from judge.statement.reader import MARKDOWN_TITLE, is_pdf, read_statement
from judge.text import byte_size, duration, points, visible

_SAMPLE_BYTES = 1 << 14


def render_list(problems: Sequence[tuple[Problem, float]], screen: Screen) -> list[str]:
    """The table of problems. Each problem is given with its full score."""
    rows = [("problem", "cases", "solutions", "points", "time", "memory", "title")]
    rows += [
        (
            visible(problem.id),
            f"{len(problem.cases):,}",
            str(len(problem.solutions)),
            points(max_score) if math.isfinite(max_score) else "-",
            "derived" if problem.time_rule else duration(problem.limits.time_s),
            byte_size(problem.limits.memory_bytes),
            visible(problem.title),
        )
        for problem, max_score in problems
    ]
    widths = column_widths(rows)
    lines = [fit("  ".join(aligned(row, widths, "<>>>>><")).rstrip(), screen.width) for row in rows]
    return [screen.paint(lines[0], "dim"), *lines[1:]]


def render_overview(problem: Problem, samples: Sequence[Case], screen: Screen) -> list[str]:
    lines = _statement(problem, screen)

    def section(title: str, body: Sequence[str]) -> None:
        if body:
            lines.extend(["", screen.paint(visible(title), "bold"), *body])

    def prose(rows: Sequence[str]) -> list[str]:
        return [line for row in rows for line in screen.wrap(visible(row), "  ", "      ")]

    section("Judging", prose(_judging(problem)))
    section("Constraints", prose(problem.spec.describe() if problem.spec else []))
    section("Groups", prose(_groups(problem) if len(problem.groups) > 1 else []))
    for case in samples:
        interactive = problem.judging_of(case).interactor
        body = _verbatim(
            "input, which only the interactor sees" if interactive else "input", case.data, screen
        )
        if case.answer is not None and not interactive:
            body += _verbatim("output", case.answer, screen)
        section(case.name, body)
    return lines


def _statement(problem: Problem, screen: Screen) -> list[str]:
    title = [screen.paint(visible(problem.title or problem.id), "bold"), ""]
    path = problem.statement
    if path and is_pdf(path):
        return title + screen.say(f"The statement is {Place(path)}.")
    statement = read_statement(path, problem.folder) if path else None
    if not statement or not statement.markdown.strip():
        return [*title, "There is no statement."]
    from judge.statement import terminal

    lines = terminal.render(statement, screen.width, colour=screen.colour)
    return lines if MARKDOWN_TITLE.match(statement.markdown) else title + lines


def _judging(problem: Problem) -> list[str]:
    time = "derived from the solutions" if problem.time_rule else duration(problem.limits.time_s)
    rows = [f"time {time}, memory {byte_size(problem.limits.memory_bytes)}"]
    if interactor := problem.judging.interactor:
        return [*rows, f"interactive, with {interactor.program.name}: flush after each line"]
    judging = problem.judging
    if judging.function:
        rows.append(
            f"write the Python function {judging.function}, alone or in a class Solution: "
            "the input is its arguments, one a line, and the output is what it returns, as JSON"
        )
    rows += [f"read the input from the file {judging.input_file}"] * bool(judging.input_file)
    rows += [f"write the output to the file {judging.output_file}"] * bool(judging.output_file)
    for checker in judging.checkers:
        if isinstance(checker, Comparison):
            tolerance = checker.absolute_tolerance or checker.relative_tolerance
            notes = [f", numbers within {tolerance:g}"] if tolerance else []
            notes += [", ignoring case"] * checker.ignore_case
            rows.append(
                f"output is compared by {checker.mode.replace('exact', 'bytes')}{''.join(notes)}"
            )
        else:
            rows.append(f"output is checked by {checker.program.name}")
    return rows


def _groups(problem: Problem) -> list[str]:
    width = max(cells(group.name) for group in problem.groups)
    return [
        "  ".join(
            [pad(group.name, width), f"{points(group.points):>3} points"]
            + ([group.where.text] if group.where else [])
            + ([f"includes {', '.join(group.includes)}"] if group.includes else [])
        )
        for group in problem.groups
    ]


def _verbatim(title: str, content: Data, screen: Screen) -> list[str]:
    """A sample's text under a title. It is not wrapped, so that it can be copied."""
    start = data.head(content, _SAMPLE_BYTES)
    rows = [f"    {visible(row)}" for row in start.splitlines()]
    return [
        screen.paint(f"  {title}", "dim"),
        *rows,
        *["    …"] * (data.size(content) > len(start)),
    ]
