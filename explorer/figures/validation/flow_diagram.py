"""Ribbons from each patient's class by one model to their class by another."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.analysis.validation.reclassification import Reclassification
from explorer.figures.charts import GREY, INK, Chart, Trace, axis, faint, layout

_FILLS = {
    "unmoved": faint(GREY, 0.2),
    "patients": faint("#0072B2", 0.3),
    "✓ right": faint("#009E73", 0.65),
    "✗ wrong": faint("#D55E00", 0.65),
    "class": INK,
}
_MOVES = ["unmoved", "✓ right", "✗ wrong"]
# Heights are in pixels: all the ribbons of one outcome, the gap between classes, and the line of a title.
_RIBBONS, _GAP, _TITLE = 66, 14, 24
_ACROSS = np.linspace(0, 1, 17)
_EASED = _ACROSS**2 * (3 - 2 * _ACROSS)
_BAR = 0.02


class _Shape(NamedTuple):
    kind: str
    x: Any
    y: Any


def flow_diagram(moves: Reclassification, old: str, new: str) -> Chart:
    """Those with the event above, and the event-free below. `old` and `new` are the models' titles."""
    counts = moves.counts
    height = _TITLE + _RIBBONS + _GAP * max(counts.total.shape)
    outcomes = [("With the event", counts.events, 1), ("Event-free", counts.event_free, -1)]
    shapes: list[_Shape] = []
    left, right, titles = [], [], []
    for at, (outcome, table, right_way) in enumerate(outcomes):
        top, scale = at * height + _TITLE, _RIBBONS / max(table.sum(), 1)
        before, after = [_Side(table.sum(axis=over) * scale, top) for over in (1, 0)]
        shapes += _ribbons(table * scale, before, after, right_way if moves.cuts else 0)
        shapes += [*before.bars(-_BAR), *after.bars(1)]
        left += before.labels(moves.rows.labels)
        right += after.labels(moves.columns.labels)
        text = Markup("<b>{}</b> ({:,})").format(outcome, table.sum())
        titles.append({"x": 0.5, "y": top - 12, "text": text, "showarrow": False})
    frame = layout(
        axis("", range=[-2 * _BAR, 1 + 2 * _BAR], visible=False),
        _class_axis(old, left, 2 * height),
        2 * height + 52,
        yaxis2=_class_axis(new, right, 2 * height) | {"overlaying": "y", "side": "right"},
        annotations=titles + [_key()] * bool(moves.cuts),
        margin={"l": _margin(left), "r": _margin(right), "t": 26, "b": 26, "autoexpand": False},
        hovermode=False,
        showlegend=False,
    )
    kinds = _MOVES if moves.cuts else ["patients"]
    traces = [_trace(kind, shapes) for kind in kinds] + [_trace("class", shapes) | {"yaxis": "y2"}]
    said = (
        f"The reclassification table as ribbons, from {old} to {new}, for those with and without the event."
    )
    return Chart(traces, frame, said, "reclassification flow")


def _key() -> dict[str, Any]:
    entry = Markup('<span style="color:{}">█</span> {}')
    text = Markup("    ").join(entry.format(_FILLS[kind], kind) for kind in _MOVES)
    return {"text": text, "x": 0.5, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}


class _Side:
    """One model's classes as bars, from the top down."""

    def __init__(self, sizes: Any, top: float) -> None:
        self.sizes, self.tops = sizes, top + np.cumsum(sizes + _GAP) - sizes - _GAP

    def bars(self, x: float) -> Iterator[_Shape]:
        for top, size in zip(self.tops[self.sizes > 0], self.sizes[self.sizes > 0], strict=True):
            yield _Shape("class", x + _BAR * np.array([0, 1, 1, 0]), top + size * np.array([0, 0, 1, 1]))

    def labels(self, names: Sequence[str]) -> list[tuple[float, str]]:
        short = [name.replace(" to under ", "–") for name in names]
        return list(zip((self.tops + self.sizes / 2).tolist(), short, strict=True))


def _ribbons(sizes: Any, old: _Side, new: _Side, right_way: int) -> Iterator[_Shape]:
    """`right_way` is 1 if a move to a worse class is right, -1 if it is wrong, and 0 if neither."""
    starts = old.tops[:, None] + sizes.cumsum(axis=1) - sizes
    ends = new.tops + sizes.cumsum(axis=0) - sizes
    for row, column in np.argwhere(sizes):
        edge = starts[row, column] + (ends[row, column] - starts[row, column]) * _EASED
        kind = _MOVES[np.sign(column - row) * right_way]
        outline = np.r_[_ACROSS, _ACROSS[::-1]], np.r_[edge, edge[::-1] + sizes[row, column]]
        yield _Shape(kind if right_way else "patients", *outline)


def _trace(kind: str, shapes: list[_Shape]) -> Trace:
    own = [shape for shape in shapes if shape.kind == kind] or [_Shape(kind, [], [])]
    return {
        "type": "scatter",
        "mode": "none",
        "fill": "toself",
        "fillcolor": _FILLS[kind],
        "x": np.concatenate([np.r_[shape.x, np.nan] for shape in own]).round(3),
        "y": np.concatenate([np.r_[shape.y, np.nan] for shape in own]).round(1),
        "name": kind,
    }


def _margin(labels: list[tuple[float, str]]) -> int:
    """Room for the labels and the title. Plotly could measure it, but would then draw each move twice."""
    return min(34 + 7 * max(len(name) for _, name in labels), 130)


def _class_axis(title: str, labels: list[tuple[float, str]], height: float) -> dict[str, Any]:
    places, names = zip(*labels, strict=True)
    ticks = {"tickvals": places, "ticktext": names, "tickfont": {"size": 12}}
    return axis(title, range=[height, 0], showgrid=False, showline=False, **ticks)
