"""Lesson 4: the Rotterdam model on the GBSG trial, with its risks spoiled on purpose."""

from dataclasses import replace
from functools import cache

import ipywidgets as w
import numpy as np

from explorer.analysis.validation.measures import MeasureKey as Measure
from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.report import Report, validate
from explorer.cohorts.examples.loading import load_example
from explorer.figures.blocks import Block, Row
from explorer.figures.html import template
from explorer.figures.validation.calibration import calibration_plot
from explorer.figures.validation.usefulness import decision_chart
from explorer.formats import number, percent
from explorer.scoring.catalog import load_model
from explorer.scoring.curves import survival_at
from explorer.widgets.lessons.kit import live, prose, questions, slider

NAME = "the model"
THRESHOLD = 0.4

_cohort = cache(load_example)


def spoiled(times: float = 1, spread: float = 1) -> Report:
    """Every hazard multiplied by `times`, and their logarithms stretched by `spread`. The order stays."""
    cohort = _cohort("gbsg")
    index = np.log(-np.log(load_model("rotterdam").assess(cohort.data, 5).survival))
    risk = 1 - survival_at(np.array(times), index.mean() + spread * (index - index.mean()))
    cohort = replace(cohort, data=cohort.data.assign(**{NAME: risk}))
    return validate(cohort, [Column(NAME, kind="risk")], horizon=5, resamples=0)


def value(report: Report, measure: str, digits: int = 2) -> str:
    return number(report.estimates()[Measure(NAME, None, measure)].value, digits)


def view(times: float, spread: float) -> list[Block]:
    report = spoiled(times, spread)
    numbers = [
        ("Harrell's c", value(report, "harrell_c", 3)),
        ("observed / expected", value(report, "oe")),
        ("calibration slope", value(report, "slope")),
        ("Brier score", value(report, "brier", 3)),
    ]
    charts: list[Block] = [
        calibration_plot(report, NAME),
        decision_chart(report, report.decision_curves(), 0.8),
    ]
    return [template("lessons/numbers", numbers=numbers), Row(charts)]


def parts() -> list[w.Widget]:
    right, halved, bold = spoiled(), spoiled(times=0.5), spoiled(spread=2)
    useful, harmed = (report.decision_curves([THRESHOLD]) for report in (right, halved))
    benefits = (
        number(100 * each[0], 1) for each in (useful.models[NAME], harmed.models[NAME], useful.treat_all)
    )
    return [
        prose(
            "Three different questions",
            f"The Rotterdam breast model is tested here on {right.patients} real patients of the German GBSG "
            f"trial, {right.events} of whom had a recurrence or died within 5 years.",
            "Discrimination asks whether it puts patients in the right order (Harrell's c). Calibration "
            "asks whether 30% means 30% (the dots should lie on the diagonal). Usefulness asks whether "
            "treating those above a threshold of risk beats treating everyone or no one (the highest net "
            "benefit wins). The sliders spoil the model's risks without changing anyone's place in the "
            "order.",
        ),
        live(
            view,
            times=slider("Multiply every hazard by", 1, 0.25, 3, 0.05),
            spread=slider("Stretch the differences by", 1, 0.25, 2, 0.05),
        ),
        questions(
            (
                "Halve every hazard. What happens to c, and to observed / expected?",
                f"c was {value(right, 'harrell_c', 3)} and is {value(halved, 'harrell_c', 3)}. Observed / "
                f"expected goes from {value(right, 'oe')} to {value(halved, 'oe')}. A paper that reports "
                "only c cannot tell you that its risks are wrong.",
            ),
            (
                "An overfitted model is too sure of itself. Stretch the differences by 2: which measure "
                "notices most?",
                f"The slope, from {value(right, 'slope')} to {value(bold, 'slope')}. Observed / expected is "
                f"{value(bold, 'oe')}, since risks that are too high and too low largely cancel.",
            ),
            (
                f"A treatment is worth its harms above a risk of {percent(THRESHOLD)}. Can a model with the "
                "same c be worse than using no model?",
                "Per 100 patients, the net benefit is {} with the true risks and {} with the halved hazards. "
                "Treating everyone gives {}.".format(*benefits),
            ),
        ),
    ]
