"""Lesson 3: SIN's step against SAM's slope, and Pittsburgh's grades."""

from functools import cache
from typing import Any

import ipywidgets as w
import numpy as np

from explorer.cohorts.examples.case_mix import Columns
from explorer.cohorts.examples.simulate import simulate
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.html import badge, table
from explorer.formats import number, percent
from explorer.scoring.catalog import load_model
from explorer.scoring.inputs import defaults
from explorer.stats.concordance import concordance
from explorer.stats.followup import FollowUp, follow_up
from explorer.stats.ranking import ranking
from explorer.widgets.explore.explorer import Explorer
from explorer.widgets.lessons.kit import live, prose, questions, slider

CUTS = np.arange(2.0, 21)


@cache
def _patients() -> tuple[Columns, FollowUp]:
    patients = simulate("lund_simulated", 5000)
    return patients, follow_up(patients["time"], patients["event"], 10)


@cache
def c_of_size(cut: float | None) -> float:
    """Harrell's c for size alone: as measured, or as above or below a cut."""
    patients, outcomes = _patients()
    size = patients["size_cm"]
    return concordance(outcomes, ranking(size if cut is None else size > cut)).harrell.value


def view(cut: float) -> list[Block]:
    whole, here, colour = c_of_size(None), c_of_size(cut), charts.colour("sin")
    traces = [
        charts.line(CUTS[[0, -1]], [whole] * 2, "Size as measured", charts.colour("sam")),
        charts.line(CUTS, [*map(c_of_size, CUTS)], "Size above the cut", colour),
        charts.points([cut], [here], "This cut", colour, 13, showlegend=False),
    ]
    axes = (
        charts.axis("Cut (cm), in simulated patients"),
        charts.axis("Harrell's c", range=[0.5, whole + 0.03]),
    )
    rows = [
        ["As measured", number(whole, 3)],
        [f"Above {cut:g} cm or not", number(here, 3)],
        ["A coin", "0.500"],
    ]
    chart = Chart(traces, charts.layout(*axes), "Harrell's c at each cut. The table gives it at this cut.")
    return [
        Row(
            [chart, table(["Size", "c"], rows, "Ranking by size alone " + badge("simulated"))],
            "pe-row pe-wide-first",
        )
    ]


def _survival(id: str, **changes: Any) -> str:
    model = load_model(id)
    return percent(model.assess(defaults(model.spec.inputs) | changes).survival[0])


def parts() -> list[w.Widget]:
    best = max(CUTS, key=c_of_size)
    kept = (c_of_size(best) - 0.5) / (c_of_size(None) - 0.5)
    pittsburgh = load_model("pittsburgh")
    liver = defaults(pittsburgh.spec.inputs)
    short: dict[str, Any] = {"tumour_count": 2, "size_cm": 8, "interval_months": 31}
    over: dict[str, Any] = {"tumour_count": 3, "size_cm": 8.1, "interval_months": 30}
    grades = [
        pittsburgh.spec.group_names[int(pittsburgh.assess(liver | each).rank[0])] for each in (short, over)
    ]
    return [
        prose(
            "A step, or a slope",
            "SIN asks whether a sarcoma is above 8 cm. SAM uses its size. A threshold is easy to remember, "
            "but it treats near neighbours as different and distant cases as the same. Drag the size "
            "across 8 cm.",
        ),
        Explorer(["sam", "sin"], views=["what_if", "result"]),
        questions(
            (
                "The starting patient's tumour is measured as 8.0 cm by one pathologist and 8.1 cm by "
                "another. How much does each model's 10-year survival change?",
                f"SIN goes from {_survival('sin', size_cm=8)} to {_survival('sin', size_cm=8.1)}. "
                f"SAM goes from {_survival('sam', size_cm=8)} to {_survival('sam', size_cm=8.1)}.",
            ),
            (
                "And from 8.1 cm to 15 cm?",
                f"SIN stays at {_survival('sin', size_cm=15)}. SAM falls to {_survival('sam', size_cm=15)}.",
            ),
        ),
        prose(
            "Would a better cut do?",
            "Harrell's c is the chance that, of two patients, the one ranked worse has the event first. "
            "These patients were simulated from SAM, so risk truly rises with each centimetre.",
        ),
        live(view, cut=slider("Cut (cm)", 8, CUTS[0], CUTS[-1], 1)),
        questions(
            (
                "How much of the information in size does the best cut keep?",
                f"The best, {best:g} cm, gives c {number(c_of_size(best), 3)} against "
                f"{number(c_of_size(None), 3)}: {percent(kept)} of the gain over a coin.",
            ),
        ),
        prose(
            "Thresholds add up",
            "Pittsburgh's grade counts four factors: more than 2 tumours, a size above 8 cm, an interval "
            "of 30 months or less, and both lobes.",
        ),
        Explorer(
            [pittsburgh, "fong"],
            patient=liver | short | {"cea": 20, "node_positive_primary": True},
            views=["result", "why"],
        ),
        questions(
            (
                "Give this patient one more tumour, 1 mm more size and one month less. What happens?",
                f"Grade {grades[0]} becomes grade {grades[1]}, and 5-year tumour-free survival goes from "
                f"{_survival('pittsburgh', **short)} to {_survival('pittsburgh', **over)} on the "
                "reconstructed curves. Each is the average of a wide band of patients, and suits those at "
                "its edge least.",
            ),
        ),
    ]
