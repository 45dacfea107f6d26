from judge.model.growth import ScaleReport
from judge.report.json import json_line


def render_scale_json(report: ScaleReport) -> str:
    solutions = [
        {
            "name": curve.solution,
            "time": curve.time,
            "memory": curve.memory,
            "largest_n": curve.largest and curve.largest.n,
            "gives_out": curve.failure,
            "cut_short": curve.cut_short,
            "points": curve.points,
        }
        for curve in report.curves
    ]
    return json_line(
        {
            "ok": not report.interrupted,
            "problem": report.problem_id,
            "size": report.size,
            "limits": report.limits,
            "groups": report.groups,
            "solutions": solutions,
            "elapsed_s": round(report.elapsed_s, 3),
            "left_out": report.left_out,
            "notices": report.notices,
        }
    )
