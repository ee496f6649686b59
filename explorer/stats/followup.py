"""Follow-up times and events, indexed once for all the estimators that count them.

This is the one home of the rules for tied times: times within `tolerance` of each other are equal, and at
one time events come before competing events, and those before censorings.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.intp]

NOISE = float(np.sqrt(np.finfo(float).eps))
"""The relative size of floating-point noise, as in R's `survival`."""


def tolerance(time: ArrayLike) -> Floats:
    """How far, in years, another time may lie from `time` and still be tied with it."""
    return NOISE * np.maximum(time, 1.0)


@dataclass(frozen=True, eq=False)
class FollowUp:
    """What became of some patients, who stay in the order given. Build one with `follow_up`."""

    times: Floats
    """The distinct times, increasing."""
    slot: Integers
    """Each patient's position in `times`."""
    event: Flags
    competing: Flags
    """Met a competing event that is counted as one. Where they are censored instead, no one did."""
    horizon: float | None = None
    """Where follow-up has been censored, if anywhere."""
    has_time: bool = True
    """False for a binary outcome: see `binary_outcomes`."""

    def __len__(self) -> int:
        return len(self.slot)

    @cached_property
    def time(self) -> Floats:
        return self.times[self.slot]

    @cached_property
    def has_competing(self) -> bool:
        return bool(self.competing.any())

    @cached_property
    def ended(self) -> Flags:
        """Had the event or a competing one, and so was not censored."""
        return self.event | self.competing

    @cached_property
    def cause(self) -> Integers:
        """0 for censored, 1 for the event and 2 for a competing event."""
        return self.event + 2 * self.competing

    @cached_property
    def exit_order(self) -> Integers:
        """When each patient leaves: an even number for an event, and the next odd one for the others."""
        return 2 * self.slot + ~self.event

    @cached_property
    def by_exit(self) -> Integers:
        """The patients by time, and at one time events, then competing events, then censorings."""
        return np.argsort(3 * self.slot + ~self.event + ~self.ended, kind="stable")

    @cached_property
    def leaving(self) -> Integers:
        """At each of `times`, the patients whose follow-up ends, with or without the event."""
        return np.bincount(self.slot, minlength=len(self.times))

    @cached_property
    def events(self) -> Integers:
        return np.bincount(self.slot[self.event], minlength=len(self.times))

    @cached_property
    def endings(self) -> Integers:
        """At each of `times`, the events of either kind."""
        if not self.has_competing:
            return self.events
        return np.bincount(self.slot[self.ended], minlength=len(self.times))

    @cached_property
    def at_risk(self) -> Integers:
        return sum_onwards(self.leaving)

    @cached_property
    def event_count(self) -> int:
        return int(np.count_nonzero(self.event))

    @cached_property
    def survival(self) -> Floats:
        """The Kaplan-Meier estimate at each of `times`, with any competing events censored."""
        return (1 - self.events / self.at_risk).cumprod()

    @cached_property
    def risk(self) -> float:
        """The observed risk at the horizon, or at the last follow-up if that is earlier.

        It is the Aalen-Johansen incidence, which without competing events is 1 - Kaplan-Meier.
        """
        return cumulative_risk(self.events, self.endings, self.at_risk)

    @property
    def reaches_horizon(self) -> bool:
        return len(self) > 0 and self.times[-1] == self.horizon

    @property
    def risk_is_known(self) -> bool:
        """Whether `risk` is the risk at the horizon: someone got there, or no one was left to."""
        return self.reaches_horizon or (len(self) > 0 and self.endings[-1] == self.at_risk[-1])

    @cached_property
    def event_free(self) -> Flags:
        """Followed to the horizon without an event of either kind."""
        return (self.time == self.horizon) & ~self.ended

    @cached_property
    def non_case(self) -> Flags:
        """Known not to have had the event by the horizon."""
        return self.event_free | self.competing

    @cached_property
    def uncensored(self) -> Floats:
        """The chance of being uncensored just before each of `times`."""
        exposed = (self.at_risk - self.endings)[:-1]
        return np.concatenate([[1.0], (self.at_risk[1:] / exposed).cumprod()])

    @cached_property
    def weights(self) -> Floats:
        """Inverse probability of censoring weights: 0 for a patient censored before the horizon."""
        return (self.event | self.non_case) / self.uncensored[self.slot]

    def censoring_influence(self, contributions: Floats) -> Floats:
        """Each patient's influence, through the estimated `weights`, on a sum of weighted terms."""
        later = sum_onwards(np.bincount(self.slot, contributions, len(self.times)))
        share = np.append(later[1:], 0) / self.at_risk
        expected = (share * (self.leaving - self.endings) / self.at_risk).cumsum()
        return ~self.ended * share[self.slot] - expected[self.slot]

    def take(self, patients: Flags | Integers) -> "FollowUp":
        """Some of the patients, by mask or by position. Positions may repeat."""
        slot = self.slot[patients]
        if 20 * len(slot) < len(self.times):
            used, slot = np.unique(slot, return_inverse=True)
            times = self.times[used]
        else:
            present = np.zeros(len(self.times), bool)
            present[slot] = True
            times, slot = self.times[present], (present.cumsum() - 1)[slot]
        return FollowUp(
            times, slot, self.event[patients], self.competing[patients], self.horizon, self.has_time
        )


def follow_up(
    time: ArrayLike, event: ArrayLike, horizon: float | None = None, count_competing: bool = False
) -> FollowUp:
    """Index follow-up times, after censoring them at a horizon.

    Parameters
    ----------
    time
        In years.
    event
        1 or True for the event, 2 for a competing event, and 0 for censored.
    horizon
        A patient followed exactly to it without an event is event-free. None keeps all follow-up.
    count_competing
        Whether a competing event rules the event out, or (False) is taken as a censoring.

    Returns
    -------
    FollowUp
    """
    time, cause = np.asarray(time, float), np.asarray(event)
    if horizon is not None:
        cause = np.where(time <= horizon + tolerance(horizon), cause, 0)
        time = np.where(time >= horizon - tolerance(horizon), horizon, time)
    times, slot = np.unique(time, return_inverse=True)
    if len(times) > 1:
        distinct = np.concatenate([[True], np.diff(times) > tolerance(times.mean())])
        times, slot = times[distinct], (distinct.cumsum() - 1)[slot]
    return FollowUp(times, slot, cause == 1, (cause == 2) & count_competing, horizon)


def binary_outcomes(event: ArrayLike) -> FollowUp:
    """An outcome with no follow-up, as if everyone were seen once, at the horizon.

    No one is then censored, so each estimator that allows for censoring gives its ordinary binary form.
    """
    had_event = np.asarray(event) == 1
    count = len(had_event)
    return FollowUp(
        np.ones(1), np.zeros(count, np.intp), had_event, np.zeros(count, bool), 1.0, has_time=False
    )


def cumulative_risk(events: Integers, endings: Integers, at_risk: Integers) -> float:
    """The last value of the Aalen-Johansen incidence, from the counts at each time."""
    if not len(at_risk):
        return 0.0
    exposed = np.maximum(at_risk, 1)
    unharmed = (1 - endings / exposed).cumprod()
    if np.array_equal(events, endings):
        return 1 - float(unharmed[-1])
    return float(np.concatenate([[1.0], unharmed[:-1]]) @ (events / exposed))


def sum_onwards(values: NDArray[Any]) -> NDArray[Any]:
    """Each value plus all that follow it, along the last axis."""
    return values[..., ::-1].cumsum(axis=-1)[..., ::-1]
