"""How close predicted risks are to outcomes: the Brier score, and the net benefit of acting on them."""

import numpy as np

from explorer.stats.estimates import Proportion, require_both_outcomes, require_horizon, sample_scale
from explorer.stats.followup import Floats, FollowUp, sum_onwards


def brier(outcomes: FollowUp, risk: Floats) -> Proportion:
    """Mean squared error at the horizon, weighted for censoring, as in `riskRegression::Score`."""
    require_horizon(outcomes)
    errors = _errors(outcomes, risk)
    influence = errors - errors.mean() + outcomes.censoring_influence(errors)
    return Proportion(float(errors.mean()), influence * sample_scale(len(errors)) / len(errors))


def scaled_brier(outcomes: FollowUp, risk: Floats) -> float:
    """The share of the Brier score that is saved against giving everyone the Kaplan-Meier risk."""
    require_both_outcomes(outcomes)
    return 1 - float(_errors(outcomes, risk).mean()) / (outcomes.risk * (1 - outcomes.risk))


def _errors(outcomes: FollowUp, risk: Floats) -> Floats:
    return outcomes.weights * (outcomes.event - risk) ** 2


def net_benefit(outcomes: FollowUp, risk: Floats, thresholds: Floats) -> Floats:
    """True positives less weighted false positives, a patient, of treating those at or above a threshold.

    The events among the treated are estimated by Kaplan-Meier (Vickers et al. 2008). The result is NaN
    where none of the treated was followed to the horizon, unless they all had the event.
    """
    require_horizon(outcomes)
    order = np.argsort(-risk)
    # Only the event times matter, so each patient is placed by how many of them they were at risk for.
    passed = (outcomes.events > 0).cumsum()
    stage, event, free = passed[outcomes.slot[order]], outcomes.event[order], outcomes.event_free[order]
    leaving, events = np.zeros((2, passed[-1] + 1), np.intp)
    benefit = np.zeros(len(thresholds))
    treated, observed = 0, 0.0
    counts = np.searchsorted(-risk[order], -thresholds, side="right")
    for at in np.argsort(counts):
        if counts[at] > treated:
            added, treated = slice(treated, counts[at]), counts[at]
            leaving += np.bincount(stage[added], minlength=len(leaving))
            events += np.bincount(stage[added][event[added]], minlength=len(leaving))
            observed = 1 - (1 - events / np.maximum(sum_onwards(leaving), 1)).prod()
            if observed < 1 and not free[:treated].any():
                observed = np.nan
        odds = thresholds[at] / (1 - thresholds[at])
        benefit[at] = treated / len(risk) * (observed - (1 - observed) * odds)
    return benefit
