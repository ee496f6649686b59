"""Charts as plain plotly dictionaries, which cost nothing to build and need no import of plotly."""

import html
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from explorer.scoring.diseases import diseases

Trace = dict[str, Any]

# Okabe and Ito's colour-blind-safe colours, continued with Paul Tol's.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#AA4499", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933"]
INK, GREY, GRID = "#1c2733", "#5b6877", "#e6eaef"
LETTERS_ACROSS_A_PHONE = 50
"""Of small print within a chart, which plotly does not wrap."""


@dataclass(frozen=True)
class Chart:
    """Text in `data` and `layout` is escaped for plotly, except Markup and hover or text templates."""

    data: list[Trace]
    layout: dict[str, Any]
    text: str
    """What the chart shows, for a reader who cannot see it."""
    name: str = "chart"
    """The name of a downloaded picture."""

    def figure(self) -> dict[str, Any]:
        """JSON-ready, with NaN as null."""
        return {"data": _plain(self.data), "layout": _plain(self.layout)}


def _plain(value: Any) -> Any:
    """Every step of a slider passes through this, so the commonest kinds of value come first."""
    if isinstance(value, str):
        return str(value) if isinstance(value, Markup) else html.escape(str(value), quote=False)
    if type(value) in (int, bool):
        return value
    if isinstance(value, dict | Mapping):
        return {key: item if key.endswith("template") else _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        is_finite = np.isfinite(value)
        return (value if is_finite.all() else np.where(is_finite, value, None)).tolist()  # type: ignore[call-overload]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def colours(ids: Iterable[str]) -> dict[str, str]:
    """A catalog model has the same colour everywhere. Others take the colours that are left."""
    fixed = {id: own for disease in diseases() for id, own in zip(disease.models, cycle(PALETTE))}
    ids = list(ids)
    found = {id: fixed[id] for id in ids if id in fixed}
    spare = [one for one in PALETTE if one not in found.values()] or PALETTE
    return found | dict(zip([id for id in ids if id not in fixed], cycle(spare)))


def colour(id: str) -> str:
    """The colour of a model that is shown alone."""
    return colours([id])[id]


def faint(colour: str, opacity: float = 0.15) -> str:
    """A see-through form of a #rrggbb colour."""
    return "rgba({},{},{},{})".format(*bytes.fromhex(colour[1:]), opacity)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    """An axis in the theme's style. `settings` are plotly's, here and below."""
    style = {"gridcolor": GRID, "linecolor": GREY, "zeroline": False, "fixedrange": True}
    return {"title": {"text": title, "standoff": 8, "font": {"size": 14}}} | style | settings


def percent_axis(title: str, **settings: Any) -> dict[str, Any]:
    """For probabilities: 0% to 100% unless a range is given."""
    return axis(title, **{"range": [0, 1.02], "tickformat": ".0%"} | settings)


def layout(x: dict[str, Any], y: dict[str, Any], height: int = 320, **settings: Any) -> dict[str, Any]:
    return {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 62, "r": 14, "t": 30, "b": 46},
        "font": {"family": "-apple-system, Segoe UI, Roboto, Arial, sans-serif", "size": 13, "color": INK},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "dragmode": False,
    } | settings


def legend_title(text: str) -> dict[str, Any]:
    return {"text": text, "side": "top", "font": {"size": 13}}


def line(
    x: ArrayLike,
    y: ArrayLike,
    name: str,
    colour: str,
    dash: str = "solid",
    step: bool = False,
    **settings: Any,
) -> Trace:
    style = {"color": colour, "width": 2.5, "dash": dash, "shape": "hv" if step else "linear"}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style} | settings


def points(x: ArrayLike, y: ArrayLike, name: str, colour: str, size: float = 8, **settings: Any) -> Trace:
    marker = {"color": colour, "size": size}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker} | settings


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, step: bool = False) -> Trace:
    """A shaded range, left out where either limit is missing."""
    across, below, above = (np.asarray(values, dtype=float) for values in (x, low, high))
    if step:
        across, below, above = across.repeat(2)[1:], below.repeat(2)[:-1], above.repeat(2)[:-1]
    known = np.isfinite(below + above)
    return {
        "type": "scatter",
        "mode": "none",
        "x": np.concatenate([across[known], across[known][::-1]]),
        "y": np.concatenate([above[known], below[known][::-1]]),
        "fill": "toself",
        "fillcolor": faint(colour),
        "hoverinfo": "skip",
        "showlegend": False,
    }
