"""The current case on one printed page."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, curve_sets
from explorer.figures.blocks import Block, Row
from explorer.figures.html import CAVEAT, heading, notice, template
from explorer.figures.patient.result import overview, source, table_by_year
from explorer.figures.patient.supposed_treatment import ratio_benefit, takes_a_ratio
from explorer.figures.patient.what_if import a_against_b
from explorer.scoring.inputs import Input
from explorer.scoring.model import Patient


def printout(
    title: str,
    results: Sequence[PatientResult],
    focus: PatientResult,
    colours: Mapping[str, str],
    inputs: Mapping[str, Input],
    pinned: Patient | None,
    ratio: float | None,
) -> Row:
    """With patient A pinned, the comparison takes the place of the table by year.

    `ratio` is that of a supposed treatment, if the reader has given one.
    """
    if pinned is None:
        detail: list[Block] = [table_by_year(members, colours) for members in curve_sets(results)]
    else:
        title += ": patient B"
        detail = a_against_b(results, focus, colours, inputs, pinned, with_chart=False)
    if ratio is not None and takes_a_ratio(focus.model):
        detail += ratio_benefit(focus, ratio, colours[focus.model.id], with_pictures=False)
    answer, _ = overview(results, focus, colours, height=230)
    blocks = [
        heading(title),
        template("patient/inputs", inputs=inputs, patient=focus.patient),
        *answer,
        *detail,
        Markup().join(source(result.model, with_summary=True) for result in results),
        notice(f"Prognosis Explorer. {CAVEAT}"),
    ]
    return Row(blocks, "pe-stack pe-printout")
