"""Tests for describing a cohort: differences between groups, and pairwise correlations."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, gammaln

from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Floats, Integers
from explorer.stats.logrank import ChiSquare


class Association(NamedTuple):
    test: str
    p: float


class Correlation(NamedTuple):
    r: float
    p: float
    patients: int


def compare_counts(counts: Integers) -> Association:
    """Pearson's χ², without continuity correction; for a 2 by 2 table expecting under 5, Fisher's test."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        raise NotEstimable("It does not vary, or there is one group.")
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    sparse = expected.min() < 5
    if sparse and counts.shape == (2, 2):
        return Association("Fisher's exact", _fisher(counts))
    statistic = float(((counts - expected) ** 2 / expected).sum())
    p = ChiSquare(statistic, (counts.shape[0] - 1) * (counts.shape[1] - 1)).p
    return Association("χ² (approximate: small counts)" if sparse else "χ²", p)


def _fisher(counts: Integers) -> float:
    (top, bottom), left = counts.sum(axis=1), counts[:, 0].sum()
    corner = np.arange(max(0, left - bottom), min(top, left) + 1)
    cells = np.array([corner, top - corner, left - corner, bottom - left + corner])
    log_chance = -gammaln(cells + 1).sum(axis=0)
    chance = np.exp(log_chance - log_chance.max())
    return float(chance[chance <= chance[counts[0, 0] - corner[0]] * (1 + 1e-7)].sum() / chance.sum())


def compare_numbers(values: Floats, group: Integers) -> Association:
    """The Kruskal-Wallis test, corrected for ties. With two groups it is Mann-Whitney's."""
    _, rank, ties = np.unique(values, return_inverse=True, return_counts=True)
    sizes = np.bincount(group)
    if len(ties) < 2 or np.count_nonzero(sizes) < 2:
        raise NotEstimable("It does not vary, or there is one group.")
    centred = (ties.cumsum() - ties / 2 - len(values) / 2)[rank]
    between = (np.bincount(group, centred)[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    result = ChiSquare(float(between / centred.var(ddof=1)), int(np.count_nonzero(sizes)) - 1)
    return Association("Mann-Whitney" if result.df == 1 else "Kruskal-Wallis", result.p)


def pearson(x: Floats, y: Floats) -> Correlation:
    """Among the patients with both values. NaN if either does not vary among three or more of them."""
    known = ~(np.isnan(x) | np.isnan(y))
    if not known.all():
        x, y = x[known], y[known]
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return Correlation(math.nan, math.nan, len(x))
    x, y = x - x.mean(), y - y.mean()
    r = float(np.clip(x @ y / math.sqrt((x @ x) * (y @ y)), -1, 1))
    return Correlation(r, float(betainc((len(x) - 2) / 2, 0.5, 1 - r * r)), len(x))
