"""A stress test's result, for a terminal and as JSON."""

import json
from pathlib import Path

from judge import data
from judge.errors import Place
from judge.model.program import Data
from judge.model.stress import Failure, StressReport
from judge.report.layout import Screen
from judge.report.terminal import notice
from judge.report.terminal_failure import block, case_details
from judge.text import byte_size, count, duration, visible

_WHOLE_INPUT_LINES = 40


def render_stress(report: StressReport, screen: Screen, rerun: str, saved: Path | None) -> str:
    failure = report.failure
    lines = [line for text in report.notices for line in notice("note", text, screen)]
    searched = f"{count(report.tried, 'input')} in {duration(report.search_s)}, seed {report.seed}"
    if failure is None:
        subject = f"nothing broke {report.subject}" if report.subject else "the references agree"
        why = "; no other input turned up" if report.exhausted else ""
        mark, colour = ("interrupted: ", "yellow") if report.interrupted else ("✓ ", "green")
        summary = screen.wrap(visible(f"{subject} on {searched}{why}"), mark, "  ")
        return "\n".join([*lines, *(screen.paint(line, "bold", colour) for line in summary), ""])
    headline = (
        "the references disagree" if failure.dispute else f"{failure.solution}: {failure.verdict}"
    )
    lines += [
        screen.paint(line, "bold", "red") for line in screen.wrap(visible(headline), "✗ ", "  ")
    ]
    lines += _details(failure, screen)
    story = f"found after {searched}" + (f", as {report.origin}" if report.origin else "")
    lines += [
        screen.paint(line, "dim")
        for line in screen.wrap(visible(f"{story}; {_shrunk(report, failure)}"), "  ")
    ]
    if saved:
        answered = " with its answer" if failure.case.answer is not None else ""
        lines.append(visible(f"  saved{answered}: {Place(saved)}"))
    else:
        lines.append(f"  {screen.paint('keep it:', 'dim')} {visible(rerun)}")
    return "\n".join([*lines, ""])


def _details(failure: Failure, screen: Screen) -> list[str]:
    given = failure.case.data
    usual = whole = block("input", given, screen)
    if (
        data.size(given) < 4000
        and 1 < len(rows := data.read(given).splitlines()) <= _WHOLE_INPUT_LINES
    ):
        whole = usual[:1] + [line for row in rows for line in block("", row or b" ", screen)[1:]]
    if not failure.dispute:
        lines = case_details(failure.case, failure.result, screen)
        at = lines.index(usual[0])
        return lines[:at] + whole + lines[at + len(usual) :]
    for claim in failure.dispute.claims:
        start = claim.excerpt.first_line
        title = f"{', '.join(claim.solutions)} said" + (f", from line {start}" if start > 1 else "")
        whole += block(title, b"\n".join(claim.excerpt.lines), screen)
    return whole


def _shrunk(report: StressReport, failure: Failure) -> str:
    size, effort = data.size(failure.case.data), count(report.shrink_tried, "run")
    effort += f" ({duration(report.shrink_s)})"
    change = f"from {byte_size(report.found_bytes)} to {byte_size(size)}"
    if not report.shrink_finished:
        why = "was interrupted" if report.interrupted else "ran out of --shrink-time"
        return f"shrinking {why}, having got {change}, so this is the best so far"
    if size < report.found_bytes:
        return f"shrunk {change} in {effort}"
    return f"nothing shorter failed in {effort}" if report.shrink_tried else "nothing is simpler"


def _text(content: Data | None) -> str | None:
    return None if content is None else data.read(content).decode(errors="backslashreplace")


def render_stress_json(report: StressReport, saved: Path | None) -> str:
    found = None
    if failure := report.failure:
        claims = failure.dispute.claims if failure.dispute else ()
        said = [b"".join(line + b"\n" for line in claim.excerpt.lines) for claim in claims]
        found = {
            "input": _text(failure.case.data),
            "expected": _text(said[0] if said else failure.case.answer),
            "actual": _text(said[-1] if said else failure.result.output),
            "verdict": failure.verdict,
            "solution": visible(failure.solution),
            "message": visible(failure.result.message, keep_newlines=True),
            "claims": [
                {"solutions": list(map(visible, claim.solutions)), "output": _text(output)}
                for claim, output in zip(claims, said, strict=True)
            ],
            "origin": visible(report.origin),
            "shrink_finished": report.shrink_finished,
            "saved": visible(str(saved)) if saved else None,
        }
    document = {
        "format": 1,
        "ok": failure is None and not report.interrupted,
        "seed": report.seed,
        "tried": report.tried,
        "counterexample": found,
        "search_s": round(report.search_s, 3),
        "shrink_s": round(report.shrink_s, 3),
        "interrupted": report.interrupted,
        "notices": [visible(text) for text in report.notices],
    }
    return json.dumps(document) + "\n"
