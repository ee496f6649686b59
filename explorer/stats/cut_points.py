"""The best cut-point of a covariate, by maximally selected log-rank statistics (Hothorn and Lausen 2003).

Each patient has a log-rank score: their event less the cumulative hazard at their time. A cut's
statistic is the standardised sum of the scores on one side of it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.stats.bootstrap import Progress
from explorer.stats.estimates import NotEstimable, require_events
from explorer.stats.followup import Floats, FollowUp, Integers

SMALLEST_SIDE = 0.1
"""A cut leaves at least this share of the patients on each side."""
_NEVER = 1e-9
"""If any shuffle is less likely than this to match the data, none is made. A large cohort is then quick."""
_CELLS = 500_000
"""Permutations are drawn in batches of this many numbers."""


class CutSearch(NamedTuple):
    cuts: Floats
    """Each value v that was tried, as "at most v" against "above v"."""
    below: Integers
    """The number of patients at or below each."""
    z: Floats
    """Positive where those above the cut do worse."""

    @property
    def best(self) -> int:
        return int(np.abs(self.z).round(10).argmax())

    @property
    def cut(self) -> float:
        return float(self.cuts[self.best])


def log_rank_scores(outcomes: FollowUp) -> Floats:
    """Scaled to a variance of 1. Higher is worse."""
    require_events(outcomes)
    scores = outcomes.event - (outcomes.events / outcomes.at_risk).cumsum()[outcomes.slot]
    if np.ptp(scores) < 1e-12:
        raise NotEstimable("The outcomes do not differ between patients.")
    return scores / scores.std(ddof=1)


def search_cuts(scores: Floats, x: Floats, smallest: float = SMALLEST_SIDE) -> CutSearch:
    order, count = np.argsort(x), len(x)
    below = np.flatnonzero(np.diff(x[order])) + 1
    below = below[np.minimum(below, count - below) >= smallest * count - 1e-9]
    if not len(below):
        raise NotEstimable(f"No cut-point leaves {SMALLEST_SIDE:.0%} of the patients on each side.")
    return CutSearch(x[order[below - 1]], below, -scores[order].cumsum()[below - 1] / _spread(below, count))


def corrected_p(
    scores: Floats,
    searches: Sequence[CutSearch],
    permutations: int,
    seed: int,
    progress: Progress | None = None,
) -> Floats:
    """For each search, how often shuffled outcomes give as good a best cut. One shuffle serves them all."""
    if searches and all(permutations * _chance_at_most(scores, each) < _NEVER for each in searches):
        return np.full(len(searches), 1 / (permutations + 1))
    random, count = np.random.default_rng(seed), len(scores)
    beaten, batch = np.zeros(len(searches)), max(_CELLS // count, 1)
    for done in range(0, permutations if searches else 0, batch):
        shuffled = np.tile(scores, (min(batch, permutations - done), 1))
        sums = np.abs(random.permuted(shuffled, axis=1, out=shuffled).cumsum(axis=1))
        for at, search in enumerate(searches):
            best = (sums[:, search.below - 1] / _spread(search.below, count)).max(axis=1)
            beaten[at] += np.count_nonzero(best >= abs(search.z[search.best]) - 1e-9)
        if progress:
            progress(done + len(shuffled), permutations)
    return (beaten + 1) / (permutations + 1)


def _chance_at_most(scores: Floats, search: CutSearch) -> float:
    """Hoeffding's (1963) bound, summed over the cuts, on the chance that a shuffle gives as good a cut."""
    return float(2 * len(search.cuts) * np.exp(-((search.z[search.best] / np.ptp(scores)) ** 2)))


def _spread(below: Integers, count: int) -> Floats:
    return np.sqrt(below * (count - below) / count)
