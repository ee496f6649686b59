"""Seeded percentile intervals, in bounded time and memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.estimates import Estimate
from explorer.stats.followup import Floats, FollowUp
from explorer.stats.resamples import Resamples, Statistic

Progress = Callable[[int, int], object]
"""Called with the resamples done and their total. It stops the work by raising."""

ENOUGH_PATIENTS = 4000
ENOUGH_OUTCOMES = 500
"""A resample need be no larger than holds ENOUGH_PATIENTS, with this many events and as many event-free."""
_MOST_FAILURES = 0.1
_PATIENTS_A_BATCH = 25_000
"""Enough to be worth a call to numpy, and few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class Bootstrap:
    """A large cohort's resamples are smaller than it, and their spread is rescaled (m out of n)."""

    outcomes: FollowUp
    resamples: int
    seed: int

    @property
    def size(self) -> int:
        count = len(self.outcomes)
        rarer = min(self.outcomes.event_count, int(np.count_nonzero(self.outcomes.non_case)))
        return min(count, max(ENOUGH_PATIENTS, ENOUGH_OUTCOMES * count // max(rarer, 1)))

    def draw(self, statistics: Sequence[Statistic], progress: Progress | None = None) -> list[Floats]:
        """For each statistic, its rows by resamples. The resamples are the same on every call."""
        random, size = np.random.default_rng(self.seed), self.size
        by_exit, step = self.outcomes.by_exit, max(_PATIENTS_A_BATCH // size, 1)
        draws: list[list[Floats]] = [[] for _ in statistics]
        for start in range(0, self.resamples, step):
            count = min(step, self.resamples - start)
            drawn = np.sort(random.integers(len(by_exit), size=(count, size), dtype=np.int32))
            resamples = Resamples(self.outcomes, by_exit[drawn])
            for found, statistic in zip(draws, statistics, strict=True):
                found.append(np.atleast_2d(statistic(resamples)))
            if progress:
                for done in range(start + 1, start + count + 1):
                    progress(done, self.resamples)
        return [np.concatenate(found, axis=1) for found in draws]

    @property
    def _shrink(self) -> float:
        return math.sqrt(self.size / len(self.outcomes))

    def interval(self, estimate: Estimate, draws: Floats, test: bool = False) -> Estimate:
        """`estimate` with the interval of `draws` (NaN where one failed), and with `test` the P for 0."""
        usable = draws[np.isfinite(draws)]
        if len(usable) < (1 - _MOST_FAILURES) * len(draws):
            return estimate.noting(
                f"No interval: it cannot be estimated in over {_MOST_FAILURES:.0%} of resamples."
            )
        usable = (estimate.value + self._shrink * (usable - estimate.value)).round(12)
        if usable.min() == usable.max():
            return estimate.noting("No interval: every resample gives the same value.")
        beyond = min(np.count_nonzero(usable <= 0), np.count_nonzero(usable >= 0))
        p = min(2 * max(int(beyond), 1) / len(usable), 1) if test else math.nan
        low, high = np.quantile(usable, [0.025, 0.975]).tolist()
        return replace(estimate, low=low, high=high, p=p)

    def slack(self, distance: float, draws: Floats, noise: Floats) -> float:
        """How far the lower limit of an estimated distance between two curves must be moved down.

        Noise only adds to a distance, so its percentile interval never reaches a true 0. But the truth is
        at least the estimate less the `noise`: how far each resample's curve lies from the estimated one.
        """
        usable = np.isfinite(draws)
        if not usable.any():
            return 0
        percentile = distance + self._shrink * (np.quantile(draws[usable], 0.025) - distance)
        noise = np.maximum(noise, np.abs(draws - distance))[usable]
        return float(max(percentile - max(distance - self._shrink * np.quantile(noise, 0.95), 0), 0))
