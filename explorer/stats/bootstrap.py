"""Seeded percentile intervals, in bounded time and memory."""

import math
from collections.abc import Callable, Iterator, Sequence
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

    @property
    def _shrink(self) -> float:
        return math.sqrt(self.size / len(self.outcomes))

    def interval(
        self, estimate: Estimate, draws: Floats, test: bool = False, slack: Sequence[float] = (0, 0)
    ) -> Estimate:
        """`estimate` with the interval of `draws` (NaN where one failed), and with `test` the P for 0.

        `slack` moves the lower limit down and the upper limit up, and the P follows.
        """
        usable = draws[np.isfinite(draws)]
        if len(usable) < (1 - _MOST_FAILURES) * len(draws):
            return estimate.noting(
                f"No interval: it cannot be estimated in over {_MOST_FAILURES:.0%} of resamples."
            )
        usable = estimate.value + self._shrink * (usable - estimate.value)
        lower, upper = (usable - slack[0]).round(12), (usable + slack[1]).round(12)
        if lower.min() == upper.max():
            return estimate.noting("No interval: every resample gives the same value.")
        beyond = min(np.count_nonzero(lower <= 0), np.count_nonzero(upper >= 0))
        p = min(2 * max(int(beyond), 1) / len(usable), 1) if test else math.nan
        return replace(
            estimate, low=float(np.quantile(lower, 0.025)), high=float(np.quantile(upper, 0.975)), p=p
        )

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
