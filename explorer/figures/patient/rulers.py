"""Drawing a nomogram's rulers.

Positions are in hundredths of the chart's width, and labels are spaced so that they do not touch on a phone.
"""

import math
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from explorer.figures import charts

_LETTER = 2.3
"""The width of a letter on a phone."""
_LINE = 14
"""The height of a line of labels, in pixels."""


class Tick(NamedTuple):
    at: float
    label: str
    lane: int | None = 0
    """The line that its label goes on, if there is room. None takes the first line that has room."""


class Ruler(NamedTuple):
    title: str
    length: float
    ticks: list[Tick]
    mark: float = math.nan
    """Where the patient is."""


def _labels(ticks: list[Tick]) -> Iterator[tuple[Tick, int, str]]:
    """Each label that has room, with its line and its plotly position. Earlier ticks have first claim."""
    taken: list[tuple[int, float, float]] = []
    for tick in ticks:
        width = _LETTER * len(tick.label)
        side, left = "center", tick.at - width / 2
        if left + width > 104:
            side, left = "left", tick.at - width
        elif left < -4 or (tick.lane is None and len(tick.label) > 3 and tick.at + width < 104):
            side, left = "right", tick.at
        lanes = range(len(ticks)) if tick.lane is None else [tick.lane]
        for lane in lanes:
            if not any(
                lane == line and left < end + 1 and start - 1 < left + width for line, start, end in taken
            ):
                taken.append((lane, left, left + width))
                yield tick, lane, f"middle {side}"
                break


def ruler_chart(
    inputs: list[Ruler], totals: list[Ruler], small_print: list[str], colour: str, text: str, name: str
) -> charts.Chart:
    """The inputs' rulers, then those of the total, with a dotted line through the patient's total."""
    strokes: list[tuple[float, float]] = []
    titles, labels, marks, top = [], [], [], 12
    for ruler in [*inputs, *totals]:
        if ruler is totals[0]:
            top += 16
        level, placed = top + 18, list(_labels(ruler.ticks))
        titles.append((-1.5, top, ruler.title, "middle right"))
        strokes += [(0, level), (ruler.length, level), (math.nan, math.nan)]
        for tick, lane, position in placed:
            reach = 5 + _LINE * lane if tick.lane is None else 5
            strokes += [(tick.at, level), (tick.at, level + reach), (math.nan, math.nan)]
            labels.append((tick.at, level + 14 + _LINE * lane, tick.label, position))
        marks.append((ruler.mark, level))
        top = level + 38 + _LINE * max((lane for _, lane, _ in placed), default=0)
    for sentence in small_print:
        for line in textwrap.wrap(sentence, charts.LETTERS_ACROSS_A_PHONE):
            labels.append((-1.5, top, line, "middle right"))
            top += _LINE

    def words(entries: list[tuple[float, Any, str, str]], **font: Any) -> charts.Trace:
        keys = ("x", "y", "text", "textposition")
        columns = dict(zip(keys, zip(*entries, strict=True), strict=True))
        return {"type": "scatter", "mode": "text", "textfont": font, "cliponaxis": False} | columns

    (x, y), (at, height) = np.transpose(strokes), np.transpose(marks)
    guide = {"color": charts.faint(colour, 0.4), "dash": "dot"}
    data = [
        charts.line(x, y, "Rulers", charts.GREY, line={"color": charts.GREY, "width": 1.2}),
        words(titles, size=13, weight=600),
        words(labels, size=11.5, color=charts.GREY),
        charts.line(at[len(inputs) :], height[len(inputs) :], "Total", colour, line=guide),
        charts.points(at, height, "This patient", colour, 11),
    ]
    across, down = (charts.axis("", visible=False, range=ends) for ends in ([-4, 104], [top, 0]))
    margin = {"l": 2, "r": 2, "t": 0, "b": 6}
    layout = charts.layout(across, down, top + 6, margin=margin, showlegend=False, hovermode=False)
    return charts.Chart(data, layout, text, name)
