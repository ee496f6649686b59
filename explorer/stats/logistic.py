"""Logistic regression, as R's `glm(family = binomial)`."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from explorer.stats import newton
from explorer.stats.fit import NO_EVENTS, Fit, centres_and_spans, estimates, no_estimates, scaled_start
from explorer.stats.followup import Floats, Integers

ONLY_EVENTS = "No estimate: every patient had the event."


@dataclass(frozen=True, eq=False)
class _Outcomes:
    event: Floats
    offset: Floats | float
    counts: Floats | None = None

    @property
    def failed(self) -> Integers:
        return np.flatnonzero(self.event)

    def resampled(self, counts: Floats) -> Self:
        return replace(self, counts=counts)


@dataclass(frozen=True)
class LogisticFit(Fit):
    """One logistic fit. The intercept is not among the `coefficients`. Patients are in the order given."""

    level: float
    """The log odds of a patient at the means."""
    event: Floats = field(repr=False)
    offset: Floats | float = field(repr=False)

    @property
    def intercept(self) -> float:
        """The log odds of a patient whose every column is 0."""
        return self.level - float(self.means @ self.coefficients)

    @property
    def full_covariance(self) -> Floats:
        """Of the coefficients and then the intercept."""
        total, centre = self._weighted_centre
        across = -self.covariance @ (self.means + centre)
        own = 1 / total - across @ (self.means + centre)
        return np.block([[self.covariance, across[:, None]], [across, own]])

    @property
    def reach(self) -> float:
        total, centre = self._weighted_centre
        apart = self.centred - centre[:, None]
        return math.sqrt(1 / total + np.vecdot(apart.T, (self.inverse @ apart).T).max())

    @property
    def _weighted_centre(self) -> tuple[float, Floats]:
        """The information on the level, and the place at which it is independent of the coefficients."""
        risk = expit(self.level + self.index + self.offset)
        weights = risk * (1 - risk)
        return float(weights.sum()), self.centred @ weights / weights.sum()

    def probability(self, x: ArrayLike) -> Floats:
        """The fitted risk, without any offset. `x` is patients by columns."""
        return expit(self.level + (np.asarray(x, dtype=float) - self.means) @ self.coefficients)

    def with_coefficients(self, coefficients: Floats, covariance: Floats) -> Self:
        held = super().with_coefficients(coefficients, covariance)
        alone = logistic(self.event, np.empty((len(self.event), 0)), held.index + self.offset)
        return replace(held, level=alone.level)


def logistic(
    event: ArrayLike, x: ArrayLike, offset: ArrayLike | None = None, start: Floats | None = None
) -> LogisticFit:
    """Fit a logistic regression with an intercept.

    Parameters
    ----------
    event : array_like
        1 or True for those who had it.
    x : array_like
        One column, or patients by any number of columns, all known.
    offset : array_like, optional
        A part of the log odds that is not fitted.
    start : ndarray, optional
        Coefficients to start from.

    Examples
    --------
    >>> logistic([1, 1, 0, 1, 0, 0], [1, 1, 1, 0, 0, 0]).coefficients.round(4)
    array([1.3863])
    """
    outcomes = _outcomes(event, offset)
    rows, events = np.atleast_2d(np.array(x, dtype=float).T), len(outcomes.failed)
    if events in (0, len(outcomes.event)):
        fields, level = no_estimates(rows, ONLY_EVENTS if events else NO_EVENTS), math.nan
    else:
        found, means, spans = _solve(outcomes, rows[:, None], start, tolerance=1e-8)
        centred, level = rows - means, float(found.beta[0, -1])
        fields = estimates(found, spans[:, 0])
        fields |= {
            "means": means[:, 0],
            "centred": centred,
            "index": found.beta[0, :-1] / spans[:, 0] @ centred,
        }
    return LogisticFit(**fields, events=events, level=level, event=outcomes.event, offset=outcomes.offset)


class LogisticBatch(NamedTuple):
    """A row for each fit, NaN where it has no estimate."""

    coefficients: Floats
    intercepts: Floats


def logistic_batch(
    event: ArrayLike,
    x: Floats,
    counts: ArrayLike | None = None,
    start: Floats | None = None,
    offset: ArrayLike | None = None,
    tolerance: float = 3e-3,
) -> LogisticBatch:
    """Fit many resamples, or many sets of covariates, in one call. The arguments are `cox.fit_batch`'s."""
    outcomes = _outcomes(event, offset)
    if counts is not None:
        outcomes = outcomes.resampled(np.asarray(counts, dtype=float))
    found, means, spans = _solve(outcomes, x[:, None] if x.ndim == 2 else x, start, tolerance)
    beta = np.where(found.states == newton.ESTIMATED, found.beta + found.next_step, np.nan)
    coefficients = beta[:, :-1] / spans.T
    return LogisticBatch(coefficients, beta[:, -1] - np.vecdot(coefficients, means.T))


def _outcomes(event: ArrayLike, offset: ArrayLike | None) -> _Outcomes:
    return _Outcomes(
        (np.asarray(event) == 1).astype(float), 0.0 if offset is None else np.asarray(offset, float)
    )


def _solve(
    outcomes: _Outcomes, columns: Floats, start: Floats | None, tolerance: float
) -> tuple[newton.Solution, Floats, Floats]:
    """The solution on centred and scaled columns, with the intercept last; and those centres and scales."""
    means, spans = centres_and_spans(columns)
    scaled = np.concatenate(
        [(columns - means[..., None]) / spans[..., None], np.ones((1, *columns.shape[1:]))]
    )
    fits = columns.shape[1] if outcomes.counts is None else len(outcomes.counts)
    share = (outcomes.event.sum() + 0.5) / (len(outcomes.event) + 1)
    level = np.full(fits, math.log(share / (1 - share)) - np.mean(outcomes.offset))
    first = np.c_[scaled_start(start, np.broadcast_to(spans.T, (fits, len(columns)))), level]
    return newton.solve(_likelihood, outcomes, scaled, first, tolerance), means, spans


def _likelihood(outcomes: _Outcomes, x: Floats, beta: Floats) -> newton.Point:
    log_odds = newton.linear_predictor(x, beta) + outcomes.offset
    smaller_odds = np.exp(-np.abs(log_odds))
    larger_chance = 1 / (1 + smaller_odds)
    smaller_chance = smaller_odds * larger_chance
    risk = np.where(log_odds > 0, larger_chance, smaller_chance)
    each = outcomes.event * log_odds - np.maximum(log_odds, 0) + np.log(larger_chance)
    residuals, weights = outcomes.event - risk, larger_chance * smaller_chance
    if outcomes.counts is not None:
        each, residuals, weights = (part * outcomes.counts for part in (each, residuals, weights))
    by_fit = x.transpose(1, 0, 2)
    return newton.Point(
        log_likelihood=each.sum(axis=1),
        score=np.vecdot(by_fit, residuals[:, None]),
        information=(by_fit * weights[:, None]) @ by_fit.mT,
    )
