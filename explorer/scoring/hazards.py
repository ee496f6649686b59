"""One cause's hazard, relative to its baseline, and the incidence when two causes compete."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.curves import ConfidenceRange, Curve, PlausibleRange
from explorer.scoring.inputs import Floats
from explorer.scoring.schema import ModelFile
from explorer.stats.estimates import Z

_LARGEST_INDEX = 500
"""Keeps exp(index) a number."""


class Hazard:
    """A curve with the terms of the sum that drives it."""

    def __init__(self, spec: ModelFile, curve: Curve) -> None:
        self.curve, self.terms, self._subjects = curve, spec.sums[curve.sum], spec.subjects
        self.means = np.array([term.mean.value if term.mean else 0.0 for term in self.terms])
        self.centre = float(np.dot([term.weight for term in self.terms], self.means))
        """The sum for the patient whom the baseline describes."""

    def index(self, values: Mapping[str, Floats]) -> Floats:
        """The logarithm of the hazard relative to the baseline."""
        return values[self.curve.sum] - self.centre

    def design(self, values: Mapping[str, Floats]) -> Floats:
        """Each term before weighting, along a new first axis."""
        return np.stack(np.broadcast_arrays(*(term.column(values, self._subjects) for term in self.terms)))

    @cached_property
    def covariance(self) -> Floats | None:
        """Of the weights, if the range has one."""
        if isinstance(self.curve.range, ConfidenceRange):
            return np.array(self.curve.range.covariance)
        if isinstance(self.curve.range, PlausibleRange):
            return np.diag([term.se.value**2 for term in self.terms if term.se])
        return None

    @property
    def quantile(self) -> float:
        """Standard errors in half the range. A plausible range is defined with the rounded figure."""
        return 1.96 if isinstance(self.curve.range, PlausibleRange) else Z

    def variance(self, values: Mapping[str, Floats], times: Floats) -> tuple[Floats, Floats]:
        """The variance of log cumulative hazard, and half its gradient with respect to the terms."""
        assert self.covariance is not None
        limits, design = self.curve.range, self.design(values)
        centres: Any = self.means
        if isinstance(limits, ConfidenceRange):
            baseline: Any = self.curve.at(times, limits.variance)
            centres = np.array([self.curve.at(times, column) for column in np.transpose(limits.centres)])
        else:
            assert isinstance(limits, PlausibleRange)
            baseline = limits.baseline_se**2
        distance = design - centres.reshape(len(design), *[1] * (design.ndim - 2), -1)
        gradient = np.tensordot(self.covariance, distance, 1)
        return baseline + np.maximum(np.einsum("i...,i...->...", distance, gradient), 0), gradient

    def spread(self, values: Mapping[str, Floats], times: Floats) -> Floats:
        """Half the range of the index."""
        if self.covariance is None:
            return np.zeros(1)
        return self.quantile * np.sqrt(self.variance(values, times)[0])


def incidences(
    event: Curve, competing: Curve, index: Floats, competing_index: Floats, times: Floats
) -> tuple[Floats, Floats]:
    """The cumulative incidence of the event, and of the competing one, from their cause-specific hazards.

    Between two anchors both hazards are constant, so those who leave are shared in the hazards' ratio.
    """
    relative = np.exp(np.clip(index, -_LARGEST_INDEX, _LARGEST_INDEX))
    competing_relative = np.exp(np.clip(competing_index, -_LARGEST_INDEX, _LARGEST_INDEX))
    shape = np.broadcast_shapes(np.shape(relative), np.shape(competing_relative), np.shape(times))
    risk, free = np.zeros(shape), np.ones(shape)
    so_far: Any = (0.0, 0.0)
    for anchor in np.union1d(event.times, competing.times):
        until = np.minimum(times, anchor)
        reached = event.hazard(until), competing.hazard(until)
        own = (reached[0] - so_far[0]) * relative
        both = own + (reached[1] - so_far[1]) * competing_relative
        leaving = -free * np.expm1(-both)
        risk += leaving * own / np.maximum(both, np.finfo(float).tiny)
        free, so_far = free - leaving, reached
        if anchor >= np.max(times):
            break
    return risk, np.maximum(1 - free - risk, 0)
