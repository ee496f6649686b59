"""Who changes class between two models, whether for the better, and the patients of one cell."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer import formats
from explorer.analysis.validation.cell import Cell
from explorer.analysis.validation.pair import gains, tallies
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.figures import html, reclassification
from explorer.figures.blocks import Block, Row
from explorer.figures.validation import components
from explorer.figures.validation.flow_diagram import flow_diagram
from explorer.stats.estimates import Estimate

PAGE = 10
"""Patients listed at a time."""

_HEADLINE = """<p class="pe-headline"><b>NRI <span class="pe-nri">{{ nri }}</span></b>
{% for tally, who in [(events, "with the event"), (free, "event-free")] %}
<span>Moves among {{ tally.patients }} {{ who }}: <span class="pe-right">✓ {{ tally.right }} right</span>
<span class="pe-wrong">✗ {{ tally.wrong }} wrong</span></span>{% endfor %}</p>"""
_BUTTON = Markup('<button type="button" class="pe-button" data-pick="{}">{}</button>')


def reclassified(report: Report, moves: Reclassification) -> list[Block]:
    """The whole view. `moves` is from `report.moves`."""
    return [*crossing(report, moves), *beneath(report, moves)]


def beneath(report: Report, moves: Reclassification) -> list[Block]:
    return [Row([improvement(report, moves), in_the_paper(report, moves)], "pe-grid")]


def crossing(
    report: Report, moves: Reclassification, pick: bool = False, marked: tuple[int, int] | None = None
) -> list[Block]:
    """The NRI, the table and the flow diagram. With `pick`, a click on a cell reports "cell:row:column"."""
    old, new = components.title(report, moves.against), components.title(report, moves.model)
    kind = "Predicted risk and outcome" if moves.cuts else "Risk groups, and outcome"
    caption = f"{kind} {components.by_horizon(report)}"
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
        pick="cell" if pick else "",
    )
    name = f"reclassification {moves.against} to {moves.model} by {'risk' if moves.cuts else 'group'}"
    crossed = components.sheet(
        report,
        name,
        components.with_badges(report, shown),
        lambda: moves.table().rename(columns={"reference": f"by {old}", "model": f"by {new}"}),
    )
    found = gains(report, moves)
    events, free = tallies(moves)
    return [
        html.render(_HEADLINE, nri=components.estimate(found.today["nri"]), events=events, free=free)
        if found
        else "",
        Row([crossed, flow_diagram(report, moves)], "pe-row pe-crossing"),
        components.asides(report, _notes(report, moves, pick)),
    ]


def _notes(report: Report, moves: Reclassification, pick: bool) -> list[str]:
    notes = ["Choose a cell to list its patients."] * pick
    if moves.cuts:
        notes += ["A move to a higher risk is right for those with the event, and wrong for the event-free."]
        notes += [f"The cut-offs are {report.cuts.origin}."] * (moves.cuts == report.cuts.risks)
    else:
        notes.append(moves.nri.nri.note)
    if moves.counts.censored.any():
        notes.append("Censored: follow-up ended earlier, without the event; these are not in the diagram.")
    return notes


def improvement(report: Report, moves: Reclassification) -> list[Block]:
    """NRI and IDI, in today's form and the papers'."""
    if (found := gains(report, moves)) is None:
        return []

    def cell(each: Estimate, measure: str) -> Markup:
        return components.estimate(each, 3 if measure == "idi" else 2) + components.small(
            components.tested(each.p)
        )

    rows = [
        [components.term(measure), cell(each, measure), cell(found.papers[measure], measure)]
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
    return [
        components.table(report, f"nri {moves.against} to {moves.model}", caption, header, rows, numbers),
        components.asides(report, [found.today["nri"].note]),
    ]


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
    """A page of a cell's patients. Clicks report "patient:POSITION", "page:NUMBER" and "close"."""
    start = page * PAGE
    shown = cell.table(start, start + PAGE)
    opens = bool(cell.models)
    rows = [
        [_BUTTON.format(f"patient:{start + at}", f"Row {row}") if opens else f"Row {row}", *map(_text, rest)]
        for at, (row, *rest) in enumerate(shown.itertuples(index=False))
    ]
    turns = [("Previous", page - 1)] * (page > 0) + [("Next", page + 1)] * (start + PAGE < len(cell))
    buttons = [_BUTTON.format(f"page:{to}", label) for label, to in turns] + [
        _BUTTON.format("close", "Close")
    ]
    caption = f"{cell.title}: {start + 1:,} to {start + len(shown):,} of {len(cell):,}"
    listing = components.with_badges(
        report, html.table(["Open" if opens else "Row", *shown.columns[1:]], rows, caption)
    )
    return [
        Row([components.sheet(report, "patients of one cell", listing, cell.table)], "pe-stack pe-listing"),
        Markup('<div class="pe-tools">{}</div>').format(Markup("").join(buttons)),
    ]


def patient_heading(report: Report, row: object) -> Markup:
    said = "Moving the controls changes nothing in the cohort."
    if report.filled:
        said += " Unknown inputs are shown as unknown here, and not as the favourable level."
    return html.heading(f"The patient in row {row}" + components.badges(report)) + html.aside(said)


def _text(value: Any) -> str:
    return formats.MISSING if pd.isna(value) else f"{value:.3g}" if isinstance(value, float) else str(value)
