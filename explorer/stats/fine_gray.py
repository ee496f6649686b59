"""Fine and Gray's regression for cumulative incidence, as R's `survival::finegray` with robust errors.

A patient with a competing event stays in later risk sets with the weight G(t-) / G(own time-), G
being the chance of staying uncensored. That is a product of a time's part and a patient's part, so
running sums replace R's expanded rows.
"""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.followup import Floats
from explorer.stats.risk_sets import RiskSets


class CompetingSets(RiskSets):
    """`event` is 0 for censored, 1 for the event and 2 for a competing event."""

    def __init__(self, time: ArrayLike, event: ArrayLike) -> None:
        super().__init__(time, event)
        self._weigh(np.ones(len(self.time)))

    def resampled(self, counts: Floats) -> Self:
        drawn = super().resampled(counts)
        drawn._weigh(counts)
        return drawn

    def _weigh(self, counts: Floats) -> None:
        """Estimate G just before each time. At a tie, events of either kind come before censorings."""
        new = np.diff(self.time, prepend=-np.inf) > 0
        edges = np.flatnonzero(new)
        censored = np.add.reduceat(counts * ~(self.event | self.competing), edges, axis=-1)
        followed = np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1].take(edges[1:], axis=-1)
        uncensored = np.ones(censored.shape)
        staying = np.where(followed > 0, followed / np.maximum(followed + censored[..., :-1], 1), 1)
        np.cumprod(staying, axis=-1, out=uncensored[..., 1:])
        at_own_time = uncensored.take(np.cumsum(new) - 1, axis=-1)
        self._of_time = at_own_time.take(self.starts, axis=-1)
        self._of_patient = self.competing / at_own_time

    def carried(self, values: Floats) -> Floats:
        return self._of_time * np.cumsum(values * self._of_patient, axis=-1).take(self.starts, axis=-1)

    def while_at_risk(self, values: Floats) -> Floats:
        weighted = values * self._of_time
        later = weighted.sum(axis=-1, keepdims=True) - super().while_at_risk(weighted)
        return super().while_at_risk(values) + self._of_patient * later


def robust(fit: CoxFit) -> CoxFit:
    """The fit with the sandwich covariance, from each patient's score residuals."""
    if np.isnan(fit.coefficients).all():
        return fit
    influence = fit.inverse @ np.hstack(
        [_score_residuals(each) for each in fit.strata if len(each.sets.failed)]
    )
    return replace(fit, covariance=np.where(np.isnan(fit.covariance), np.nan, influence @ influence.T))


def _score_residuals(fit: CoxFit) -> Floats:
    sets, x, risk = fit.sets, fit.centred, np.exp(fit.index - fit.index.max())
    assert isinstance(sets, RiskSets)
    hazard, means = sets.shares(x, risk)
    residuals = risk * (sets.exposure(hazard * means) - x * sets.exposure(hazard))
    residuals[:, sets.failed] += x[:, sets.failed] - (sets.by_time(means) / sets.deaths)[:, sets.slot]
    return residuals


def fine_gray(time: ArrayLike, event: ArrayLike, x: ArrayLike) -> CoxFit:
    """The coefficients are log subdistribution hazard ratios; exp(-baseline) is 1 - incidence."""
    return robust(fit_sets(CompetingSets(time, event), x))
