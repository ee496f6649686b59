"""Whether a fit can be believed: its forms, its proportional hazards, and its optimism."""

from itertools import cycle

import numpy as np
import pandas as pd

from explorer import formats
from explorer.analysis.building.anova import TOTAL
from explorer.analysis.building.assumptions import TOGETHER
from explorer.analysis.building.calibration import CorrectedCalibration
from explorer.analysis.building.covariate_model import CovariateModel
from explorer.analysis.building.optimism import Optimism
from explorer.analysis.building.regression import CoxModel
from explorer.analysis.building.sample import Sample
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import common
from explorer.figures.charts import Chart
from explorer.figures.kaplan_meier import steps
from explorer.figures.validation import components
from explorer.scoring.conditions import lower_first
from explorer.stats.multiplicity import LEVEL, holm

_GOOD_SLOPE = 0.9
_TESTS = {"interactions": "its interactions", "non-linear": "its bends"}


def ratios(model: CovariateModel, meaning: str) -> list[Block]:
    """Each ratio in the model and alone, with what should be known of them."""
    guide = (
        f"{meaning} “Together” is the multivariate fit, which allows for the other covariates and makes the "
        "model. “Alone” is the univariate one."
    )
    if model.shrinkage != 1:
        guide += " Only the ratios under “Together” are shrunk."
    fits = {"Together": model.table(), "Alone": model.univariate()}
    caption = f"{common.ratio_name(model.sample).capitalize()}s"
    return [
        common.side_by_side(model.sample, caption, common.term_labels(model.candidates), fits, guide),
        common.references(model.candidates),
        *common.term_notes(model.fitted),
        *(common.selection_table(model.selection) if model.selection else []),
    ]


def joint_tests(model: CovariateModel, suffix: str = "") -> list[Block]:
    """`suffix` tells the table from another cause's."""
    sample, tests = model.sample, model.anova()
    rows = []
    for name, test, statistic, df, p in tests.to_numpy():
        subject = "The whole model" if name == TOTAL and name not in sample.inputs else sample.label(name)
        title = subject if test == "all" else f"{subject}: {_TESTS[test]}"
        rows.append([title, formats.number(statistic, 1), df, formats.p_value(p)])
    return [
        "Each row tests several terms at once: a covariate's levels, bends and interactions. A small P "
        "for its bends says that a straight line would not do.",
        common.table(sample, f"Joint Wald tests{suffix}", ["", "χ²", "df", "P"], rows, tests),
    ]


def linearity(model: CovariateModel, suffix: str = "") -> list[Block]:
    """`suffix` tells the charts and their files from another cause's."""
    names = _numbers(model)
    if not names:
        return ["No covariate in this model is a number, so there is no form to check."]
    return [
        "Each dot is a tenth of the patients, with a ratio of its own. If the line, which is the form that "
        "you chose, runs through the dots' intervals, that form will do. If not, try another.",
        Row([deciles(model, name, suffix) for name in names], "pe-grid"),
    ]


def _numbers(model: CovariateModel) -> list[str]:
    """The covariates that have a form to check."""
    main = (effect.name for effect in model.fitted.effects if not effect.parents)
    return [name for name in main if model.sample.inputs[name].kind == "number"]


def _departs(model: CovariateModel, p: float) -> bool:
    """With Bonferroni's correction, by which one number can be judged without testing the others."""
    return p < LEVEL / len(_numbers(model))


def deciles(model: CovariateModel, name: str, suffix: str) -> list[Block]:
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
    elif _departs(model, found.p):
        verdict = f"The deciles depart from this form ({components.tested(found.p)})."
    elif found.p < LEVEL:
        verdict = (
            f"The deciles hint at another form ({components.tested(found.p)}), but with "
            f"{len(_numbers(model))} numbers checked that could be chance."
        )
    else:
        verdict = f"No sign that the form is wrong ({components.tested(found.p)})."
    if np.isnan(y).any():
        verdict += " A tenth with too few events has no dot."
    frame = charts.layout(
        charts.axis(sample.inputs[name].title), charts.axis(f"Log {common.ratio_name(sample)}"), 290
    )
    chart = common.stamped(sample, Chart(traces, frame, verdict, f"deciles {name}{suffix}"))
    return [html.heading(sample.label(name), 3), verdict, chart]


def _changing(tests: pd.DataFrame) -> list[str]:
    """The covariates whose effect changes with time, allowing for the number tested."""
    each = {name: p for name, p in zip(tests["covariate"], tests["p"], strict=True) if name != TOGETHER}
    rejected = holm(each)
    return [name for name in each if name in rejected]


def _hazards_verdict(sample: Sample, tests: pd.DataFrame) -> str:
    changing, low = _changing(tests), tests["covariate"][tests["p"] < LEVEL].tolist()
    hinted = [sample.label(name) for name in low if name not in (*changing, TOGETHER)]
    verdict = "No covariate shows a clear change in its effect over time."
    if changing:
        verdict = (
            f"The effect changes with time for: {formats.listed([*map(sample.label, changing)])}. Such a "
            "ratio is an average over follow-up. Use that covariate for strata instead, or cut follow-up at "
            "the horizon that you care about."
        )
    elif TOGETHER in low:
        verdict = "The test of all together hints at a change, but no one covariate clearly shows it."
    if hinted:
        verdict += f" With {len(tests) - 1} tested, the small P for {formats.listed(hinted)} could be chance."
    return verdict


