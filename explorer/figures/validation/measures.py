"""Every measure of every model, and their paired differences."""

from collections.abc import Callable, Sequence

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.validation import components
from explorer.stats.estimates import Estimate

_SECTIONS = {
    "Ranking": ["harrell_c", "uno_c", "auc", "auc_binary"],
    "Calibration": ["oe", "slope", "ici"],
    "Overall accuracy": ["brier", "scaled_brier", "aic", "bic"],
    "Reclassification": ["nri", "nri_event", "nri_nonevent", "idi"],
}
_DIGITS = {"oe": 2, "slope": 2, "aic": 1, "bic": 1}

_TABLE = """<div class="pe-scroll" tabindex="0" role="group" aria-label="{{ caption }}">
<table class="pe-table pe-measures"><caption>{{ caption }}</caption>
<thead><tr><td></td>{% for cell in header %}<th scope="col">{{ cell }}</th>{% endfor %}</tr></thead>
{% for section, rows in sections.items() if rows %}<tbody>
<tr class="pe-section"><th scope="rowgroup" colspan="{{ header | length + 1 }}">{{ section }}</th></tr>
{% for name, cells in rows %}<tr><th scope="row">{{ name }}</th>
{% for cell in cells %}<td>{{ cell }}</td>{% endfor %}</tr>{% endfor %}</tbody>{% endfor %}</table></div>
{% if notes %}<ol class="pe-aside">{% for note in notes %}<li>{{ note }}</li>{% endfor %}</ol>{% endif %}"""

Heading = tuple[str, str | None]
"""A model, and the reference if the column is a difference."""


def digits(measure: str) -> int:
    return _DIGITS.get(measure, 3)


def measures(report: Report) -> list[Block]:
    """One table for one or two models. With more, the differences have a table of their own."""
    own: list[Heading] = [(name, None) for name in report.predictions]
    paired: list[Heading] = [(name, report.reference) for name, _ in own[1:]]
    caption = f"Performance {components.by_horizon(report)}, with 95% intervals"
    if len(own) <= 2:
        tables = [_table(report, "measures", caption, own + paired)]
    else:
        against = f"Differences from {components.title(report, report.reference)}, on the same patients"
        tables = [_table(report, "measures", caption, own), _table(report, "differences", against, paired)]
    notes = [
        "A difference is in bold if its interval excludes 0: the data can tell the models apart."
    ] * bool(paired)
    if paired and report.horizon:
        notes.append(f"NRI uses {cut_offs(report)}.")
    return [*tables, components.asides(report, notes)]


def cut_offs(report: Report) -> str:
    risks = formats.listed([f"{100 * risk:.3g}%" for risk in report.cuts.risks])
    return f"cut-offs at {risks}, which are {report.cuts.origin}"


def _table(report: Report, name: str, caption: str, columns: Sequence[Heading]) -> Block:
    estimates, notes = report.estimates(), dict[str, int]()

    def cell(row: MeasureKey) -> Markup:
        if (found := estimates.get(row)) is None:
            return Markup()
        mark = (
            Markup("<sup>{}</sup>").format(notes.setdefault(found.note, len(notes) + 1)) if found.note else ""
        )
        return _number(found, row) + mark

    def numbers() -> pd.DataFrame:
        table = report.table()
        return table[[row[:2] in columns for row in estimates]]

    sections = {section: _rows(keys, columns, cell) for section, keys in _SECTIONS.items()}
    header = [_header(report, *column) for column in columns]
    shown = html.render(_TABLE, caption=caption, header=header, sections=sections, notes=list(notes))
    return components.sheet(report, name, components.with_badges(report, shown), numbers)


def _rows(
    keys: Sequence[str], columns: Sequence[Heading], cell: Callable[[MeasureKey], Markup]
) -> list[tuple[Markup, list[Markup]]]:
    rows = [(components.term(key), [cell(MeasureKey(*column, key)) for column in columns]) for key in keys]
    return [row for row in rows if any(row[1])]


def _header(report: Report, name: str, against: str | None) -> str:
    if against is None:
        return components.swatch(report, name)
    return f"{components.title(report, name)} minus {components.title(report, against)}"


def _number(found: Estimate, row: MeasureKey) -> Markup:
    shown = components.estimate(found, digits(row.measure))
    if row.against is None:
        return shown
    return (Markup("<b>{}</b>").format(shown) if found.excludes_zero else shown) + components.small(
        components.tested(found.p)
    )
