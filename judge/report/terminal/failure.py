"""One failure, in enough detail to act on without running anything again."""

import re
from itertools import zip_longest

from judge import data
from judge.model.baseline import Change
from judge.model.problem import Case, Problem
from judge.model.program import Data
from judge.model.results import (
    CaseResult,
    Difference,
    Dispute,
    Excerpt,
    Grade,
    JuryResult,
    Message,
    Report,
)
from judge.model.verdict import Verdict
from judge.report.terminal.layout import Screen, cells, fit, pad
from judge.text import byte_size, count, visible

_SHOWN_LINES = 8
_COMPILER_LINES = 20
_WARNING_LINES = 12
_LOCAL_LINES = 40
_TRANSCRIPT_LINES = 14
_READ_BYTES = 1 << 14
_INDENT = "    "
_CARET = r"[ |~]*\^[ ~^]*"


def surprises(problem: Problem, grade: Grade, screen: Screen) -> list[str]:
    """A line for each failed expectation, then the details of the first that has a case."""
    lines = []
    for text in surprise_lines(grade):
        lines += screen.say(f"{visible(grade.solution.name)}: {text}", "red", prefix="✗ ")
    name = grade.surprising_case
    if evidence := _evidence(problem, grade, name and visible(name), screen):
        if grade.compiler_warnings:
            evidence.append(_title("compiler warnings", screen))
            evidence += _text(grade.compiler_warnings, screen, _WARNING_LINES)
        doubt = grade.solution.expectation.doubt if grade.score and not grade.judge_failed else ""
        return lines + evidence + (screen.say(doubt, prefix="  ") if doubt else [])
    if (place := grade.solution.expectation.place) and not grade.judge_failed:
        weak = any(surprise.too_good for surprise in grade.surprises)
        advice = "add a case that it fails" if weak else "mend the solution"
        lines.append(f"  {advice}, or change the expectation")
        lines.append(command_line("expected at", str(place), screen))
    return lines


def regression(report: Report, change: Change, screen: Screen) -> list[str]:
    """The details of a regression, unless they were shown with a failed expectation."""
    for result in report.problems:
        for grade in result.grades:
            names = visible(result.problem.id), visible(grade.solution.name)
            if names == (change.problem, change.solution) and not grade.surprises:
                return _evidence(result.problem, grade, change.case, screen)
    return []


def _evidence(problem: Problem, grade: Grade, shown_name: str | None, screen: Screen) -> list[str]:
    if not grade.ran:
        return _text(grade.message, screen, _COMPILER_LINES)
    for case, result in zip(problem.cases, grade.cases, strict=True):
        if visible(case.name) == shown_name:
            return case_details(case, result, screen)
    return []


def surprise_lines(grade: Grade) -> list[str]:
    return [
        visible(each.message + (f" on {each.case}" if each.case and grade.ran else ""))
        for each in grade.surprises
    ]


def case_details(
    case: Case, result: CaseResult, screen: Screen, input_lines: int = _SHOWN_LINES
) -> list[str]:
    lines = _text(result.message, screen, _SHOWN_LINES, indent="  ")
    lines += _input(case, screen, input_lines)
    if difference := result.difference:
        lines += _side_by_side(difference, screen)
    elif result.transcript:
        lines += [_title("conversation (> solution, < interactor)", screen)]
        lines += _transcript(result.transcript, screen)
    elif result.verdict in (Verdict.WA, Verdict.JE) and result.has_output:
        lines += _block("output", result.output, screen)
        lines += _block("the jury's answer", case.answer, screen) if case.answer else []
    return lines + _stderr("standard error", result, screen, _SHOWN_LINES)


def local_output(grade: Grade, screen: Screen) -> list[str]:
    """The standard error of the passed cases, which is kept only for a local build."""
    passed = [case for case in grade.cases if case.verdict is Verdict.AC and case.stderr.strip()]
    lines = []
    for case in passed[:_SHOWN_LINES]:
        title = visible(f"standard error of {grade.solution.name} on {case.name}")
        lines += _stderr(title, case, screen, _LOCAL_LINES)
    if more := len(passed[_SHOWN_LINES:]):
        lines.append(_title(f"… and on {count(more, 'more case')}; choose with --case", screen))
    return lines


