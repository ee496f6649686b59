"""Cox regression with Efron's rule for ties, as R's `survival::coxph` and `survfit`.

A coefficient that the data cannot give is NaN, and `problems` says why. The others stand.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats import newton
from explorer.stats.fit import CONSTANT as CONSTANT
from explorer.stats.fit import NO_EVENTS, Fit, centres_and_spans, estimates, no_estimates, scaled_start
from explorer.stats.fit import SEPARATED as SEPARATED
from explorer.stats.followup import Flags, Floats
from explorer.stats.risk_sets import RiskSets, Sets


class Baseline(NamedTuple):
    """For a patient x, the variance of log H(t) is variance + (x - centres)' covariance (x - centres)."""

    times: Floats
    hazard: Floats
    """Cumulative."""
    variance: Floats
    centres: Floats
    """A row for each time."""


@dataclass(frozen=True)
class CoxFit(Fit):
    """One Cox or Fine-Gray fit. Its patients are in the order of `sets`."""

    sets: Sets = field(repr=False)
    one_of_two_causes: bool = field(default=False, kw_only=True)
    """Whether the baseline is to be joined with the competing event's: see `as_one_of_two_causes`."""

    def as_one_of_two_causes(self) -> Self:
        """With a baseline in which Efron's rule is applied to the tied events of both causes together.

        A cause's own baseline keeps those with a tied competing event at risk for the whole of that step.
        Two such baselines leave too many patients free of both, so each incidence would be too low.
        """
        return replace(self, one_of_two_causes=True)

    @property
    def risk(self) -> Floats:
        """Each patient's hazard relative to one at the means, in the order of `sets`."""
        return np.exp(self.index)

    @property
    def strata(self) -> "list[CoxFit]":
        """The fit among the patients of each stratum, who have a baseline of their own."""
        if isinstance(self.sets, RiskSets):
            return [self]
        return [
            replace(self, sets=sets, centred=self.centred[:, own], index=self.index[own])
            for sets, own in zip(self.sets.parts, self.sets.slices, strict=True)
        ]

    def baseline(self, times: ArrayLike | None = None, at: ArrayLike | None = None) -> Baseline:
        """The curve of a patient with covariates `at` (the means), at `times` (each event time).

        It needs a fit with events and without a `problem`. Each of `strata` has its own.
        """
        sets = self.sets
        assert isinstance(sets, RiskSets)
        times = sets.times if times is None else np.atleast_1d(np.asarray(times, dtype=float))
        exits, centred, risk = sets, self.centred, self.risk
        own: Floats | float = 1.0
        if self.one_of_two_causes:
            exits = RiskSets(sets.time, sets.event | sets.competing)
            centred, risk = centred[:, exits.order], risk[exits.order]
            is_own = sets.event[exits.order][exits.failed]
            own = (exits.by_time(is_own.astype(float)) / exits.deaths)[exits.slot]
        steps, means = exits.shares(centred, risk)
        own_steps, passed = own * steps, exits.steps_until(times)
        # Before the cause's first event, its first step stands in, so that the variance is defined.
        first = exits.steps_until(sets.times[:1])
        last = np.cumsum(exits.deaths)[np.maximum(passed, first) - 1] - 1
        hazard = np.cumsum(own_steps)[last]
        shift = 0 if at is None else self.coefficients @ (np.asarray(at, dtype=float) - self.means)
        # Under separation the hazard can vanish.
        divisor = np.maximum(hazard, 1e-150)
        return Baseline(
            times=times,
            hazard=np.where(passed >= first, hazard * np.exp(shift), 0),
            variance=np.cumsum(own_steps * steps)[last] / divisor**2,
            centres=(np.cumsum(means * own_steps, axis=1)[:, last] / divisor).T + self.means,
        )


def cox(time: ArrayLike, event: ArrayLike, x: ArrayLike) -> CoxFit:
    """Fit a Cox model.

    Parameters
    ----------
    time, event : array_like
        One entry a patient. Any event but 1 counts as censored.
    x : array_like
        One column, or patients by columns, all known.

    Examples
    --------
    >>> cox([1, 1, 1, 2, 2, 3], [1, 1, 1, 1, 0, 1], [1, 1, 0, 1, 0, 0]).coefficients.round(4)
    array([1.4062])
    """
    return fit_sets(RiskSets(time, event), x)


