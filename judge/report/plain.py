"""Why something failed, as plain text, for JUnit, Markdown and pytest."""

from collections.abc import Iterable, Iterator

from judge import data
from judge.model.changes import Change
from judge.model.problem import Case, Problem
from judge.model.results import CaseResult, Dispute, Excerpt, Grade
from judge.text import byte_size, clip, duration, visible

_MOST_LINES = 12
_MOST_COMPILER_LINES = 40
_MOST_SURPRISES = 3
_WIDTH = 160
_INPUT_BYTES = 1000


def surprise_lines(grade: Grade) -> list[str]:
    return [
        visible(each.message + (f" on case {each.case}" if each.case else ""))
        for each in grade.surprises
    ]


def change_line(change: Change) -> str:
    return change.message + (f" (case {change.case})" if change.case else "")


def explain_grade(problem: Problem, grade: Grade) -> str:
    """What was not as expected, with the input and the diff of the cases that show it."""
    name = visible(f"{problem.id}/{grade.solution.name}")
    lines = [f"{name}: {line}" for line in surprise_lines(grade)]
    if place := grade.solution.expectation.place:
        lines.append(f"The expectation is at {visible(str(place))}.")
    if grade.message:
        return "\n".join([*lines, "", *_lines(grade.message.split("\n"), _MOST_COMPILER_LINES)])
    named = [surprise.case for surprise in grade.surprises[:_MOST_SURPRISES]]
    for case, result in zip(problem.cases, grade.cases, strict=True):
        if case.name in named:
            lines += ["", *_case(case, result)]
    return "\n".join(lines)


def explain_dispute(problem: Problem, dispute: Dispute) -> str:
    lines = [visible(f"{problem.id}: the references disagree on case {dispute.case}")]
    for case in problem.cases:
        if case.name == dispute.case:
            lines += _input(case)
    for claim in dispute.claims:
        lines += _block(visible(", ".join(claim.solutions)), _excerpt(claim.excerpt))
    return "\n".join([*lines, "Fix the reference that is wrong, or give the case an answer."])


def _case(case: Case, result: CaseResult) -> Iterator[str]:
    figures = f"{duration(result.cpu_s)}, {byte_size(result.memory_bytes)}"
    yield f"case {visible(case.name)}: {result.verdict} ({figures})"
    yield from (f"  {line}" for line in _lines(result.message.split("\n")) if line)
    yield from _input(case)
    if result.difference:
        yield from _block("expected", _excerpt(result.difference.expected))
        yield from _block("actual", _excerpt(result.difference.actual))
    else:
        yield from _block("output", _lines(result.output.splitlines()))
    turns = [
        (b"solution > " if turn.from_solution else b"judge    < ") + line
        for turn in result.transcript
        for line in turn.content.splitlines()
    ]
    yield from _block("end of the interaction", _lines(turns[-_MOST_LINES:]))
    yield from _block("end of standard error", _lines(result.stderr.splitlines()[-_MOST_LINES:]))


def _input(case: Case) -> list[str]:
    size = data.size(case.data)
    title = "input" if size <= _INPUT_BYTES else f"start of the input ({byte_size(size)})"
    return _block(title, _lines(data.head(case.data, _INPUT_BYTES).splitlines()))


def _lines(lines: Iterable[str | bytes], most: int = _MOST_LINES) -> list[str]:
    shown = [clip(visible(line), _WIDTH) for line in lines]
    return shown if len(shown) <= most else [*shown[:most], "…"]


def _excerpt(excerpt: Excerpt) -> list[str]:
    lines = [visible(line) for line in excerpt.lines]
    if excerpt.marked >= len(lines):
        lines.append("(end of output)")
    width = len(str(excerpt.first_line + len(lines) - 1))
    return [
        f"{'>' if index == excerpt.marked else ' '} {excerpt.first_line + index:>{width}} | {line}"
        for index, line in enumerate(lines)
    ]


def _block(title: str, lines: list[str]) -> list[str]:
    return [f"  {title}:", *(f"    {line}" for line in lines)] if lines else []
