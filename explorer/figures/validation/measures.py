"""Every measure of every model, and their paired differences."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.measures import MEASURES, MeasureKey, by_section
from explorer.analysis.validation.report import Report
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.validation import components, labels

Heading = tuple[str, str | None]
"""A model, and the reference if the column is a difference."""


class _Cell(NamedTuple):
    value: Markup
    test: Markup
    is_decisive: bool
    footnote: int | None


def measures(report: Report) -> list[Block]:
    """One table for one or two models. With more, the differences have a table of their own."""
    own: list[Heading] = [(name, None) for name in report.predictions]
    paired: list[Heading] = [(name, report.reference) for name, _ in own[1:]]
    caption = components.timed(report, "Performance") + ", with 95% intervals"
    if len(own) <= 2:
        tables = [_table(report, "measures", caption, own + paired)]
    else:
        against = f"Differences from {components.title(report, report.reference)}, on the same patients"
        tables = [_table(report, "measures", caption, own), _table(report, "differences", against, paired)]
    notes = []
    if paired:
        notes.append(
            "A difference is in bold if the data can tell the models apart: its interval excludes 0."
        )
    if paired and report.judges_risks:
        notes.append(f"NRI uses {cut_offs(report)}.")
    return [*tables, components.asides(notes), *complete_cases(report)]


def complete_cases(report: Report) -> list[Block]:
    """Each model's pooled measures beside those on the patients with no gap."""
    if not report.imputed_columns:
        return []
    plain = report.complete_cases
    if plain is None:
        return [
            html.notice("No patient has every input recorded, so there are no complete cases to compare.")
        ]
    both = {f"imputed ({report.patients:,})": report, f"complete ({plain.patients:,})": plain}
    columns = [(name, analysis) for name in report.predictions for analysis in both]
    rows = []
    for key in dict.fromkeys(row.measure for row in report.estimates() if row.against is None):
        measure = MEASURES[key]
        if measure.interval != "none":  # AIC and BIC cannot be compared between different patients
            found = [both[analysis].estimate(MeasureKey(name, None, key)) for name, analysis in columns]
            cells = [components.estimate(each, measure.digits) for each in found]
            rows.append([components.term(key, has_time=report.has_time), *cells])
    header = [
        "",
        *(components.swatch(report, name) + components.small(analysis) for name, analysis in columns),
    ]
    tables = {"imputed": report.table(), "complete cases": plain.table()}
    numbers = pd.concat([table.assign(analysis=name) for name, table in tables.items()], ignore_index=True)
    return [components.table(report, "complete cases", "Beside the complete cases", header, rows, numbers)]


def cut_offs(report: Report) -> str:
    risks = formats.listed([f"{100 * risk:.3g}%" for risk in report.cuts.risks])
    return f"cut-offs at {risks}, which are {report.cuts.origin}"


def _table(report: Report, name: str, caption: str, columns: Sequence[Heading]) -> Block:
    estimates, footnotes = report.estimates(), dict[str, int]()

    def cell(row: MeasureKey) -> _Cell | None:
        found = estimates.get(row)
        if found is None:
            return None
        return _Cell(
            value=components.estimate(found, MEASURES[row.measure].digits),
            test=components.small(components.tested(found.p)),
            is_decisive=row.against is not None and found.tells_apart,
            footnote=footnotes.setdefault(found.note, len(footnotes) + 1) if found.note else None,
        )

    def numbers() -> pd.DataFrame:
        return report.table()[[(row.model, row.against) in columns for row in estimates]]

    sections: dict[str, list[tuple[Markup, list[_Cell | None]]]] = {}
    for section, keys in by_section().items():
        for key in keys:
            cells = [cell(MeasureKey(*column, key)) for column in columns]
            if any(cells):
                sections.setdefault(section, []).append(
                    (components.term(key, has_time=report.has_time), cells)
                )
    header = [_header(report, *column) for column in columns]
    shown = html.template(
        "validation/measures", caption=caption, header=header, sections=sections, notes=list(footnotes)
    )
    return components.sheet(report, name, labels.with_badges(report, shown), numbers)


def _header(report: Report, name: str, against: str | None) -> str:
    if against is None:
        return components.swatch(report, name)
    return f"{components.title(report, name)} minus {components.title(report, against)}"
