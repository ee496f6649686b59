"""Net reclassification (NRI) and integrated discrimination improvement (IDI).

Each has the form that allows for censoring, and the papers' form (Pencina et al. 2008), in which every
patient without a recorded event is a survivor.
"""

import math
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from explorer.stats.estimates import Estimate, require_both_outcomes, wald
from explorer.stats.followup import Floats, FollowUp, Integers

Value = TypeVar("Value")


class Nri(NamedTuple, Generic[Value]):
    nri: Value
    nri_event: Value
    """Among events, the share moved up less the share moved down."""
    nri_nonevent: Value
    """Among the event-free, the share moved down less the share moved up."""


def tertiles(risk: Floats) -> list[float]:
    """The distinct tertiles. One at the lowest risk would cut nothing, and moves halfway to the next."""
    higher = risk[risk > risk.min()]
    if not len(higher):
        return []
    cuts = np.quantile(risk, [1 / 3, 2 / 3])
    cuts[cuts <= risk.min()] = (risk.min() + higher.min()) / 2
    cuts[cuts >= 1] = (risk[risk < 1].max() + 1) / 2
    return cuts[: 1 + np.any((risk >= cuts[0]) & (risk < cuts[1]))].tolist()


def nri(outcomes: FollowUp, move: Integers) -> Nri[float]:
    """By Kaplan-Meier within those moved up (`move` > 0) and down (Pencina et al. 2011)."""
    require_both_outcomes(outcomes)
    events = survivors = 0.0
    for direction in (1, -1):
        moved = outcomes.take(move * direction > 0)
        share = direction * len(moved) / len(outcomes)
        events += share * moved.risk / outcomes.risk
        survivors -= share * (1 - moved.risk) / (1 - outcomes.risk)
    return Nri(events + survivors, events, survivors)


def nri_note(outcomes: FollowUp, move: Integers) -> str:
    """Says if `nri` had to carry a Kaplan-Meier estimate past the end of its follow-up."""
    moved = {"up": outcomes.take(move > 0), "down": outcomes.take(move < 0)}
    short = " or ".join(way for way, group in moved.items() if len(group) and not group.risk_is_known)
    return (
        short and f"No one moved {short} was followed to the horizon; their last estimate is carried to it."
    )


def binary_nri(outcomes: FollowUp, move: Integers) -> Nri[Estimate]:
    """The papers' form, with the variance of `Hmisc::improveProb`."""
    require_both_outcomes(outcomes)
    gains = np.sign(move[outcomes.event]), -np.sign(move[~outcomes.event])
    means = [float(gain.mean()) for gain in gains]
    errors = [math.sqrt(gain.var() / len(gain)) for gain in gains]
    return Nri(wald(sum(means), math.hypot(*errors)), *map(wald, means, errors))


def idi(outcomes: FollowUp, gain: Floats) -> float:
    """`gain` is the new risk less the old. Its mean in events less that in the event-free, both weighted."""
    require_both_outcomes(outcomes)
    cases, controls = outcomes.weights * outcomes.event, outcomes.weights * outcomes.event_free
    return float((cases * gain).sum() / cases.sum() - (controls * gain).sum() / controls.sum())


def binary_idi(outcomes: FollowUp, gain: Floats) -> Estimate:
    """The papers' form."""
    require_both_outcomes(outcomes)
    cases, others = gain[outcomes.event], gain[~outcomes.event]
    variance = sum(part.var(ddof=1) / len(part) if len(part) > 1 else math.nan for part in (cases, others))
    return wald(float(cases.mean() - others.mean()), math.sqrt(variance))
