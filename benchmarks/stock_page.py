"""The sarcoma page as it is usually made: plotly's own FigureWidgets, updated in place."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w
import plotly.graph_objects as go

import explorer
from explorer.analysis.patient.result import PatientResult, read
from explorer.figures import charts
from explorer.figures.patient import result, words
from explorer.figures.patient.curves import survival_chart
from explorer.scoring.diseases import load_disease
from explorer.widgets.explore.controls import PatientForm

HORIZON = 10
MODELS = [explorer.load_model(id) for id in load_disease("sarcoma").models]
COLOURS = charts.colours(model.id for model in MODELS)
SIZE = {"width": 480, "height": 280}
MARGINS = {"margin": {"l": 20, "r": 20, "t": 20, "b": 20}}

Patient = dict[str, Any]
Figure = dict[str, Any]


def _readings(patient: Patient) -> list[PatientResult]:
    return [read(model, patient, HORIZON) for model in MODELS]


def _curve(readings: list[PatientResult]) -> Figure:
    return survival_chart([(r, r.model.name, COLOURS[r.model.id]) for r in readings], readings[:1]).figure()


def _icons(survival: float, colour: str) -> Figure:
    icons = charts.points([at % 10 for at in range(100)], [-(at // 10) for at in range(100)], "", colour, 14)
    icons["marker"]["color"] = [colour if at < round(100 * survival) else charts.GREY for at in range(100)]
    return {"data": [icons], "layout": MARGINS}


def _bar(found: Any, name: str, colour: str) -> Figure:
    bar = {"type": "bar", "orientation": "h", "x": [found.survival], "y": [name], "marker": {"color": colour}}
    bar["error_x"] = {"array": [found.high - found.survival], "arrayminus": [found.survival - found.low]}
    return {"data": [bar], "layout": MARGINS | {"xaxis": {"range": [0, 1]}}}


def _four_charts(patient: Patient) -> tuple[list[Figure], str]:
    """The four pictures of our page, each as a figure: the curve, the icons and each model's bar."""
    readings = _readings(patient)
    found = [model.predict(patient, horizon=HORIZON).iloc[0] for model in MODELS]
    bars = [_bar(one, model.name, COLOURS[model.id]) for one, model in zip(found, MODELS, strict=True)]
    figures = [_curve(readings), _icons(found[0].survival, COLOURS[MODELS[0].id]), *bars]
    return figures, words.sentence(readings[0]) + result.survival_table(readings, COLOURS)


def _one_chart(patient: Patient) -> tuple[list[Figure], str]:
    """Only the curve as a figure, and the rest as our own HTML."""
    readings = _readings(patient)
    cards = [result.card(r, COLOURS[r.model.id], r.model.spec.endpoint) for r in readings]
    icons = result.icons(readings[0], COLOURS[MODELS[0].id])
    html = [words.sentence(readings[0]), icons, *cards, result.survival_table(readings, COLOURS)]
    return [_curve(readings)], "".join(html)


def stock_page(chart_count: int) -> w.Widget:
    view: Callable[[Patient], tuple[list[Figure], str]] = {4: _four_charts, 1: _one_chart}[chart_count]
    form = PatientForm({name: known for model in MODELS for name, known in model.spec.inputs.items()})
    figures, html = view(form.patient)
    widgets = [go.FigureWidget(figure["data"], figure["layout"] | SIZE) for figure in figures]
    text = w.HTML(html)

    def update(_: Any) -> None:
        figures, text.value = view(form.patient)
        for widget, figure in zip(widgets, figures, strict=True):
            with widget.batch_update():
                for trace, new in zip(widget.data, figure["data"], strict=True):
                    trace.update({key: new[key] for key in ("x", "y", "marker", "error_x") if key in new})

    form.observe(update, "patient")
    form.layout = w.Layout(flex_flow="column", flex="0 0 330px")
    for field in form.fields.values():
        field.layout = w.Layout(flex_flow="column")
    return w.HBox([form, w.VBox([w.Box(widgets, layout={"flex_flow": "row wrap"}), text])])
