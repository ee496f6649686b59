"""Where this patient falls in a reclassification table, with what the papers published beside it."""

from explorer.analysis.patient.example_table import example_table
from explorer.figures import reclassification
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, badge, details, heading, notice
from explorer.formats import counted, years
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import Disease
from explorer.scoring.model import Model, Patient

_MOST_COLUMNS_SIDE_BY_SIDE = 3
"""With more, the table needs the panel's whole width, and the paper's goes below it."""


def reclassified(
    disease: Disease, first: Model, second: Model, by_risk: bool, patient: Patient
) -> list[Block]:
    """`first` gives the rows, and `second` the columns."""
    found = example_table(disease, first, second, by_risk, patient)
    caption = f"{found.counts.total.sum()} simulated patients, and their outcome by {years(found.horizon)}"
    notes = ["Censored: follow-up ended earlier, without the event."]
    if by_risk and disease.cuts:
        notes.append(f"The cut-offs are {disease.cuts.status}. ✓ moved the right way, ✗ the wrong way.")
    if found.left_out:
        notes.append(f"Left out: {counted(found.left_out, 'patient')} whom one of the models cannot place.")
    if found.cell is None:
        notes.append("This patient is not marked, since one of the models leaves their class open.")
    ours: list[Block] = [
        heading(found.example.title + " " + badge("simulated")),
        reclassification.table(
            found.counts,
            first.title,
            found.rows,
            second.title,
            found.columns,
            caption,
            found.cell,
            moves=by_risk,
        ),
        aside(" ".join(notes)),
        notice(
            f"The outcomes were drawn from {load_model(found.drawn_from).title}. "
            "The table shows the method, and is no evidence for that model."
        ),
        details("How these patients were simulated", found.example.description),
    ]
    theirs: list[Block] = [heading("In the paper " + badge("published")), *published(disease, first, second)]
    if len(found.columns) > _MOST_COLUMNS_SIDE_BY_SIDE:
        return [*ours, *theirs]
    return [Row([ours, theirs])]


def published(disease: Disease, first: Model, second: Model) -> list[Block]:
    """What a paper counted for this pair, which holds only for the models as their authors gave them."""
    if first.changes or second.changes:
        return ["There are no published counts for a model that a user has changed."]
    if table := disease.table(first.id, second.id):
        return [reclassification.published_table(table, first.title, second.title)]
    if disease.reclassified and {first.id, second.id} <= set(disease.models):
        return [disease.reclassified]
    return ["We know of no published counts for this pair of models."]
