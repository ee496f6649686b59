"""Cox regression with Efron's rule for ties, as R's `survival::coxph` and `survfit`.

A coefficient that the data cannot give is NaN, and `problems` says why. The others stand.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from explorer.stats import cox_solver
from explorer.stats.estimates import Z
from explorer.stats.followup import Floats
from explorer.stats.logrank import ChiSquare
from explorer.stats.risk_sets import RiskSets

NO_EVENTS = "No estimate: no patient had the event."
CONSTANT = "No estimate: it does not vary among the patients at risk when events occurred."
COLLINEAR = "No estimate: it repeats what the terms before it already say (collinearity)."
SEPARATED = (
    "No finite estimate: it separates those who had the event from those who did not, "
    "so the likelihood keeps rising as the ratio goes to zero or infinity."
)

_PROBLEMS = {
    cox_solver.ESTIMATED: "",
    cox_solver.IS_CONSTANT: CONSTANT,
    cox_solver.IS_COLLINEAR: COLLINEAR,
    cox_solver.IS_SEPARATED: SEPARATED,
}


class Baseline(NamedTuple):
    """For a patient x, the variance of log H(t) is variance + (x - centres)' covariance (x - centres)."""

    times: Floats
    hazard: Floats
    """Cumulative."""
    variance: Floats
    centres: Floats
    """A row for each time."""


@dataclass(frozen=True)
class CoxFit:
    """One Cox or Fine-Gray fit. Arrays over columns are in the order given."""

    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    problems: list[str]
    """For each column, why it has no estimate, or ""."""
    parameters: int
    """Columns that are neither constant nor collinear."""
    means: Floats
    sets: RiskSets = field(repr=False)
    centred: Floats = field(repr=False)
    """The covariates less their means: a row each, patients in the order of `sets`."""
    index: Floats = field(repr=False)
    """Each patient's log hazard relative to one at the means, in that order."""
    inverse: Floats = field(repr=False)
    """The inverse information: like `covariance`, but with numbers where there is no estimate."""

    @property
    def problem(self) -> str:
        """The first problem, or "" if every coefficient was estimated."""
        return next(filter(None, self.problems), "")

    @property
    def events(self) -> int:
        return len(self.sets.failed)

    @property
    def se(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def low(self) -> Floats:
        """The lower 95% limit of each coefficient."""
        return self.coefficients - Z * self.se

    @property
    def high(self) -> Floats:
        return self.coefficients + Z * self.se

    @property
    def p(self) -> Floats:
        """Wald's two-sided test of each coefficient."""
        return 2 * ndtr(-np.abs(self.coefficients / self.se))

    @property
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * self.parameters if self.events else math.nan

    @property
    def bic(self) -> float:
        """Counts events, not patients."""
        return -2 * self.log_likelihood + math.log(self.events) * self.parameters if self.events else math.nan

    @property
    def risk(self) -> Floats:
        """Each patient's hazard relative to one at the means, in the order of `sets`."""
        return np.exp(self.index)

    def against(self, smaller: "CoxFit") -> ChiSquare:
        """The likelihood-ratio test of what this fit adds to one nested in it."""
        gain = max(self.log_likelihood - smaller.log_likelihood, 0)
        return ChiSquare(2 * gain, self.parameters - smaller.parameters)

    def baseline(self, times: ArrayLike | None = None, at: ArrayLike | None = None) -> Baseline:
        """The curve of a patient with covariates `at` (the means), at `times` (each event time).

        It needs a fit without a `problem`.
        """
        sets = self.sets
        times = sets.times if times is None else np.atleast_1d(np.asarray(times, dtype=float))
        steps, means = sets.shares(self.centred, self.risk)
        passed = sets.steps_until(times)
        last = np.cumsum(sets.deaths)[np.maximum(passed - 1, 0)] - 1
        hazard = np.cumsum(steps)[last]
        shift = 0 if at is None else self.coefficients @ (np.asarray(at, dtype=float) - self.means)
        return Baseline(
            times=times,
            hazard=np.where(passed > 0, hazard * np.exp(shift), 0),
            variance=np.cumsum(steps * steps)[last] / hazard**2,
            centres=(np.cumsum(means * steps, axis=1)[:, last] / hazard).T + self.means,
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


def fit_sets(sets: RiskSets, x: ArrayLike, start: Floats | None = None) -> CoxFit:
    """Like `cox`, on risk sets that serve several fits. Coefficients to `start` from save steps."""
    rows = np.atleast_2d(np.asarray(x, dtype=float).T).take(sets.order, axis=1)
    width = len(rows)
    if not len(sets.failed):
        zeros, index = np.zeros((width, width)), np.zeros(len(sets.time))
        missing = np.full(width, np.nan)
        return CoxFit(
            missing, zeros * np.nan, 0, [NO_EVENTS] * width, 0, np.zeros(width), sets, rows, index, zeros
        )
    means, spans = _centres_and_spans(rows)
    rows -= means[:, None]
    scaled = rows / spans[:, None]
    found = cox_solver.solve(sets, scaled[:, None], _scaled_start(start, spans[None]), tolerance=1e-8)
    states = found.states[0]
    coefficients = np.where(states == cox_solver.ESTIMATED, found.beta[0] / spans, np.nan)
    inverse = found.inverse[0] / np.outer(spans, spans)
    return CoxFit(
        coefficients=coefficients,
        covariance=np.where(np.isnan(np.outer(coefficients, coefficients)), np.nan, inverse),
        log_likelihood=float(found.log_likelihood[0]),
        problems=[_PROBLEMS[state] for state in states],
        parameters=int(
            np.count_nonzero((states == cox_solver.ESTIMATED) | (states == cox_solver.IS_SEPARATED))
        ),
        means=means,
        sets=sets,
        centred=rows,
        index=found.beta[0] @ scaled,
        inverse=inverse,
    )


@dataclass(frozen=True, eq=False)
class CoxBatch:
    """Many fits to one cohort's outcomes, a row each."""

    coefficients: Floats
    """NaN where a column has no estimate in that fit."""
    sets: RiskSets = field(repr=False)
    index: Floats = field(repr=False)
    """Each patient's log relative hazard, in the order of `sets`."""

    def risk(self) -> Floats:
        """Fits by patients, in the order given: the fitted chance of the event by the end of follow-up.

        A fit that lacks a coefficient has a row of NaN.
        """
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
    sets: RiskSets,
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
    means, spans = _centres_and_spans(columns)
    columns -= means[..., None]
    columns /= spans[..., None]
    found = cox_solver.solve(sets, columns, _scaled_start(start, np.broadcast_to(spans.T, shape)), tolerance)
    beta = found.beta + found.next_step  # what is then left is about the square of that step
    coefficients = np.where(found.states == cox_solver.ESTIMATED, beta / spans.T, np.nan)
    return CoxBatch(coefficients, sets, cox_solver.linear_predictor(columns, beta))


def _centres_and_spans(columns: Floats) -> tuple[Floats, Floats]:
    """A column that varies only by rounding has an infinite span, which scales it to nothing."""
    means, spans = columns.mean(axis=-1), np.ptp(columns, axis=-1)
    return means, np.where(spans <= 1e-12 * np.abs(means), np.inf, spans)


def _scaled_start(start: Floats | None, spans: Floats) -> Floats:
    if start is None:
        return np.zeros(spans.shape)
    scaled = np.nan_to_num(start) * np.where(np.isfinite(spans), spans, 0)
    # So far out, the information is too small to tell from none.
    return np.where(np.abs(scaled).max(axis=1, keepdims=True, initial=0) < 15, scaled, 0)
