"""Ribbons from each patient's class by one model to their class by another.

It is plain SVG, which follows a drag in a fraction of plotly's time and shows before plotly.js has loaded.
"""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.analysis.class_labels import brief_risk_labels
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.variables import Classes
from explorer.figures.charts import GREY, INK, faint
from explorer.figures.html import template
from explorer.figures.validation import components, labels
from explorer.formats import shortened

_MOVES = {"unmoved": faint(GREY, 0.2), "✓ right": faint("#009E73", 0.65), "✗ wrong": faint("#D55E00", 0.65)}
_UNJUDGED = faint("#0072B2", 0.3)
# In pixels: the picture's width, all the ribbons of one outcome, the gap between classes, and a line of text.
_WIDTH, _RIBBONS, _GAP, _LINE = 430, 74, 13, 20


class Bar(NamedTuple):
    top: float
    size: float
    label: str


class Ribbon(NamedTuple):
    start: float
    end: float
    size: float
    fill: str
    title: str


class Flow(NamedTuple):
    """The patients with one outcome."""

    title: str
    top: float
    before: list[Bar]
    after: list[Bar]
    ribbons: list[Ribbon]


def flow_diagram(report: Report, moves: Reclassification) -> Markup:
    """Those with the event above, and those known not to have had it below."""
    old, new = components.title(report, moves.against), components.title(report, moves.model)
    each = _LINE + _RIBBONS + _GAP * (max(moves.counts.total.shape) - 1) + 6
    flows = [
        _flow(moves, "With the event", moves.counts.events, 1, 2 * _LINE),
        _flow(moves, "Without it", moves.counts.non_cases, -1, 2 * _LINE + each),
    ]
    stamp, bottom = labels.stamp(report), 2 * _LINE + 2 * each - 6
    stamp_lines = textwrap.wrap(stamp, 62)
    return template(
        "validation/flow_diagram",
        flows=flows,
        old=shortened(old, 53 - min(len(new), 33)),
        new=shortened(new, 33),
        left=_margin(flows[0].before),
        right=_WIDTH - _margin(flows[0].after),
        width=_WIDTH,
        bottom=bottom,
        height=bottom + 5 + 15 * len(stamp_lines),
        key=_MOVES if moves.cuts else {},
        ink=INK,
        stamp=stamp_lines,
        name=labels.file_name(report, "reclassification flow"),
        text=f"The reclassification table as ribbons, from {old} to {new}. {stamp}",
    )


def _margin(bars: list[Bar]) -> int:
    """Wide enough for a class of risk, so that the ribbons stay put during a drag."""
    return 14 + 7 * max(10, *(len(bar.label) for bar in bars))


def _flow(moves: Reclassification, outcome: str, counts: Any, right_way: int, top: float) -> Flow:
    """`right_way` is 1 if a move to a worse class is right for this outcome, and -1 if it is wrong."""
    sizes = counts * _RIBBONS / max(counts.sum(), 1)
    before = list(_bars(sizes.sum(axis=1), _labels(moves, moves.rows), top))
    after = list(_bars(sizes.sum(axis=0), _labels(moves, moves.columns), top))
    above_in_row, above_in_column = sizes.cumsum(axis=1) - sizes, sizes.cumsum(axis=0) - sizes
    ribbons = [
        Ribbon(
            before[row].top + above_in_row[row, column],
            after[column].top + above_in_column[row, column],
            sizes[row, column],
            ribbon_colour(moves, row, column, right_way),
            f"{counts[row, column]:,} from {before[row].label} to {after[column].label}",
        )
        for row, column in np.argwhere(counts)
    ]
    return Flow(f"{outcome} ({counts.sum():,})", top, before, after, ribbons)


def ribbon_colour(moves: Reclassification, row: int, column: int, right_way: int) -> str:
    """Moves between two models' own groups are neither right nor wrong."""
    return [*_MOVES.values()][int(np.sign(column - row)) * right_way] if moves.cuts else _UNJUDGED


def _bars(sizes: Any, labels: Sequence[str], top: float) -> Iterator[Bar]:
    for size, label in zip(sizes.tolist(), labels, strict=True):
        yield Bar(top, size, shortened(label, 18))
        top += size + _GAP


def _labels(moves: Reclassification, classes: Classes) -> list[str]:
    return brief_risk_labels(moves.cuts) if moves.cuts else classes.labels
