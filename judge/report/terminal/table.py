"""The table of a problem: one row per solution, one character per case."""

import math
from collections import Counter
from itertools import groupby

from judge.model.problem import Problem
from judge.model.results import Grade, ProblemResult
from judge.model.verdict import Verdict
from judge.report.terminal.layout import (
    VERDICT_COLOURS,
    Screen,
    aligned,
    cells,
    column_widths,
    fit,
    pad,
)
from judge.text import byte_size, count, points, visible

_PARTIAL = "partial"
"""Stands in a row for a case that is accepted with less than its worth."""
_SYMBOLS: dict[str, str] = {Verdict.AC: ".", _PARTIAL: "~"}
_SYMBOLS |= {verdict: verdict[0] for verdict in Verdict if verdict is not Verdict.AC}
_SYMBOLS[Verdict.SKIP] = "-"
_COLOURS = {_PARTIAL: "yellow"} | {str(verdict): each for verdict, each in VERDICT_COLOURS.items()}
_LONGEST_NAME = 44
_LONGEST_LABEL = 16
_INDENT = "    "

Blocks = list[tuple[str, list[int]]]


def table(result: ProblemResult, screen: Screen, *, scored: bool = True) -> list[str]:
    """A problem's heading and table.

    `scored` is false if some cases were left out, so that a score would mislead.
    """
    lines = _heading(result, screen)
    if not result.grades:
        return lines
    blocks = _blocks(result.problem)
    rows = [_figures(grade, scored) for grade in result.grades]
    titles = ("", "pts", "time", "mem")
    widths = column_widths([titles, *rows])
    figures_width = sum(widths) + len(widths)
    names = [visible(grade.solution.name) for grade in result.grades]
    name_width = max(
        min(max(map(cells, names)), _LONGEST_NAME, screen.width - figures_width - 2), 8
    )
    spans = [max(len(held), min(cells(name), 8)) for name, held in blocks]
    beside = 2 + name_width + figures_width + sum(spans) + len(spans) <= screen.width

    header = f"  {pad('solution', name_width)} " + " ".join(aligned(titles, widths, ">"))
    if beside:
        header += "".join(
            f" {pad(name, span)}" for (name, _), span in zip(blocks, spans, strict=True)
        )
    lines += ["", screen.paint(header.rstrip(), "dim")]
    for grade, name, row in zip(result.grades, names, rows, strict=True):
        verdict, *figures = aligned(row, widths, "<>")
        verdict = screen.paint(verdict, VERDICT_COLOURS[grade.verdict])
        line = f"{_tick(grade, screen)} {pad(_keep_end(name, name_width), name_width)} {verdict} "
        line += " ".join(figures)
        if not grade.ran:
            lines.append(line.rstrip())
        elif beside:
            for (_, held), span in zip(blocks, spans, strict=True):
                line += f" {_strip(grade, held, screen)}{' ' * (span - len(held))}"
            lines.append(line.rstrip())
        else:
            lines += [line, *_strips_below(grade, blocks, screen)]
    return lines


def legend(results: tuple[ProblemResult, ...], screen: Screen) -> list[str]:
    grades = (grade for result in results for grade in result.grades if grade.ran)
    seen = {_mark(grade, at) for grade in grades for at in range(len(grade.cases))}
    words = [
        f"{symbol} {'skipped' if mark is Verdict.SKIP else mark}"
        for mark, symbol in _SYMBOLS.items()
        if mark in seen
    ]
    words += ["✓ as expected"] + ["✗ not"] * any(
        not g.as_expected for r in results for g in r.grades
    )
    return screen.say("   ".join(words), "dim")


def _heading(result: ProblemResult, screen: Screen) -> list[str]:
    problem, limits = result.problem, result.problem.limits
    facts = [
        count(len(problem.cases), "case"),
        problem.time_limit_text,
        byte_size(limits.memory_bytes),
    ]
    if math.isfinite(result.max_score):
        facts.append(f"{points(result.max_score)} points")
    summary = ", ".join(facts)
    name = visible(
        problem.id if problem.title in ("", problem.id) else f"{problem.id}: {problem.title}"
    )
    name = fit(name, max(screen.width - len(summary) - 2, 20))
    lines = [f"{screen.paint(name, 'bold')}  {screen.paint(summary, 'dim')}"]
    if any(len(case.groups) > 1 for case in problem.cases):  # the table draws each case only once
        sizes = Counter(group for case in problem.cases for group in case.groups)
        held = (f"{group.name} {sizes[group.name]:,}" for group in problem.groups)
        lines += screen.say(visible(f"cases in each group: {', '.join(held)}"), "dim")
    if problem.python == "pypy" and any(
        g.solution.program.language == "pypy" for g in result.grades
    ):
        lines += screen.say("Python runs on PyPy, as the format assumes", "dim")
    return lines


