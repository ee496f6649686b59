"""What each view of an explorer shows for a case."""

from markupsafe import Markup

from explorer.analysis.patient.result import PatientResult, patient_result
from explorer.errors import InputError
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, notice, template
from explorer.figures.nomogram import nomogram
from explorer.figures.patient import what_if, words
from explorer.figures.patient.about import about
from explorer.figures.patient.printout import printout
from explorer.figures.patient.reclassified import reclassified
from explorer.figures.patient.result import result_view
from explorer.figures.patient.supposed_treatment import supposed_treatment
from explorer.figures.patient.why import why
from explorer.scoring.conditions import lower_first
from explorer.scoring.model import Model
from explorer.widgets.explore.case import Case


def blocks(case: Case, link: str = "") -> list[Block]:
    """The case's present view, or what is wrong with its patient: never the numbers from before.

    Share offers `link`, and has the actions "copy_link" and "print". What if has "ratio".
    """
    model = case.models[case.focus]
    if case.view == "model":
        return about(model)
    try:
        case.check()
        focus = _result(case, model)
        shown, glance = _view(case, focus, link), words.glance(focus)
    except InputError as error:
        shown = [notice(str(error), "error")]
        glance = template("patient/glance", figure="No result.", detail=error)
    return [*shown, Row([glance], "pe-in-sight")]


def starting_points(case: Case, menu_id: str) -> Block:
    """The example patients and Reset, with the actions "preset" and "reset"."""
    presets = case.disease.presets if case.disease else []
    return template("patient/starting_points", presets=presets, menu_id=menu_id)


def _result(case: Case, model: Model) -> PatientResult:
    """A value that the page allows may be outside what one of its models was made for."""
    for name, input_spec in model.spec.inputs.items():
        if input_spec.possible != case.inputs[name].possible:
            for patient in (case.patient, case.pinned or {}):
                input_spec.encode(patient.get(name), f"For {model.title}, {lower_first(input_spec.label)}")
    return patient_result(model, case.patient, case.horizon)


def _view(case: Case, focus: PatientResult, link: str) -> list[Block]:
    if case.view == "nomogram":
        return nomogram(focus.model, case.patient, case.horizon)
    if case.view == "reclassification":
        if case.disease is None:
            raise InputError("These models are of no disease in the catalog, so there is no cohort to count.")
        rows, columns = case.models[case.rows], case.models[case.columns]
        return reclassified(case.disease, rows, columns, case.by == "risk", case.patient)

    results, left_out = [], Markup()
    for model in case.visible_models:
        try:
            results.append(focus if model is focus.model else _result(case, model))
        except InputError as error:
            left_out += notice(f"{error}.", "warning")
    return [left_out, *_view_of_several(case, results, focus, link)]


def _view_of_several(
    case: Case, results: list[PatientResult], focus: PatientResult, link: str
) -> list[Block]:
    colours = charts.colours(case.models)
    match case.view:
        case "why":
            return why(results, colours)
        case "what_if":
            return _what_if(case, results, focus, colours)
        case "share":
            title = case.disease.name if case.disease else focus.model.title
            sheet = printout(title, results, focus, colours, case.inputs, case.pinned, case.ratio)
            return [template("patient/share", link=link), sheet]
    return result_view(results, focus, colours)


def _what_if(
    case: Case, results: list[PatientResult], focus: PatientResult, colours: dict[str, str]
) -> list[Block]:
    if case.pinned is None:
        pair: list[Block] = [aside("Pin this patient as A, then change the inputs to compare with a B.")]
    else:
        pair = what_if.a_against_b(results, focus, colours, case.inputs, case.pinned)
    return [
        Row(pair, "pe-stack"),
        *what_if.across_range(results, focus, colours, case.across, case.inputs[case.across]),
        Row(supposed_treatment(focus, case.ratio, colours[focus.model.id]), "pe-stack"),
        *what_if.one_input_alone(focus, colours[focus.model.id]),
    ]
