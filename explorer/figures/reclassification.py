"""Reclassification tables."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from explorer.figures.html import render
from explorer.scoring.diseases import PublishedTable
from explorer.stats.crosstab import Crosstab

_TABLE = """<div class="pe-scroll" tabindex="0" role="group" aria-label="{{ caption | striptags }}">
<table class="pe-table pe-cross"><caption>{{ caption }}</caption>
<thead><tr><td></td><th scope="colgroup" colspan="{{ columns | length }}">{{ column_title }}</th></tr>
<tr><th scope="col">{{ row_title }}</th>{% for label in columns %}<th scope="col">{{ label }}</th>{% endfor %}
</tr></thead><tbody>
{% for label in rows %}{% set r = loop.index0 %}<tr><th scope="row">{{ label }}</th>
{% for column in columns %}{% set c = loop.index0 %}{% set count = total[r][c] %}
<td class="{{ 'pe-marked' if (r, c) == marked }} {{ 'pe-same' if moves and r == c }}
{{ 'pe-empty' if not count }}">
{% if pick and count %}<button type="button" data-pick="{{ pick }}:{{ r }}:{{ c }}">{% endif %}
<b class="pe-count">{{ count }}</b>
{% if (r, c) == marked %}<span class="pe-mark">{{ mark }}</span>{% endif %}
{% if fates and count %}
{% for word, counts, right in fates if counts[r][c] %}
{% set judged = moves and r != c and right is not none %}{% set good = (c > r) == right %}
<span class="{{ ('pe-right' if good else 'pe-wrong') if judged }}">
{%- if judged %}{{ '✓' if good else '✗' }} {% endif %}{{ counts[r][c] }} {{ word }}</span>
{% endfor %}{% endif %}
{% if pick and count %}</button>{% endif %}</td>
{% endfor %}</tr>{% endfor %}</tbody></table></div>"""


def table(
    counts: Crosstab | Sequence[Sequence[int]],
    row_title: str,
    rows: Sequence[str],
    column_title: str,
    columns: Sequence[str],
    caption: str,
    marked: tuple[Any, Any] | None = None,
    mark: str = "this patient",
    moves: bool = False,
    pick: str = "",
) -> Markup:
    """Classes run best first. A Crosstab also shows what became of each cell's patients.

    With `moves`, both models have the same classes, and a move to a worse class is right for those
    with the event and wrong for the event-free. With `pick`, a click reports "PICK:row:column".
    """
    fates, total = [], counts.total if isinstance(counts, Crosstab) else counts
    if isinstance(counts, Crosstab):
        fates = [
            ("with event", counts.events, True),
            ("event-free", counts.event_free, False),
            ("censored", counts.censored, None),
        ]
    titles = {"row_title": row_title, "column_title": column_title, "caption": caption, "mark": mark}
    return render(
        _TABLE,
        total=total,
        fates=fates,
        rows=rows,
        columns=columns,
        marked=marked,
        moves=moves,
        pick=pick,
        **titles,
    )


def published_table(found: PublishedTable, row_title: str, column_title: str) -> Markup:
    caption = f"{sum(map(sum, found.counts))} real patients, by group ({found.note})"
    return table(found.counts, row_title, found.row_labels, column_title, found.column_labels, caption)
