"""Follow-up times and events, indexed once for all the estimators that count them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.intp]

NOISE = float(np.sqrt(np.finfo(float).eps))
"""Times closer than this, in years or as a share of the mean time, are tied, as in R's `survival`."""


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Patients stay in the order given. Build one with `follow_up`."""

    times: Floats
    """The distinct times, increasing."""
    slot: Integers
    """Each patient's position in `times`."""
    event: Flags
    horizon: float | None = None
    """Where follow-up has been censored, if anywhere."""

    def __len__(self) -> int:
        return len(self.slot)

    @cached_property
    def time(self) -> Floats:
        return self.times[self.slot]

    @cached_property
    def leaving(self) -> Integers:
        """At each of `times`, the patients whose follow-up ends, with or without the event."""
        return np.bincount(self.slot, minlength=len(self.times))

    @cached_property
    def events(self) -> Integers:
        return np.bincount(self.slot[self.event], minlength=len(self.times))

    @cached_property
    def at_risk(self) -> Integers:
        return sum_onwards(self.leaving)

    @cached_property
    def event_count(self) -> int:
        return int(np.count_nonzero(self.event))

    @cached_property
    def survival(self) -> Floats:
        """The Kaplan-Meier estimate at each of `times`."""
        return (1 - self.events / self.at_risk).cumprod()

    @property
    def risk(self) -> float:
        """1 - Kaplan-Meier at the horizon, or at the last follow-up if that is earlier."""
        return 1 - float(self.survival[-1]) if len(self) else 0.0

    @property
    def reaches_horizon(self) -> bool:
        return len(self) > 0 and self.times[-1] == self.horizon

    @property
    def risk_is_known(self) -> bool:
        """Whether `risk` is the risk at the horizon: someone got there, or no one was left to."""
        return self.reaches_horizon or self.risk == 1

    @cached_property
    def event_free(self) -> Flags:
        """Followed to the horizon without the event."""
        return (self.time == self.horizon) & ~self.event

    @cached_property
    def uncensored(self) -> Floats:
        """The chance of being uncensored just before each of `times`. At a tie, events come first."""
        exposed = (self.at_risk - self.events)[:-1]
        return np.concatenate([[1.0], (self.at_risk[1:] / exposed).cumprod()])

    @cached_property
    def weights(self) -> Floats:
        """Inverse probability of censoring weights: 0 for a patient censored before the horizon."""
        return (self.event | self.event_free) / self.uncensored[self.slot]

    def censoring_influence(self, contributions: Floats) -> Floats:
        """Each patient's influence, through the estimated `weights`, on a sum of weighted terms."""
        later = sum_onwards(np.bincount(self.slot, contributions, len(self.times)))
        share = np.append(later[1:], 0) / self.at_risk
        expected = (share * (self.leaving - self.events) / self.at_risk).cumsum()
        return ~self.event * share[self.slot] - expected[self.slot]

    def take(self, patients: Flags | Integers) -> "FollowUp":
        """Some of the patients, by mask or by position. Positions may repeat."""
        slot = self.slot[patients]
        if 20 * len(slot) < len(self.times):
            used, slot = np.unique(slot, return_inverse=True)
            return FollowUp(self.times[used], slot, self.event[patients], self.horizon)
        present = np.zeros(len(self.times), bool)
        present[slot] = True
        return FollowUp(self.times[present], (present.cumsum() - 1)[slot], self.event[patients], self.horizon)


def follow_up(time: ArrayLike, event: ArrayLike, horizon: float | None = None) -> FollowUp:
    """Index the times, after censoring them at `horizon`. Only an `event` of 1 or True is an event."""
    time, happened = np.asarray(time, float), np.asarray(event) == 1
    if horizon is not None:
        noise = NOISE * max(horizon, 1)
        happened &= time <= horizon + noise
        time = np.where(time >= horizon - noise, horizon, time)
    times, slot = np.unique(time, return_inverse=True)
    if len(times) > 1:
        distinct = np.concatenate([[True], np.diff(times) > NOISE * max(times.mean(), 1)])
        times, slot = times[distinct], (distinct.cumsum() - 1)[slot]
    return FollowUp(times, slot, happened, horizon)


def sum_onwards(values: NDArray[Any]) -> NDArray[Any]:
    """Each value plus all that follow it."""
    return values[::-1].cumsum()[::-1]
