"""The log-rank test, as in R's `survdiff`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from explorer.stats.estimates import NotEstimable, require_events
from explorer.stats.followup import FollowUp, sum_onwards


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.statistic))


def log_rank(outcomes: FollowUp, groups: ArrayLike) -> ChiSquare:
    """Whether survival differs between groups. `groups` holds a label for each patient."""
    require_events(outcomes)
    labels, group = np.unique(np.asarray(groups), return_inverse=True)
    when = np.flatnonzero(outcomes.events)
    events, at_risk = outcomes.events[when], outcomes.at_risk[when]
    share = np.empty((len(labels), len(when)))
    for at in range(len(labels)):
        leaving = np.bincount(outcomes.slot[group == at], minlength=len(outcomes.times))
        share[at] = sum_onwards(leaving)[when] / at_risk
    excess = np.bincount(group[outcomes.event], minlength=len(labels)) - share @ events
    weighted = share * (events * (at_risk - events) / np.maximum(at_risk - 1, 1))
    variance = np.diag(weighted.sum(axis=1)) - weighted @ share.T
    informative = np.flatnonzero(np.diag(variance) > 1e-12)[1:]
    if not len(informative):
        raise NotEstimable("The log-rank test needs two groups with patients at risk when an event occurs.")
    excess, variance = excess[informative], variance[np.ix_(informative, informative)]
    return ChiSquare(float(excess @ np.linalg.solve(variance, excess)), len(informative))
