"""Whether a fit can be believed: its forms, its proportional hazards, and its optimism."""

from itertools import cycle

import numpy as np

from explorer import formats
from explorer.analysis.building.assumptions import TOGETHER
from explorer.analysis.building.fitted import ENOUGH_EVENTS_PER_PARAMETER
from explorer.analysis.building.optimism import Optimism
from explorer.analysis.building.regression import CoxModel
from explorer.analysis.building.sample import Sample
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import common
from explorer.figures.charts import Chart
from explorer.figures.validation import components

_DOUBT = 0.05
_GOOD_SLOPE = 0.9


def linearity(model: CoxModel, suffix: str = "") -> list[Block]:
    """`suffix` tells the charts and their files from another cause's."""
    inputs = model.sample.inputs
    names = [effect.name for effect in model.fitted.effects if inputs[effect.name].kind == "number"]
    if not names:
        return ["No covariate in this model is a number, so there is no form to check."]
    return [
        "Each dot is a tenth of the patients, with a ratio of its own. If the line, which is the form that "
        "you chose, runs through the dots' intervals, that form will do. If not, try another.",
        Row([_deciles(model, name, suffix) for name in names], "pe-grid"),
    ]


def _deciles(model: CoxModel, name: str, suffix: str) -> list[Block]:
    sample, found = model.sample, model.linearity(name)
    x, y, low, high, form = (
        found.deciles[column].to_numpy() for column in ("median", "coefficient", "low", "high", "fitted")
    )
    bars = {"array": high - y, "arrayminus": y - low, "width": 0, "color": common.COLOUR}
    traces = [
        charts.line(x, form, "Chosen form", common.SECOND),
        charts.points(x, y, "Deciles", common.COLOUR, error_y=bars),
    ]
    if formats.is_missing(found.p):
        verdict = "This form already gives each value a ratio of its own."
    else:
        verdict = (
            "The deciles depart from this form" if found.p < _DOUBT else "No sign that the form is wrong"
        )
        verdict += f" ({components.tested(found.p)})."
    if np.isnan(y).any():
        verdict += " A tenth with too few events has no dot."
    frame = charts.layout(charts.axis(sample.inputs[name].title), charts.axis("Log hazard ratio"), 290)
    chart = common.stamped(sample, Chart(traces, frame, verdict, f"deciles {name}{suffix}"))
    return [html.heading(common.label(sample, name), 3), verdict, chart]


def proportional_hazards(model: CoxModel, suffix: str = "") -> list[Block]:
    """`suffix` tells the table and charts from another cause's."""
    sample, tests = model.sample, model.proportional_hazards()
    doubted = [
        common.label(sample, name) for name in tests.query("p < @_DOUBT")["covariate"] if name != TOGETHER
    ]
    verdict = tests["note"][0] or (
        f"The effect seems to change with time for: {formats.listed(doubted)}. Its ratio is then an average "
        "over follow-up. Cutting follow-up at the horizon that you care about often helps."
        if doubted
        else "No covariate shows a clear change in its effect over time."
    )
    rows = [
        [common.label(sample, name), formats.number(statistic, 1), df, formats.p_value(p)]
        for name, statistic, df, p, _ in tests.to_numpy()
    ]
    return [
        f"The model assumes that each hazard ratio stays the same throughout follow-up. {verdict}",
        common.table(sample, f"Test of proportional hazards{suffix}", ["", "χ²", "df", "P"], rows, tests),
        "In a log-minus-log plot, proportional hazards give curves that keep the same distance apart.",
        Row([_log_minus_log(model, effect.name, suffix) for effect in model.fitted.effects], "pe-grid"),
    ]


def _log_minus_log(model: CoxModel, name: str, suffix: str) -> list[Block]:
    sample, traces = model.sample, []
    for (level, curve), colour in zip(model.log_minus_log(name).items(), cycle(charts.PALETTE)):
        drawn = curve.thinned(300)
        inside = (drawn.time > 0) & (drawn.value > 0) & (drawn.value < 1)
        height = np.log(-np.log(drawn.value[inside])).round(4)
        traces.append(charts.line(drawn.time[inside].round(4), height, level, colour, step=True))
    across = charts.axis("Years, on a log scale", type="log", tickvals=[0.01, 0.1, 0.3, 1, 3, 10, 30])
    frame = charts.layout(across, charts.axis("log(−log survival)"), 290)
    title = common.label(sample, name)
    text = f"Log-minus-log curves by {title}. The table above tests whether they are parallel."
    return [
        html.heading(title, 3),
        common.stamped(sample, Chart(traces, frame, text, f"log minus log {name}{suffix}")),
    ]


def optimism(sample: Sample, found: Optimism, repeated: str) -> list[Block]:
    """`repeated` names what was done afresh in each resample."""
    c, slope = formats.number(found.corrected_c, 3), formats.number(found.corrected_slope)
    if formats.is_missing(found.corrected_c):
        verdict = "Too many resamples failed to say how the model would do on new patients."
    else:
        verdict = (
            f"On new patients like these, expect a c of about {c}, not {formats.number(found.apparent_c, 3)}."
        )
    if found.corrected_slope < _GOOD_SLOPE:
        verdict += " Its predictions are too extreme: use fewer covariates or more patients."
    rows = [
        [
            "Harrell's c on these patients",
            formats.number(found.apparent_c, 3),
            "0.5 is a coin toss, 1 is perfect",
        ],
        ["c, corrected for optimism", c, "Less what a refitted model loses away from its own resample"],
        [
            "c among patients left out",
            formats.number(found.out_of_bag_c, 3),
            "A second opinion, which errs low",
        ],
        ["Calibration slope, corrected", slope, "1 is right; below 1 the risks are spread too widely"],
        [
            "Events per parameter",
            formats.number(found.events_per_parameter, 1),
            f"Counting every candidate; {ENOUGH_EVENTS_PER_PARAMETER} is the usual minimum",
        ],
    ]
    kept = [[common.label(sample, name), formats.percent(share)] for name, share in found.chosen.items()]
    varied = any(share < 1 for share in found.chosen.values())
    return [
        html.heading(verdict, 3),
        common.table(sample, "Optimism", ["", "Estimate", "How to read it"], rows, found.table()),
        html.aside(f"{repeated} in each of {found.resamples} bootstrap resamples. {found.note}"),
        html.table(["Candidate", "Kept in"], kept, "How often each was chosen") if varied else "",
    ]
