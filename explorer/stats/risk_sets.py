"""Who is at risk at each event time: the running sums behind a Cox fit, in linear time and memory.

Arrays over patients are in `order` (earliest first) along their last axis. After `resampled`, the axis
before it has a row for each resample.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.followup import Floats, Integers, follow_up, tolerance


class Shares(NamedTuple):
    hazard: Floats
    """What each event adds to the cumulative hazard."""
    means: Floats
    """The covariates' risk-weighted means among those at risk at each event."""


class RiskSets:
    """The risk sets of right-censored outcomes, with Efron's rule for ties. Only an `event` of 1 counts."""

    def __init__(self, time: ArrayLike, event: ArrayLike) -> None:
        outcomes = follow_up(time, event)
        self.order = np.argsort(2 * outcomes.slot + ~outcomes.event, kind="stable")
        self.time, self.event = outcomes.time[self.order], outcomes.event[self.order]
        self.competing = np.asarray(event)[self.order] == 2
        self.failed = np.flatnonzero(self.event)
        """The position of each patient with the event."""
        new = np.diff(self.time[self.failed], prepend=-np.inf) > 0
        self.first = np.flatnonzero(new)
        """Where each event time's patients begin, within `failed`."""
        self.starts = self.failed[self.first]
        """Where they begin among all the patients."""
        self.times = self.time[self.starts]
        self.slot = np.cumsum(new) - 1
        """The position in `times` of each of `failed`."""
        self.deaths = np.diff(self.first, append=len(self.failed))
        self.share = (np.arange(len(self.failed)) - self.first[self.slot]) / self.deaths[self.slot]
        """Efron's rule: the share of its tied events that have left the risk set before each event."""
        self.counts: Floats | None = None
        """How often each resample holds each patient."""
        self.real: Floats | float = 1.0
        """0 for the places that pad a resample with fewer events than another."""
        self._event_slot = self.slot
        self._has_ties = len(self.times) < len(self.failed)
        self._times_passed = np.searchsorted(self.starts, np.arange(len(self.time)), side="right")

    def resampled(self, counts: Floats) -> Self:
        """The risk sets of several resamples. A patient drawn twice is two patients, tied in time."""
        drawn = copy(self)
        deaths = np.add.reduceat(counts[:, self.failed], self.first, axis=1).astype(np.intp)
        totals, deaths = deaths.sum(axis=1), deaths.ravel()
        slots = np.repeat(np.arange(len(deaths)), deaths)
        real = np.arange(max(totals.max(), 1)) < totals[:, None]
        drawn.counts, drawn.real, drawn._has_ties = counts, real.astype(float), True
        drawn._event_slot, drawn.share = np.zeros(real.shape, np.intp), np.zeros(real.shape)
        drawn._event_slot[real] = slots
        drawn.share[real] = (np.arange(len(slots)) - (np.cumsum(deaths) - deaths)[slots]) / deaths[slots]
        return drawn

    def carried(self, values: Floats) -> Floats | None:
        """For each event time, the sum of `values` over patients kept at risk past their own time."""
        return None

    def while_at_risk(self, values: Floats) -> Floats:
        """For each patient, the sum of `values` over the event times at which they were at risk."""
        running = np.zeros((*values.shape[:-1], len(self.times) + 1))
        np.cumsum(values, axis=-1, out=running[..., 1:])
        return running.take(self._times_passed, axis=-1)

    def by_time(self, values: Floats) -> Floats:
        """For each event time, the sum of `values`, which has one entry an event."""
        if self.counts is None:
            return np.add.reduceat(values, self.first, axis=-1) if self._has_ties else values
        size = len(self.counts) * len(self.times)
        summed = np.bincount(self._event_slot.ravel(), values.ravel(), size).astype(float, copy=False)
        return summed.reshape(len(self.counts), -1)

    def totals(self, values: Floats) -> Floats:
        """For each event, the sum of `values` over its risk set."""
        count = len(self.time)
        from_end = np.zeros((*values.shape[:-1], count + 1))
        np.cumsum(values[..., ::-1], axis=-1, out=from_end[..., 1:])
        followed = from_end.take(count - self.starts, axis=-1)
        carried = self.carried(values)
        at_risk = followed if carried is None else followed + carried
        if not self._has_ties:
            return at_risk
        tied = followed - from_end.take(count - self.starts - self.deaths, axis=-1)
        return self._for_each_event(at_risk) - self.share * self._for_each_event(tied)

    def hazard(self, risk: Floats) -> Floats:
        """What each event adds to the cumulative hazard of a patient whose relative `risk` is 1."""
        return self.real / (self.totals(risk) + (1 - self.real))

    def shares(self, x: Floats, risk: Floats) -> Shares:
        """Each event's risk set. `x` has a row for each covariate."""
        hazard = self.hazard(risk)
        return Shares(hazard, self.totals(x * risk) * hazard)

    def exposure(self, values: Floats) -> Floats:
        """For each patient, the sum of `values` (one an event) over the risk sets that they were in."""
        summed = self.while_at_risk(self.by_time(values))
        if self._has_ties:
            summed[..., self.failed] -= self.by_time(values * self.share).take(self.slot, axis=-1)
        return summed

    def steps_until(self, times: Floats) -> Integers:
        """How many event times have passed by each of `times`."""
        return np.searchsorted(self.times, times + tolerance(times), side="right")

    def _for_each_event(self, values: Floats) -> Floats:
        if self.counts is not None:
            values = values.reshape(*values.shape[:-2], values.shape[-2] * values.shape[-1])
        return values.take(self._event_slot, axis=-1)


class StratifiedSets:
    """Risk sets that never cross strata. Patients are in `order`: by stratum, and then by time.

    Parameters
    ----------
    stratum
        Each patient's, from 0 to `count` - 1.
    kind
        The risk sets of one stratum.
    """

    def __init__(
        self, time: Floats, event: ArrayLike, stratum: Integers, count: int, kind: type[RiskSets] = RiskSets
    ) -> None:
        members = [np.flatnonzero(stratum == each) for each in range(count)]
        self.parts = [kind(time[own], np.asarray(event)[own]) for own in members]
        ends = np.cumsum([len(own) for own in members]).tolist()
        self.slices = [slice(end - len(own), end) for own, end in zip(members, ends, strict=True)]
        self.order = np.concatenate([own[part.order] for own, part in zip(members, self.parts, strict=True)])
        self.time = time[self.order]
        self.event = np.concatenate([part.event for part in self.parts])
        self.failed = np.flatnonzero(self.event)
        self.times = np.unique(self.time[self.failed])
        self.counts: Floats | None = None
        self.real: Floats | float = 1.0
        self._with_events = [
            pair for pair in zip(self.parts, self.slices, strict=True) if len(pair[0].failed)
        ]

    def resampled(self, counts: Floats) -> Self:
        drawn = copy(self)
        drawn._with_events = [(part.resampled(counts[:, own]), own) for part, own in self._with_events]
        drawn.counts, drawn.real = counts, np.hstack([part.real for part, _ in drawn._with_events])
        return drawn

    def shares(self, x: Floats, risk: Floats) -> Shares:
        each = [part.shares(x[..., own], risk[..., own]) for part, own in self._with_events]
        return Shares(*(np.concatenate(arrays, axis=-1) for arrays in zip(*each, strict=True)))

    def exposure(self, values: Floats) -> Floats:
        summed, start = np.zeros((*values.shape[:-1], len(self.time))), 0
        for part, own in self._with_events:
            stop = start + part.share.shape[-1]
            summed[..., own], start = part.exposure(values[..., start:stop]), stop
        return summed


Sets = RiskSets | StratifiedSets
