"""Whether predicted risks are right on average: overall, in groups, and along a smooth curve."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer.stats.accuracy import brier
from explorer.stats.estimates import (
    Estimate,
    NotEstimable,
    Z,
    require_both_outcomes,
    require_events,
    require_horizon,
    sample_scale,
    wilson,
)
from explorer.stats.fit import CONSTANT
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.kaplan_meier import risk_curve
from explorer.stats.logistic import logistic, logistic_batch
from explorer.stats.logrank import ChiSquare
from explorer.stats.regression import Design, Regression, fitted_risk, link, regress
from explorer.stats.resamples import Resamples, Statistic
from explorer.stats.splines import restricted_cubic

FEWEST_EVENTS = 5
"""In each group of the Greenwood-Nam-D'Agostino test."""
_STEEPEST = 300
"""A smooth curve whose log hazard or log odds go beyond this is all but a step, and would overflow."""


def observed_over_expected(outcomes: FollowUp, risk: Floats) -> Statistic:
    """The observed risk by the horizon, divided by the mean predicted risk."""
    require_horizon(outcomes)
    if not risk.any():
        raise NotEstimable("Every predicted risk is 0, so no events are expected.")

    def statistic(resamples: Resamples) -> Floats:
        expected = risk[resamples.patients].mean(axis=1)
        return resamples.risk / np.where(expected > 0, expected, np.nan)

    return statistic


def analytic_oe(outcomes: FollowUp, risk: Floats) -> Estimate:
    """`observed_over_expected`, with an interval from each patient's influence on its logarithm.

    Where the observed risk is 0 or 1, no patient has any influence, and that risk's own interval serves.
    """
    observed, expected = observed_risk(outcomes), float(risk.mean())
    ratio = observed.value / expected
    if not (0 < observed.value < 1 and outcomes.reaches_horizon):
        return Estimate(ratio, observed.low / expected, observed.high / expected)
    # The Brier score of predicting no event for anyone is the observed risk.
    on_observed = brier(outcomes, np.zeros(len(risk))).influence / observed.value
    on_expected = (risk / expected - 1) * sample_scale(len(risk)) / len(risk)
    margin = float(np.exp(Z * np.linalg.norm(on_observed - on_expected)))
    return Estimate(ratio, ratio / margin, ratio * margin)


def observed_risk(outcomes: FollowUp) -> Estimate:
    """The observed risk at the horizon, with its log-log interval, or Wilson's for a binary outcome."""
    if not outcomes.has_time:
        return wilson(outcomes.event_count, len(outcomes))
    if not outcomes.risk_is_known:
        require_horizon(outcomes)
    curve = risk_curve(outcomes)
    return Estimate(outcomes.risk, float(curve.low[-1]), float(curve.high[-1]))


def _slope_fit(outcomes: FollowUp, risk: Floats) -> Regression:
    fit = regress(outcomes, _index(outcomes, risk))
    if fit.problem == CONSTANT:
        raise NotEstimable("The patients at risk all have the same predicted risk.")
    if fit.problem:
        raise NotEstimable(fit.problem)
    return fit


def slope(outcomes: FollowUp, risk: Floats) -> Estimate:
    """The calibration slope: the coefficient of the risks, on the scale of `link`, in a regression."""
    fit = _slope_fit(outcomes, risk)
    return Estimate(float(fit.coefficients[0]), float(fit.low[0]), float(fit.high[0]))


def resampled_slope(outcomes: FollowUp, risk: Floats) -> Statistic:
    """`slope`, for the bootstrap."""
    columns, start = _index(outcomes, risk)[None], _slope_fit(outcomes, risk).coefficients

    def statistic(resamples: Resamples) -> Floats:
        return np.concatenate([each.refit(columns, start).coefficients[:, 0] for each in resamples.designs])

    return statistic


