"""A Cox model: its ratios, its baseline, and Fine-Gray regression beside it."""

import numpy as np
import pandas as pd

from explorer import formats
from explorer.analysis.building.regression import CoxModel
from explorer.figures import charts, html
from explorer.figures.blocks import Block, Row
from explorer.figures.building import common
from explorer.figures.charts import Chart
from explorer.figures.kaplan_meier import group_colours
from explorer.formats import counted
from explorer.scoring.conditions import lower_first

_CURVES = {"10th centile": 0.1, "mean (the baseline)": None, "90th centile": 0.9}


def headline(model: CoxModel) -> list[Block]:
    fitted = model.fitted
    names = formats.listed([lower_first(common.label(fitted.sample, each.name)) for each in fitted.effects])
    subject = names if len(fitted.effects) <= 3 else counted(len(fitted.effects), "covariate")
    answer = f"A Cox model on {subject}, with {model.events_per_parameter:.0f} events per parameter"
    return common.headline(fitted.sample, answer, fitted.too_few_events)


def ratios(model: CoxModel) -> list[Block]:
    sample, alone = model.fitted.sample, model.univariate()
    together = model.table().set_index("term").reindex(alone["term"]).reset_index()
    labels = [term.label for effect in model.candidates for term in effect.terms]
    rows = [
        [
            name,
            common.ratio(first),
            formats.p_value(first["p"]),
            common.ratio(second) if isinstance(second["note"], str) else "removed",
            formats.p_value(second["p"]),
        ]
        for name, first, second in zip(
            labels, alone.to_dict("records"), together.to_dict("records"), strict=True
        )
    ]
    numbers = pd.concat([alone.assign(fit="univariate"), model.table().assign(fit="multivariate")])
    header = ["", "Alone", "P", "Together", "P"]
    guide = (
        "A hazard ratio of 2 means that the event comes at twice the rate; below 1 it comes more slowly. "
        "“Alone” is the univariate fit. “Together” is the multivariate one, which allows for the other "
        "covariates and makes the model."
    )
    plot = common.forest(sample, labels, {"Together": together, "Alone": alone}, "Hazard ratio")
    shown: list[Block] = [common.table(sample, "Hazard ratios", header, rows, numbers), html.aside(guide)]
    return [
        Row([shown, plot], "pe-row pe-table-first"),
        *common.term_notes(model.fitted),
        *(common.selection_table(model.selection) if model.selection else []),
    ]


def fine_gray(model: CoxModel) -> list[Block]:
    sample = model.fitted.sample
    if not sample.competing.any():
        return [
            "These patients had no competing event, such as death from another cause, "
            "so Fine-Gray and Cox regression give the same ratios."
        ]
    gray = model.fine_gray()
    tables = {"Cox": model.table(), "Fine-Gray": gray.table()}
    labels = [term.label for term in model.fitted.terms]
    records = (each.to_dict("records") for each in tables.values())
    rows = [
        [
            name,
            common.ratio(first),
            formats.p_value(first["p"]),
            common.ratio(second),
            formats.p_value(second["p"]),
        ]
        for name, first, second in zip(labels, *records, strict=True)
    ]
    numbers = pd.concat([each.assign(fit=name) for name, each in tables.items()])
    guide = (
        f"{counted(int(sample.competing.sum()), 'patient')} had a competing event first. Cox regression "
        "censors them, and describes the rate among those still alive. Fine-Gray regression keeps them in, "
        "and describes how many ever have the event. Similar ratios mean that the choice matters little."
    )
    shown = common.table(
        sample, "Cox and Fine-Gray ratios", ["", "Cox", "P", "Fine-Gray", "P"], rows, numbers
    )
    plot = common.forest(sample, labels, tables, "Ratio")
    return [Row([[shown, html.aside(guide)], plot], "pe-row pe-table-first"), *common.term_notes(gray.fitted)]


def baseline(model: CoxModel) -> list[Block]:
    sample, index, spec = model.fitted.sample, model.index().to_numpy(), model.to_model().spec
    assert spec.curve
    counts, edges = np.histogram(index, 24)
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": common.COLOUR}}
    frame = charts.layout(charts.axis("Centred prognostic index"), charts.axis("Patients"), bargap=0.05)
    spread = Chart(
        [bars], frame, f"The index runs from {index[0]:.1f} to {index[-1]:.1f}.", "prognostic index"
    )

    times, base = np.r_[0, spec.curve.times], np.r_[1, spec.curve.baseline]
    lines = [
        charts.line(times, base ** np.exp(np.quantile(index, share) if share else 0), name, colour)
        for (name, share), colour in zip(_CURVES.items(), group_colours(3), strict=True)
    ]
    frame = charts.layout(charts.axis("Years"), charts.percent_axis(spec.endpoint.capitalize()))
    end = f"The baseline falls to {formats.percent(base[-1])} at {formats.years(times[-1])}."
    numbers = pd.DataFrame({"term": model.table()["term"], "coefficient": model.fitted.fit.coefficients})
    numbers["mean"] = model.fitted.fit.means
    rows = [
        [term.label, formats.number(coefficient, 4), formats.number(mean, 3)]
        for term, (_, coefficient, mean) in zip(model.fitted.terms, numbers.to_numpy(), strict=True)
    ]
    return [
        "A patient's prognostic index is the sum of coefficient × (value − mean). Their survival is the "
        "baseline curve raised to the power exp(index), so an index of 0 gives the baseline itself.",
        Row(
            [
                common.stamped(sample, spread, "top right"),
                common.stamped(sample, Chart(lines, frame, end, "baseline"), "bottom left"),
            ]
        ),
        common.table(sample, "The prognostic index", ["", "Coefficient", "Mean"], rows, numbers),
    ]
