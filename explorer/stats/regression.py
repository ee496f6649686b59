"""The regression that suits some outcomes: Cox's, Fine and Gray's, or the logistic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from explorer.stats.cox import CoxFit, fit_batch, fit_sets
from explorer.stats.estimates import NotEstimable
from explorer.stats.fine_gray import CompetingSets, robust
from explorer.stats.fit import Fit
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.logistic import LogisticFit, logistic, logistic_batch
from explorer.stats.logrank import ChiSquare, log_rank
from explorer.stats.risk_sets import RiskSets

Regression = CoxFit | LogisticFit


def risk_sets(outcomes: FollowUp) -> RiskSets:
    """Those with a counted competing event stay in them, with Fine and Gray's weights."""
    if outcomes.has_competing:
        return CompetingSets(outcomes.time, outcomes.cause)
    return RiskSets(outcomes.time, outcomes.event)


def regress(outcomes: FollowUp, terms: ArrayLike) -> Regression:
    """The fit on one column, or on patients by columns. A Fine-Gray fit has robust errors."""
    if not outcomes.has_time:
        return logistic(outcomes.event, terms)
    fit = fit_sets(risk_sets(outcomes), terms)
    return robust(fit) if outcomes.has_competing else fit


def link(outcomes: FollowUp, risk: Floats) -> Floats:
    """Risks on the scale of the regression's linear predictor: log(-log(1 - risk)), or the log odds."""
    return np.log(-np.log1p(-risk)) if outcomes.has_time else logit(risk)


def fitted_risk(fit: Regression, x: Floats, errors: float = 0) -> Floats:
    """By the end of follow-up, for patients by columns, after adding so many standard `errors`."""
    if isinstance(fit, LogisticFit):
        rows = np.c_[x, np.ones(len(x))]
        variance = np.vecdot(rows @ fit.full_covariance, rows)
        return expit(fit.intercept + x @ fit.coefficients + errors * np.sqrt(variance))
    base = fit.baseline(fit.sets.times[-1])
    log_hazard = np.log(base.hazard) + (x - fit.means) @ fit.coefficients
    if errors:
        apart = x - base.centres
        log_hazard += errors * np.sqrt(base.variance + np.vecdot(apart @ fit.covariance, apart))
    return -np.expm1(-np.exp(np.minimum(log_hazard, 500)))


class Refits(NamedTuple):
    """A row for each resample, NaN where it has no estimate."""

    coefficients: Floats
    risk: Callable[[], Floats]
    """Gives each patient's fitted risk."""


@dataclass(frozen=True, eq=False)
class Design:
    """Some resamples of a cohort, in the form that a batch of regressions takes."""

    outcomes: FollowUp
    patients: Integers
    """The positions in the cohort of the patients of `outcomes`."""
    counts: Floats | None
    """Resamples by `patients`: how often each was drawn. None is one resample, with each of them once."""

    @cached_property
    def _sets(self) -> RiskSets:
        return risk_sets(self.outcomes)

    def refit(self, columns: Floats, start: Floats) -> Refits:
        """`regress` in each resample. `columns` are columns by all the cohort's patients."""
        columns = columns[:, self.patients]
        if self.outcomes.has_time:
            fits = fit_batch(self._sets, columns, self.counts, start)
            return Refits(fits.coefficients, fits.risk)
        coefficients, intercepts = logistic_batch(self.outcomes.event, columns, self.counts, start)
        return Refits(coefficients, lambda: expit(intercepts[:, None] + coefficients @ columns))


def compare_groups(outcomes: FollowUp, group: Integers, fit: Fit) -> ChiSquare:
    """Whether the groups' curves differ: by log-rank, or by Wald's test of a Fine-Gray `fit` on them."""
    if not outcomes.has_competing:
        return log_rank(outcomes, group)
    estimated = np.isfinite(fit.coefficients)
    if not estimated.any():
        raise NotEstimable("The test needs two groups with an event.")
    coefficients, covariance = fit.coefficients[estimated], fit.covariance[np.ix_(estimated, estimated)]
    return ChiSquare(float(coefficients @ np.linalg.pinv(covariance) @ coefficients), len(coefficients))
