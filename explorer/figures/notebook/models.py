"""A model in a notebook, and its views of one patient."""

from explorer.analysis.patient.benefit import treatment_benefit
from explorer.analysis.patient.result import PatientResult, patient_result
from explorer.errors import InputError
from explorer.figures import charts, html
from explorer.figures import nomogram as nomogram_view
from explorer.figures.blocks import Block
from explorer.figures.patient import what_if
from explorer.figures.patient.result import pictures
from explorer.figures.patient.supposed_treatment import ratio_benefit, takes_a_ratio
from explorer.formats import listed
from explorer.scoring.inputs import Input, defaults
from explorer.scoring.model import Model, Patient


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


def _result(model: Model, patient: Patient | None, horizon: float | None) -> PatientResult:
    """Whatever `predict` refuses is refused here."""
    patient = defaults(model.spec.inputs) if patient is None else patient
    model.predict(dict(patient), horizon)
    return patient_result(model, patient, model.spec.horizon if horizon is None else horizon)


def curve(model: Model, patient: Patient | None, horizon: float | None) -> list[Block]:
    if model.spec.curve is None:
        raise InputError(f"{model.title} has no curve over time to draw. `predict` gives its result.")
    result = _result(model, patient, horizon)
    if not result.has_curve:
        note = model.predict(dict(result.patient), horizon)["note"][0]
        raise InputError(f"{model.title} gives this patient no curve. {note}")
    return pictures([result], result, treatment_benefit(result), charts.colours([model.id]))[0]


def nomogram(model: Model, patient: Patient | None, horizon: float | None) -> list[Block]:
    return nomogram_view.nomogram(model, _result(model, patient, horizon).patient, horizon)


def against(model: Model, patient: Patient | None, horizon: float | None, other: Patient) -> list[Block]:
    result, pinned = _result(model, patient, horizon), _result(model, other, horizon).patient
    return what_if.a_against_b([result], result, charts.colours([model.id]), model.spec.inputs, pinned)


def across(model: Model, patient: Patient | None, horizon: float | None, name: str) -> list[Block]:
    inputs = model.spec.inputs
    if name not in inputs:
        raise InputError(f"{model.title} has no input called {name!r}. It has {listed([*inputs])}.")
    result = _result(model, patient, horizon)
    return what_if.across_range([result], result, charts.colours([model.id]), name, inputs[name])


def hazard_ratio(model: Model, patient: Patient | None, horizon: float | None, ratio: float) -> list[Block]:
    if not takes_a_ratio(model):
        reason = "has treatments of its own" if model.spec.treatments else "has no curve over time"
        raise InputError(f"{model.title} {reason}, so it takes no hazard ratio.")
    return ratio_benefit(_result(model, patient, horizon), ratio, charts.colour(model.id))
