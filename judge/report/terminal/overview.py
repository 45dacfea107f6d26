"""Problems as `list` and `show` print them."""

import io
import math
import re
from collections.abc import Sequence

from judge import data
from judge.errors import Place
from judge.model.problem import Case, Comparison, Problem
from judge.model.program import Data
from judge.report.latex import latex_to_markdown
from judge.report.terminal.layout import Screen, cells, fit, pad
from judge.text import CODE_OR_MATH, byte_size, duration, points, visible

_SAMPLE_BYTES = 1 << 14
_SYMBOLS = {
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "ne": "≠",
    "neq": "≠",
    "lt": "<",
    "gt": ">",
    "times": "×",
    "cdot": "·",
    "ldots": "…",
    "dots": "…",
    "cdots": "…",
    "to": "→",
    "sum": "Σ",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "lceil": "⌈",
    "rceil": "⌉",
    "bmod": "mod",
    "infty": "∞",
    **dict.fromkeys(("left", "right", "text", "texttt", "mathrm", "mathtt", "operatorname"), ""),
}
# Markdown would turn a numeric entity into the control character that it names.
_UNSAFE_ENTITY = re.compile(r"&(?=#)(?!#(?:3[2-9]|[4-9]\d|1[01]\d|12[0-6]);)")


def render_list(problems: Sequence[tuple[Problem, float]], screen: Screen) -> list[str]:
    """Each problem comes with its full score."""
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
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    lines = [
        fit(
            "  ".join([pad(name, widths[0]), *map(str.rjust, figures, widths[1:]), title]).rstrip(),
            screen.width,
        )
        for name, *figures, title in rows
    ]
    return [screen.paint(lines[0], "dim"), *lines[1:]]


def render_overview(
    problem: Problem, statement: str | None, samples: Sequence[Case], screen: Screen
) -> list[str]:
    lines = _statement(problem, statement, screen)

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


def _statement(problem: Problem, statement: str | None, screen: Screen) -> list[str]:
    suffix = problem.statement.suffix if problem.statement else ""
    if statement and suffix == ".tex":
        statement = re.sub(r"\\\((.*?)\\\)", r"$\1$", latex_to_markdown(statement))
    text = visible((statement or "").expandtabs(4), keep_newlines=True)
    if not statement or suffix not in (".md", ".tex"):
        where = f"The statement is {Place(problem.statement)}." if problem.statement else ""
        body = text or visible(where) or "There is no statement."
        return [
            screen.paint(visible(problem.title or problem.id), "bold"),
            "",
            *screen.wrap(body.strip()),
        ]
    from rich.console import Console
    from rich.markdown import Markdown

    page = io.StringIO()
    console = Console(
        file=page,
        width=min(screen.width, 100),
        force_terminal=screen.colour,
        color_system="standard" if screen.colour else None,
    )
    text = _UNSAFE_ENTITY.sub("&amp;", CODE_OR_MATH.sub(_plain_math, text))
    console.print(Markdown(text, hyperlinks=False, code_theme="ansi_dark"))
    return [line.rstrip() for line in page.getvalue().strip("\n").split("\n")]


def _plain_math(match: re.Match[str]) -> str:
    if not match["math"]:
        return match[0]
    text = re.sub(
        r"\\([A-Za-z]+)", lambda word: _SYMBOLS.get(word[1], word[1]), match["math"].strip("$")
    )
    text = re.sub(r"(?<=[\^_])\{([^{}]*[^\w{}][^{}]*)\}", r"(\1)", re.sub(r"\\[,;! ]", " ", text))
    return re.sub(r"[*_\[<]", r"\\\g<0>", re.sub(r"(?<!\\)[{}]", "", text))


def _judging(problem: Problem) -> list[str]:
    time = "derived from the solutions" if problem.time_rule else duration(problem.limits.time_s)
    rows = [f"time {time}, memory {byte_size(problem.limits.memory_bytes)}"]
    if interactor := problem.judging.interactor:
        return [*rows, f"interactive, with {interactor.program.name}: flush after each line"]
    for checker in problem.judging.checkers:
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
    """Not wrapped, so that it can be copied."""
    start = data.head(content, _SAMPLE_BYTES)
    rows = [f"    {visible(row)}" for row in start.splitlines()]
    return [
        screen.paint(f"  {title}", "dim"),
        *rows,
        *["    …"] * (data.size(content) > len(start)),
    ]
