"""Who is at risk at each event time: the running sums behind a Cox fit, in linear time and memory.

Arrays over patients are in `order` (earliest first) along their last axis.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.followup import Floats, follow_up


class RiskSets:
    def __init__(self, time: ArrayLike, event: ArrayLike) -> None:
        outcomes = follow_up(time, event)
        self.order = np.argsort(outcomes.slot, kind="stable")
        self.time, self.event = outcomes.time[self.order], outcomes.event[self.order]
        self.failed = np.flatnonzero(self.event)
        """The position of each patient with the event."""
        new = np.diff(self.time[self.failed], prepend=-np.inf) > 0
        self.first = np.flatnonzero(new)
        """Where each event time's patients begin, within `failed`."""
        self.times = self.time[self.failed[self.first]]
        self.slot = np.cumsum(new) - 1
        """Each event's position in `times`."""
        self.deaths = np.diff(self.first, append=len(self.failed))
        self.share = (np.arange(len(self.failed)) - self.first[self.slot]) / self.deaths[self.slot]
        """Efron's rule: the share of its tied events that have left the risk set before each event."""
        self.starts = np.searchsorted(self.time, self.times)
        self._spans = np.diff(self.starts, prepend=0, append=len(self.time))

    def at_risk(self, values: Floats) -> Floats:
        """For each event time, the sum of `values` over the patients at risk."""
        return np.cumsum(np.add.reduceat(values, self.starts, axis=-1)[..., ::-1], axis=-1)[..., ::-1]

    def while_at_risk(self, values: Floats) -> Floats:
        """For each patient, the sum of `values` over the event times at which they were at risk."""
        running = np.zeros((*values.shape[:-1], len(self.times) + 1))
        np.cumsum(values, axis=-1, out=running[..., 1:])
        return np.repeat(running, self._spans, axis=-1)

    def by_time(self, values: Floats) -> Floats:
        """For each event time, the sum of `values`, which has one entry an event."""
        return np.add.reduceat(values, self.first, axis=-1)

    def shares(self, x: Floats, risk: Floats) -> "Shares":
        """Each event's risk set under Efron's rule. `x` has a row for each covariate."""

        def total(values: Floats) -> Floats:
            sums = self.at_risk(values)
            if len(self.times) == len(self.failed):
                return sums
            tied = self.by_time(values.take(self.failed, axis=-1))
            return sums.take(self.slot, axis=-1) - self.share * tied.take(self.slot, axis=-1)

        hazard = 1 / total(risk)
        return Shares(hazard, total(x * risk) * hazard)

    def exposure(self, values: Floats) -> Floats:
        """For each patient, the sum of `values` (one an event) over the risk sets that they were in."""
        summed = self.while_at_risk(self.by_time(values))
        if len(self.times) < len(self.failed):
            summed[..., self.failed] -= self.by_time(values * self.share).take(self.slot, axis=-1)
        return summed


class Shares(NamedTuple):
    hazard: Floats
    """What each event adds to the cumulative hazard."""
    means: Floats
    """The covariates' risk-weighted means among those at risk at each event."""
