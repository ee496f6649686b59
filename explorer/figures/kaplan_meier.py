"""Kaplan-Meier and incidence curves, with their bands and numbers at risk."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.figures.charts import Chart, Trace, axis, band, layout, line, percent_axis
from explorer.formats import percent, shortened, years
from explorer.stats.followup import NOISE, Floats
from explorer.stats.kaplan_meier import StepCurve

# After Paul Tol's colour-blind-safe schemes, best group first.
_RAMP = ["#1965B0", "#7BAFDE", "#4EB265", "#DDAA33", "#E8601C", "#A5170E", "#42150A"]
_CHOSEN = {1: [0], 2: [0, 5], 3: [0, 3, 5], 4: [0, 2, 3, 5], 5: [0, 1, 2, 3, 5]}
_STEPS_A_TICK = 20
_MOST_MARKS = 300
_ROW_HEIGHT = 19


def group_colours(count: int) -> list[str]:
    """For risk groups, from blue for the best to red for the worst."""
    return [_RAMP[at % len(_RAMP)] for at in _CHOSEN.get(count, range(count))]


def steps(curve: StepCurve, coarse: bool = False) -> tuple[Floats, Floats, Floats, Floats]:
    """Time, value, low and high, from time 0. `coarse` reads them off a grid, hiding each patient's time."""
    if coarse:
        time = _grid(curve)
        at = np.searchsorted(curve.time, time + NOISE, side="right")
    else:
        curve = curve.thinned()
        time, at = np.r_[0, curve.time], np.arange(len(curve.time) + 1)
    value, low, high = (
        np.r_[curve.start, each][at].round(5) for each in (curve.value, curve.low, curve.high)
    )
    untouched = value == curve.start
    return time.round(5), value, np.where(untouched, value, low), np.where(untouched, value, high)


def _grid(curve: StepCurve) -> Floats:
    step = _ticks(curve.end or 1)[1] / _STEPS_A_TICK
    return np.arange(math.ceil(curve.end / step - NOISE) + 1) * step


def kaplan_meier(
    curves: Mapping[str, StepCurve],
    y_title: str = "Survival",
    colours: Sequence[str] | None = None,
    extra: Sequence[Trace] = (),
    title: str = "",
    name: str = "kaplan-meier",
    coarse: bool = False,
) -> Chart:
    """Each named curve with its 95% band. `extra` traces, such as predicted curves, are drawn over them.

    The numbers at risk are the key to the colours, so the legend holds only what is `extra`.
    """
    colours = colours or group_colours(len(curves))
    ends = {label: float(_grid(curve)[-1]) if coarse else curve.end for label, curve in curves.items()}
    end = max(ends.values()) or 1
    ticks, bands, lines = _ticks(end), [], []
    for (label, curve), colour in zip(curves.items(), colours, strict=True):
        time, value, low, high = steps(curve, coarse)
        bands.append(band(time, low, high, colour, step=True))
        hover = "%{y:.0%} at %{x:.1f} years"
        lines.append(line(time, value, label, colour, step=True, hovertemplate=hover, showlegend=False))
        if not coarse and 0 < np.count_nonzero(curve.censored) <= _MOST_MARKS:
            lines.append(_censoring_marks(curve, colour))
    counts = {
        "type": "scatter",
        "mode": "text",
        "x": np.tile(ticks, len(curves)),
        "y": np.arange(1, len(curves) + 1).repeat(len(ticks)),
        "text": [f"{count:,}" for curve in curves.values() for count in curve.at_risk_at(ticks)],
        "textfont": {"size": 12},
        "xaxis": "x2",
        "yaxis": "y2",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "showlegend": False,
    }
    lasts = "; ".join(
        f"{label} {percent(curve.value[-1])} at {years(round(ends[label], 1))}"
        for label, curve in curves.items()
    )
    frame = _frame(curves, colours, y_title, ticks, end)
    frame["legend"] |= {"x": 1, "xanchor": "right"}
    above = {"xref": "paper", "x": 0, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    frame |= {"showlegend": bool(extra), "annotations": [above | {"text": title}] if title else []}
    return Chart([*bands, *lines, *extra, counts], frame, f"{y_title} over time. {title} {lasts}.", name)


def _ticks(end: float) -> Floats:
    unit = 10.0 ** math.floor(math.log10(end / 6))
    step = next(unit * times for times in (1, 2, 5, 10) if end / (unit * times) <= 6)
    return np.arange(0, end * (1 + NOISE), step).round(9)


def _censoring_marks(curve: StepCurve, colour: str) -> Trace:
    censored = curve.censored > 0
    return {
        "type": "scatter",
        "mode": "markers",
        "x": curve.time[censored].round(5),
        "y": curve.value[censored].round(5),
        "marker": {"symbol": "line-ns-open", "size": 7, "color": colour},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _frame(
    curves: Mapping[str, StepCurve], colours: Sequence[str], y_title: str, ticks: Floats, end: float
) -> dict[str, Any]:
    """The curves above, and the numbers at risk on an axis of their own below."""
    plot, gap, rows = 230, 30, _ROW_HEIGHT * (len(curves) + 1)
    inner = plot + gap + rows
    top = max(
        np.nanmax(np.r_[curve.value, curve.high]) if not curve.start else 1 for curve in curves.values()
    )
    x = axis("Years", range=[-0.04 * end, 1.04 * end], tickvals=ticks)
    y = percent_axis(y_title, range=[0, 1.02 * max(top, 0.05)], domain=[1 - plot / inner, 1])
    square = Markup('{} <span style="color:{}">■</span>  ')
    names = [
        square.format(shortened(label, 22), colour) for label, colour in zip(curves, colours, strict=True)
    ]
    at_risk = axis(
        "",
        domain=[0, rows / inner],
        range=[len(curves) + 0.5, -0.5],
        tickvals=list(range(len(curves) + 1)),
        ticktext=[Markup("<b>At risk</b>  "), *names],
        tickfont={"size": 12},
        showgrid=False,
        showline=False,
        anchor="x2",
        automargin=True,
    )
    below = {"xaxis2": x | {"visible": False, "anchor": "y2"}, "yaxis2": at_risk}
    return layout(x, y, inner + 56, margin={"l": 66, "r": 18, "t": 30, "b": 26}, **below)