def failed(model: CovariateModel) -> list[str]:
    """What the checks of form and of proportional hazards clearly find against a fit."""
    found = []
    if bent := [name for name in _numbers(model) if _departs(model, model.linearity(name).p)]:
        found.append(f"the form is wrong for {_named(model.sample, bent)}")
    if isinstance(model, CoxModel) and (changing := _changing(model.proportional_hazards())):
        found.append(f"hazards are not proportional for {_named(model.sample, changing)}")
    return found


def _named(sample: Sample, names: list[str]) -> str:
    return formats.listed([lower_first(sample.label(name)) for name in names])


def proportional_hazards(model: CoxModel, suffix: str = "", coarse: bool = False) -> list[Block]:
    """`suffix` tells the table and charts from another cause's. `coarse` curves hide each patient's time."""
    sample, tests = model.sample, model.proportional_hazards()
    verdict = tests["note"][0] or _hazards_verdict(sample, tests)
    rows = [
        [sample.label(name), formats.number(statistic, 1), df, formats.p_value(p)]
        for name, statistic, df, p, _ in tests.to_numpy()
    ]
    return [
        f"The model assumes that each hazard ratio stays the same throughout follow-up. {verdict}",
        common.table(sample, f"Test of proportional hazards{suffix}", ["", "χ²", "df", "P"], rows, tests),
        "In a log-minus-log plot, proportional hazards give curves that keep the same distance apart.",
        Row(
            [
                log_minus_log(model, effect.name, suffix, coarse)
                for effect in model.fitted.effects
                if not effect.parents
            ],
            "pe-grid",
        ),
    ]


def log_minus_log(model: CoxModel, name: str, suffix: str, coarse: bool) -> list[Block]:
    sample, traces = model.sample, []
    for (level, curve), colour in zip(model.log_minus_log(name).items(), cycle(charts.PALETTE)):
        time, survival, _, _ = steps(curve, coarse)
        inside = (time > 0) & (survival > 0) & (survival < 1)
        height = np.log(-np.log(survival[inside])).round(4)
        traces.append(charts.line(time[inside].round(4), height, level, colour, step=True))
    across = charts.axis("Years, on a log scale", type="log", tickvals=[0.01, 0.1, 0.3, 1, 3, 10, 30])
    frame = charts.layout(across, charts.axis("log(−log survival)"), 290)
    title = sample.label(name)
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
    elif round(found.corrected_c, 3) < round(found.apparent_c, 3):
        verdict = (
            f"On new patients like these, expect a c of about {c}, not {formats.number(found.apparent_c, 3)}."
        )
    else:
        verdict = (
            f"On new patients like these, expect a c of about {c}: the bootstrap finds no optimism in it."
        )
    if found.corrected_slope < _GOOD_SLOPE:
        verdict += " Its predictions are too extreme: shrink it, or use fewer covariates or more patients."
    rows = [
        [
            "c (the AUC) on these patients" if sample.is_binary else "Harrell's c on these patients",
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
            "Counting every candidate",
        ],
    ]
    kept = [[sample.label(name), formats.percent(share)] for name, share in found.chosen.items()]
    varied = any(share < 1 for share in found.chosen.values())
    return [
        html.heading(verdict, 3),
        common.table(sample, "Optimism", ["", "Estimate", "How to read it"], rows, found.table()),
        html.aside(f"{repeated} in each of {found.resamples} bootstrap resamples. {found.note}"),
        html.table(["Candidate", "Kept in"], kept, "How often each was chosen") if varied else "",
    ]


def calibration(found: CorrectedCalibration) -> list[Block]:
    """The apparent and the corrected calibration curve."""
    sample, curve = found.sample, found.curve
    top = min(1.05 * float(np.nanmax(curve.to_numpy())), 1)
    traces = [
        charts.line([0, top], [0, top], "Perfect", charts.GREY, "dot"),
        charts.line(curve["predicted"], curve["apparent"], "On these patients", common.SECOND, "dash"),
        charts.line(curve["predicted"], curve["corrected"], "Expected on new patients", common.COLOUR),
    ]
    when = f" by {formats.years(found.horizon)}" if found.horizon else ""
    across, down = (
        charts.percent_axis(f"{what} risk{when}") | {"range": [0, top]} for what in ("Predicted", "Observed")
    )
    text = (
        "For the average patient, the corrected curve lies "
        f"{formats.number(100 * found.mean_error, 1)} percentage points from the perfect line."
    )
    chart = Chart(traces, charts.layout(across, down, 375), text, "corrected calibration")
    shown = curve.iloc[:: max(len(curve) // 7, 1)]
    rows = [[*map(formats.percent, row)] for row in shown.to_numpy()]
    header = ["Predicted", "Observed here", "Expected on new patients"]
    beside: list[Block] = [
        common.table(sample, f"Calibration{when}", header, rows, curve),
        html.aside(f"{text} The correction for optimism rests on {found.resamples} bootstrap resamples."),
    ]
    return [Row([common.stamped(sample, chart), beside])]
