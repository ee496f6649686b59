"""Cox regression with Efron's rule for ties, as R's `survival::coxph` and `survfit`.

A coefficient that the data cannot give is NaN, and `problems` says why. The others stand.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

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

_MOST_STEPS = 40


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
        passed = np.searchsorted(sets.times, times * (1 + 1e-9), side="right")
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
    """Fit `x` (one column, or patients by columns; all known). Any event but 1 counts as censored."""
    return fit_sets(RiskSets(time, event), x)


def fit_sets(sets: RiskSets, x: ArrayLike) -> CoxFit:
    """Like `cox`, for fitting several sets of covariates to the same outcomes."""
    rows = np.atleast_2d(np.asarray(x, dtype=float).T).take(sets.order, axis=1)
    width = len(rows)
    coefficients, inverse = np.full(width, np.nan), np.zeros((width, width))
    if not len(sets.failed):
        means, index, problems = np.zeros(width), np.zeros(len(sets.time)), [NO_EVENTS] * width
        return CoxFit(coefficients, inverse * np.nan, 0, problems, 0, means, sets, rows, index, inverse)
    means, spans = rows.mean(axis=1), np.ptp(rows, axis=1)
    rows -= means[:, None]
    spans[spans <= 1e-12 * np.abs(means)] = np.inf
    scaled = rows / spans[:, None]

    null = _evaluate(sets, scaled, np.zeros(width))
    problems = _redundant(null.information, np.mean(scaled * scaled, axis=1) * len(sets.failed))
    kept = np.flatnonzero([not problem for problem in problems])
    start = _Point(null.beta[kept], null.log_likelihood, null.score[kept], null.information[kept][:, kept])
    scaled = scaled if len(kept) == width else scaled[kept]
    best, scaled_inverse, diverged = _maximise(sets, scaled, start)

    for column in kept[diverged]:
        problems[column] = SEPARATED
    coefficients[kept] = np.where(diverged, np.nan, best.beta / spans[kept])
    inverse[np.ix_(kept, kept)] = scaled_inverse / np.outer(spans[kept], spans[kept])
    covariance = np.where(np.isnan(np.outer(coefficients, coefficients)), np.nan, inverse)
    index = best.beta @ scaled
    return CoxFit(
        coefficients, covariance, best.log_likelihood, problems, len(kept), means, sets, rows, index, inverse
    )


class _Point(NamedTuple):
    beta: Floats
    log_likelihood: float
    score: Floats
    information: Floats


def _evaluate(sets: RiskSets, x: Floats, beta: Floats) -> _Point:
    index = beta @ x
    index -= index.max()
    # A diverging fit can empty a risk set. The likelihood is then not finite, and the step is halved.
    with np.errstate(all="ignore"):
        risk = np.exp(index)
        hazard, means = sets.shares(x, risk)
        expected = risk * sets.exposure(hazard)
        information = (x * expected) @ x.T - means @ means.T
        likelihood = float(index[sets.failed].sum() + np.log(hazard).sum())
        usable = math.isfinite(likelihood) and np.isfinite(information).all()
        return _Point(beta, likelihood if usable else -math.inf, x @ (sets.event - expected), information)


def _redundant(information: Floats, sizes: Floats) -> list[str]:
    """Sweep the columns in order, and name those that have no information of their own left."""
    left, problems = information.copy(), []
    for at, size in enumerate(sizes):
        if information[at, at] <= 1e-10 * size:
            problems.append(CONSTANT)
        elif left[at, at] <= 1e-10 * information[at, at]:
            problems.append(COLLINEAR)
        else:
            problems.append("")
            left -= np.outer(left[at], left[at]) / left[at, at]
    return problems


def _maximise(sets: RiskSets, x: Floats, point: _Point) -> tuple[_Point, Floats, NDArray[np.bool_]]:
    """Newton's method. Gives the last point, its inverse information, and which columns diverged.

    Each column spans 1. At a maximum the next step is nil; a diverging column keeps stepping
    by 1 or so, however flat the likelihood has become.
    """
    inverse, flat = np.linalg.inv(point.information), False
    step = inverse @ point.score
    for _ in range(_MOST_STEPS):
        if flat or np.all(np.abs(step) < 1e-8):
            break
        noise = 1e-10 * (1 + abs(point.log_likelihood))
        trials = (_evaluate(sets, x, point.beta + step / 2**halved) for halved in range(12))
        better = next((one for one in trials if one.log_likelihood >= point.log_likelihood - noise), None)
        if better is None or np.linalg.eigvalsh(better.information)[0] <= 0:
            break
        flat = better.log_likelihood - point.log_likelihood < noise
        point, inverse = better, np.linalg.inv(better.information)
        step = inverse @ point.score
    return point, np.asarray(inverse, dtype=float), np.abs(step) > 1e-3