def _blocks(problem: Problem) -> Blocks:
    """The indexes of the cases by group. Each case is listed once, under its first group."""
    held: dict[str, list[int]] = {group.name: [] for group in problem.groups}
    for index, case in enumerate(problem.cases):
        held.setdefault(case.groups[0] if case.groups else "other", []).append(index)
    shown = [(visible(name), indices) for name, indices in held.items() if indices]
    return [("cases", shown[0][1])] if len(held) == len(shown) == 1 else shown


def _figures(grade: Grade, scored: bool) -> tuple[str, str, str, str]:
    score = points(round(grade.score, 2)) if scored and grade.verdict is not Verdict.SKIP else "-"
    if not grade.ran:
        return grade.verdict, score, "", ""
    seconds = grade.slowest_s
    time = (
        f"{seconds * 1000:.0f}ms" if seconds < 0.9995 else f"{seconds:.{1 + (seconds < 9.995)}f}s"
    )
    mib = grade.peak_memory_bytes / (1 << 20)
    memory = f"{mib / 1024:.1f}G" if mib >= 999.5 else f"{mib:.{int(mib < 9.95)}f}M"
    return grade.verdict, score, time, memory


def _tick(grade: Grade, screen: Screen) -> str:
    """The symbol that says whether the solution did as expected."""
    if not grade.as_expected:
        return screen.paint("✗", "red", "bold")
    return (
        screen.paint("?", "yellow") if grade.verdict is Verdict.SKIP else screen.paint("✓", "green")
    )


def _keep_end(name: str, width: int) -> str:
    """Shortens a name from its start, since long names tend to differ at their end."""
    return fit(name[::-1], width)[::-1]


def _mark(grade: Grade, index: int) -> str:
    case = grade.cases[index]
    return _PARTIAL if case.name in grade.partial else case.verdict


def _strip(grade: Grade, held: list[int], screen: Screen) -> str:
    runs = groupby(_mark(grade, index) for index in held)
    return "".join(screen.paint(_SYMBOLS[m] * len(list(run)), _COLOURS[m]) for m, run in runs)


def _strips_below(grade: Grade, blocks: Blocks, screen: Screen) -> list[str]:
    """A solution's verdicts by group, for when they do not fit beside its name.

    Short groups share a line. In long ones, lines of one verdict throughout are merged.
    """
    label_width = min(max(cells(name) for name, _ in blocks), _LONGEST_LABEL)
    room = max((screen.width - len(_INDENT) - label_width - 1) // 10 * 10, 10)
    lines: list[str] = []
    used = screen.width
    for name, held in blocks:
        label = _keep_end(name, label_width)
        needed = cells(label) + 1 + len(held)
        if len(held) <= room:
            if used + 2 + needed > screen.width:
                lines.append(_INDENT[2:])
                used = len(_INDENT) - 2
            lines[-1] += f"  {screen.paint(label, 'dim')} {_strip(grade, held, screen)}"
            used += 2 + needed
            continue
        rows = [held[start : start + room] for start in range(0, len(held), room)]
        for verdicts, run in groupby(rows, lambda row: {_mark(grade, at) for at in row}):
            alike = list(run)
            texts = [_strip(grade, row, screen) for row in alike]
            if len(verdicts) == 1 and len(alike) > 1:
                note = f"{sum(map(len, alike)):,} × {next(iter(verdicts))}"
                texts = [f"{_strip(grade, alike[0][:10], screen)} {screen.paint(note, 'dim')}"]
            for text in texts:
                lines.append(f"{_INDENT}{screen.paint(pad(label, label_width), 'dim')} {text}")
                label = ""
        used = screen.width
    return lines
