"""Tests for describing a cohort: differences between groups, and pairwise correlations.

scipy.stats takes a while to import, so each function imports it when it is first needed.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Floats, Integers


class Association(NamedTuple):
    test: str
    p: float


class Correlation(NamedTuple):
    r: float
    p: float
    patients: int


def compare_counts(counts: Integers) -> Association:
    """Pearson's χ², without continuity correction; for a 2 by 2 table expecting under 5, Fisher's test."""
    from scipy import stats

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        raise NotEstimable("It does not vary, or there is one group.")
    pearsons = stats.chi2_contingency(counts, correction=False)
    if pearsons.expected_freq.min() >= 5:
        return Association("χ²", float(pearsons.pvalue))
    if counts.shape == (2, 2):
        return Association("Fisher's exact", float(stats.fisher_exact(counts).pvalue))
    return Association("χ² (approximate: small counts)", float(pearsons.pvalue))


def compare_numbers(values: Floats, group: Integers) -> Association:
    """The Kruskal-Wallis test, corrected for ties. With two groups it is Mann-Whitney's."""
    from scipy import stats

    samples = [values[group == each] for each in np.flatnonzero(np.bincount(group))]
    if len(samples) < 2 or not np.ptp(values):
        raise NotEstimable("It does not vary, or there is one group.")
    test = "Mann-Whitney" if len(samples) == 2 else "Kruskal-Wallis"
    return Association(test, float(stats.kruskal(*samples).pvalue))


def pearson(x: Floats, y: Floats) -> Correlation:
    """Among the patients with both values. NaN if either does not vary among three or more of them."""
    from scipy import stats

    both = ~(np.isnan(x) | np.isnan(y))
    x, y = x[both], y[both]
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return Correlation(math.nan, math.nan, len(x))
    found = stats.pearsonr(x - x.mean(), y - y.mean())
    return Correlation(float(found.statistic), float(found.pvalue), len(x))
