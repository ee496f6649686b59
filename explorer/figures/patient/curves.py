"""A patient's curves: of survival, or of risk where competing events are counted."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult
from explorer.figures import charts
from explorer.figures.charts import Chart, Trace
from explorer.figures.patient import words
from explorer.formats import years
from explorer.scoring.model import Model

_MOST_MARKED_ANCHORS = 24
_LINE = 18
"""The height of a line under an axis, in pixels."""
_SILENT = {"showlegend": False, "hoverinfo": "skip"}
_HOVER = "%{y:.0%} at %{x:.3~g} years"


class Line(NamedTuple):
    result: PatientResult
    name: str
    """In the legend."""
    colour: str


def curve_chart(
    lines: Sequence[Line], ranged: Sequence[PatientResult], height: int = 290, legend_title: str = ""
) -> Chart:
    """Comparable curves. Those in `ranged` show their range, as does any that has only a range.

    If the lines are not named for their models, `legend_title` names the model, so that a saved picture does.
    """
    first = lines[0].result
    model, end = first.model, max(line.result.times[-1] for line in lines)
    bands, traces = [], []
    for line in lines:
        result = line.result
        if result in ranged or np.isnan(result.chance[-1]):
            bands.append(charts.band(result.times, result.low, result.high, line.colour, _is_step(result)))
        traces += _traces(line)
    layout = time_layout(model, end, words.upper_first(words.quantity(model)), height)
    if legend_title:
        layout["legend"]["title"] = charts.legend_title(legend_title)
    figures = "; ".join(f"{line.name} {words.with_range(line.result.headline)}" for line in lines)
    subject = words.with_proviso(words.quantity(model), model)
    text = f"Curves of {subject}. At {years(first.horizon)}: {figures}."
    return Chart([*bands, horizon_line(first.horizon), *traces], layout, text, "survival")


def horizon_line(horizon: float, colour: str = charts.GREY) -> Trace:
    trace = charts.line([horizon] * 2, [0, 1], "horizon", colour, "dot")
    trace["line"]["width"] = 1
    return trace | _SILENT


def time_layout(model: Model, end: float, y_title: str, height: int) -> dict[str, Any]:
    x = charts.axis(f"Years after {model.spec.time_zero}", range=[0, end * 1.02])
    return layout_with_proviso(x, charts.percent_axis(y_title), height, model)


def layout_with_proviso(x: dict[str, Any], y: dict[str, Any], height: int, model: Model) -> dict[str, Any]:
    """The horizontal axis carries the model's assumption, so that a saved picture does too."""
    small_print = [
        Markup('<br><span style="font-size:11.5px">{}</span>').format(line)
        for line in textwrap.wrap(words.proviso(model), charts.LETTERS_ACROSS_A_PHONE)
    ]
    layout = charts.layout(x, y, height, showlegend=True)
    layout["xaxis"]["title"]["text"] = Markup().join([x["title"]["text"], *small_print])
    layout["margin"]["b"] += _LINE * len(small_print)
    return layout


def _is_step(result: PatientResult) -> bool:
    return result.model.formula.curve.between == "step"


def _traces(line: Line) -> list[Trace]:
    """The anchored part, with a dot on each anchor; before it, a dashed part with no figures on hover."""
    result, name, colour = line
    curve, times, step = result.model.formula.curve, result.times, _is_step(result)
    anchored, early = times >= curve.anchored_from, times <= curve.anchored_from
    traces = [
        charts.line(times[anchored], result.chance[anchored], name, colour, step=step, hovertemplate=_HOVER)
    ]
    competing = result.model.spec.competing
    if competing and not np.isnan(result.competing[-1]):
        label, risks = f"{name}: {competing.event}", result.competing[anchored]
        traces.append(charts.line(times[anchored], risks, label, colour, "dot", step, hovertemplate=_HOVER))
    if len(curve.times) <= _MOST_MARKED_ANCHORS:
        anchors = np.isin(times, curve.times)
        label = f"{name}, anchors"
        traces.append(charts.points(times[anchors], result.chance[anchors], label, colour, 7) | _SILENT)
    if curve.anchored_from:
        label = f"{name}, unanchored"
        traces.append(charts.line(times[early], result.chance[early], label, colour, "dash") | _SILENT)
    return traces
