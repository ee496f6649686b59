"""A patient's survival curves."""

from collections.abc import Sequence

import numpy as np

from explorer.analysis.patient.result import PatientResult
from explorer.figures import charts
from explorer.figures.charts import Chart, Trace
from explorer.figures.patient.words import with_range
from explorer.formats import years

Drawn = tuple[PatientResult, str, str]
"""A reading, its name in the legend, and its colour."""

_MOST_MARKED_ANCHORS = 24


def survival_chart(curves: Sequence[Drawn], ranged: Sequence[PatientResult], height: int = 290) -> Chart:
    """Curves of one endpoint. Those in `ranged` show their range, as does any that has only a range."""
    first = curves[0][0]
    spec, end = first.model.spec, max(reading.times[-1] for reading, _, _ in curves)
    bands, lines = [], []
    for reading, name, colour in curves:
        if reading in ranged or np.isnan(reading.survival[-1]):
            bands.append(charts.band(reading.times, reading.low, reading.high, colour, _is_step(reading)))
        lines += _lines(reading, name, colour)
    horizon = charts.line([first.horizon] * 2, [0, 1], "horizon", charts.GREY, "dot", showlegend=False)
    horizon |= {"hoverinfo": "skip", "line": horizon["line"] | {"width": 1}}
    layout = charts.layout(
        charts.axis(f"Years after {spec.time_zero}", range=[0, end * 1.02]),
        charts.percent_axis(spec.endpoint[:1].upper() + spec.endpoint[1:]),
        height,
        showlegend=True,
    )
    figures = "; ".join(f"{name} {with_range(reading.headline)}" for reading, name, _ in curves)
    text = f"Curves of {spec.endpoint}. At {years(first.horizon)}: {figures}."
    return Chart([*bands, horizon, *lines], layout, text, "survival")


def _is_step(reading: PatientResult) -> bool:
    return reading.model.formula.curve.between == "step"


def _lines(reading: PatientResult, name: str, colour: str) -> list[Trace]:
    """The anchored part, with a dot on each anchor; before it, a dashed part with no figures on hover."""
    curve, times = reading.model.formula.curve, reading.times
    solid, early = times >= curve.anchored_from, times <= curve.anchored_from
    hover = "%{y:.0%} at %{x:.3~g} years"
    line = charts.line(times[solid], reading.survival[solid], name, colour, step=_is_step(reading))
    line["hovertemplate"] = hover
    traces = [line]
    if len(curve.times) <= _MOST_MARKED_ANCHORS:
        anchors = np.isin(times, curve.times)
        dots = charts.points(times[anchors], reading.survival[anchors], f"{name}, anchors", colour, 7)
        traces.append(dots | {"showlegend": False, "hoverinfo": "skip"})
    if curve.anchored_from:
        dashed = charts.line(times[early], reading.survival[early], f"{name}, unanchored", colour, "dash")
        traces.append(dashed | {"showlegend": False, "hoverinfo": "skip"})
    return traces
