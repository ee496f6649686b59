"""Fine and Gray's regression for cumulative incidence, as R's `survival::finegray` with robust errors.

A patient with a competing event stays in later risk sets with the weight G(t-) / G(own time-), G
being the chance of staying uncensored. That is a product of a time's part and a patient's part, so
running sums replace R's expanded rows.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.followup import Floats, follow_up
from explorer.stats.risk_sets import RiskSets


class CompetingSets(RiskSets):
    """`event` is 0 for censored, 1 for the event and 2 for a competing event."""

    def __init__(self, time: ArrayLike, event: ArrayLike) -> None:
        super().__init__(time, event)
        cause = np.asarray(event)[self.order]
        either = follow_up(self.time, cause > 0)
        uncensored = either.uncensored[either.slot]
        self._of_time = uncensored[self.starts]
        self._of_patient = (cause == 2) / uncensored

    def at_risk(self, values: Floats) -> Floats:
        weighted = values * self._of_patient
        earlier = (np.cumsum(weighted, axis=-1) - weighted).take(self.starts, axis=-1)
        return super().at_risk(values) + self._of_time * earlier

    def while_at_risk(self, values: Floats) -> Floats:
        weighted = values * self._of_time
        later = weighted.sum(axis=-1, keepdims=True) - super().while_at_risk(weighted)
        return super().while_at_risk(values) + self._of_patient * later


def robust(fit: CoxFit) -> CoxFit:
    """The fit with the sandwich covariance, from each patient's score residuals."""
    if np.isnan(fit.coefficients).all():
        return fit
    sets, x, risk = fit.sets, fit.centred, np.exp(fit.index - fit.index.max())
    hazard, means = sets.shares(x, risk)
    residuals = risk * (sets.exposure(hazard * means) - x * sets.exposure(hazard))
    residuals[:, sets.failed] += x[:, sets.failed] - (sets.by_time(means) / sets.deaths)[:, sets.slot]
    influence = fit.inverse @ residuals
    return replace(fit, covariance=np.where(np.isnan(fit.covariance), np.nan, influence @ influence.T))


def fine_gray(time: ArrayLike, event: ArrayLike, x: ArrayLike) -> CoxFit:
    """The coefficients are log subdistribution hazard ratios; exp(-baseline) is 1 - incidence."""
    return robust(fit_sets(CompetingSets(time, event), x))
