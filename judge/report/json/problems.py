"""The JSON document of `list`."""

from collections.abc import Sequence

from judge.model.problem import Problem
from judge.report.json import json_line


def render_list_json(problems: Sequence[tuple[Problem, float]]) -> str:
    """The list of problems as JSON. Each problem is given with its full score."""
    entries = [
        {
            "id": problem.id,
            "title": problem.title,
            "cases": len(problem.cases),
            "solutions": [solution.name for solution in problem.solutions],
            "time_limit_s": None if problem.time_rule else problem.limits.time_s,
            "memory_limit_bytes": problem.limits.memory_bytes,
            "max_score": max_score,
        }
        for problem, max_score in problems
    ]
    return json_line({"problems": entries})
