"""One cause's hazard, relative to its baseline, and the incidence when two causes compete."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.curves import CompetingCurve, ConfidenceRange, Curve, PlausibleRange, survival_at
from explorer.scoring.inputs import Floats
from explorer.scoring.linear_predictor import LARGEST_INDEX, LinearPredictor
from explorer.scoring.schema import ModelFile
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
        by_stratum = [curve.hazard(anchors) for curve in self.curve.unstratified]
        if not self.curve.baselines:
            return iter(by_stratum[0])
        stratum = values[self.curve.stratum_name]
        # A patient whose stratum is open takes the row after the last.
        rows = np.where(np.isnan(stratum), len(by_stratum), stratum).astype(np.intp)
        by_anchor = np.column_stack([*by_stratum, np.full(len(anchors), np.nan)])
        return (each.take(rows) for each in by_anchor)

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
        np.exp(np.clip(hazard.index(values), -LARGEST_INDEX, LARGEST_INDEX)) for hazard in (event, competing)
    )
    free = np.exp(
        -event.cumulative(values, times) * relative - competing.cumulative(values, times) * competing_relative
    )
    anchors = np.union1d(event.curve.times, competing.curve.times)
    anchors = anchors[: np.searchsorted(anchors, np.max(times)) + 1]
    baselines = (hazard.cumulative_at_each(values, anchors) for hazard in (event, competing))
    risk: Any = 0.0
    free_before: Any = 1.0
    before: Any = (0.0, 0.0)
    for own_baseline, other_baseline in zip(*baselines, strict=True):
        own, other = own_baseline * relative, other_baseline * competing_relative
        free_after = np.maximum(np.exp(-(own + other)), free)
        if by_falls:
            own, other = -np.expm1(-own), -np.expm1(-other)
        own_step, other_step = own - before[0], other - before[1]
        risk = risk + (free_before - free_after) * (own_step / np.maximum(own_step + other_step, _TINY))
        free_before, before = free_after, (own, other)
    return risk, np.maximum(1 - free - risk, 0)
