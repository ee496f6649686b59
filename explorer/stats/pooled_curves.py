"""Kaplan-Meier and incidence curves of a group whose members differ from one imputation to the next."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from explorer.stats.followup import Floats, Integers
from explorer.stats.kaplan_meier import StepCurve, log_log_limits
from explorer.stats.pooling import large_sample_df


def pool_curves(curves: Sequence[StepCurve]) -> StepCurve:
    """The mean curve, with its variance by Rubin's rules. Its counts are means, rounded.

    It stops where follow-up first ends in any imputation.
    """
    if len(curves) == 1:
        return curves[0]
    time = np.unique(np.concatenate([curve.time for curve in curves]))
    unfinished = [curve.end for curve in curves if curve.censored[-1]]
    if unfinished:
        time = time[time <= min(unfinished)]
    passed = [np.searchsorted(curve.time, time, side="right") for curve in curves]

    def stepped(values: Sequence[Floats | Integers], start: float = 0) -> Floats:
        return np.array([np.r_[start, own][at] for own, at in zip(values, passed, strict=True)])

    def counted(counts: Sequence[Integers]) -> Integers:
        so_far = stepped([own.cumsum() for own in counts]).mean(axis=0)
        return np.diff(so_far.round().astype(np.intp), prepend=0)

    m, start = len(curves), curves[0].start
    values = stepped([curve.value for curve in curves], start)
    within = (stepped([curve.se for curve in curves]) ** 2).mean(axis=0)
    added = (1 + 1 / m) * values.var(axis=0, ddof=1)
    value, se = values.mean(axis=0), np.sqrt(within + added)
    low, high = log_log_limits(value, se * stdtrit(large_sample_df(within, added, m), 0.975))
    at_risk = np.mean([curve.at_risk_at(time) for curve in curves], axis=0).round().astype(np.intp)
    events, censored = counted([c.events for c in curves]), counted([c.censored for c in curves])
    if unfinished:
        censored[-1] = max(censored[-1], 1)  # which is what says that the curve is unknown from here on
    return StepCurve(time, value, se, low, high, at_risk, events, censored, start)
