"""Net reclassification (NRI) and integrated discrimination improvement (IDI).

Each has the form that allows for censoring, and the papers' form (Pencina et al. 2008), in which every
patient without a recorded event is a survivor.
"""

import math
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from explorer.stats.estimates import Estimate, require_both_outcomes, wald
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.resamples import Resamples, Statistic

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


def nri(outcomes: FollowUp, move: Integers) -> Statistic:
    """The rows of `Nri`, by the observed risk of those moved up (`move` > 0) and down (Pencina 2011)."""
    require_both_outcomes(outcomes)

    def statistic(resamples: Resamples) -> Floats:
        moves, risk = move[resamples.patients], resamples.inner_risk
        up, down = moves > 0, moves < 0
        share_up, share_down = up.mean(axis=1), down.mean(axis=1)
        net_cases_up = share_up * resamples.risk_among(up) - share_down * resamples.risk_among(down)
        among_cases = net_cases_up / risk
        among_others = (net_cases_up - (share_up - share_down)) / (1 - risk)
        return np.array([among_cases + among_others, among_cases, among_others])

    return statistic


def nri_note(outcomes: FollowUp, move: Integers) -> str:
    """Says if no one moves, or if `nri` had to carry an observed risk past the end of its follow-up."""
    if not move.any():
        return "No patient changes class."
    moved = {"up": outcomes.take(move > 0), "down": outcomes.take(move < 0)}
    short = " or ".join(way for way, group in moved.items() if len(group) and not group.risk_is_known)
    if not short:
        return ""
    return f"No one moved {short} was followed to the horizon; their last estimate is carried to it."


def binary_nri(outcomes: FollowUp, move: Integers) -> Nri[Estimate]:
    """The papers' form, with the variance of `Hmisc::improveProb`."""
    require_both_outcomes(outcomes)
    gains = np.sign(move[outcomes.event]), -np.sign(move[~outcomes.event])
    means = [float(gain.mean()) for gain in gains]
    errors = [math.sqrt(gain.var() / len(gain)) for gain in gains]
    return Nri(wald(sum(means), math.hypot(*errors)), *map(wald, means, errors))


def idi(outcomes: FollowUp, gain: Floats) -> Statistic:
    """`gain` is the new risk less the old. Its mean in cases less that in non-cases, both weighted."""
    require_both_outcomes(outcomes)

    def statistic(resamples: Resamples) -> Floats:
        gains, risk = gain[resamples.patients], resamples.inner_risk
        in_cases = np.vecdot(resamples.case_weights, gains)
        in_others = np.vecdot(resamples.weights, gains) - in_cases
        return (in_cases / risk - in_others / (1 - risk)) / gains.shape[1]

    return statistic


def binary_idi(outcomes: FollowUp, gain: Floats) -> Estimate:
    """The papers' form."""
    require_both_outcomes(outcomes)
    cases, others = gain[outcomes.event], gain[~outcomes.event]
    variance = sum(part.var(ddof=1) / len(part) if len(part) > 1 else math.nan for part in (cases, others))
    return wald(float(cases.mean() - others.mean()), math.sqrt(variance))