def intercept(outcomes: FollowUp, risk: Floats, with_slope: bool = False) -> Estimate:
    """For a binary outcome, what must be added to the predicted log odds.

    The slope is held at 1, which gives calibration in the large (Van Calster et al. 2016). With `with_slope`
    it is fitted too, as in `rms::val.prob`.
    """
    columns, offset = _intercept_terms(outcomes, risk, with_slope)
    fit = logistic(outcomes.event, columns.T, offset)
    margin = Z * float(np.sqrt(fit.full_covariance[-1, -1]))
    return Estimate(fit.intercept, fit.intercept - margin, fit.intercept + margin)


def resampled_intercept(outcomes: FollowUp, risk: Floats, with_slope: bool = False) -> Statistic:
    """`intercept`, for the bootstrap."""
    columns, offset = _intercept_terms(outcomes, risk, with_slope)

    def refitted(design: Design) -> Floats:
        drawn = design.patients
        return logistic_batch(
            design.outcomes.event, columns[:, drawn], design.counts, offset=offset[drawn]
        ).intercepts

    return lambda resamples: np.concatenate([refitted(design) for design in resamples.designs])


def _intercept_terms(outcomes: FollowUp, risk: Floats, with_slope: bool) -> tuple[Floats, Floats]:
    """The columns by patients, and the offset."""
    require_both_outcomes(outcomes)
    log_odds = _index(outcomes, risk)
    if not with_slope:
        return np.empty((0, len(risk))), log_odds
    _slope_fit(outcomes, risk)  # raises the reason, if there is no slope
    return log_odds[None], np.zeros(len(risk))


def _index(outcomes: FollowUp, risk: Floats) -> Floats:
    require_horizon(outcomes)
    require_events(outcomes)
    if not outcomes.has_time:
        require_both_outcomes(outcomes)
    if risk.min() <= 0 or risk.max() >= 1:
        scale = "log(-log(1 - risk))" if outcomes.has_time else "log odds"
        raise NotEstimable(f"A predicted risk of exactly 0 or 1 has no {scale}.")
    return link(outcomes, risk)


@dataclass(frozen=True, eq=False)
class SmoothCalibration:
    """Observed against predicted risk, from a regression on a spline of the risks on the scale of `link`.

    This is the curve of Austin et al. (2020; 2022 for competing risks). `smooth_calibration` builds it.
    """

    outcomes: FollowUp
    fit: Regression
    knots: list[float]
    columns: Floats
    """The spline's basis: columns by patients."""
    risk: Floats

    @cached_property
    def observed(self) -> Floats:
        """The curve at each patient's predicted risk."""
        return fitted_risk(self.fit, self.columns.T)

    @property
    def ici(self) -> float:
        """The integrated calibration index: the mean distance between observed and predicted risk."""
        return float(np.abs(self.observed - self.risk).mean())

    def curve(self, points: int = 100) -> dict[str, Floats]:
        """predicted, observed, low and high (pointwise), between the 1st and 99th centiles of risk."""
        predicted = np.unique(np.linspace(np.quantile(self.risk, 0.01), np.quantile(self.risk, 0.99), points))
        if not self.knots:
            predicted = np.unique(self.risk)
        x = _columns(link(self.outcomes, predicted), self.knots)[: len(self.columns)].T
        errors = {"observed": 0, "low": -Z, "high": Z}
        return {"predicted": predicted} | {name: fitted_risk(self.fit, x, by) for name, by in errors.items()}


def smooth_calibration(outcomes: FollowUp, risk: Floats) -> SmoothCalibration:
    """With only two distinct risks the curve has no bend, and with one it is a point."""
    index = _index(outcomes, risk)
    ordered = np.sort(index)
    knots = _knots(ordered)
    if not knots[0] < knots[1] < knots[2]:
        distinct = np.unique(ordered)
        knots = _knots(distinct) if len(distinct) > 2 else []
    columns = _columns(index, knots) if ordered[0] < ordered[-1] else np.empty((0, len(index)))
    fit = regress(outcomes, columns.T)
    if fit.problem or np.abs(fit.index).max() > _STEEPEST:
        raise NotEstimable("The events are too few, or too neatly split by risk, to fit a smooth curve.")
    return SmoothCalibration(outcomes, fit, knots, columns, risk)


