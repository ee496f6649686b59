"""Ribbons from each patient's class by one model to their class by another.

It is plain SVG, which follows a drag in a fraction of plotly's time and shows before plotly.js has loaded.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.figures.charts import GREY, INK, faint
from explorer.figures.html import render
from explorer.figures.validation import components
from explorer.formats import shortened

_MOVES = {"unmoved": faint(GREY, 0.2), "✓ right": faint("#009E73", 0.65), "✗ wrong": faint("#D55E00", 0.65)}
_UNJUDGED = faint("#0072B2", 0.3)
# In pixels: the picture's width, all the ribbons of one outcome, the gap between classes, and a line of text.
_WIDTH, _RIBBONS, _GAP, _LINE = 430, 74, 13, 20

_PICTURE = """<div class="pe-picture">
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{ width }} {{ height }}"
 role="img" aria-label="{{ text }}" font-family="system-ui, sans-serif" font-size="12" fill="{{ ink }}">
<rect width="100%" height="100%" fill="#fff"/><g font-size="13" font-weight="600">
<text x="4" y="15">{{ old }}</text><text x="{{ width - 4 }}" y="15" text-anchor="end">{{ new }}</text></g>
{% for flow in flows %}{% set middle = (left + right) / 2 %}
<text x="{{ middle }}" y="{{ flow.top - 6 }}" text-anchor="middle" font-size="13">{{ flow.title }}</text>
{% for start, end, size, fill, title in flow.ribbons %}
<path fill="{{ fill }}" d="M{{ left }} {{ start }}C{{ middle }} {{ start }} {{ middle }} {{ end }} {{ right }}
 {{ end }}v{{ size }}c{{ middle - right }} 0 {{ middle - right }} {{ start - end }} {{ left - right }}
 {{ start - end }}z"><title>{{ title }}</title></path>{% endfor %}
{% for bars, x, shift, anchor in [(flow.before, left - 5, -4, "end"), (flow.after, right, 9, "start")] %}
{% for top, size, label in bars %}<rect x="{{ x }}" y="{{ top }}" width="5" height="{{ size }}"/>
<text x="{{ x + shift }}" y="{{ top + size / 2 + 4 }}" text-anchor="{{ anchor }}">{{ label }}</text>
{% endfor %}{% endfor %}{% endfor %}
{% for kind, fill in key.items() %}<g transform="translate({{ left + 88 * loop.index0 }} {{ bottom }})">
<rect y="-9" width="14" height="10" fill="{{ fill }}"/><text x="18">{{ kind }}</text></g>{% endfor %}
<text x="4" y="{{ height - 5 }}" fill="#7a4f00" font-weight="600">{{ stamp }}</text></svg>
<div class="pe-save">{% for format in ["png", "svg"] %}
<button type="button" data-picture="{{ name }}.{{ format }}"
 title="Download this chart as {{ format | upper }}">
{{- format | upper }}</button>{% endfor %}</div></div>"""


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
    """Those with the event above, and the event-free below."""
    old, new = components.title(report, moves.against), components.title(report, moves.model)
    each = _LINE + _RIBBONS + _GAP * (max(moves.counts.total.shape) - 1) + 6
    flows = [
        _flow(moves, "With the event", moves.counts.events, 1, 2 * _LINE),
        _flow(moves, "Event-free", moves.counts.event_free, -1, 2 * _LINE + each),
    ]
    stamp, bottom = components.stamp(report), 2 * _LINE + 2 * each - 6
    return render(
        _PICTURE,
        flows=flows,
        old=shortened(old, 53 - min(len(new), 33)),
        new=shortened(new, 33),
        left=_margin(flows[0].before),
        right=_WIDTH - _margin(flows[0].after),
        width=_WIDTH,
        bottom=bottom,
        height=bottom + _LINE,
        key=_MOVES if moves.cuts else {},
        ink=INK,
        stamp=stamp,
        name=components.file_name(report, "reclassification flow"),
        text=f"The reclassification table as ribbons, from {old} to {new}. {stamp}",
    )


def _margin(bars: list[Bar]) -> int:
    """Wide enough for a class of risk, so that the ribbons stay put during a drag."""
    return 14 + 7 * max(10, *(len(bar.label) for bar in bars))


def _flow(moves: Reclassification, outcome: str, counts: Any, right_way: int, top: float) -> Flow:
    """`right_way` is 1 if a move to a worse class is right for this outcome, and -1 if it is wrong."""
    sizes = counts * _RIBBONS / max(counts.sum(), 1)
    before = list(_bars(sizes.sum(axis=1), moves.rows.labels, top))
    after = list(_bars(sizes.sum(axis=0), moves.columns.labels, top))
    above_in_row, above_in_column = sizes.cumsum(axis=1) - sizes, sizes.cumsum(axis=0) - sizes
    ribbons = [
        Ribbon(
            before[row].top + above_in_row[row, column],
            after[column].top + above_in_column[row, column],
            sizes[row, column],
            [*_MOVES.values()][np.sign(column - row) * right_way] if moves.cuts else _UNJUDGED,
            f"{counts[row, column]:,} from {before[row].label} to {after[column].label}",
        )
        for row, column in np.argwhere(counts)
    ]
    return Flow(f"{outcome} ({counts.sum():,})", top, before, after, ribbons)


def _bars(sizes: Any, labels: Sequence[str], top: float) -> Iterator[Bar]:
    for size, label in zip(sizes.tolist(), labels, strict=True):
        yield Bar(top, size, shortened(_brief(label), 18))
        top += size + _GAP


def _brief(label: str) -> str:
    label = re.sub(r"^under (?=\d)", "<", label.replace(" to under ", "–"))
    return re.sub(r"^(\S+%) or more$", r"≥\1", label)
