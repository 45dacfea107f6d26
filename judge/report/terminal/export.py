"""What `export` prints."""

from itertools import groupby

from judge.errors import Place
from judge.model.export import ExportResult
from judge.report.terminal.layout import Screen
from judge.text import count, visible

_SHOWN_CASES = 5


def render_export(result: ExportResult, screen: Screen, run_command: str) -> list[str]:
    """The outcome of an export. `run_command` is the command that judges the package."""
    if not result.ok:
        return _differences(result, screen)
    held = f"{count(result.cases, 'case')}, {count(result.solutions, 'solution')}"
    return [
        visible(f"Wrote {Place(result.folder)} ({result.format}): {held}"),
        *screen.notices("note", result.notes),
        visible(f"Judge it with: {run_command}"),
    ]


def _differences(result: ExportResult, screen: Screen) -> list[str]:
    lines = []
    for solution, group in groupby(result.differences, lambda each: each.solution):
        differences = list(group)
        lines += screen.say(visible(solution), "bold")
        for each in differences[:_SHOWN_CASES]:
            lines += screen.wrap(visible(each.message, keep_newlines=True), "  ", "    ")
        if more := len(differences[_SHOWN_CASES:]):
            lines.append(f"  and on {count(more, 'more case')}")
        if fix := differences[0].fix:
            lines += screen.wrap(visible(fix), "  fix: ", "    ")
    ending = "nothing was written: the package would not judge as the problem does"
    return [*lines, *screen.say(ending, "bold", "red", prefix="✗ ")]
