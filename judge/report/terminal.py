"""The terminal report."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from judge.model.results import ProblemResult, Report
from judge.model.verdict import Verdict
from judge.report import terminal_failure, terminal_table
from judge.report.headline import headline
from judge.report.layout import Screen
from judge.report.terminal_failure import Rerun
from judge.text import count, duration, visible

_SHOWN_DISPUTES = 3
_SHOWN_WARNINGS = 8


class Outcome(NamedTuple):
    good: bool
    text: str


def rerun_command(prefix: list[str], solution: str | None, case: str | None) -> str:
    """`prefix` is the command up to and with the problem."""
    words = list(prefix)
    for flag, name in (("--solution", solution), ("--case", case)):
        if name is not None:
            # A wildcard in the name stands for itself, and what cannot be typed for anything.
            glob = "".join(
                c if c.isprintable() else "?" for c in re.sub(r"[*?\[]", r"[\g<0>]", name)
            )
            words += [flag, glob]
    return shlex.join(words)


def render_problem(
    result: ProblemResult, screen: Screen, rerun: Rerun, *, scored: bool = True
) -> str:
    sections = [terminal_table.table(result, screen, scored=scored)]
    skipped = [g for g in result.grades if g.verdict is Verdict.SKIP and g.message]
    warnings = [
        *result.problem.warnings,
        *(f"{g.solution.name} was skipped: {g.message}" for g in skipped),
    ]
    if len(warnings) > _SHOWN_WARNINGS:
        warnings[_SHOWN_WARNINGS:] = [f"and {len(warnings) - _SHOWN_WARNINGS} more"]
    sections.append([line for text in warnings for line in notice("warning", text, screen)])
    sections += [
        terminal_failure.dispute(result, each, screen, rerun)
        for each in result.disputes[:_SHOWN_DISPUTES]
    ]
    if more := [each.case for each in result.disputes[_SHOWN_DISPUTES:]]:
        listed = ", ".join(more[:20]) + ", …" * (len(more) > 20)
        sections.append(screen.wrap(visible(f"they also disagree on {listed}"), "✗ ", "  "))
    disputed = {each.case for each in result.disputes}
    sections += [
        terminal_failure.failure(result, grade, screen, rerun)
        for grade in result.grades
        if any(surprise.case not in disputed for surprise in grade.surprises)
    ]
    return "".join("\n".join(lines) + "\n\n" for lines in sections if lines)


def render_summary(report: Report, screen: Screen, outcomes: Sequence[Outcome] = ()) -> str:
    """`outcomes` replace the last line."""
    grades = [grade for result in report.problems for grade in result.grades]
    judged = [grade for grade in grades if not (grade.verdict is Verdict.SKIP and grade.message)]
    runs = [
        c
        for grade in judged
        if not grade.message
        for c in grade.cases
        if c.verdict is not Verdict.SKIP
    ]
    cached = sum(run.cached for run in runs)
    facts = count(len(runs), "run") + (f" ({cached:,} cached)" if cached else "")
    facts += f" in {duration(report.elapsed_s)}; sandbox: {report.sandbox}"
    facts += "; portable runner" * (report.runner == "portable")
    lines = terminal_table.legend(report.problems, screen) if grades else []
    lines += [line for text in report.notices for line in notice("note", text, screen)]
    lines += [screen.paint(line, "dim") for line in screen.wrap(facts)]
    passed = report.ok and (bool(judged) or not grades)
    for good, text in outcomes or [Outcome(passed, headline(report))]:
        for line in screen.wrap(text, "✓ " if good else "✗ ", "  "):
            lines.append(screen.paint(line, "bold", "green" if good else "red"))
    return "\n".join(lines) + "\n"


def notice(kind: str, text: str, screen: Screen) -> list[str]:
    lines = screen.wrap(visible(text, keep_newlines=True), f"{kind}: ", "  ")
    return [screen.paint(line, "yellow") for line in lines]
