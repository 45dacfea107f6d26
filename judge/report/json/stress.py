from pathlib import Path

from judge import data
from judge.model.stress import Failure, StressReport
from judge.report.json import json_line


def render_stress_json(report: StressReport, saved: Path | None) -> str:
    failure = report.failure
    return json_line(
        {
            "ok": failure is None and not report.interrupted,
            "seed": report.seed,
            "tried": report.tried,
            "counterexample": failure and _counterexample(report, failure, saved),
            "answers_checked": not report.unchecked,
            "search_s": round(report.search_s, 3),
            "shrink_s": round(report.shrink_s, 3),
            "interrupted": report.interrupted,
            "notices": report.notices,
        }
    )


def _counterexample(
    report: StressReport, failure: Failure, saved: Path | None
) -> dict[str, object]:
    claims = failure.dispute.claims if failure.dispute else ()
    said = [b"".join(line + b"\n" for line in claim.excerpt.lines) for claim in claims]
    expected = said[0] if said else failure.case.answer
    return {
        "input": data.read(failure.case.data),
        "expected": None if expected is None else data.read(expected),
        "actual": said[-1] if said else failure.result.output,
        "verdict": failure.verdict,
        "solution": failure.solution,
        "message": failure.result.message,
        "claims": [
            {"solutions": claim.solutions, "output": output}
            for claim, output in zip(claims, said, strict=True)
        ],
        "origin": report.origin,
        "shrink_finished": report.shrink_finished,
        "saved": saved and str(saved),
    }
