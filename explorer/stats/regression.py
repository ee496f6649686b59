"""The regression that suits some outcomes: Cox's, or Fine and Gray's where competing events are counted."""

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.estimates import NotEstimable
from explorer.stats.fine_gray import CompetingSets, robust
from explorer.stats.followup import FollowUp, Integers
from explorer.stats.logrank import ChiSquare, log_rank
from explorer.stats.risk_sets import RiskSets


def risk_sets(outcomes: FollowUp) -> RiskSets:
    """Those with a counted competing event stay in them, with Fine and Gray's weights."""
    if outcomes.has_competing:
        return CompetingSets(outcomes.time, outcomes.cause)
    return RiskSets(outcomes.time, outcomes.event)


def regress(outcomes: FollowUp, terms: ArrayLike) -> CoxFit:
    """The fit on one column, or on patients by columns. A Fine-Gray fit has robust errors."""
    fit = fit_sets(risk_sets(outcomes), terms)
    return robust(fit) if outcomes.has_competing else fit


def compare_groups(outcomes: FollowUp, group: Integers, fit: CoxFit) -> ChiSquare:
    """Whether the groups' curves differ: by log-rank, or by Wald's test of a Fine-Gray `fit` on them."""
    if not outcomes.has_competing:
        return log_rank(outcomes, group)
    estimated = np.isfinite(fit.coefficients)
    if not estimated.any():
        raise NotEstimable("The test needs two groups with an event.")
    coefficients, covariance = fit.coefficients[estimated], fit.covariance[np.ix_(estimated, estimated)]
    return ChiSquare(float(coefficients @ np.linalg.pinv(covariance) @ coefficients), len(coefficients))
