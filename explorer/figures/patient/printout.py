"""The current case on one printed page."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, by_endpoint
from explorer.figures.blocks import Block, Row
from explorer.figures.html import CAVEAT, heading, notice, render
from explorer.figures.patient import result, what_if
from explorer.scoring.inputs import Input
from explorer.scoring.model import Patient

_INPUTS = """<ul class="pe-inputs">{% for name, known in inputs.items() %}
<li>{{ known.label }}: <b>{{ known.show(patient.get(name)) }}</b></li>{% endfor %}</ul>"""


def printout(
    title: str,
    readings: Sequence[PatientResult],
    focus: PatientResult,
    colours: Mapping[str, str],
    inputs: Mapping[str, Input],
    patient: Patient,
    pinned: Patient | None,
) -> Row:
    """With patient A pinned, the comparison takes the place of the table by year."""
    if pinned is None:
        more: list[Block] = [result.survival_table(same, colours) for same in by_endpoint(readings).values()]
    else:
        more = what_if.a_against_b(readings, focus, colours, inputs, pinned, patient, height=190)
    blocks = [
        heading(title + (": patient B" if pinned else "")),
        render(_INPUTS, inputs=inputs, patient=patient),
        *result.overview(readings, focus, colours, height=210),
        *more,
        Markup().join(result.source(reading.model) for reading in readings),
        notice(f"Prognosis Explorer. {CAVEAT}"),
    ]
    return Row(blocks, "pe-stack pe-printout")
