"""Seeded percentile intervals, in bounded time and memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.estimates import Estimate
from explorer.stats.followup import Floats, FollowUp, Integers

Progress = Callable[[int, int], object]
"""Called with the resamples done and their total. It stops the work by raising."""

ENOUGH_PATIENTS = 4000
ENOUGH_OUTCOMES = 500
"""A resample need be no larger than holds ENOUGH_PATIENTS, with this many events and as many event-free."""
_MOST_FAILURES = 0.1


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """A large cohort's resamples are smaller than it, and their spread is rescaled (m out of n)."""

    outcomes: FollowUp
    resamples: int
    seed: int

    @property
    def size(self) -> int:
        count = len(self.outcomes)
        rarer = min(self.outcomes.event_count, int(np.count_nonzero(self.outcomes.event_free)))
        return min(count, max(ENOUGH_PATIENTS, ENOUGH_OUTCOMES * count // max(rarer, 1)))

    def samples(self, progress: Progress | None = None) -> Iterator[Integers]:
        """The patients of each resample, in order of time. The same on every call."""
        random = np.random.default_rng(self.seed)
        by_time, size = np.argsort(self.outcomes.slot, kind="stable"), self.size
        for done in range(1, self.resamples + 1):
            yield by_time[np.sort(random.integers(len(by_time), size=size))]
            if progress:
                progress(done, self.resamples)

    def interval(self, estimate: Estimate, draws: Floats, test: bool = False) -> Estimate:
        """`estimate` with the interval of `draws` (NaN where one failed), and with `test` the P for 0."""
        if math.isnan(estimate.value) or not len(draws):
            return estimate
        usable = draws[np.isfinite(draws)]
        if len(usable) < max((1 - _MOST_FAILURES) * len(draws), 2) or len(self.outcomes) < 2:
            lost = f"{len(draws) - len(usable)} of {len(draws)} resamples could not be analysed"
            return estimate.noting(f"No interval: {lost}.")
        shrink = math.sqrt(self.size / len(self.outcomes))
        usable = (estimate.value + shrink * (usable - estimate.value)).round(12)
        low, high = np.quantile(usable, [0.025, 0.975]).tolist()
        beyond = min(np.count_nonzero(usable <= 0), np.count_nonzero(usable >= 0))
        p = min(2 * max(int(beyond), 1) / len(usable), 1) if test else math.nan
        return replace(estimate, low=low, high=high, p=p)
