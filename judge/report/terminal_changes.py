"""The comparison with a baseline, for a terminal."""

from judge.model.changes import Changes
from judge.report.layout import Screen
from judge.report.plain import change_line
from judge.report.terminal import notice
from judge.text import visible

_LOOKS = {
    "regression": ("✗", "red"),
    "improvement": ("↑", "green"),
    "new": ("+", "cyan"),
    "note": ("?", "yellow"),
}


def render_changes(changes: Changes, screen: Screen) -> str:
    title = f"compared with {changes.baseline}" + ("" if changes.found else ": no change")
    lines = [screen.paint(line, "bold") for line in screen.wrap(title)]
    for change in changes.found:
        mark, colour = _LOOKS[change.kind]
        text = f"{change.kind}: {change.problem}/{change.solution}: {change_line(change)}"
        lines += [
            screen.paint(line, colour) for line in screen.wrap(visible(text), f"{mark} ", "  ")
        ]
    lines += [line for caveat in changes.caveats for line in notice("note", caveat, screen)]
    return "\n".join(lines) + "\n\n"