def _stderr(title: str, result: CaseResult, screen: Screen, most: int) -> list[str]:
    tail = result.stderr.rstrip().expandtabs(4).splitlines()[-most:]
    lines = [part for line in tail for part in screen.wrap(visible(line[:400]), _INDENT)]
    return [_title(title, screen), *lines] if lines else []


def dispute(problem: Problem, found: Dispute, screen: Screen) -> list[str]:
    case = next(case for case in problem.cases if case.name == found.case)
    advice = "mend the wrong one, or list it under `solutions:` in problem.yaml"
    if not problem.judging_of(case).output_programs:
        advice += "; if both are right, the problem needs a `checker` or a tolerance"
    return [
        *screen.say(f"the references disagree on {visible(found.case)}", "red", prefix="✗ "),
        *claims(case, found, screen),
        *screen.say(advice, prefix="  "),
    ]


def jury_failure(test: JuryResult, screen: Screen) -> list[str]:
    """A test of the validators or of the checker that does not hold."""
    where = f"{test.case} ({test.place})" if test.place else test.case
    message = visible(f"{where}: {test.message}", keep_newlines=True)
    lines = [*screen.say(message, "red", prefix="✗ "), *_block("input", test.input, screen)]
    if test.kind == "invalid":
        advice = "add the rule that it breaks to the spec or a validator"
    else:
        lines += _block("output", test.output, screen)
        advice = "mend the checker, or the test"
    return [*lines, *screen.say(advice, prefix="  ")]


def claims(
    case: Case, found: Dispute, screen: Screen, input_lines: int = _SHOWN_LINES
) -> list[str]:
    """The input of a disputed case, and what each reference printed."""
    lines = _input(case, screen, input_lines)
    for claim in found.claims:
        lines += screen.say(visible(f"{', '.join(claim.solutions)} said"), "dim", prefix="  ")
        lines += [_INDENT + row.rstrip() for row in _rows(claim.excerpt, screen.width - 4, screen)]
    return lines


def command_line(label: str, text: str, screen: Screen) -> str:
    """A labelled command or path. It is never wrapped, so that it can be pasted."""
    return f"  {screen.paint(f'{label}:', 'dim')} {visible(text)}"


def _block(title: str, content: Data, screen: Screen, most: int = _SHOWN_LINES) -> list[str]:
    """The first lines of some data."""
    start, size = data.head(content, _READ_BYTES), data.size(content)
    rows = start.removesuffix(b"\n").split(b"\n")
    shown = rows if len(rows) <= most else rows[:_SHOWN_LINES]
    lines = [_INDENT + fit(visible(row[: screen.width * 4]), screen.width - 4) for row in shown]
    if len(rows) > most or size > len(start):
        lines.append(_INDENT + screen.paint(f"… {byte_size(size)} in all", "dim"))
    return [
        _title(title, screen),
        *(lines if start else [_INDENT + screen.paint("(empty)", "dim")]),
    ]


def _side_by_side(difference: Difference, screen: Screen) -> list[str]:
    width = (screen.width - len(_INDENT) - 2) // 2
    columns = [_rows(side, width, screen) for side in (difference.expected, difference.actual)]
    lines = [_title(f"{pad('expected', width)}  actual", screen)]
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


def _input(case: Case, screen: Screen, most: int) -> list[str]:
    lines = _block("input", case.data, screen, most)
    if case.place:  # not cut to the width, so that it can be opened
        lines[0] = "  " + screen.paint(visible(f"input, from {case.place}"), "dim")
    return lines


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
    shown, room = [visible(row[:600]) for row in rows[:most]], screen.width - len(indent)
    for at, row in enumerate(shown):
        # Wrapping would part a compiler's caret from what it points at.
        if at and re.fullmatch(_CARET, row):
            start = max(row.index("^") - room * 2 // 3, 0)
            shown[at - 1 : at + 1] = (fit(each[start:], room) for each in (shown[at - 1], row))
    lines = [part for row in shown for part in screen.wrap(row, indent)]
    if len(rows) > most:
        lines.append(indent + screen.paint(f"… {len(rows) - most:,} more lines", "dim"))
    return lines


def _title(text: str, screen: Screen) -> str:
    return "  " + screen.paint(fit(visible(text), screen.width - 2), "dim")