def resampled_ici(outcomes: FollowUp, risk: Floats) -> Statistic:
    """The ICI, and in a second row how far each resample's curve, on the same knots, is from the cohort's."""
    smooth = smooth_calibration(outcomes, risk)

    def distances(design: Design) -> Floats:
        observed = design.refit(smooth.columns, smooth.fit.coefficients).risk()
        gaps = np.abs(observed - np.array([risk[design.patients], smooth.observed[design.patients]])[:, None])
        if design.counts is None:
            return gaps.mean(axis=2)
        return np.vecdot(gaps, design.counts) / len(design.patients)

    def statistic(resamples: Resamples) -> Floats:
        found = np.concatenate([distances(design) for design in resamples.designs], axis=1)
        return np.where(resamples.reaches_horizon, found, np.nan)

    return statistic


def _knots(ordered: Floats) -> list[float]:
    """The 10th, 50th and 90th centiles."""
    return np.interp(
        np.array([0.1, 0.5, 0.9]) * (len(ordered) - 1), np.arange(len(ordered)), ordered
    ).tolist()


def _columns(index: Floats, knots: list[float]) -> Floats:
    return np.array([index, restricted_cubic(index, knots)] if knots else [index])


def equal_groups(risk: Floats, count: int = 10) -> Integers:
    """Each patient's group, from 0, by increasing risk. Ties stay together, so there may be fewer."""
    _, rank, sizes = np.unique(risk, return_inverse=True, return_counts=True)
    if len(sizes) <= count:
        return rank
    middle = 2 * sizes.cumsum() - sizes
    return np.unique(middle * count // (2 * len(risk)), return_inverse=True)[1][rank]


def greenwood_nam_dagostino(outcomes: FollowUp, risk: Floats) -> ChiSquare:
    """The survival form of Hosmer-Lemeshow (Demler et al. 2015), on groups - 1 degrees of freedom.

    It starts from `equal_groups`, and joins a group to its neighbour while it has under FEWEST_EVENTS
    events or no one event-free at the horizon.
    """
    require_horizon(outcomes)
    group = equal_groups(risk)
    edges = [0]
    events, free = np.bincount(group, outcomes.event), np.bincount(group, outcomes.event_free)
    for end in range(1, len(events) + 1):
        if events[edges[-1] : end].sum() >= FEWEST_EVENTS and free[edges[-1] : end].any():
            edges.append(end)
    if len(edges) < 3:
        raise NotEstimable(
            f"The test needs two risk groups, each with {FEWEST_EVENTS} events and someone event-free."
        )
    edges[-1] = len(events)
    statistic = 0.0
    for first, end in pairwise(edges):
        members = (group >= first) & (group < end)
        curve = risk_curve(outcomes.take(members))
        statistic += float((curve.value[-1] - risk[members].mean()) / curve.se[-1]) ** 2
    return ChiSquare(statistic, len(edges) - 2)


def hosmer_lemeshow(outcomes: FollowUp, risk: Floats) -> ChiSquare:
    """The original test, on groups - 2 degrees of freedom. It counts the censored as survivors."""
    require_horizon(outcomes)
    group = equal_groups(risk)
    sizes, seen, expected = np.bincount(group), np.bincount(group, outcomes.event), np.bincount(group, risk)
    variance = expected * (1 - expected / sizes)
    if len(sizes) < 3 or variance.min() <= 0:
        raise NotEstimable("The test needs three risk groups, none with a mean risk of exactly 0 or 1.")
    return ChiSquare(float(((seen - expected) ** 2 / variance).sum()), len(sizes) - 2)
