"""Lesson 1, on simulated patients whose true survival is known."""

from typing import NamedTuple

import ipywidgets as w
import numpy as np

from explorer.figures import charts
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, badge, table
from explorer.figures.kaplan_meier import kaplan_meier as curve_chart
from explorer.figures.validation.components import share
from explorer.formats import percent
from explorer.stats.followup import follow_up
from explorer.stats.kaplan_meier import StepCurve, kaplan_meier
from explorer.widgets.core.layout import choice
from explorer.widgets.lessons.kit import live, prose, questions, slider

MEDIAN, YEARS, ASKED = 5.0, 10.0, 5.0
MOST = 1000
MANY = 100_000


class Study(NamedTuple):
    estimated: StepCurve
    as_survivors: StepCurve
    dropped: StepCurve


def study(patients: int, lost: float, ill: bool) -> Study:
    """A share `lost` is due to leave: at a random time, or if `ill`, shortly before their own event."""
    due, leaves, when = np.random.default_rng(0).random((patients, 3)).T
    event_time = -MEDIAN * np.log2(1 - due)
    leaving = np.where(leaves < lost, event_time * (0.7 + 0.3 * when) if ill else YEARS * when, np.inf)
    time, seen = np.minimum(event_time, leaving), event_time < leaving
    stayed = seen | (time >= YEARS)
    ways = [(time, seen), (np.where(seen, time, YEARS), seen), (time[stayed], seen[stayed])]
    return Study(*(kaplan_meier(follow_up(*way, YEARS)) for way in ways))


def view(patients: float, lost: float, ill: bool) -> list[Block]:
    found, years = study(round(patients), lost / 100, ill), np.linspace(0, YEARS, 41)
    truth = charts.line(years, 0.5 ** (years / MEDIAN), "The truth", charts.INK, "dash")
    chart = curve_chart({"Kaplan-Meier": found.estimated}, extra=[truth], title="Simulated patients")
    rows = [
        ["The truth", percent(0.5 ** (ASKED / MEDIAN))],
        ["Kaplan-Meier", share(found.estimated.at(ASKED))],
        ["Counting those who left as survivors", percent(found.as_survivors.at(ASKED).value)],
        ["Leaving them out altogether", percent(found.dropped.at(ASKED).value)],
    ]
    summary = table(["Method", "Survival"], rows, f"Survival at {ASKED:g} years " + badge("simulated"))
    key = aside("A step is an event and a tick is a censored patient. The shading is the 95% interval.")
    return [Row([chart, [summary, key]], "pe-row pe-wide-first")]


def parts() -> list[w.Widget]:
    random, ill = study(MANY, 0.6, ill=False), study(MANY, 0.6, ill=True)
    small = study(100, 0.6, ill=False).estimated
    early, late = small.at(2), small.at(8)
    truth = percent(0.5 ** (ASKED / MEDIAN))
    return [
        prose(
            "Not everyone is followed to the end",
            "A survival curve gives the share of patients still free of an event as time passes. Some leave "
            "the study first. They are censored: we know only that they were well when last seen.",
            "Kaplan-Meier keeps each patient for as long as they were seen. At each event it multiplies the "
            "curve by the share of those still at risk who got past it. These patients are simulated, with "
            f"an assumed median survival of {MEDIAN:g} years, so we can check it against the truth.",
        ),
        live(
            view,
            patients=slider("Patients", 100, 20, MOST, 10),
            lost=slider("Due to leave, %", 60, 0, 80, 5),
            ill=choice("They leave", [("at random", False), ("when they fall ill", True)]),
        ),
        questions(
            (
                "With the controls as they start, is the curve better known at 2 years or at 8?",
                f"At 2 years, where {small.at_risk_at([2])[0]} are at risk and the interval is "
                f"{percent(early.low)} to {percent(early.high)}. At 8 years {small.at_risk_at([8])[0]} are "
                f"left, and it is {percent(late.low)} to {percent(late.high)}: much wider for the size of "
                "the estimate. Always read the numbers at risk before the tail of a curve.",
            ),
            (
                "Why not count those who left as survivors, or leave them out?",
                f"Both are biased, however large the study. Among {MANY:,} simulated patients they give "
                f"{percent(random.as_survivors.at(ASKED).value)} and "
                f"{percent(random.dropped.at(ASKED).value)} at {ASKED:g} years. Kaplan-Meier gives "
                f"{percent(random.estimated.at(ASKED).value)}, and the truth is {truth}.",
            ),
            (
                "Patients now leave when they fall ill. Will a larger study rescue Kaplan-Meier?",
                f"No. Among {MANY:,} it gives {percent(ill.estimated.at(ASKED).value)} against a true "
                f"{truth}. It assumes that those who leave are like those who stay, and the data cannot "
                "show otherwise.",
            ),
        ),
    ]
