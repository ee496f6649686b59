"""How close predicted risks are to outcomes: the Brier score, and the net benefit of acting on them."""

import numpy as np

from explorer.stats.estimates import Proportion, require_both_outcomes, require_horizon, sample_scale
from explorer.stats.followup import Floats, FollowUp, cumulative_risk, sum_onwards
from explorer.stats.resamples import Resamples, Statistic


def brier(outcomes: FollowUp, risk: Floats) -> Proportion:
    """Mean squared error at the horizon, weighted for censoring, as in `riskRegression::Score`."""
    require_horizon(outcomes)
    errors = outcomes.weights * (outcomes.event - risk) ** 2
    influence = errors - errors.mean() + outcomes.censoring_influence(errors)
    return Proportion(float(errors.mean()), influence * sample_scale(len(errors)) / len(errors))


def scaled_brier(outcomes: FollowUp, risk: Floats) -> Statistic:
    """The share of the Brier score that is saved against giving everyone the observed risk."""
    require_both_outcomes(outcomes)
    errors = (outcomes.event - risk) ** 2

    def statistic(resamples: Resamples) -> Floats:
        score = (resamples.weights * errors[resamples.patients]).mean(axis=1)
        return 1 - score / (resamples.inner_risk * (1 - resamples.inner_risk))

    return statistic


def net_benefit(outcomes: FollowUp, risk: Floats, thresholds: Floats) -> Floats:
    """True positives less weighted false positives, a patient, of treating those at or above a threshold.

    The events among the treated are their observed risk (Vickers et al. 2008). The result is NaN
    where none of the treated was followed to the horizon, unless the last of them had an event.
    """
    require_horizon(outcomes)
    order = np.argsort(-risk)
    # Only the times of events matter, so each patient is placed by how many of them they were at risk for.
    passed = (outcomes.endings > 0).cumsum()
    stage, event, ended = passed[outcomes.slot[order]], outcomes.event[order], outcomes.ended[order]
    reached = np.logical_or.accumulate(outcomes.event_free[order])
    leaving, events, endings = np.zeros((3, passed[-1] + 1), np.intp)
    benefit = np.zeros(len(thresholds))
    treated, observed = 0, 0.0
    counts = np.searchsorted(-risk[order], -thresholds, side="right")
    for at in np.argsort(counts):
        if counts[at] > treated:
            added, treated = slice(treated, counts[at]), counts[at]
            leaving += np.bincount(stage[added], minlength=len(leaving))
            events += np.bincount(stage[added][event[added]], minlength=len(leaving))
            endings += np.bincount(stage[added][ended[added]], minlength=len(leaving))
            last = np.flatnonzero(leaving)[-1]
            is_known = reached[treated - 1] or endings[last] == leaving[last]
            observed = cumulative_risk(events, endings, sum_onwards(leaving)) if is_known else np.nan
        odds = thresholds[at] / (1 - thresholds[at])
        benefit[at] = treated / len(risk) * (observed - (1 - observed) * odds)
    return benefit
