"""Lesson 6: progression of monoclonal gammopathy, when most patients die of something else."""

from functools import cache
from typing import NamedTuple

import ipywidgets as w

from explorer.cohorts.examples.loading import load_example
from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.html import table
from explorer.figures.kaplan_meier import kaplan_meier as curve_chart
from explorer.figures.kaplan_meier import steps
from explorer.figures.validation.components import share
from explorer.formats import percent, years
from explorer.stats.followup import follow_up
from explorer.stats.kaplan_meier import StepCurve, aalen_johansen, kaplan_meier
from explorer.widgets.core.layout import choice
from explorer.widgets.lessons.kit import live, prose, questions, slider

AGES = {"all": (0, 200), "under 60": (0, 60), "60 to 74": (60, 75), "75 or more": (75, 200)}
_END = 25

_cohort = cache(load_example)


class Risks(NamedTuple):
    progression: StepCurve
    death: StepCurve
    naive_progression: StepCurve
    naive_death: StepCurve


@cache
def risks(ages: str) -> Risks:
    data = _cohort("mgus2").data
    data = data[data["age"].between(*AGES[ages], inclusive="left")]
    event = data["event"].to_numpy()
    causes = [follow_up(data["time"], event == cause, _END) for cause in (1, 2)]
    within = data["time"].to_numpy() <= _END
    incidences = [
        aalen_johansen(each, within & (event == other)) for each, other in zip(causes, (2, 1), strict=True)
    ]
    return Risks(*incidences, *(kaplan_meier(each).complement() for each in causes))


def view(ages: str, horizon: float) -> list[Block]:
    found = risks(ages)
    time, naive, *_ = steps(found.naive_progression)
    beside = charts.line(time, naive, "1 − Kaplan-Meier", charts.PALETTE[1], "dash", step=True)
    chart = curve_chart(
        {"Patients": found.progression}, "Have progressed", extra=[beside], title="Cumulative incidence"
    )
    chart.layout["yaxis"]["range"] = [0, 0.5]
    rows = [
        ["Progression: cumulative incidence", share(found.progression.at(horizon))],
        ["Progression: 1 − Kaplan-Meier", share(found.naive_progression.at(horizon))],
        ["Death before progression", share(found.death.at(horizon))],
    ]
    return [Row([chart, table(["", "Risk"], rows, f"By {years(horizon)}")], "pe-row pe-wide-first")]


def _both(ages: str, horizon: float) -> str:
    curves = risks(ages).progression, risks(ages).naive_progression
    return " against ".join(percent(curve.at(horizon).value) for curve in curves)


def parts() -> list[w.Widget]:
    data, everyone = _cohort("mgus2").data, risks("all")
    total = everyone.naive_progression.at(_END).value + everyone.naive_death.at(_END).value
    true_total = everyone.progression.at(_END).value + everyone.death.at(_END).value
    return [
        prose(
            "The dead cannot progress",
            f"These are {len(data):,} real Mayo Clinic patients with monoclonal gammopathy (Kyle et al., N "
            f"Engl J Med 2002;346:564). {(data['event'] == 1).sum()} progressed to a plasma cell "
            f"malignancy, and {(data['event'] == 2).sum()} died first.",
            "Kaplan-Meier censors those deaths, as if the dead went on to progress like the living. The "
            "cumulative incidence (Aalen-Johansen) counts them as never progressing. It is the risk that a "
            "patient really runs.",
        ),
        live(view, ages=choice("Age", list(AGES)), horizon=slider("Horizon (years)", 20, 1, _END, 1)),
        questions(
            (
                "Which method gives the higher risk of progression, and by how much?",
                f"Cumulative incidence is the lower: {_both('all', 10)} at 10 years, and {_both('all', 20)} "
                "at 20.",
            ),
            (
                "In whom does the choice matter most?",
                f"In those most likely to die first. At 15 years it is {_both('under 60', 15)} under 60, and "
                f"{_both('75 or more', 15)} from 75.",
            ),
            (
                f"Add the risks of progression and of dying first, by {_END} years. Can it pass 100%?",
                f"The two cumulative incidences add to {percent(true_total)}, and never can. The two "
                f"Kaplan-Meier figures add to {percent(total)}. SAM's curves censor other deaths too, so "
                "they overstate the chance that an old patient dies of sarcoma.",
            ),
        ),
    ]
