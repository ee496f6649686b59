"""A Cox model for each of two causes: their ratios, and the real-world risks that they give together."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from explorer import formats
from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.regression import CoxModel
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import checks, common, cox
from explorer.figures.charts import Chart
from explorer.scoring.inputs import defaults


def headline(model: CauseSpecificModel) -> list[Block]:
    subject = common.covariates_named(model.event.fitted)
    answer = f"A Cox model for each cause on {subject}{common.fit_details(model.event.fitted)}"
    return common.headline(model.sample, answer, *model.warnings)


def ratios(model: CauseSpecificModel) -> list[Block]:
    causes = {cause.capitalize(): fit for cause, fit in model.causes.items()}
    candidates = [*model.event.candidates, *model.competing.candidates]
    guide = (
        "Each ratio is for the rate of one cause, among those who have had neither. A covariate that "
        "hastens the competing event leaves fewer to have the event, whatever its own ratio."
    )
    tables = {cause: fit.table() for cause, fit in causes.items()}
    blocks: list[Block] = [
        common.side_by_side(
            model.sample, "Cause-specific hazard ratios", common.term_labels(candidates), tables, guide
        ),
        common.references(candidates),
    ]
    for cause, fit in causes.items():
        about = common.term_notes(fit.fitted)
        if fit.selection:
            about += common.selection_table(fit.selection, f"Backward selection, {cause.lower()}")
        if about:
            blocks += [html.heading(cause, 3), *about]
    return blocks


def risks(fit: CauseSpecificModel) -> list[Block]:
    """A typical patient's real-world risks, beside what the event's model alone would say."""
    model, sample = fit.to_model(), fit.sample
    inputs, times = model.spec.inputs, model.curve_times()
    patient = defaults(inputs)
    scored = model.scored(patient)
    times = times[times <= scored.end().years]
    found = scored.at(times)
    drivers = scored.risk_drivers
    curves = {
        "The event": found.risk,
        "The competing event": found.competing_risk,
        "The event, if nothing competed": 1
        - model.formula.hazard.survival(drivers, times, model.formula.index(drivers)),
    }
    styles = [(common.COLOUR, "solid"), (common.SECOND, "solid"), (common.COLOUR, "dash")]
    lines = [
        charts.line(times, risk, name, *style)
        for (name, risk), style in zip(curves.items(), styles, strict=True)
    ]
    top = min(1.15 * max(risk[-1] for risk in curves.values()), 1)
    frame = charts.layout(charts.axis("Years"), charts.percent_axis("Risk") | {"range": [0, top]})
    chart = Chart(
        lines, frame, "A typical patient's risks over time. The table gives the same figures.", "risks"
    )
    years = sorted({min(model.spec.horizon, times[-1]), times[-1]})
    numbers = pd.DataFrame(
        {"years": years} | {name: np.interp(years, times, risk) for name, risk in curves.items()}
    )
    rows = [[name, *map(formats.percent, numbers[name])] for name in curves]
    who = "; ".join(f"{spec.label}: {spec.show(patient[name])}" for name, spec in inputs.items())
    header = ["Risk of", *(f"By {formats.years(year)}" for year in years)]
    beside: list[Block] = [
        common.table(sample, "A typical patient's risks", header, rows, numbers),
        html.aside(f"{who}."),
        html.aside("The dashed curve is what a single Cox model gives, by censoring the competing events."),
    ]
    return [Row([common.stamped(sample, chart, "top left"), beside])]


def _of_each_cause(
    check: Callable[[CoxModel, str], list[Block]],
) -> Callable[[CauseSpecificModel], list[Block]]:
    def view(model: CauseSpecificModel) -> list[Block]:
        fitted = {cause: fit for cause, fit in model.causes.items() if fit.fitted.effects}
        return [
            block
            for cause, fit in fitted.items()
            for block in (html.heading(f"The {cause}"), *check(fit, f", {cause}"))
        ]

    return view


VIEWS: dict[str, Callable[[CauseSpecificModel], list[Block]]] = {
    "Hazard ratios": ratios,
    "Risks": risks,
    "Joint tests": _of_each_cause(checks.joint_tests),
    "Linearity": _of_each_cause(checks.linearity),
    "Proportional hazards": _of_each_cause(checks.proportional_hazards),
    "Fine-Gray": lambda model: cox.fine_gray(model.event),
}
