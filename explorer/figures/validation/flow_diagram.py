"""Ribbons from each patient's class by one model to their class by another."""

import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.class_labels import brief_risk_labels
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.analysis.validation.variables import Classes
from explorer.figures.charts import GREY, INK, faint
from explorer.figures.drawing import Band, Drawing, Label, Picture
from explorer.figures.validation import components, labels
from explorer.formats import shortened

_MOVES = {"unmoved": faint(GREY, 0.2), "✓ right": faint("#009E73", 0.65), "✗ wrong": faint("#D55E00", 0.65)}
_UNJUDGED = faint("#0072B2", 0.3)
_STAMP_COLOUR = "#7a4f00"
# In pixels: the picture's width, all the ribbons of one outcome, the gap between classes, and a line of text.
_WIDTH, _RIBBONS, _GAP, _LINE = 430, 74, 13, 20
_BAR = 5
"""The width of the bar that stands for a class."""


class _Side(NamedTuple):
    """One model's classes."""

    names: list[str]
    edge: float
    """Where its bars meet the ribbons."""


def flow_diagram(report: Report, moves: Reclassification) -> Picture:
    """Those with the event above, and those known not to have had it below."""
    old, new = components.title(report, moves.against), components.title(report, moves.model)
    rows, columns = _names(moves, moves.rows), _names(moves, moves.columns)
    before, after = _Side(rows, _margin(rows)), _Side(columns, _WIDTH - _margin(columns))
    marks: list[Band | Label] = [
        Label(4, 15, shortened(old, 53 - min(len(new), 33)), size=13, weight=600),
        Label(_WIDTH - 4, 15, shortened(new, 33), "end", size=13, weight=600),
    ]
    each = _LINE + _RIBBONS + _GAP * (max(len(rows), len(columns)) - 1) + 6
    for outcome, counts, right_way, top in [
        ("With the event", moves.counts.events, 1, 2 * _LINE),
        ("Without it", moves.counts.non_cases, -1, 2 * _LINE + each),
    ]:
        title = f"{outcome} ({counts.sum():,})"
        marks.append(Label((before.edge + after.edge) / 2, top - 6, title, "middle", size=13))
        marks += _flow(counts, right_way if moves.cuts else None, before, after, top)

    bottom, stamp = 2 * _LINE + 2 * each - 6, labels.stamp(report)
    if moves.cuts:
        marks += _key(before.edge, bottom)
    for line in textwrap.wrap(stamp, 62):
        bottom += 15
        marks.append(Label(4, bottom, line, weight=600, colour=_STAMP_COLOUR))
    return Drawing(
        _WIDTH,
        bottom + 5,
        [mark for mark in marks if isinstance(mark, Band)],
        [mark for mark in marks if isinstance(mark, Label)],
        f"The reclassification table as ribbons, from {old} to {new}. {stamp}",
        labels.file_name(report, "reclassification flow"),
    ).picture()


def _names(moves: Reclassification, classes: Classes) -> list[str]:
    return [shortened(name, 18) for name in (brief_risk_labels(moves.cuts) if moves.cuts else classes.labels)]


def _margin(names: list[str]) -> int:
    """Wide enough for a class of risk, so that the ribbons stay put during a drag."""
    return 14 + 7 * max(10, *map(len, names))


def _flow(
    counts: Any, right_way: int | None, before: _Side, after: _Side, top: float
) -> Iterator[Band | Label]:
    """The patients with one outcome.

    `right_way` is 1 if a move to a worse class is right for them, and -1 if it is wrong. It is None for
    moves between two models' own groups, which are neither.
    """
    sizes = counts * _RIBBONS / max(counts.sum(), 1)
    row_sizes, column_sizes = sizes.sum(axis=1), sizes.sum(axis=0)
    row_tops, column_tops = _tops(row_sizes, top), _tops(column_sizes, top)
    starts = row_tops[:, None] + sizes.cumsum(axis=1) - sizes
    ends = column_tops + sizes.cumsum(axis=0) - sizes
    for row, column in np.argwhere(counts):
        fill = _UNJUDGED if right_way is None else [*_MOVES.values()][np.sign(column - row) * right_way]
        title = f"{counts[row, column]:,} from {before.names[row]} to {after.names[column]}"
        start, end, size = starts[row, column], ends[row, column], sizes[row, column]
        yield Band(before.edge, after.edge, start, end, size, fill, title)
    for name, y, size in zip(before.names, row_tops.tolist(), row_sizes.tolist(), strict=True):
        yield Band(before.edge - _BAR, before.edge, y, y, size, INK)
        yield Label(before.edge - _BAR - 4, y + size / 2 + 4, name, "end")
    for name, y, size in zip(after.names, column_tops.tolist(), column_sizes.tolist(), strict=True):
        yield Band(after.edge, after.edge + _BAR, y, y, size, INK)
        yield Label(after.edge + _BAR + 4, y + size / 2 + 4, name)


def _tops(sizes: Any, top: float) -> Any:
    return top + (sizes + _GAP).cumsum() - (sizes + _GAP)


def _key(left: float, baseline: float) -> Iterator[Band | Label]:
    for position, (kind, fill) in enumerate(_MOVES.items()):
        x = left + 88 * position
        yield Band(x, x + 14, baseline - 9, baseline - 9, 10, fill)
        yield Label(x + 18, baseline, kind)
