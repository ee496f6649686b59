"""Where this patient falls in a reclassification table, with what the papers published beside it."""

from explorer.analysis.patient.example_table import example_table
from explorer.cohorts.examples.simulate import SIMULATED
from explorer.figures import reclassification
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, badge, details, heading, notice
from explorer.formats import years
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import Disease
from explorer.scoring.model import Model, Patient


def reclassified(
    disease: Disease, first: Model, second: Model, by_risk: bool, patient: Patient
) -> list[Block]:
    found, recipe = example_table(disease, first, second, by_risk, patient), SIMULATED[disease.example]
    caption = f"{found.counts.total.sum()} simulated patients, and their outcome by {years(found.horizon)}"
    notes = ["Censored: follow-up ended earlier, without the event."]
    if by_risk and disease.cuts:
        notes.append(f"The cut-offs are {disease.cuts.status}. ✓ moved the right way, ✗ the wrong way.")
    if found.left_out:
        notes.append(f"{found.left_out} patients, whom one of the models cannot place, are left out.")
    if found.cell is None:
        notes.append("This patient is not marked, since one of the models leaves their class open.")
    ours: list[Block] = [
        heading(recipe.title + " " + badge("simulated")),
        reclassification.table(
            found.counts,
            first.name,
            found.rows,
            second.name,
            found.columns,
            caption,
            found.cell,
            moves=by_risk,
        ),
        aside(" ".join(notes)),
        notice(
            f"The outcomes were drawn from {load_model(recipe.model).name}. "
            "The table shows the method, and is no evidence for that model."
        ),
        details("How these patients were simulated", recipe.description),
    ]
    theirs: list[Block] = [heading("In the paper " + badge("published")), *published(disease, first, second)]
    return [Row([ours, theirs])]


def published(disease: Disease, first: Model, second: Model) -> list[Block]:
    if table := disease.table(first.id, second.id):
        return [reclassification.published_table(table, first.name, second.name)]
    if disease.reclassified and {first.id, second.id} <= set(disease.models):
        return [disease.reclassified]
    return ["We know of no published counts for this pair of models."]
