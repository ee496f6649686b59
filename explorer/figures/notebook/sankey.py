"""The flow diagram as a plotly chart. The pages draw theirs as SVG, which can follow a drag."""

import textwrap
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.figures import charts
from explorer.figures.charts import Chart, Trace
from explorer.figures.validation import components, labels
from explorer.figures.validation.flow_diagram import ribbon_colour


def sankey(report: Report, moves: Reclassification) -> Chart:
    """Those with the event above, and those known not to have had it below."""
    old, new = components.title(report, moves.against), components.title(report, moves.model)
    halves = [
        ("With the event", moves.counts.events, 1, [0.56, 0.94]),
        ("Without it", moves.counts.non_cases, -1, [0.04, 0.42]),
    ]
    traces, notes = [], [_note(old, 0, 1.06, "left"), _note(new, 1, 1.06, "right")]
    for outcome, counts, right_way, heights in halves:
        traces.append(_flow(moves, counts, right_way) | {"name": outcome, "domain": {"y": heights}})
        notes.append(_note(f"{outcome} ({counts.sum():,})", 0.5, heights[1] + 0.06, "center"))
    key = "Green moves are right, and orange ones wrong." if moves.cuts else ""
    lines = [key, *textwrap.wrap(labels.stamp(report), charts.LETTERS_ACROSS_A_PHONE, max_lines=3)]
    notes.append(_note(Markup("<br>").join(filter(None, lines)), 0, 0.01, "left"))
    hidden = {"visible": False}
    layout = charts.layout(
        hidden, hidden, 460, annotations=notes, margin={"l": 14, "r": 14, "t": 34, "b": 66}
    )
    text = f"The reclassification table as ribbons, from {old} to {new}."
    return Chart(traces, layout, text, labels.file_name(report, "reclassification flow"))


def _flow(moves: Reclassification, counts: Any, right_way: int) -> Trace:
    """Only the classes that hold someone are nodes, each placed so that they stay in order."""
    sides = [
        (moves.rows.labels, counts.sum(axis=1), 0.001),
        (moves.columns.labels, counts.sum(axis=0), 0.999),
    ]
    nodes: dict[str, list[Any]] = {"label": [], "x": [], "y": []}
    node_of: dict[tuple[int, int], int] = {}
    for side, (names, sizes, x) in enumerate(sides):
        middles = (sizes.cumsum() - sizes / 2) / max(sizes.sum(), 1)
        for position in np.flatnonzero(sizes).tolist():
            node_of[side, position] = len(node_of)
            nodes["label"].append(names[position])
            nodes["x"].append(x)
            nodes["y"].append(middles[position])
    cells = np.argwhere(counts)
    links = {
        "source": [node_of[0, row] for row, _ in cells],
        "target": [node_of[1, column] for _, column in cells],
        "value": [counts[row, column] for row, column in cells],
        "color": [ribbon_colour(moves, row, column, right_way) for row, column in cells],
    }
    style = {"color": charts.INK, "thickness": 6, "pad": 12}
    return {
        "type": "sankey",
        "arrangement": "snap",
        "valueformat": ",d",
        "node": nodes | style,
        "link": links,
    }


def _note(text: str, x: float, y: float, anchor: str) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": anchor, "yanchor": "top"}
    return {"text": text, "showarrow": False, "align": "left"} | place
