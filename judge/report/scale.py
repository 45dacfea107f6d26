"""Growth curves, for a terminal and as JSON."""

import itertools
import string
from collections.abc import Callable
from typing import NamedTuple

from judge.model.growth import Curve, Growth, Point, ScaleReport
from judge.report.audit import json_line
from judge.report.html.plot import LogAxis, memory_axis, time_axis
from judge.report.json_report import FORMAT
from judge.report.layout import Screen, cells, fit, pad
from judge.report.terminal import notice
from judge.text import duration, visible

_COLOURS = ("cyan", "yellow", "green", "magenta", "red")
_LABEL_WIDTH = 8
_WIDEST_PLOT = 110


class Plot(NamedTuple):
    title: str
    axis: LogAxis
    limit: float
    value: Callable[[Point], float]


def plots(report: ScaleReport) -> tuple[Plot, Plot]:
    points, limits = [p for curve in report.curves for p in curve.points], report.limits
    times = time_axis([limits.time_s, *(min(point.cpu_s, limits.time_s) for point in points)])
    memories = memory_axis([limits.memory_bytes, *(point.memory_bytes for point in points)])
    return (
        Plot("CPU time", times, limits.time_s, lambda point: point.cpu_s),
        Plot("Memory", memories, limits.memory_bytes, lambda point: point.memory_bytes),
    )


def size_axis(report: ScaleReport) -> LogAxis:
    sizes = [point.n for curve in report.curves for point in curve.points] or [1]
    step = 10 if max(sizes) >= 100 * min(sizes) else 2
    axis = LogAxis.covering(sizes, floor=1, step=step, label=_short_size)
    return axis._replace(high=max(max(sizes), axis.low * step))


def _short_size(n: float) -> str:
    return f"{n:,.0f}" if n < 100_000 else f"{n:.2g}".replace("e+0", "e").replace("e+", "e")


def drawn_points(curve: Curve) -> list[Point]:
    """Up to where it gives out."""
    return [point for point in curve.points if not curve.failure or point.n <= curve.failure.n]


def growth_name(growth: Growth) -> str:
    if growth.shape == "constant":
        return "flat"
    return "cannot tell" if growth.shape == "unknown" else growth.shape


def ending(curve: Curve) -> str:
    if curve.failure:
        return f"{curve.failure.verdict} at {curve.failure.n:,}"
    return "not reached" if curve.cut_short else "never"


def doubts(report: ScaleReport) -> list[str]:
    return [f"{c.solution}: {c.time.doubt}" for c in report.curves if c.time.doubt]


def group_bounds(report: ScaleReport) -> str:
    return ", ".join(f"{name} n ≤ {top:,}" for name, top in report.groups.items())


def render_scale(report: ScaleReport, screen: Screen) -> str:
    title = screen.wrap(visible(f"{report.problem_id}: {report.size}"))
    time, memory = plots(report)
    notes = screen.wrap(visible(group_bounds(report)), "groups: ", "  ") if report.groups else []
    for doubt in doubts(report):
        notes += screen.wrap(visible(doubt), "cannot tell for ", "  ")
    notes += [line for text in report.left_out for line in notice("left out", text, screen)]
    notes += [line for text in report.notices for line in notice("note", text, screen)]
    legend = "A capital marks where it gives out, and * several solutions. Outputs are not checked."
    sections = [
        [screen.paint(line, "bold") for line in title],
        _plot(report, time, 13, screen),
        _plot(report, memory, 9, screen) + [screen.paint(x, "dim") for x in screen.wrap(legend)],
        _table(report, screen),
        notes,
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _letter(index: int) -> str:
    return string.ascii_lowercase[index % 26]


def _plot(report: ScaleReport, plot: Plot, height: int, screen: Screen) -> list[str]:
    sizes, width = size_axis(report), min(screen.width, _WIDEST_PLOT) - _LABEL_WIDTH - 3
    axis = plot.axis._replace(high=max(plot.limit, plot.axis.low * 2))

    def column(percent: float) -> int:
        return round(percent * (width - 1) / 100)

    def height_of(value: float) -> float:
        return axis.percent(value) * (height - 1) / 100

    canvas = {(height - 1, x): screen.paint("╌", "dim") for x in range(width)}
    marks: dict[tuple[int, int], dict[str, str]] = {}
    for index, curve in enumerate(report.curves):
        colour, points = _COLOURS[index % len(_COLOURS)], drawn_points(curve)
        spots = [(column(sizes.percent(p.n)), height_of(plot.value(p))) for p in points]
        for (x0, y0), (x1, y1) in itertools.pairwise(spots):
            for x in range(x0 + 1, x1):
                canvas[round(y0 + (y1 - y0) * (x - x0) / (x1 - x0)), x] = screen.paint("·", colour)
        for point, (x, y) in zip(points, spots, strict=True):
            letter = _letter(index).upper() if point.verdict.failed else _letter(index)
            marks.setdefault((round(y), x), {})[curve.solution] = screen.paint(
                letter, colour, "bold"
            )
    canvas |= {spot: "*" if len(own) > 1 else own.popitem()[1] for spot, own in marks.items()}
    labels = {round(tick.percent * (height - 1) / 100): tick.label for tick in axis.ticks}
    labels[height - 1] = axis.label(plot.limit)
    lines = [screen.paint(plot.title, "bold") + screen.paint(", up to the limit", "dim")]
    for y in reversed(range(height)):
        edge = f"{labels.get(y, ''):>{_LABEL_WIDTH}} {'┤' if y in labels else '│'}"
        row = "".join(canvas.get((y, x), " ") for x in range(width))
        lines.append(screen.paint(edge, "dim") + row.rstrip())
    rule, names = ["─"] * width, ""
    for tick in sizes.ticks:
        rule[column(tick.percent)] = "┬"
        start = min(column(tick.percent) - len(tick.label) // 2, width - len(tick.label))
        if not names or start > len(names):
            names = names.ljust(start) + tick.label
    below = [f"{'':{_LABEL_WIDTH}} └{''.join(rule)}", f"{'n':>{_LABEL_WIDTH}}  {names}"]
    return lines + [screen.paint(line, "dim") for line in below]


def _table(report: ScaleReport, screen: Screen) -> list[str]:
    rows = [("solution", "time", "memory", "largest n", "takes", "gives out")]
    for curve in report.curves:
        top = curve.largest
        rows.append(
            (
                visible(curve.solution),
                growth_name(curve.time),
                growth_name(curve.memory),
                f"{top.n:,}" if top else "none",
                duration(top.cpu_s) if top else "",
                ending(curve),
            )
        )
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    shown = [1, 2, 3, 4, 5]
    for spare in (4, 2, 5):  # on a narrow screen
        if 2 + min(widths[0], 16) + sum(widths[at] + 2 for at in shown) > screen.width:
            shown.remove(spare)
    name_width = max(min(widths[0], screen.width - 2 - sum(widths[at] + 2 for at in shown)), 4)
    lines = []
    for index, row in enumerate(rows, -1):
        name = row[0] if cells(row[0]) <= name_width else "…" + row[0][1 - name_width :]
        rest = [
            row[at].rjust(widths[at]) if at in (3, 4) else pad(row[at], widths[at]) for at in shown
        ]
        line = fit("  ".join([pad(name, name_width), *rest]).rstrip(), screen.width - 2)
        key = screen.paint(_letter(index), _COLOURS[index % len(_COLOURS)], "bold")
        lines.append(f"{key} {line}" if index >= 0 else screen.paint(f"  {line}", "dim"))
    return lines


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
            "format": FORMAT,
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
