"""One cause's hazard, relative to its baseline, and the incidence when two causes compete."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.curves import CompetingCurve, ConfidenceRange, Curve, PlausibleRange, survival_at
from explorer.scoring.inputs import Floats
from explorer.scoring.linear_predictor import LARGEST_INDEX, LinearPredictor
from explorer.scoring.schema import ModelFile
from explorer.stats.distinct import Rows
from explorer.stats.estimates import Z

_TINY = np.finfo(float).tiny


class Hazard(LinearPredictor):
    """A curve with the terms of the sum that drives it."""

    def __init__(self, spec: ModelFile, curve: Curve) -> None:
        super().__init__(spec, curve.driving_sum)
        self.curve = curve
        self.means = np.array([term.mean.value if term.mean else 0.0 for term in self.terms])
        if curve.centre is None:
            self.centre = float(np.dot([term.weight for term in self.terms], self.means))
        else:
            self.centre = curve.centre

    def cumulative(self, values: Mapping[str, Floats], times: Floats, shift: float = 0) -> Floats:
        """The cumulative baseline hazard of each patient's stratum, NaN past the end of its curve."""
        each = [curve.hazard(times, shift) for curve in self.curve.unstratified]
        for position, end in self.curve.early_ends.items():
            each[position] = np.where(times <= end.years, each[position], np.nan)
        return self._by_stratum(values, each)

    def cumulative_at_each(self, values: Mapping[str, Floats], anchors: Floats) -> Iterator[Floats]:
        """`cumulative` at one anchor after another. It stays level past the end of a stratum's curve."""
        by_anchor = np.transpose([curve.hazard(anchors) for curve in self.curve.unstratified])
        if not self.curve.baselines:
            return iter(by_anchor)
        # An open stratum may take any baseline here, since `cumulative` leaves its risks open.
        stratum = np.fmax(values[self.curve.stratum_name], 0).astype(np.intp)
        return (each.take(stratum) for each in by_anchor)

    def _by_stratum(self, values: Mapping[str, Floats], each: Sequence[Floats]) -> Floats:
        if not self.curve.baselines:
            return each[0]
        stratum, chosen = values[self.curve.stratum_name], np.array(np.nan)
        for position, own in enumerate(each):
            chosen = np.where(stratum == position, own, chosen)
        return chosen

    def survival(self, values: Mapping[str, Floats], times: Floats, index: Any, shift: float = 0) -> Floats:
        return survival_at(self.cumulative(values, times, shift), index)

    @cached_property
    def covariance(self) -> Floats | None:
        if isinstance(self.curve.range, ConfidenceRange):
            return np.array(self.curve.range.covariance)
        if isinstance(self.curve.range, PlausibleRange):
            return np.diag([(term.standard_error or 0) ** 2 for term in self.terms])
        return None

    @property
    def quantile(self) -> float:
        """A plausible range is defined with the rounded figure."""
        return 1.96 if isinstance(self.curve.range, PlausibleRange) else Z

    def variance(self, values: Mapping[str, Floats], times: Floats) -> tuple[Floats, Floats]:
        design = self.design(values)
        if self.curve.baselines:
            stratum = values[self.curve.stratum_name]
            design = np.stack(np.broadcast_arrays(*design, stratum)[:-1])
        each = [self._variance_in(curve, design, times) for curve in self.curve.unstratified]
        variances, gradients = zip(*each, strict=True)
        return self._by_stratum(values, variances), self._by_stratum(values, gradients)

    def _variance_in(self, curve: Curve, design: Floats, times: Floats) -> tuple[Floats, Floats]:
        limits = curve.range
        centres: Any = self.means
        if isinstance(limits, ConfidenceRange):
            baseline: Any = curve.at(times, limits.variance)
            centres = np.array([curve.at(times, column) for column in np.transpose(limits.centres)])
        else:
            assert isinstance(limits, PlausibleRange)
            baseline = limits.baseline_se**2
        from_terms, gradient = self._quadratic(
            design - centres.reshape(len(design), *[1] * (design.ndim - 2), -1)
        )
        return baseline + from_terms, gradient


def incidences(
    event: Hazard, competing: Hazard, values: Mapping[str, Floats], times: Floats
) -> tuple[Floats, Floats]:
    """The cumulative incidence of the event, and of the competing one, from their cause-specific hazards.

    Between two anchors both hazards are constant, so those who leave are shared in the hazards' ratio,
    unless the model file asks for the ratio of the falls in the two net survivals.
    """
    assert isinstance(competing.curve, CompetingCurve)
    by_falls = competing.curve.shared_by == "falls"
    relative, competing_relative = (
        np.exp(np.minimum(np.maximum(hazard.index(values), -LARGEST_INDEX), LARGEST_INDEX))
        for hazard in (event, competing)
    )
    free = np.exp(
        -event.cumulative(values, times) * relative - competing.cumulative(values, times) * competing_relative
    )
    anchors = np.array(sorted({*event.curve.times, *competing.curve.times}))
    anchors = anchors[: np.searchsorted(anchors, times.max()) + 1]
    own = (baseline * relative for baseline in event.cumulative_at_each(values, anchors))
    other = (baseline * competing_relative for baseline in competing.cumulative_at_each(values, anchors))
    if times.ndim:
        risk = _risk_along(own, other, free, np.searchsorted(anchors, times), by_falls)
    else:
        risk = _risk_at_last(own, other, free, by_falls)
    return risk, np.maximum(1 - free - risk, 0)


def _risk_at_last(owns: Iterable[Floats], others: Iterable[Floats], free: Floats, by_falls: bool) -> Floats:
    """At one time, in the last stretch. An anchor at a time, so that many patients stay in the cache."""
    risk: Any = 0.0
    free_before: Any = 1.0
    before: Any = (0.0, 0.0)
    for own, other in zip(owns, others, strict=True):
        free_after = np.maximum(np.exp(-(own + other)), free)
        after = _claims(own, other, by_falls)
        risk = risk + (free_before - free_after) * _share(after[0] - before[0], after[1] - before[1])
        free_before, before = free_after, after
    return risk


def _risk_along(
    owns: Iterable[Floats], others: Iterable[Floats], free: Floats, stretches: Rows, by_falls: bool
) -> Floats:
    """At several times, which lie along the last axis. Each adds a part of its stretch to those before."""

    def from_time_zero(at_anchors: Iterable[Floats]) -> Floats:
        first, *later = at_anchors
        stacked = np.array([np.zeros_like(first), first, *later])
        return stacked.reshape((-1, *[1] * (free.ndim - first.ndim), *first.shape))

    def at_start(by_stretch: Floats) -> Floats:
        return np.take_along_axis(by_stretch, stretches.reshape(*[1] * free.ndim, -1), axis=0)[0]

    own, other = from_time_zero(owns), from_time_zero(others)
    free_at_anchors = np.exp(-(own + other))
    share = _share(*(claim[1:] - claim[:-1] for claim in _claims(own, other, by_falls)))
    risk_in = (free_at_anchors[:-1] - free_at_anchors[1:]) * share
    in_part = (at_start(free_at_anchors) - free) * at_start(share)
    return np.maximum(at_start(risk_in.cumsum(axis=0) - risk_in) + in_part, 0)


def _claims(own: Floats, other: Floats, by_falls: bool) -> tuple[Floats, Floats]:
    """From the two cumulative hazards, the totals whose steps share out those who leave."""
    return (-np.expm1(-own), -np.expm1(-other)) if by_falls else (own, other)


def _share(own_step: Floats, other_step: Floats) -> Floats:
    return own_step / np.maximum(own_step + other_step, _TINY)
