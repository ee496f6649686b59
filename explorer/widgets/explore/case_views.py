"""What each view of an explorer shows for a case."""

from collections.abc import Callable

from markupsafe import Markup

from explorer.analysis.patient.result import read
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside
from explorer.figures.nomogram import nomogram
from explorer.figures.patient import result, what_if
from explorer.figures.patient.about import about
from explorer.figures.patient.printout import printout
from explorer.figures.patient.reclassified import reclassified
from explorer.figures.patient.why import why
from explorer.widgets.explore.case import Case

_LINK = Markup(
    '<label class="pe-link">Link to this case (click to copy) <input readonly data-copy value="{}"></label>'
)
_PRINT = Markup('<button type="button" class="pe-button pe-primary" data-print>Print this page</button>')


def blocks(case: Case, link: Callable[[], str]) -> list[Block]:
    patient, model = case.patient, case.models[case.focus]
    if case.view == "model":
        return about(model)
    for name, known in case.inputs.items():
        known.encode(patient.get(name), known.label)
    if case.view == "nomogram":
        return nomogram(model, patient, case.horizon)
    if case.view == "reclassification" and case.disease:
        pair = case.models[case.rows], case.models[case.columns]
        return reclassified(case.disease, *pair, case.by == "risk", patient)

    shown = [one for id, one in case.models.items() if id in case.shown or one is model]
    readings = [read(one, patient, case.horizon) for one in shown]
    focus, colours = readings[shown.index(model)], charts.colours(case.models)
    match case.view:
        case "why":
            return why(readings, patient, colours)
        case "what_if":
            pair_view: list[Block] = [
                aside("Pin this patient as A, then change the inputs to compare with a B.")
            ]
            if case.pinned:
                pair_view = what_if.a_against_b(readings, focus, colours, case.inputs, case.pinned, patient)
            return [
                Row(pair_view, "pe-stack"),
                *what_if.across_range(
                    readings, focus, colours, case.across, case.inputs[case.across], patient
                ),
                *what_if.one_at_a_time(focus, colours[model.id], patient),
            ]
        case "share":
            title = case.disease.name if case.disease else model.name
            address = link()
            return [
                _LINK.format(address)
                if address
                else aside("Links hold built-in models and typed patients only."),
                _PRINT,
                printout(title, readings, focus, colours, case.inputs, patient, case.pinned),
            ]
    return result.result(readings, focus, colours)
