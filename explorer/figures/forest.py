"""The forest plot: estimates with their intervals, a row each."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from explorer.figures import charts
from explorer.figures.charts import Chart, Trace

_SYMBOLS = ("square", "diamond", "circle", "triangle-up")


class ForestSeries(NamedTuple):
    """One model's or one fit's estimates, with an entry for each row. NaN leaves a row empty."""

    name: str
    colour: str
    value: ArrayLike
    low: ArrayLike
    high: ArrayLike


def forest(
    labels: Sequence[str],
    series: Sequence[ForestSeries],
    title: str,
    *,
    null: float = 1,
    span: tuple[float, float] | None = None,
    rows_title: str = "",
    name: str = "forest plot",
) -> Chart:
    """Draw `series` against `labels`, with a dotted line at `null`.

    Without a `span`, the estimates are ratios, on a logarithmic axis that fits them.
    """
    traces: list[Trace] = [
        charts.line([null, null], [-0.6, len(labels) - 0.4], "", charts.GREY, "dot", showlegend=False)
    ]
    for at, each in enumerate(series):
        numbers = np.array([each.value, each.low, each.high], dtype=float)
        value, low, high = numbers if span else numbers.clip(1e-4, 1e4)
        bars = {"array": high - value, "arrayminus": value - low, "width": 0, "color": each.colour}
        height = np.arange(len(labels)) + (at - (len(series) - 1) / 2) * 0.6 / len(series)
        marker = {"color": each.colour, "size": 9, "symbol": _SYMBOLS[at % len(_SYMBOLS)]}
        style = {"marker": marker, "error_x": bars, "hovertemplate": "%{x:.3f}"}
        traces.append(charts.points(value, height, each.name, each.colour, **style))  # type: ignore[arg-type]
    across = charts.axis(title, range=list(span)) if span else _ratio_axis(title, series)
    down = charts.axis(
        rows_title,
        range=[len(labels) - 0.4, -0.6],
        tickvals=list(range(len(labels))),
        ticktext=[
            Markup("<br>").join(textwrap.wrap(each, 22, max_lines=2, placeholder="…")) for each in labels
        ],
        automargin=True,
        showgrid=False,
    )
    frame = charts.layout(across, down, 100 + len(labels) * max(42, 14 + 14 * len(series)))
    return Chart(traces, frame, f"Forest plot: {title}. The table gives the same figures.", name)


def _ratio_axis(title: str, series: Sequence[ForestSeries]) -> dict[str, Any]:
    limits = np.array([[each.low, each.high] for each in series], dtype=float).ravel()
    ends = np.log10(np.clip(np.r_[limits[np.isfinite(limits)], 0.8, 1.25], 0.01, 100))
    ticks = [0.01, 0.1, 1, 10, 100] if np.ptp(ends) > 2 else [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50]
    return charts.axis(title, type="log", range=[ends.min() - 0.05, ends.max() + 0.05], tickvals=ticks)
