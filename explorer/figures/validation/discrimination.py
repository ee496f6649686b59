"""How well each model ranks patients: ROC curves in today's form and the papers', and the best cut-offs."""

import math

import pandas as pd

from explorer import formats
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.report import Report
from explorer.figures import blocks, html
from explorer.figures.blocks import Block
from explorer.figures.charts import GREY, Chart, layout, line, percent_axis, points
from explorer.figures.validation import components, labels
from explorer.stats.roc import CutOff, Roc


def discrimination(report: Report) -> list[Block]:
    if not report.has_time:
        heading = components.topic("Telling who will have the event", "roc", "auc", "youden", has_time=False)
        return [heading, blocks.Row([components.attempt(roc_curves, report, False)], "pe-grid")]
    forms = {"Allowing for censoring": True} if report.horizon else {}
    forms["The papers' form"] = False
    columns: list[Block | list[Block]] = [
        [html.heading(label, 3), *components.attempt(roc_curves, report, censored)]
        for label, censored in forms.items()
    ]
    areas = ["auc", "auc_binary"] if report.horizon else ["auc_binary"]
    return [
        components.topic("Telling who will have the event", "roc", *areas, "youden"),
        blocks.Row(columns, "pe-grid"),
    ]


def roc_curves(report: Report, censored: bool, only: str | None = None) -> list[Block]:
    """Of every model, or `only` of the one with this name."""
    curves = {name: report.roc(name, censored) for name in ([only] if only else report.predictions)}
    measure, estimates = "auc" if censored or not report.has_time else "auc_binary", report.estimates()
    rows, numbers, notes = [], [], []
    for name, curve in curves.items():
        area, paired = (
            estimates[MeasureKey(name, None, measure)],
            estimates.get(MeasureKey(name, report.reference, measure)),
        )
        best, p = curve.best or CutOff(math.nan, math.nan, math.nan), paired.p if paired else math.nan
        shares = (
            f"sensitivity {formats.percent(best.sensitivity)},"
            f" specificity {formats.percent(best.specificity)}"
        )
        cut = (
            _cut_off(report, name, curve, best.threshold) + components.small(shares)
            if curve.best
            else "none beats chance"
        )
        test = formats.p_value(p) if paired else "reference"
        rows.append([components.swatch(report, name), components.estimate(area, 3), test, cut])
        notes.append(area.note)
        numbers.append((name, area.value, area.low, area.high, p, *best))
    frame = pd.DataFrame(
        numbers, columns=["model", measure, "low", "high", "p", "cut_off", "sensitivity", "specificity"]
    )
    header = ["", "AUC", "P" if censored else "DeLong P", "Best cut-off"]
    caption = (
        components.timed(report, "Events") + " against " + ("the event-free" if censored else "everyone else")
    )
    if len(curves) > 1:
        notes.append(f"P is for the paired difference from {components.title(report, report.reference)}.")
    else:
        header, rows = [*header[:2], header[3]], [[*row[:2], row[3]] for row in rows]
    return [
        _chart(report, curves, censored),
        components.table(report, f"roc {measure}", caption, header, rows, frame),
        components.asides([*notes, "Dots mark the best cut-offs, which were chosen on these same patients."]),
    ]


def _cut_off(report: Report, name: str, curve: Roc, threshold: float) -> str:
    if report.predictions[name].score is None:
        groups = report.group_names(name)
        rank = curve.lowest_positive[curve.threshold == threshold].min()
        return f"{groups[int(min(rank, len(groups) - 1))]} or worse"
    return f"above {threshold:.5g}".replace("-", "−")


def _chart(report: Report, curves: dict[str, Roc], censored: bool) -> Chart:
    traces = [line([0, 1], [0, 1], "Chance", GREY, "dot", hoverinfo="skip", showlegend=False)]
    hover, colours = "sensitivity %{y:.0%}, false alarms %{x:.0%}", components.colours(report)
    for name, curve in curves.items():
        drawn, title = curve.thinned(200), components.title(report, name)
        x, y = (1 - drawn.specificity).round(4), drawn.sensitivity.round(4)
        traces.append(line(x, y, title, colours[name], hovertemplate=hover))
        if best := curve.best:
            place = [1 - best.specificity], [best.sensitivity]
            traces.append(points(*place, title, colours[name], 11, hovertemplate=hover, showlegend=False))
    form = "allowing for censoring" if censored else "papers' form"
    across = f"1 − specificity ({form})"
    if not report.has_time:
        form, across = "binary outcome", "1 − specificity"
    frame = layout(percent_axis(across, range=[-0.01, 1.01]), percent_axis("Sensitivity"), 370)
    chart = Chart(traces, frame, f"ROC curves, {form}. The table below gives their areas.", f"roc {form}")
    return labels.stamped(report, chart, "bottom right")
