"""Whether predicted risks are right on average: overall, in groups, and along a smooth curve."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer.stats.cox import CONSTANT, CoxBatch, CoxFit, fit_batch
from explorer.stats.estimates import Estimate, NotEstimable, Z, require_events, require_horizon
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.kaplan_meier import risk_curve
from explorer.stats.logrank import ChiSquare
from explorer.stats.regression import regress
from explorer.stats.resamples import Design, Resamples, Statistic
from explorer.stats.splines import restricted_cubic

FEWEST_EVENTS = 5
"""In each group of the Greenwood-Nam-D'Agostino test."""
_RESAMPLE_TOLERANCE = 3e-3


def observed_over_expected(outcomes: FollowUp, risk: Floats) -> Statistic:
    """The observed risk by the horizon, divided by the mean predicted risk."""
    require_horizon(outcomes)
    if not risk.any():
        raise NotEstimable("Every predicted risk is 0, so no events are expected.")

    def statistic(resamples: Resamples) -> Floats:
        expected = risk[resamples.patients].mean(axis=1)
        return resamples.risk / np.where(expected > 0, expected, np.nan)

    return statistic


def observed_risk(outcomes: FollowUp) -> Estimate:
    """The observed risk at the horizon, with its log-log interval."""
    if not outcomes.risk_is_known:
        require_horizon(outcomes)
    curve = risk_curve(outcomes)
    return Estimate(outcomes.risk, float(curve.low[-1]), float(curve.high[-1]))


def slope(outcomes: FollowUp, risk: Floats) -> Estimate:
    """The calibration slope: the coefficient of log(-log(1 - risk)) in a Cox or Fine-Gray regression."""
    fit = regress(outcomes, _index(outcomes, risk))
    if fit.problem == CONSTANT:
        raise NotEstimable("The patients at risk all have the same predicted risk.")
    if fit.problem:
        raise NotEstimable(fit.problem)
    return Estimate(float(fit.coefficients[0]), float(fit.low[0]), float(fit.high[0]))


def resampled_slope(outcomes: FollowUp, risk: Floats) -> Statistic:
    """`slope`, for the bootstrap."""
    columns, start = _index(outcomes, risk)[None], np.array([slope(outcomes, risk).value])

    def statistic(resamples: Resamples) -> Floats:
        fits = [_refit(design, columns, start) for design in resamples.designs]
        return np.concatenate([fit.coefficients[:, 0] for fit in fits])

    return statistic


def _refit(design: Design, columns: Floats, start: Floats) -> CoxBatch:
    return fit_batch(design.sets, columns[:, design.patients], design.counts, start, _RESAMPLE_TOLERANCE)


def _index(outcomes: FollowUp, risk: Floats) -> Floats:
    require_horizon(outcomes)
    require_events(outcomes)
    if risk.min() <= 0 or risk.max() >= 1:
        raise NotEstimable("A predicted risk of exactly 0 or 1 has no log(-log(1 - risk)).")
    return np.log(-np.log1p(-risk))


@dataclass(frozen=True, eq=False)
class SmoothCalibration:
    """Observed against predicted risk, from a regression on a spline of log(-log(1 - risk)).

    This is the curve of Austin et al. (2020; 2022 for competing risks). `smooth_calibration` builds it.
    """

    fit: CoxFit
    knots: list[float]
    columns: Floats
    """The spline's basis: columns by patients."""
    risk: Floats

    @cached_property
    def observed(self) -> Floats:
        """The curve at each patient's predicted risk."""
        sets, relative = self.fit.sets, np.exp(self.fit.index - self.fit.index.max())
        observed = np.empty(len(relative))
        observed[sets.order] = -np.expm1(-sets.shares(self.fit.centred[:0], relative).hazard.sum() * relative)
        return observed

    @property
    def ici(self) -> float:
        """The integrated calibration index: the mean distance between observed and predicted risk."""
        return float(np.abs(self.observed - self.risk).mean())

    def curve(self, points: int = 100) -> dict[str, Floats]:
        """predicted, observed, low and high (pointwise), between the 1st and 99th centiles of risk."""
        predicted = np.unique(np.linspace(np.quantile(self.risk, 0.01), np.quantile(self.risk, 0.99), points))
        if not self.knots:
            predicted = np.unique(self.risk)
        x = _columns(np.log(-np.log1p(-predicted)), self.knots)[: len(self.fit.means)].T
        base = self.fit.baseline(self.fit.sets.times[-1])
        log_hazard = np.log(base.hazard) + (x - self.fit.means) @ self.fit.coefficients
        apart = x - base.centres
        margin = Z * np.sqrt(base.variance + (apart @ self.fit.covariance * apart).sum(axis=1))
        shifts = {"observed": 0, "low": -margin, "high": margin}
        return {"predicted": predicted} | {
            name: -np.expm1(-np.exp(np.minimum(log_hazard + shift, 500))) for name, shift in shifts.items()
        }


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
    if fit.problem:
        raise NotEstimable("The events are too few, or too neatly split by risk, to fit a smooth curve.")
    return SmoothCalibration(fit, knots, columns, risk)


def resampled_ici(outcomes: FollowUp, risk: Floats) -> Statistic:
    """The ICI, and in a second row how far each resample's curve, on the same knots, is from the cohort's."""
    smooth = smooth_calibration(outcomes, risk)

    def distances(design: Design) -> Floats:
        observed = _refit(design, smooth.columns, smooth.fit.coefficients).risk()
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
