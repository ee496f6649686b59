"""Lesson 2: SAM's arithmetic, and the average patient."""

from functools import cache

import ipywidgets as w
import numpy as np

from explorer.cohorts.examples.simulate import simulate
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.html import badge, table
from explorer.formats import number, percent
from explorer.scoring.catalog import load_model
from explorer.scoring.curves import survival_at
from explorer.scoring.inputs import Floats, defaults
from explorer.widgets.explore.explorer import Explorer
from explorer.widgets.lessons.kit import live, prose, questions, slider

SAM = load_model("sam")
BASELINE = SAM.formula.curve.baseline[-1]


@cache
def indices() -> Floats:
    """Each simulated patient's score, less the mean."""
    score = SAM.assess(simulate("helsinki_simulated", 20_000)).score
    return score - score.mean()


def survivals(spread: float, baseline: float = BASELINE) -> Floats:
    return survival_at(-np.log(baseline), spread * indices())


def view(spread: float) -> list[Block]:
    each = survivals(spread)
    counts, edges = np.histogram(each, np.linspace(0, 1, 26))
    top = 1.1 * counts.max() / len(each)
    bars = {"type": "bar", "x": edges[:-1] + 0.02, "y": counts / len(each), "name": "Simulated patients"}
    traces = [
        bars | {"marker": {"color": charts.faint(charts.colour("sam"), 0.45)}},
        charts.line([BASELINE] * 2, [0, top], "The average patient", charts.INK, "dash"),
        charts.line([each.mean()] * 2, [0, top], "The average outcome", charts.PALETTE[1]),
    ]
    axes = charts.percent_axis("Predicted 10-year survival"), charts.percent_axis("Patients", range=[0, top])
    rows = [
        ["The average patient", percent(BASELINE)],
        ["The average over all patients", percent(each.mean())],
    ]
    chart = Chart(
        traces, charts.layout(*axes), "The spread of predicted survival. The table gives its average."
    )
    return [
        Row(
            [chart, table(["", "Survival"], rows, "At 10 years " + badge("simulated"))],
            "pe-row pe-wide-first",
        )
    ]


def parts() -> list[w.Widget]:
    patient = defaults(SAM.spec.inputs)
    deep, shallow = (SAM.assess(patient | {"depth": depth}) for depth in ("deep", "superficial"))
    relative, ratio = np.exp(deep.score[0] - SAM.formula.centre), np.exp(deep.score[0] - shallow.score[0])
    risks = 1 - deep.survival[0], 1 - shallow.survival[0]
    average = survivals(1).mean()
    return [
        prose(
            "Add, exponentiate, raise to a power",
            "A Cox model gives each finding a hazard ratio. Add their logarithms to get the patient's "
            "score. Subtract the average score and exponentiate: that is the hazard relative to the "
            f"average patient. Survival is the average patient's, {BASELINE:g} at 10 years, raised to that "
            "power.",
        ),
        Explorer([SAM], views=["why", "result", "nomogram"]),
        questions(
            (
                f"The starting patient scores {number(deep.score[0])} and the average score is "
                f"{number(SAM.formula.centre)}. What is their 10-year survival?",
                f"The relative hazard is exp({number(deep.score[0] - SAM.formula.centre)}) = "
                f"{number(relative)}, and {BASELINE:g} to that power is {percent(deep.survival[0])}.",
            ),
            (
                f"Depth has a hazard ratio of {number(ratio)}. Is this patient {number(ratio)} times as "
                "likely to die of sarcoma as with a superficial tumour?",
                f"No: the risks are {percent(risks[0])} and {percent(risks[1])}, a ratio of "
                f"{number(risks[0] / risks[1])}. Hazards multiply. Risks cannot, since they stop at 100%.",
            ),
        ),
        prose(
            "The average patient is not the average outcome",
            "Survival falls further for a high score than it can rise for a low one. Make the patients "
            "more or less alike, keeping their average score, and watch the two lines. At 1 they vary as "
            "in our assumed Helsinki population.",
        ),
        live(view, spread=slider("How much patients differ", 1, 0, 2, 0.1)),
        questions(
            (
                "The paper illustrates its formula with the whole cohort's survival as the baseline. What "
                "would the predictions then average?",
                f"{percent(survivals(1, average).mean())}, in a cohort whose survival is {percent(average)}. "
                f"The baseline must be the average patient's, {percent(BASELINE)}. The two are equal only if "
                "all patients are alike.",
            ),
        ),
    ]
