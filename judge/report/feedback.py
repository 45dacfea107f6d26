"""What a student may be told about a submission.

The text is built up from what is known to be public, and nothing is filtered out of a fuller
report. Of a hidden case only its position and its verdict are used: a program can put its input
into its output, its standard error, its exit code, and even its time and memory.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from judge.model.problem import Problem
from judge.model.results import Grade
from judge.model.submissions import SubmissionResult
from judge.model.verdict import Verdict
from judge.report.terminal.failure import case_details
from judge.report.terminal.layout import Screen
from judge.text import clip, points, visible

NOT_JUDGED = "It could not be graded, through no fault of yours. Please tell your teacher."
WITHOUT_SANDBOX = (
    "without a sandbox a program can read hidden cases, so the feedback has only verdicts and "
    "points"
)

_PAGE = Screen(width=100)
_DETAILED_SAMPLES = 5
_COMPILER_CHARS = 8000
_INPUT_LINES = 40
_MEANINGS = {
    Verdict.AC: "accepted",
    Verdict.WA: "wrong answer",
    Verdict.TLE: "time limit exceeded",
    Verdict.MLE: "memory limit exceeded",
    Verdict.OLE: "output limit exceeded",
    Verdict.RE: "run-time error",
    Verdict.CE: "it does not compile",
    Verdict.JE: "not judged",
    Verdict.SKIP: "not run",
}


class Section(NamedTuple):
    """One part of the feedback: the compiler's words, a sample, a group or the hidden cases."""

    title: str
    verdict: Verdict
    details: str = ""
    score: float | None = None
    max_score: float | None = None


def sample_names(problem: Problem) -> tuple[str, ...]:
    return tuple(case.name for case in problem.cases if case.sample)


def sections(
    problem: Problem, grade: Grade, samples: Collection[str], *, sandboxed: bool
) -> list[Section]:
    """The parts of the feedback. `samples` names the cases that may be shown.

    Without a sandbox, a compiler or a run on a sample can read a hidden case, so nothing that
    they printed is shown.
    """
    if not grade.ran:
        words = visible(clip(grade.message.expandtabs(4), _COMPILER_CHARS), keep_newlines=True)
        shown = sandboxed and grade.verdict is Verdict.CE
        return [Section("Compiler", grade.verdict, words if shown else "")]
    found: list[Section] = []
    detailed = 0
    for case, result in zip(problem.cases, grade.cases, strict=True):
        if case.name in samples:
            lines = []
            if sandboxed and result.verdict.failed and detailed < _DETAILED_SAMPLES:
                lines = case_details(replace(case, place=None), result, _PAGE, _INPUT_LINES)
                detailed += 1
            found.append(Section(f"Sample {len(found) + 1}", result.verdict, "\n".join(lines)))
    if hidden := [result.verdict for result in grade.cases if result.name not in samples]:
        worst = next((each for each in hidden if each is not Verdict.AC), Verdict.AC)
        title = f"Hidden cases, {Counter(hidden)[Verdict.AC]:,} of {len(hidden):,} passed"
        found.append(Section(title, worst, "\n".join(_stretches(hidden)) if worst.failed else ""))
    worth = {group.name: group.points for group in problem.groups}
    names = {case.name for case in problem.cases}
    for number, group in enumerate(grade.groups if len(grade.groups) > 1 else (), 1):
        name = str(number) if group.name in names else visible(group.name)
        found.append(Section(f"Group {name}", group.verdict, "", group.score, worth[group.name]))
    return found


def render_sections(found: list[Section]) -> str:
    blocks = []
    for each in found:
        heading = f"{each.title}: {outcome(each.verdict, each.score, each.max_score)}\n"
        blocks.append(heading + (f"{each.details.rstrip()}\n\n" if each.details else ""))
    return "".join(blocks)


def render_feedback(result: SubmissionResult, details: str) -> str:
    """The whole text for one submission. `details` are its rendered sections."""
    title = f"Feedback on {visible(result.problem)}\n"
    if result.unreadable:
        return f"{title}\n{not_read(result.message)}\n"
    if result.score is None:
        return f"{title}\n{NOT_JUDGED}\n"
    return f"{title}Result: {outcome(result.verdict, result.score, result.max_score)}\n\n{details}"


def not_read(cause: str) -> str:
    return f"Your submission could not be read, so it was not graded: {visible(cause)}."


def outcome(verdict: Verdict, score: float | None, max_score: float | None) -> str:
    """Such as `WA (wrong answer), 30 of 100 points`."""
    text = f"{verdict} ({_MEANINGS[verdict]})"
    if score is None:
        return text
    bounded = max_score is not None and math.isfinite(max_score)
    return f"{text}, {points(score)}{f' of {points(max_score or 0)}' * bounded} points"


def _stretches(verdicts: list[Verdict]) -> Iterator[str]:
    """A line for each stretch of cases with one verdict."""
    first = 1
    for verdict, alike in groupby(verdicts):
        last = first + len(list(alike)) - 1
        numbers = f"{first} to {last}" if last > first else str(first)
        yield f"  {numbers}: {outcome(verdict, None, None)}"
        first = last + 1
