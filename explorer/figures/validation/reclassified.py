"""Who changes class between two models, whether for the better, and the patients of one cell."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.class_labels import number_labels
from explorer.analysis.validation.caveats import MEAN_COUNTS
from explorer.analysis.validation.cell import Cell
from explorer.analysis.validation.measures import MEASURES
from explorer.analysis.validation.pair import gains, tallies
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.figures import html, reclassification
from explorer.figures.blocks import Block, Row
from explorer.figures.validation import components, labels
from explorer.figures.validation.flow_diagram import flow_diagram
from explorer.stats.estimates import Estimate

PAGE = 10
"""Patients listed at a time."""


def reclassified(report: Report, moves: Reclassification) -> list[Block]:
    """The whole view. `moves` is from `report.moves`."""
    return [*crossing(report, moves), *beneath(report, moves)]


def beneath(report: Report, moves: Reclassification) -> list[Block]:
    return [Row([improvement(report, moves), in_the_paper(report, moves)], "pe-grid")]


def crossing(
    report: Report, moves: Reclassification, pick: bool = False, marked: tuple[int, int] | None = None
) -> list[Block]:
    """The NRI, the table and the flow diagram. With `pick`, a cell sends the action `cell(row, column)`."""
    old, new = components.title(report, moves.against), components.title(report, moves.model)
    kind = "Predicted risk and outcome" if moves.cuts else "Risk groups, and outcome"
    caption = components.timed(report, kind)
    shown = reclassification.table(
        moves.counts,
        old,
        moves.rows.labels,
        new,
        moves.columns.labels,
        caption,
        marked=marked,
        mark="listed below",
        moves=bool(moves.cuts),
        pick=pick,
    )
    name = f"reclassification {moves.against} to {moves.model} by {'risk' if moves.cuts else 'group'}"
    crossed = components.sheet(
        report,
        name,
        labels.with_badges(report, shown),
        lambda: moves.table().rename(columns={"reference": f"by {old}", "model": f"by {new}"}),
    )
    return [
        _headline(report, moves),
        Row([crossed, flow_diagram(report, moves)], "pe-row pe-crossing"),
        components.asides(_notes(report, moves, pick)),
    ]


def _headline(report: Report, moves: Reclassification) -> Markup:
    found = gains(report, moves)
    if found is None:
        return Markup()
    cases, non_cases = tallies(moves)
    nri = components.estimate(found.today["nri"])
    by_counts = None
    if cases.patients and non_cases.patients:
        by_counts = sum((tally.right - tally.wrong) / tally.patients for tally in (cases, non_cases))
    censored = int(moves.counts.censored.sum())
    return html.template(
        "validation/nri_headline",
        nri=nri,
        cases=cases,
        non_cases=non_cases,
        censored=censored,
        by_counts=by_counts,
    )


def _notes(report: Report, moves: Reclassification, pick: bool) -> list[str]:
    notes = ["Choose a cell to list its patients."] if pick else []
    if moves.cuts:
        notes.append(
            "A move to a higher risk is right for those with the event, and wrong for those without."
        )
    if moves.cuts == report.cuts.risks:
        notes.append(f"The cut-offs are {report.cuts.origin}.")
    if report.is_pooled:
        notes.append(MEAN_COUNTS)
    if moves.counts.competing.any():
        notes.append("Competing: met a competing event first, and so never had the event.")
    if moves.counts.censored.any():
        notes.append("Censored: follow-up ended earlier, without the event; these are not in the diagram.")
    return [*notes, moves.nri.nri.note]


def improvement(report: Report, moves: Reclassification) -> list[Block]:
    """NRI and IDI, in today's form and the papers'."""
    if (found := gains(report, moves)) is None:
        return []

    def cell(each: Estimate, measure: str) -> Markup:
        return components.estimate(each, MEASURES[measure].digits) + components.small(
            components.tested(each.p)
        )

    rows = [
        [components.term(measure), cell(each, measure), cell(found.papers.get(measure, Estimate()), measure)]
        for measure, each in found.today.items()
    ]
    numbers = pd.DataFrame(
        [
            (moves.model, moves.against, measure, form, each.value, each.low, each.high, each.p, each.note)
            for form, estimates in (("allowing for censoring", found.today), ("papers' form", found.papers))
            for measure, each in estimates.items()
        ],
        columns=["model", "against", "measure", "form", "estimate", "low", "high", "p", "note"],
    ).assign(cuts=", ".join(map(str, moves.cuts or ())))
    caption = f"{components.title(report, moves.model)} in place of {components.title(report, moves.against)}"
    header = ["", "Allowing for censoring", components.term("papers_form")]
    if not report.has_time:
        header, rows = ["", "Estimate"], [row[:2] for row in rows]
        numbers = numbers.head(len(rows)).drop(columns="form")
    return [components.table(report, f"nri {moves.against} to {moves.model}", caption, header, rows, numbers)]


def in_the_paper(report: Report, moves: Reclassification) -> list[Block]:
    heading = html.heading("In the paper " + html.badge("published"), 3)
    if table := report.published_counts(moves.model, moves.against):
        old, new = components.title(report, moves.against), components.title(report, moves.model)
        return [heading, reclassification.published_table(table, old, new)]
    disease = report.disease
    if disease and disease.reclassified and {moves.model, moves.against} <= set(disease.models):
        return [heading, disease.reclassified]
    return []


def cell_patients(report: Report, cell: Cell, page: int) -> list[Block]:
    """A page of a cell's patients. Its actions are `patient(position)`, `page(number)` and `close`."""
    start = page * PAGE
    shown = cell.table(start, start + PAGE)
    opens = bool(cell.models)
    rows = []
    for position, (row, *values) in enumerate(shown.itertuples(index=False), start):
        name = html.template("validation/open_patient", position=position, row=row) if opens else f"Row {row}"
        rows.append([name, *map(_text, values)])
    caption = f"{cell.title}: {start + 1:,} to {start + len(shown):,} of {len(cell):,}"
    listing = labels.with_badges(
        report, html.table(["Open" if opens else "Row", *shown.columns[1:]], rows, caption)
    )
    return [
        Row([components.sheet(report, "patients of one cell", listing, cell.table)], "pe-stack pe-listing"),
        html.template("validation/page_buttons", page=page, has_more=start + PAGE < len(cell)),
    ]


def patient_heading(report: Report, row: object) -> Markup:
    said = "Moving the controls changes nothing in the cohort."
    if report.filled:
        said += " Unknown inputs are shown as unknown here, and not as the favourable level."
    if report.imputed_columns:
        said += " Unknown inputs are shown as unknown here, and not as imputed."
    return html.heading(f"The patient in row {row}" + labels.badges(report)) + html.aside(said)


def _text(value: Any) -> str:
    if pd.isna(value):
        return "unknown"
    return number_labels(np.array([value]))[0] if isinstance(value, float) else str(value)
