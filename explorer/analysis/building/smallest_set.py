"""The fewest risk factors whose Cox model stays close to Kaplan-Meier, each year from the second.

Every subset is judged on the same categories of patient, drawn from all the factors: everyone, those
with and without each factor, each count of factors, and each combination. Judged only on categories
of its own, any single factor would pass.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.stats.distinct import distinct
from explorer.stats.followup import Flags, Floats

SMALLEST_CATEGORY = 30, 0.05
"""In patients, and as a share of the cohort. Kaplan-Meier is too rough a guide in a smaller one."""
FEWEST_AT_RISK = 10
_EVERY_SUBSET = 8
"""With more factors than this, only the strongest one, two, three... are tried."""
_LAST_YEAR = 50


class Trial(NamedTuple):
    fitted: Fitted
    gap: float
    """The largest difference between predicted and Kaplan-Meier survival. NaN if nothing can be compared."""


def judged_years(sample: Sample) -> Floats:
    return np.arange(2.0, min(math.floor(sample.outcomes.times[-1] + 1e-9), _LAST_YEAR) + 1)


def observed(sample: Sample, members: Flags, years: Floats) -> Floats:
    """Kaplan-Meier at `years`; NaN once fewer than FEWEST_AT_RISK are followed, or a tenth of the members."""
    outcomes = sample.outcomes.take(members)
    at_risk = np.append(outcomes.at_risk, 0)[np.searchsorted(outcomes.times, years - 1e-9)]
    survival = np.r_[1, outcomes.survival][np.searchsorted(outcomes.times, years + 1e-9)]
    return np.where(at_risk >= max(FEWEST_AT_RISK, len(outcomes) / 10), survival, np.nan)


def predicted(fitted: Fitted, index: Floats, years: Floats) -> Floats:
    """Survival, by patient and year."""
    return np.exp(-np.outer(np.exp(index), fitted.cox.baseline(years).hazard))


class _Categories:
    """Each is a set of profiles, so that a prediction is made once a profile and not once a patient."""

    def __init__(self, full: Fitted) -> None:
        sample, design = full.sample, full.design
        first, profile = distinct(list(design.T), len(sample))
        has, sizes = design[first] > 0, np.bincount(profile)
        counts = has.sum(axis=1)
        smallest = max(SMALLEST_CATEGORY[0], SMALLEST_CATEGORY[1] * len(sample))
        singly = np.flatnonzero(sizes >= smallest)[:, None] == np.arange(len(first))
        by_factor = np.vstack([has.T, ~has.T])
        others = np.vstack([counts >= 0, np.unique(counts)[:, None] == counts, singly])
        # A factor's own patients count however small their share, or no rare factor could ever be kept.
        sets = np.vstack(
            [by_factor[by_factor @ sizes >= SMALLEST_CATEGORY[0]], others[others @ sizes >= smallest]]
        )
        self.profiles, self.years = sample.take(first), judged_years(sample)
        self.weights = sets * sizes / (sets @ sizes)[:, None]
        self.observed = np.array([observed(sample, members[profile], self.years) for members in sets])

    def gap(self, fitted: Fitted) -> float:
        if not np.all(fitted.fit.coefficients > 0) or np.isnan(self.observed).all():
            return math.nan
        expected = self.weights @ predicted(fitted, fitted.index(self.profiles), self.years)
        return float(np.nanmax(np.abs(expected - self.observed)))


def smallest_set(full: Fitted, tolerance: float) -> list[Trial]:
    """The closest subset of each size, up to the first within `tolerance`, or else up to `full`."""
    if not full.effects:
        return [Trial(full, math.nan)]
    categories, trials = _Categories(full), []
    for size in range(1, len(full.effects)):
        fits = (_refit(full, kept) for kept in _subsets(full, size))
        tried = (Trial(fitted, categories.gap(fitted)) for fitted in fits)
        trials.append(min(tried, key=lambda trial: np.nan_to_num(trial.gap, nan=np.inf)))
        if trials[-1].gap <= tolerance:
            return trials
    return [*trials, Trial(full, categories.gap(full))]


def _subsets(full: Fitted, size: int) -> Iterable[Sequence[int]]:
    """The positions of the factors to try. Each factor is one column of the design."""
    if len(full.effects) <= _EVERY_SUBSET:
        return combinations(range(len(full.effects)), size)
    strongest = np.argsort(-np.abs(full.fit.coefficients / full.fit.se))[:size]
    return [sorted(strongest)]


def _refit(full: Fitted, positions: Sequence[int]) -> Fitted:
    """The fit on some of the factors, started from where the full fit's covariance says it will end."""
    kept = np.isin(np.arange(len(full.effects)), positions)
    coefficients, covariance = full.fit.coefficients, full.fit.covariance
    pull = np.linalg.solve(covariance[np.ix_(~kept, ~kept)], coefficients[~kept])
    start = coefficients[kept] - covariance[np.ix_(kept, ~kept)] @ pull
    design = full.design[:, kept]
    effects = [full.effects[at] for at in positions]
    return Fitted(full.sample, effects, design, full.sample.fit(design, start=start))
