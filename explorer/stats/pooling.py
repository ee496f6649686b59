"""Rubin's rules, by which the results on each imputation become one (Rubin 1987; van Buuren 2018, ch. 5).

The first axis of every array is over the imputations.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, fdtrc, logit, stdtr, stdtrit

from explorer.stats.estimates import Estimate, Z
from explorer.stats.followup import Floats, Integers
from explorer.stats.logrank import ChiSquare

_MOST_DF = 1e9
"""Stands for infinitely many, which the t and F distributions do not take."""
_ROUNDING = 1e-12


class Pooled(NamedTuple):
    """Some estimates, pooled."""

    estimates: Floats
    within: Floats
    """Their mean covariance within an imputation."""
    added: Floats
    """What the gaps add: their covariance between imputations, times 1 + 1/m."""
    m: int

    @property
    def covariance(self) -> Floats:
        return self.within + self.added

    @property
    def missing_share(self) -> Floats:
        """The share of each estimate's variance that is due to the gaps: lambda in `mice`."""
        return np.diag(self.added) / np.maximum(np.diag(self.covariance), np.finfo(float).tiny)

    def df(self, complete: float) -> Floats:
        """Barnard and Rubin's degrees of freedom, given those that complete data would have."""
        share = self.missing_share
        observed = (complete + 1) / (complete + 3) * complete * (1 - share)
        return 1 / (share**2 / (self.m - 1) + 1 / observed)

    def wald(self, columns: Sequence[int], complete: float = math.inf) -> ChiSquare:
        """The test that these are all 0: D1 of Li, Raghunathan and Rubin (JASA 1991;86:1065), as in `mice`.

        `complete` are the degrees of freedom that complete data would have.
        """
        own, block, count = self.estimates[list(columns)], np.ix_(columns, columns), len(columns)
        if np.isnan(own).any():
            return ChiSquare(math.nan, count)
        increase = max(np.trace(np.linalg.solve(self.within[block], self.added[block])) / count, _ROUNDING)
        statistic = float(own @ np.linalg.solve(self.within[block], own)) / (1 + increase)
        return PooledTest(statistic, count, _denominator_df(count, self.m, increase, min(complete, _MOST_DF)))


def _denominator_df(count: int, m: int, increase: float, complete: float) -> float:
    """Reiter's (Biometrika 2007;94:502), in his symbols.

    They are undefined for very few imputations or events, where those of Li et al. stand in.
    """
    t, observed = count * (m - 1), (complete + 1) / (complete + 3) * complete
    if t <= 4:
        return min(t * (1 + 1 / count) * (1 + 1 / increase) ** 2 / 2, observed)
    a = increase * t / (t - 2)
    c1, c2 = observed - 2 * (1 + a), observed - 4 * (1 + a)
    if c2 <= 0:
        return min(4 + (t - 4) * (1 + 1 / a) ** 2, observed)
    series = (
        c1 / ((1 + a) ** 2 * c2)
        + 8 * c1 / ((1 + a) * c2**2)
        + 4 / ((1 + a) * c2)
        + 4 / (c1 * c2)
        + 16 * c1 / c2**3
        + 8 / c2**2
    )
    return 4 + 1 / (1 / c2 + a**2 * series / (t - 4))


def pool(estimates: ArrayLike, covariances: ArrayLike) -> Pooled:
    """Pool imputations by estimates, given their covariance matrices.

    Examples
    --------
    >>> pool([[1.0], [3.0]], [[[0.5]], [[0.5]]]).covariance
    array([[3.5]])
    """
    values = np.asarray(estimates, dtype=float)
    m, apart = len(values), values - values.mean(axis=0)
    within = np.mean(np.asarray(covariances, dtype=float), axis=0)
    return Pooled(values.mean(axis=0), within, (1 + 1 / m) * apart.T @ apart / (m - 1), m)


@dataclass(frozen=True)
class PooledTest(ChiSquare):
    """A pooled test, whose statistic over its `df` follows the F distribution."""

    denominator_df: float

    @property
    def p(self) -> float:
        return float(fdtrc(self.df, min(self.denominator_df, _MOST_DF), self.statistic / self.df))


def pool_tests(tests: Sequence[ChiSquare]) -> ChiSquare:
    """For tests that have no estimates to pool: D2 of Li et al. (Stat Sinica 1991;1:65)."""
    m, df, statistics = len(tests), max(test.df for test in tests), [test.statistic for test in tests]
    if not df:
        return tests[0]
    increase = max((1 + 1 / m) * float(np.var(np.sqrt(statistics), ddof=1)), _ROUNDING)
    ratio = (float(np.mean(statistics)) / df - (m + 1) / (m - 1) * increase) / (1 + increase)
    return PooledTest(max(ratio, 0) * df, df, df ** (-3 / m) * (m - 1) * (1 + 1 / increase) ** 2)


def typical_values(values: ArrayLike) -> Floats:
    """Imputations by patients as one ordered set of values: at each rank, the imputations' median."""
    by_rank = np.sort(np.sort(values, axis=1), axis=0)
    return by_rank[(len(by_rank) - 1) // 2]


def mean_counts(counts: ArrayLike) -> Integers:
    """Mean counts as whole numbers that keep their total: the largest remainders are rounded up."""
    means = np.mean(np.asarray(counts), axis=0)
    whole = np.floor(means).astype(np.intp)
    by_remainder = np.argsort(whole - means, axis=None, kind="stable")
    whole.flat[by_remainder[: round(float(means.sum())) - whole.sum()]] += 1
    return whole


class Scale(NamedTuple):
    """A scale on which an estimate is near to normal, and the way back from it."""

    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]


PLAIN = Scale(np.asarray, np.asarray)
LOG = Scale(np.log, np.exp)
LOGIT = Scale(logit, expit)


def large_sample_df(within: Floats, added: Floats, m: int) -> Floats:
    """Rubin's degrees of freedom, from the variance within imputations and what the gaps add to it."""
    share = added / np.maximum(within + added, np.finfo(float).tiny)
    return (m - 1) / np.maximum(share**2, 1 / _MOST_DF)


def pool_intervals(estimates: Sequence[Estimate], scale: Scale = PLAIN) -> Estimate:
    """Rubin's rules for estimates that come with a 95% interval in place of a variance.

    Each side of the interval is pooled by itself, so that a skewed one stays skewed. Values at the very end
    of the scale, such as a c of 1, are pooled as they stand.
    There is a P, for a true value of 0, if each estimate has one.
    """
    given = np.array([(each.value, each.low, each.high) for each in estimates]).T
    if np.isnan(given[0]).any():
        return Estimate()
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = scale.forward(given)
    if (np.isfinite(scaled) != np.isfinite(given)).any():
        scale, scaled = PLAIN, given
    values, m = scaled[0], len(estimates)
    centre, has_interval = values.mean(), ~np.isnan(scaled).any(axis=0)
    if not has_interval.any():
        return Estimate(float(scale.back(centre)))
    within = np.mean(((scaled[1:] - values)[:, has_interval] / Z) ** 2, axis=1)
    added = (1 + 1 / m) * values.var(ddof=1)
    se = np.sqrt(within + added)
    df = large_sample_df(within.mean(), added, m)
    value, low, high = scale.back(centre + stdtrit(df, 0.975) * np.array([0, -se[0], se[1]])).tolist()
    p = math.nan
    if not all(math.isnan(each.p) for each in estimates):
        towards_zero = se[0] if centre > 0 else se[1]
        p = float(2 * stdtr(df, -abs(centre) / max(towards_zero, _ROUNDING)))
    return Estimate(value, low, high, p)
