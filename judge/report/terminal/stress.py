"""What `stress` prints."""

from pathlib import Path

from judge import data
from judge.errors import Place
from judge.model.stress import Failure, StressReport
from judge.report.terminal.failure import case_details, claims, command_line
from judge.report.terminal.layout import Screen
from judge.text import byte_size, count, duration, listed, visible

_INPUT_LINES = 40
"""The input is the result here, so a shrunk one is shown whole."""


def render_stress(
    report: StressReport, screen: Screen, rerun: str, saved: Path | None, *, can_save: bool
) -> str:
    """The stress report as text.

    `rerun` is the command that saves the input if `can_save`, and else prints it in full.
    """
    failure = report.failure
    lines = screen.notices("note", report.notices)
    # An input that was passed over says nothing in a program's favour.
    tried = report.tried - (0 if failure or report.starved else report.passed_over)
    searched = f"{count(tried, 'input')} in {duration(report.search_s)}, seed {report.seed}"
    if report.starved:
        said = f"the search was starved, after {searched}: {report.starved}"
        said += "\nfix: say that rule with the spec's bounds, types or options, or give --generator"
        return "\n".join([*lines, *screen.say(said, "bold", "yellow", prefix="! "), ""])
    if failure is None:
        subject = f"nothing broke {report.subject}" if report.subject else "the references agree"
        why = "; no other input turned up" if report.exhausted else ""
        prefix, colour = ("interrupted: ", "yellow") if report.interrupted else ("✓ ", "green")
        if report.unchecked:
            subject, prefix, colour = "no crash or time-out", "! ", "yellow"
            why += "; answers were not checked, as there is nothing to compare them with"
            why += "\nfix: name a brute force with --reference FILE"
        lines += screen.say(f"{subject} on {searched}{why}", "bold", colour, prefix=prefix)
        return "\n".join([*lines, ""])
    if failure.dispute:
        lines += screen.say("the references disagree", "bold", "red", prefix="✗ ")
        lines += claims(failure.case, failure.dispute, screen, _INPUT_LINES)
    else:
        lines += screen.say(f"{failure.solution}: {failure.verdict}", "bold", "red", prefix="✗ ")
        lines += case_details(failure.case, failure.result, screen, _INPUT_LINES)
    if failure.answer_disputed:
        said = "the references disagree on this input, but it fails whichever is right"
        lines += screen.say(said, prefix="  ")
    lines += _validity(report, screen)
    story = f"found after {searched}" + (f", as {report.origin}" if report.origin else "")
    lines += screen.say(f"{story}; {_shrunk(report, failure)}", "dim", prefix="  ")
    if saved:
        answered = " with its answer" if failure.case.answer is not None else ""
        lines.append(visible(f"  saved{answered}: {Place(saved)}"))
    else:
        lines.append(command_line("keep it" if can_save else "in full", rerun, screen))
    return "\n".join([*lines, ""])


def _validity(report: StressReport, screen: Screen) -> list[str]:
    said = "no spec or validator has checked this input"
    if report.accepted_by:
        said = f"the input is accepted by {listed(report.accepted_by)}"
    if report.failure and report.failure.answered_by:
        said += f"; the answer is that of {listed(report.failure.answered_by)}"
    lines = screen.say(said, "dim", prefix="  ")
    for warning in report.validators_not_run:
        lines += screen.say(f"it may be invalid: {warning}", "yellow", prefix="  ")
    return lines


def _shrunk(report: StressReport, failure: Failure) -> str:
    size, effort = data.size(failure.case.data), count(report.shrink_tried, "run")
    effort += f" ({duration(report.shrink_s)})"
    change = f"from {byte_size(report.found_bytes)} to {byte_size(size)}"
    if report.shrink_skipped:
        return "not shrunk"
    if not report.shrink_finished:
        why = "was interrupted" if report.interrupted else "ran out of --shrink-time"
        return f"shrinking {why}, having got {change}, so this is the best so far"
    if size < report.found_bytes:
        return f"shrunk {change} in {effort}"
    return f"nothing shorter failed in {effort}" if report.shrink_tried else "nothing is simpler"
