"""A picture of bands and labels, laid out once and drawn as SVG or as a chart.

A page shows the SVG, which follows a drag in a fraction of plotly's time and needs no plotly.js.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.figures import charts
from explorer.figures.charts import INK, Chart, Trace
from explorer.figures.html import template

_ANCHORS = {"start": "left", "middle": "center", "end": "right"}
_CHART_SCALE = 1.3
"""A chart's height over the drawing's. It is about what a page enlarges the SVG by."""
_POINTS_AN_EDGE = 25


class Band(NamedTuple):
    """It runs from `left` to `right`, while its upper edge bends from `start` to `end`."""

    left: float
    right: float
    start: float
    end: float
    size: float
    fill: str
    title: str = ""
    """Shown under the pointer."""


class Label(NamedTuple):
    x: float
    y: float
    """Of its baseline."""
    text: str
    anchor: str = "start"
    size: int = 12
    weight: int = 400
    colour: str = INK


@dataclass(frozen=True)
class Drawing:
    """Positions are in pixels from the top left. `text` and `name` are as a Chart's."""

    width: float
    height: float
    bands: list[Band]
    labels: list[Label]
    text: str
    name: str

    def picture(self) -> "Picture":
        made = Picture(template("drawing", drawing=self))
        made.drawing = self
        return made

    def chart(self) -> Chart:
        across = charts.axis("", visible=False, range=[0, self.width])
        down = charts.axis("", visible=False, range=[self.height, 0])
        layout = charts.layout(
            across,
            down,
            round(_CHART_SCALE * self.height),
            margin=dict.fromkeys("lrtb", 0),
            showlegend=False,
            hovermode="closest",
            annotations=[_annotation(label) for label in self.labels],
        )
        return Chart([_area(band) for band in self.bands], layout, self.text, self.name)


class Picture(Markup):
    """A drawing as a block of HTML."""

    drawing: Drawing


def _area(band: Band) -> Trace:
    """Its edges are the SVG's Bézier curves, whose control points lie half way across."""
    t = np.linspace(0, 1, 2 if band.start == band.end else _POINTS_AN_EDGE)
    x = band.left + (band.right - band.left) * (1.5 * t * (1 - t) + t**3)
    y = band.start + (band.end - band.start) * (3 * t**2 - 2 * t**3)
    return {
        "type": "scatter",
        "mode": "none",
        "x": np.r_[x, x[::-1]],
        "y": np.r_[y, y[::-1] + band.size],
        "fill": "toself",
        "fillcolor": band.fill,
        "text": band.title,
        "hoveron": "fills",
        "hoverinfo": "text" if band.title else "skip",
    }


def _annotation(label: Label) -> dict[str, Any]:
    return {
        "x": label.x,
        "y": label.y - label.size / 3,
        "text": label.text,
        "xanchor": _ANCHORS[label.anchor],
        "font": {"size": label.size, "weight": label.weight, "color": label.colour},
        "borderpad": 0,
        "showarrow": False,
    }
