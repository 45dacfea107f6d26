"""Growth curves as a page."""

from judge.model.growth import ScaleReport
from judge.report import scale
from judge.report.html.page import render_page


def render_scale_html(report: ScaleReport) -> str:
    return render_page(
        "scale.html",
        styles=("scale.css",),
        report=report,
        plots=scale.plots(report),
        sizes=scale.size_axis(report),
        drawn_points=scale.drawn_points,
        growth_name=scale.growth_name,
        ending=scale.ending,
        doubts=scale.doubts(report),
    )
