from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from judge import data
from judge.model.audit import AuditReport
from judge.model.problem import Case
from judge.report.json import json_line


def render_audit_json(report: AuditReport, saved: Sequence[Path]) -> str:
    mutation = report.mutation
    document = {
        "ok": report.ok,
        "problem": report.problem_id,
        "seed": report.seed,
        "elapsed_s": round(report.elapsed_s, 3),
        "interrupted": report.interrupted,
        "findings": [
            {"level": each.level, "kind": each.kind, "message": each.message, "fix": each.fix}
            for each in report.findings
        ],
        "mutants_run": report.mutants_run,
        "mutants": mutation
        and {
            "solution": mutation.solution,
            "total": mutation.total,
            "killed": mutation.killed,
            "untried": mutation.untried,
        },
        "holes": [
            {
                **asdict(hole.change),
                **_case_entry(hole.case),
                "actual": hole.result.output,
                "verdict": hole.result.verdict,
                "message": hole.result.message,
            }
            for hole in (mutation.holes if mutation else ())
        ],
        "survivors": [
            {**asdict(survivor.change), "tried": survivor.tried}
            for survivor in (mutation.survivors if mutation else ())
        ],
        "closing_cases": [_case_entry(case) for case in (mutation.closing if mutation else ())],
        "saved": [str(path) for path in saved],
        "time_limit": report.time_range,
        "left_out": report.left_out,
        "notices": report.notices,
    }
    return json_line(document)


def _case_entry(case: Case) -> dict[str, bytes | None]:
    answer = None if case.answer is None else data.read(case.answer)
    return {"input": data.read(case.data), "expected": answer}
