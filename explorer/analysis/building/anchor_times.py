"""The times at which a fitted curve is stored.

A model file is meant to be passed on, and a step at each event would let a reader work out single
patients' times. So a curve starts from whole years, and a stretch is split wherever the fit departs from
the straight line between its ends, as long as no short piece is left with only a few events.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from explorer.analysis.building.sample import Sample
from explorer.cohorts.cohort import DAYS_A_YEAR
from explorer.cohorts.privacy import SMALLEST_GROUP
from explorer.errors import InputError
from explorer.stats.followup import Floats, tolerance

_LONGEST = 200
_LANDMARKS = np.array([1, 3, 7, 14, 30, 60, 90]) / DAYS_A_YEAR
_VAGUE = 0.5
"""Years. A piece this long says too little of when its events came, however few they are."""
_CLOSE = 0.005, 0.0002
"""A line is close enough within this share of the cumulative hazard, or this much of it."""


def anchor_times(sample: Sample, times: Sequence[float] | None = None) -> Floats:
    """The given times, checked; or else round times, which lie closest where the hazard changes most.

    They run to the last of the `stratum_ends`, and include every one.
    """
    ends = stratum_ends(sample, times)
    if times is not None:
        return np.unique(np.asarray(times, dtype=float))
    strata = sample.by_stratum()
    starts_with_a_step = _starts_with_a_step(strata)
    found, previous = [0.0] if starts_with_a_step else [], 0.0
    for end in sorted(set(ends)):
        running = [each for each, own_end in zip(strata, ends, strict=True) if own_end >= end]
        hazard = _Hazards(running, starts_with_a_step)
        for start, stop in pairwise([previous, *range(math.floor(previous) + 1, math.ceil(end)), end]):
            found += hazard.anchors(start, stop)
        previous = end
    return np.array(found, dtype=float)


def stratum_ends(sample: Sample, times: Sequence[float] | None = None) -> list[float]:
    """Where each stratum's curve ends: at its `last_round_time`, or the last of `times` in its follow-up."""
    strata = sample.by_stratum()
    if times is None:
        last = max(last_round_time(each) for each in strata if len(each))
        return [_checked_end(min(last_round_time(each), last)) for each in strata]
    anchors = np.unique(np.asarray(times, dtype=float))
    last = max(float(each.outcomes.times[-1]) for each in strata if len(each))
    if not len(anchors) or not 0 < anchors[0] <= anchors[-1] <= last:
        raise InputError(f"Give times above 0 and within follow-up, which ends at {last:.4g} years.")
    if anchors[0] > (first := follow_up_end(sample)):
        raise InputError(f"Give a time within every stratum's follow-up. One ends at {first:.4g} years.")
    return [
        float(anchors[anchors <= each.outcomes.times[-1]][-1] if len(each) else anchors[-1])
        for each in strata
    ]


def follow_up_end(sample: Sample) -> float:
    """The last time to which someone in every stratum was followed."""
    return min(float(each.outcomes.times[-1]) for each in sample.by_stratum() if len(each))


def curve_end(sample: Sample) -> float:
    """The horizon if anyone reached it, else the last round time with a few followed in each stratum."""
    return _checked_end(min(map(last_round_time, sample.by_stratum())))


def _checked_end(end: float) -> float:
    if not 0 < end <= _LONGEST:
        raise InputError(f"Follow-up lasts {end:g} years, which cannot give a curve. Check the unit of time.")
    return end


def last_round_time(sample: Sample) -> float:
    if sample.outcomes.reaches_horizon or not len(sample):
        return sample.horizon or math.inf
    late = float(np.sort(sample.outcomes.time)[-min(max(len(sample) // 10, 1), SMALLEST_GROUP)]) + 1e-9
    unit = 1 if late >= 2 else 0.25 if late >= 0.25 else 0.01
    return round(math.floor(late / unit) * unit, 2)


def _starts_with_a_step(strata: list[Sample]) -> bool:
    """Whether there are events at time 0, and enough of them in each stratum that has any."""
    at_once = [each.outcomes.events[each.outcomes.times <= tolerance(0.0)].sum() for each in strata]
    return min(filter(None, at_once), default=0) >= SMALLEST_GROUP


class _Hazards:
    """Each stratum's Nelson-Aalen hazard, which is close enough to its baseline to place anchors."""

    def __init__(self, strata: list[Sample], starts_with_a_step: bool) -> None:
        self._strata = [
            (each.times, np.r_[0, each.events.cumsum()], np.r_[0, (each.events / each.at_risk).cumsum()])
            for each in (patients.outcomes for patients in strata)
        ]
        self._starts_with_a_step = starts_with_a_step

    def _until(self, times: Floats) -> Floats:
        """The events and the cumulative hazard, each as strata by times."""
        found = []
        for own_times, events, hazard in self._strata:
            passed = np.searchsorted(own_times, times + tolerance(times), side="right")
            found.append((events[passed], hazard[passed]))
        return np.array(found).transpose(1, 0, 2)

    def anchors(self, start: float, stop: float) -> Iterator[float]:
        """Those after `start`, ending with `stop`."""
        months = np.arange(math.floor(start * 12) + 1, math.ceil(stop * 12)) / 12
        calendar = np.r_[_LANDMARKS, months]
        calendar = calendar[(calendar > start + 1e-3) & (calendar < stop - 1e-3)]
        split = self._split(start, stop, calendar, empty_is_safe=True)
        if split is None and stop - start > 1e-4:
            # Off the calendar, an empty piece would let the anchors close in on its neighbour's first event.
            eighths = (start + (stop - start) * np.arange(1, 8) / 8).round(6)
            split = self._split(start, stop, eighths, empty_is_safe=False)
        if split is None:
            yield stop
        else:
            yield from self.anchors(start, split)
            yield from self.anchors(split, stop)

    def _split(self, start: float, stop: float, times: Floats, empty_is_safe: bool) -> float | None:
        """Of the `times` that hide single patients, the one where the straight line is farthest out."""
        reached = self._until(np.concatenate([[start, stop], times]))
        if start == 0 and not self._starts_with_a_step:
            reached[..., 0] = 0
        (events_before, before), (events_after, after) = reached[..., :1], reached[..., 1:2]
        events, hazard = reached[..., 2:]
        counts = np.array([events - events_before, events_after - events])
        is_vague = np.array([times - start, stop - times])[:, None] >= _VAGUE - 1e-9
        hidden = (counts >= SMALLEST_GROUP) | is_vague | (events_after == events_before)
        if empty_is_safe:
            hidden |= counts == 0
        miss = np.abs(hazard - before - (after - before) * (times - start) / (stop - start))
        is_out = miss > np.maximum(_CLOSE[0] * hazard, _CLOSE[1])
        worthwhile = hidden.all(axis=(0, 1)) & is_out.any(axis=0)
        if (events_after - events_before).max() < SMALLEST_GROUP or not worthwhile.any():
            return None
        return float(times[np.argmax(miss.max(axis=0) * worthwhile)])
