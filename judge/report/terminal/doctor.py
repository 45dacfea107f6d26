"""What `doctor` prints."""

from judge.model.doctor import DoctorReport
from judge.report.terminal.layout import Screen, pad
from judge.text import visible

_SYMBOLS = {"ok": ("✓", "green"), "missing": ("-", "yellow"), "broken": ("✗", "red")}
_NAME_WIDTH = 11


def render_doctor_report(diagnosis: DoctorReport, screen: Screen) -> list[str]:
    lines = []
    indent = " " * (_NAME_WIDTH + 3)
    for title, checks in (
        ("This machine", diagnosis.machine),
        ("Protections", diagnosis.protections),
        ("Languages", diagnosis.languages),
    ):
        lines += ["", screen.paint(title, "bold")] if checks else []
        for check in checks:
            text = check.detail + (f"\nfix: {check.fix}" if check.fix else "")
            first, *rest = screen.wrap(visible(text, keep_newlines=True), indent)
            name = pad(visible(check.name), _NAME_WIDTH)
            lines += [f"{screen.paint(*_SYMBOLS[check.status])} {name} {first.lstrip()}", *rest]
    return lines[1:]
