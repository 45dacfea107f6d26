"""What a terminal shows of one failure: enough to act on without running anything again."""

from collections.abc import Callable
from itertools import zip_longest

from judge import data
from judge.model.problem import Case
from judge.model.program import Data
from judge.model.results import CaseResult, Dispute, Excerpt, Grade, Message, ProblemResult
from judge.model.verdict import Verdict
from judge.report.layout import Screen, cells, fit, pad
from judge.text import byte_size, visible

Rerun = Callable[[ProblemResult, Grade | None, str | None], str]
"""The command that judges one solution, or all, on one case, or all."""

_SHOWN_LINES = 8
_COMPILER_LINES = 20
_TRANSCRIPT_LINES = 14
_READ_BYTES = 1 << 14
_INDENT = "    "


def failure(result: ProblemResult, grade: Grade, screen: Screen, rerun: Rerun) -> list[str]:
    """Every surprise in a line, and the first that has a case in full."""
    lines = []
    for surprise in grade.surprises:
        on_case = f" on {surprise.case}" if surprise.case and not grade.message else ""
        text = visible(f"{grade.solution.name}: {surprise.message}{on_case}")
        lines += [screen.paint(line, "red") for line in screen.wrap(text, "✗ ", "  ")]
    name = next((surprise.case for surprise in grade.surprises if surprise.case), None)
    if grade.message:
        return lines + _text(grade.message, screen, _COMPILER_LINES)
    if name is not None:
        index = next(at for at, case in enumerate(grade.cases) if case.name == name)
        lines += case_details(result.problem.cases[index], grade.cases[index], screen)
    elif place := grade.solution.expectation.place:
        advice = f"add a case that it fails, or change the expectation at {place}"
        lines += screen.wrap(visible(advice), "  ")
    return [*lines, _rerun(rerun(result, grade, name), screen)]


def case_details(case: Case, result: CaseResult, screen: Screen) -> list[str]:
    lines = _text(result.message, screen, _SHOWN_LINES, indent="  ")
    lines += _input(case, screen)
    if difference := result.difference:
        lines += side_by_side(
            ("expected", difference.expected), ("actual", difference.actual), screen
        )
    elif result.transcript:
        lines += [_title("conversation (> solution, < interactor)", screen)]
        lines += _transcript(result.transcript, screen)
    elif result.verdict in (Verdict.WA, Verdict.JE):
        lines += block("output", result.output, screen)
        lines += block("the jury's answer", case.answer, screen) if case.answer else []
    if stderr := result.stderr.rstrip():
        tail = stderr.expandtabs(4).split(b"\n")[-_SHOWN_LINES:]
        lines += [_title("standard error", screen)]
        lines += [part for line in tail for part in screen.wrap(visible(line[:400]), _INDENT)]
    return lines


def dispute(result: ProblemResult, found: Dispute, screen: Screen, rerun: Rerun) -> list[str]:
    headline = visible(f"the references disagree on {found.case}")
    lines = [screen.paint(line, "red") for line in screen.wrap(headline, "✗ ", "  ")]
    lines += _input(next(case for case in result.problem.cases if case.name == found.case), screen)
    for claim in found.claims:
        said = screen.wrap(visible(f"{', '.join(claim.solutions)} said"), "  ")
        lines += [screen.paint(line, "dim") for line in said]
        lines += [_INDENT + row.rstrip() for row in _rows(claim.excerpt, screen.width - 4, screen)]
    lines += screen.wrap("mend the wrong one, or list it under `solutions:` in problem.yaml", "  ")
    return [*lines, _rerun(rerun(result, None, found.case), screen)]


def block(title: str, content: Data, screen: Screen) -> list[str]:
    """The first lines of some data."""
    start, size = data.head(content, _READ_BYTES), data.size(content)
    rows = start.removesuffix(b"\n").split(b"\n")
    lines = [
        _INDENT + fit(visible(row[: screen.width * 4]), screen.width - 4)
        for row in rows[:_SHOWN_LINES]
    ]
    if len(rows) > _SHOWN_LINES or size > len(start):
        lines.append(_INDENT + screen.paint(f"… {byte_size(size)} in all", "dim"))
    return [
        _title(title, screen),
        *(lines if start else [_INDENT + screen.paint("(empty)", "dim")]),
    ]


def side_by_side(
    left: tuple[str, Excerpt], right: tuple[str, Excerpt], screen: Screen
) -> list[str]:
    width = (screen.width - len(_INDENT) - 2) // 2
    columns = [_rows(excerpt, width, screen) for _, excerpt in (left, right)]
    lines = [_title(f"{pad(left[0], width)}  {right[0]}", screen)]
    rows = zip_longest(*columns, fillvalue=" " * width)
    return lines + [f"{_INDENT}{first}  {second}".rstrip() for first, second in rows]


def _rows(excerpt: Excerpt, width: int, screen: Screen) -> list[str]:
    """Numbered lines, each padded to `width`. All are shifted so that the difference is in view."""
    digits = len(str(excerpt.first_line + len(excerpt.lines)))
    room = max(width - digits - 3, 4)
    rows = []
    for index, line in enumerate(excerpt.lines):
        text, marked = visible(line), index == excerpt.marked
        before = visible(line[: excerpt.column])
        if marked and cells(before) > room * 2 // 3:
            text = "…" + text[len(before) - room // 4 :]
        number = f"{excerpt.first_line + index:>{digits}} {'▸' if marked else '│'}"
        body = fit(text, room)
        padding = " " * (room - cells(body))
        rows.append(
            f"{screen.paint(number, 'dim')} {screen.paint(body, *['bold'] * marked)}{padding}"
        )
    if excerpt.marked == len(excerpt.lines):
        rows.append(screen.paint(pad(f"{'':>{digits}} ▸ (end of output)", width), "dim"))
    return rows


def _input(case: Case, screen: Screen) -> list[str]:
    return block(f"input, from {case.place}" if case.place else "input", case.data, screen)


def _transcript(turns: tuple[Message, ...], screen: Screen) -> list[str]:
    rows = [
        f"{'>' if turn.from_solution else '<'} {visible(line)}"
        for turn in turns
        for line in turn.content.removesuffix(b"\n").split(b"\n")
    ]
    rows = ["…"] * (len(rows) > _TRANSCRIPT_LINES) + rows[-_TRANSCRIPT_LINES:]
    return [_INDENT + fit(row, screen.width - 4) for row in rows]


def _text(text: str, screen: Screen, most: int, indent: str = _INDENT) -> list[str]:
    rows = text.expandtabs(4).splitlines()
    lines = [part for row in rows[:most] for part in screen.wrap(visible(row[:600]), indent)]
    if len(rows) > most:
        lines.append(indent + screen.paint(f"… {len(rows) - most:,} more lines", "dim"))
    return lines


def _title(text: str, screen: Screen) -> str:
    return "  " + screen.paint(fit(visible(text), screen.width - 2), "dim")


def _rerun(command: str, screen: Screen) -> str:
    # Never wrapped, so that it can be pasted.
    return f"  {screen.paint('rerun:', 'dim')} {visible(command)}"
