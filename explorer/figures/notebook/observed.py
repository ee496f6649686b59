"""An observed curve that belongs to no report."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from explorer.figures import charts
from explorer.figures.kaplan_meier import kaplan_meier
from explorer.figures.notebook.display import to_figure
from explorer.stats.kaplan_meier import StepCurve

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def observed_figure(
    curve: StepCurve, title: str, beside: Mapping[str, tuple[ArrayLike, ArrayLike]]
) -> "Figure":
    others = [
        charts.line(np.asarray(times), np.asarray(values), name, colour, "dash", step=True)
        for (name, (times, values)), colour in zip(beside.items(), cycle(charts.PALETTE[1:]))
    ]
    y_title = "Survival" if curve.start else "Have had the event"
    chart = kaplan_meier({"Patients": curve}, y_title, extra=others, title=title)
    scale = chart.layout["yaxis"]["range"]
    scale[1] = max([scale[1], *(1.02 * np.nanmax(other["y"]) for other in others)])
    return to_figure(chart)
