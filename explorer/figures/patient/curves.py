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
    layout = charts.layout(
        time_axis(model, end),
        charts.percent_axis(words.upper_first(words.quantity(model))),
        height,
        showlegend=True,
    )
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


def time_axis(model: Model, end: float) -> dict[str, Any]:
    return axis_with_proviso(f"Years after {model.spec.time_zero}", model, range=[0, end * 1.02])


def axis_with_proviso(title: str, model: Model, **settings: Any) -> dict[str, Any]:
    """A horizontal axis that carries the model's assumption, so that a saved picture does too."""
    small_print = [
        Markup('<br><span style="font-size:11.5px">{}</span>').format(line)
        for line in textwrap.wrap(words.proviso(model), charts.LETTERS_ACROSS_A_PHONE)
    ]
    return charts.axis(Markup().join([title, *small_print]), automargin=True, **settings)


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
    if competing := result.model.spec.competing:
        label, risks = f"{name}: {competing.event}", result.competing[anchored]
        traces.append(charts.line(times[anchored], risks, label, colour, "dot", step, hovertemplate=_HOVER))
    if len(curve.times) <= _MOST_MARKED_ANCHORS:
        anchors = np.searchsorted(times, curve.times)
        label = f"{name}, anchors"
        traces.append(charts.points(times[anchors], result.chance[anchors], label, colour, 7) | _SILENT)
    if curve.anchored_from:
        label = f"{name}, unanchored"
        traces.append(charts.line(times[early], result.chance[early], label, colour, "dash") | _SILENT)
    return traces
