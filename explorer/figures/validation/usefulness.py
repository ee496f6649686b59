"""Decision curves: whether acting on a model would beat treating everyone or no one."""

import numpy as np

from explorer import formats
from explorer.analysis.validation.curves import DecisionCurves
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import GREY, INK, Chart, axis, layout, line, percent_axis
from explorer.figures.validation import components, labels

_HIGHEST = 0.8
"""Higher thresholds rest on a handful of patients. The download has them."""
_TABLED = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


def usefulness(report: Report) -> list[Block]:
    return [components.topic("Would acting on it help?", "net_benefit"), *components.attempt(curves, report)]


def curves(report: Report, found: DecisionCurves | None = None) -> list[Block]:
    found = found or report.decision_curves()
    helps = np.any([benefit > 0 for benefit in found.models.values()], axis=0) | (found.treat_all > 0)
    reach = min(found.thresholds[helps].max(initial=0.1) + 0.05, _HIGHEST)
    shown = np.isin(found.thresholds, _TABLED) & (found.thresholds <= reach)
    rows = [
        [formats.percent(threshold), *(formats.number(100 * benefit, 1) for benefit in benefits)]
        for threshold, *benefits in np.transpose([found.thresholds, found.treat_all, *found.models.values()])[
            shown
        ]
    ]
    header = ["Threshold", "Treat all", *(components.swatch(report, name) for name in found.models)]
    table = components.table(
        report, "net benefit", "Net benefit per 100 patients", header, rows, found.table()
    )
    reading = (
        "The threshold is the risk at which one would treat: 20% accepts four needless treatments for each "
        "event caught. At any threshold, the highest curve is the best policy."
    )
    if any(np.isnan(benefit[shown]).any() for benefit in found.models.values()):
        reading += f" At a {formats.MISSING}, none of those treated was followed to the horizon."
    return [
        Row([decision_chart(report, found, reach), [table, html.aside(reading)]], "pe-grid"),
        components.asides(found.notes),
    ]


def decision_chart(report: Report, found: DecisionCurves, reach: float = 1) -> Chart:
    colours, hover = components.colours(report), "%{y:.3f} at %{x:.0%}"
    traces = [
        line(found.thresholds, found.treat_all, "Treat all", GREY, "dash", hovertemplate=hover),
        line([0, 1], [0, 0], "Treat none", INK, "dot", hoverinfo="skip"),
    ]
    traces += [
        line(found.thresholds, benefit, components.title(report, name), colours[name], hovertemplate=hover)
        for name, benefit in found.models.items()
    ]
    top = 1.1 * np.nanmax([0.02, *found.treat_all, *np.concatenate([*found.models.values()])])
    x = percent_axis(components.timed(report, "Threshold of risk"), range=[0, reach])
    frame = layout(x, axis("Net benefit", range=[-top / 5, top]), 380)
    text = "Net benefit at each risk threshold. The table beside it gives the values."
    return labels.stamped(report, Chart(traces, frame, text, "decision curves"), "top right")