def fit_sets(sets: Sets, x: ArrayLike, start: Floats | None = None) -> CoxFit:
    """Like `cox`, on risk sets that serve several fits. Coefficients to `start` from save steps."""
    rows = np.atleast_2d(np.asarray(x, dtype=float).T).take(sets.order, axis=1)
    if not len(sets.failed):
        return CoxFit(**no_estimates(rows, NO_EVENTS), events=0, sets=sets)
    means, spans = centres_and_spans(rows)
    rows -= means[:, None]
    scaled = rows / spans[:, None]
    found = newton.solve(
        _partial_likelihood, sets, scaled[:, None], scaled_start(start, spans[None]), tolerance=1e-8
    )
    index, events = found.beta[0] @ scaled, len(sets.failed)
    return CoxFit(**estimates(found, spans), means=means, events=events, centred=rows, index=index, sets=sets)


@dataclass(frozen=True, eq=False)
class CoxBatch:
    """Many fits to one cohort's outcomes, a row each."""

    coefficients: Floats
    """NaN where a column has no estimate in that fit."""
    sets: Sets = field(repr=False)
    index: Floats = field(repr=False)
    """Each patient's log relative hazard, in the order of `sets`."""

    def risk(self) -> Floats:
        """Fits by patients, in the order given: the fitted chance of the event by the end of follow-up.

        A fit that lacks a coefficient has a row of NaN.
        """
        assert isinstance(self.sets, RiskSets)
        risk = np.full(self.index.shape, np.nan)
        if len(self.sets.failed):
            with np.errstate(all="ignore"):
                relative = np.exp(self.index - self.index.max(axis=1, keepdims=True))
                counted = relative if self.sets.counts is None else relative * self.sets.counts
                hazard = self.sets.hazard(counted).sum(axis=1, keepdims=True)
                risk[:, self.sets.order] = -np.expm1(-hazard * relative)
        risk[np.isnan(self.coefficients).any(axis=1)] = np.nan
        return risk


def fit_batch(
    sets: Sets,
    x: Floats,
    counts: ArrayLike | None = None,
    start: Floats | None = None,
    tolerance: float = 3e-3,
) -> CoxBatch:
    """Fit many resamples, or many sets of covariates, in one call.

    Each fit is `fit_sets` on that resample, to about six digits. Some 15,000 fits x patients a call are
    quickest, since they stay in the processor's cache.

    Parameters
    ----------
    sets : RiskSets
        Of the whole cohort. `CompetingSets` give Fine-Gray fits, with each resample's own weights.
    x : ndarray
        Columns by patients, or columns by fits by patients. Patients are in the order given to `sets`.
    counts : array_like, optional
        Fits by patients: how often each resample drew each patient. By default, everyone once.
    start : ndarray, optional
        Coefficients to start from, such as the whole cohort's.
    tolerance : float
        The last Newton step is smaller than this, in log hazard ratio across a column's whole range.
    """
    columns = (x[:, None] if x.ndim == 2 else x).take(sets.order, axis=2).astype(float, copy=False)
    drawn = None if counts is None else np.asarray(counts, dtype=float).take(sets.order, axis=1)
    shape = (columns.shape[1] if drawn is None else len(drawn), len(columns))
    if not len(sets.failed):
        return CoxBatch(np.full(shape, np.nan), sets, np.zeros((shape[0], len(sets.time))))
    if drawn is not None:
        sets = sets.resampled(drawn)
    means, spans = centres_and_spans(columns)
    columns -= means[..., None]
    columns /= spans[..., None]
    found = newton.solve(
        _partial_likelihood, sets, columns, scaled_start(start, np.broadcast_to(spans.T, shape)), tolerance
    )
    beta = found.beta + found.next_step  # what is then left is about the square of that step
    coefficients = np.where(found.states == newton.ESTIMATED, beta / spans.T, np.nan)
    return CoxBatch(coefficients, sets, newton.linear_predictor(columns, beta))


def _partial_likelihood(sets: Sets, x: Floats, beta: Floats) -> newton.Point:
    index = newton.linear_predictor(x, beta)
    index -= index.max(axis=1, keepdims=True)
    risk = np.exp(index)
    events: Floats | Flags = sets.event
    if sets.counts is not None:
        risk, events = risk * sets.counts, events * sets.counts
    hazard, means = sets.shares(x, risk)
    expected = risk * sets.exposure(hazard)
    by_fit, means = x.transpose(1, 0, 2), means.transpose(1, 0, 2)
    return newton.Point(
        log_likelihood=np.vecdot(index, events) + np.log(hazard + (1 - sets.real)).sum(axis=1),
        score=np.vecdot(by_fit, (events - expected)[:, None]),
        information=(by_fit * expected[:, None]) @ by_fit.mT - means @ means.mT,
    )
