"""A Cox model: its ratios, its baseline, and Fine-Gray regression beside it."""

from collections.abc import Callable
from itertools import cycle, islice

import numpy as np
import pandas as pd

from explorer import formats
from explorer.analysis.building.covariate_model import CovariateModel
from explorer.analysis.building.regression import CoxModel
from explorer.cohorts.privacy import shareable_range
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import checks, common
from explorer.figures.charts import Chart
from explorer.figures.kaplan_meier import group_colours
from explorer.formats import counted
from explorer.scoring.schema import ModelFile

_CURVES = {"10th centile": 0.1, "mean (the baseline)": None, "90th centile": 0.9}


def headline(model: CoxModel) -> list[Block]:
    answer = f"A Cox model on {common.covariates_named(model.fitted)}{common.fit_details(model.fitted)}"
    return common.headline(model.sample, answer, *model.warnings, common.net_risks(model.sample))


def ratios(model: CoxModel) -> list[Block]:
    meaning = (
        "A hazard ratio of 2 means that the event comes at twice the rate; below 1 it comes more slowly."
    )
    return checks.ratios(model, meaning)


def fine_gray(model: CoxModel) -> list[Block]:
    sample, effects = model.sample, model.fitted.effects
    if not sample.competing.any():
        return [
            "These patients had no competing event, such as death from another cause, "
            "so Fine-Gray and Cox regression give the same ratios."
        ]
    subdistribution = model.fine_gray()
    fits = {"Cox": model.table(), "Fine-Gray": subdistribution.table()}
    guide = (
        f"{counted(int(sample.competing.sum()), 'patient')} had a competing event first. Cox regression "
        "censors them, and describes the rate among those still at risk. Fine-Gray regression keeps them "
        "in, and describes how many ever have the event. Even where the ratios agree, the risks can differ."
    )
    return [
        common.side_by_side(sample, "Cox and Fine-Gray ratios", common.term_labels(effects), fits, guide),
        common.references(effects),
        *common.term_notes(subdistribution.fitted),
    ]


def index_chart(model: CovariateModel) -> Chart:
    index = model.index().to_numpy()
    lowest, highest = shareable_range(index)
    counts, edges = np.histogram(index, 24, (lowest, highest))
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": common.COLOUR}}
    frame = charts.layout(charts.axis("Centred prognostic index"), charts.axis("Patients"), bargap=0.05)
    spread = Chart(
        [bars],
        frame,
        f"The index lies between {formats.number(lowest, 1)} and {formats.number(highest, 1)}.",
        "prognostic index",
    )
    return common.stamped(model.sample, spread, "top right")


def baseline_chart(model: CoxModel, spec: ModelFile) -> Chart:
    """`spec` is the model's file, whose stored curve is drawn."""
    sample, index = model.sample, model.index().to_numpy()
    assert spec.curve
    times = np.r_[0, spec.curve.times]
    bases = [np.r_[1, each.baseline] for each in spec.curve.unstratified]
    if sample.strata:
        curves = {stratum.label: base for stratum, base in zip(sample.strata, bases, strict=True)}
        colours = list(islice(cycle(charts.PALETTE), len(curves)))
        end = "The baseline survival of each stratum."
    else:
        curves = {
            name: bases[0] ** np.exp(np.quantile(index, share) if share else 0)
            for name, share in _CURVES.items()
        }
        colours = list(group_colours(len(curves)))
        end = f"The baseline falls to {formats.percent(bases[0][-1])} at {formats.years(times[-1])}."
    lines = [
        charts.line(times[: len(curve)], curve, name, colour)
        for (name, curve), colour in zip(curves.items(), colours, strict=True)
    ]
    frame = charts.layout(charts.axis("Years"), charts.percent_axis(spec.endpoint.capitalize()))
    return common.stamped(sample, Chart(lines, frame, end, "baseline"), "bottom left")


def baseline(model: CoxModel) -> list[Block]:
    sample, spec = model.sample, model.to_model().spec
    numbers = pd.DataFrame({"term": model.table()["term"], "coefficient": model.fitted.fit.coefficients})
    numbers["mean"] = model.fitted.fit.means
    rows = [
        [term.label, formats.number(coefficient, 4), formats.number(mean, 3)]
        for term, (_, coefficient, mean) in zip(model.fitted.terms, numbers.to_numpy(), strict=True)
    ]
    return [
        "A patient's prognostic index is the sum of coefficient × (value − mean). Their survival is the "
        "baseline curve raised to the power exp(index), so an index of 0 gives the baseline itself.",
        Row([index_chart(model), baseline_chart(model, spec)]),
        html.aside(spec.assumption) if spec.assumption else "",
        common.table(sample, "The prognostic index", ["", "Coefficient", "Mean"], rows, numbers),
    ]


VIEWS: dict[str, Callable[[CoxModel], list[Block]]] = {
    "Hazard ratios": ratios,
    "Joint tests": checks.joint_tests,
    "Linearity": checks.linearity,
    "Proportional hazards": checks.proportional_hazards,
    "Baseline": baseline,
    "Fine-Gray": fine_gray,
}
