"""A model in a notebook."""

from typing import TYPE_CHECKING

from explorer.analysis.patient.result import patient_result
from explorer.errors import InputError
from explorer.figures import charts, html
from explorer.figures.blocks import Block
from explorer.figures.notebook.display import to_figure
from explorer.figures.patient.curves import Line, curve_chart
from explorer.scoring.inputs import Input, defaults
from explorer.scoring.model import Model, Patient

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def model(shown: Model) -> list[Block]:
    """What it predicts and for whom, and the names and values that its inputs take in Python."""
    spec = shown.spec
    facts = {"For": spec.eligible, "Predicts": f"{spec.endpoint}. {spec.assumption}", "Source": shown.credit}
    rows = [[name, input_spec.title, _values(input_spec)] for name, input_spec in spec.inputs.items()]
    return [
        html.heading(shown.title, 3),
        *(html.notice(change.text, "warning") for change in shown.changes),
        spec.summary,
        html.template("patient/facts", facts=facts),
        html.table(["Input", "Meaning", "Values"], rows),
        html.aside(html.CAVEAT),
    ]


def _values(input_spec: Input) -> str:
    if input_spec.kind == "number":
        usually = "" if input_spec.span == input_spec.limits else "usually "
        return usually + "{:g} to {:g}".format(*input_spec.span)
    return "True, False" if input_spec.kind == "boolean" else ", ".join(map(str, input_spec.choices))


def patient_figure(model: Model, patient: Patient | None, horizon: float | None) -> "Figure":
    """The curve of a disease's page, for one model."""
    if model.spec.curve is None:
        raise InputError(f"{model.title} has no curve over time to draw. `predict` gives its result.")
    patient = defaults(model.spec.inputs) if patient is None else patient
    answer = model.predict(dict(patient), horizon).iloc[0]
    result = patient_result(model, patient, model.spec.horizon if horizon is None else horizon)
    if answer[["survival", "low"]].isna().all():
        raise InputError(f"{model.title} gives this patient no curve. {answer['note']}")
    return to_figure(curve_chart([Line(result, model.title, charts.colour(model.id))], [result]))
