"""What a click on a cell of the matrix shows, packed for the page's script."""

from judge import data
from judge.model.program import Data
from judge.model.results import CaseResult, Excerpt, ProblemResult
from judge.text import byte_size, visible

PREVIEW_BYTES = 2000
_LEAST_PREVIEW_BYTES = 200
_PREVIEWS_BYTES = 2 << 20
"""The budget for previews of a problem's cases, and again of its failures, to keep pages quick."""
_MOST_TURNS = 40


def preview(content: Data, length: int = PREVIEW_BYTES) -> str:
    """The start of an input or an output."""
    size = data.size(content)
    shown = _text(data.head(content, length)).removesuffix("\n")
    return shown if size <= length else f"{shown}\n… ({byte_size(size)} in all)"


def cell_data(result: ProblemResult) -> dict[str, object]:
    """The data for the page's script.

    `cells[row][column]` is CPU ms, clock ms, KiB, and an index into `details`.
    """
    cases = result.problem.cases
    case_bytes = _share(2 * len(cases))
    failure_bytes = _share(sum(c.verdict.failed for g in result.grades for c in g.cases))
    details: list[dict[str, object]] = []
    places: dict[str, int] = {}

    def cell(case: CaseResult) -> list[int]:
        detail = _detail(case, failure_bytes)
        place = places.setdefault(repr(detail), len(details))
        if place == len(details):
            details.append(detail)
        return [round(case.cpu_s * 1000), round(case.wall_s * 1000), case.memory_bytes >> 10, place]

    return {
        "cases": [
            {
                "name": visible(case.name),
                "groups": [visible(group) for group in case.groups],
                "input": preview(case.data, case_bytes),
                "answer": None if case.answer is None else preview(case.answer, case_bytes),
            }
            for case in cases
        ],
        "solutions": [
            {"name": visible(grade.solution.name), "message": _text(grade.message)}
            for grade in result.grades
        ],
        "cells": [[cell(case) for case in grade.cases] for grade in result.grades],
        "details": details,
    }


def _share(previews: int) -> int:
    return max(min(_PREVIEWS_BYTES // max(previews, 1), PREVIEW_BYTES), _LEAST_PREVIEW_BYTES)


def _text(content: bytes | str) -> str:
    return visible(content, keep_newlines=True)


def _detail(case: CaseResult, length: int) -> dict[str, object]:
    detail: dict[str, object] = {
        "message": _text(case.message[:PREVIEW_BYTES]),
        "stderr": _text(case.stderr[-length:]),
        "transcript": "\n".join(
            ("solution > " if turn.from_solution else "judge    < ") + visible(line[:length])
            for turn in case.transcript[-_MOST_TURNS:]
            for line in turn.content.splitlines()[:_MOST_TURNS]
        ),
    }
    if case.difference:
        detail["expected"] = _excerpt(case.difference.expected)
        detail["actual"] = _excerpt(case.difference.actual)
    else:
        detail["output"] = _text(case.output[:length])
    return {key: value for key, value in detail.items() if value}


def _excerpt(excerpt: Excerpt) -> dict[str, object]:
    """An excerpt, as the page's script reads it.

    `before` is the length of the marked line up to the difference, in UTF-16 units.
    """
    marked = excerpt.lines[excerpt.marked] if excerpt.marked < len(excerpt.lines) else b""
    column = excerpt.column
    while 0 < column < len(marked) and marked[column] & 0xC0 == 0x80:  # inside a character
        column -= 1
    return {
        "first": excerpt.first_line,
        "lines": [visible(line) for line in excerpt.lines],
        "marked": excerpt.marked,
        "before": len(visible(marked[:column]).encode("utf-16-le")) // 2,
    }
