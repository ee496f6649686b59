"""Survival curves, S(t) = baseline(t) ^ exp(index), and the three kinds of range around them.

The index is the curve's sum, less that sum for a patient at each term's `mean`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from explorer.scoring.inputs import Floats
from explorer.scoring.provenance import Sourced

Probability = Annotated[float, Field(gt=0, le=1)]
Variance = Annotated[float, Field(ge=0)]


class ConfidenceRange(Sourced):
    """The 95% log-log interval of a Cox fit, as R's `survfit` gives it.

    For a patient whose terms are x, the variance of log H(t) is
    variance(t) + (x - centres(t))' covariance (x - centres(t)).
    """

    kind: Literal["confidence"]
    covariance: list[list[float]]
    variance: list[Variance]
    centres: list[list[float]]


class PlausibleRange(Sourced):
    """The index ± 1.96 sqrt(baseline_se² + Σ (se (x - mean))²), from the terms' own `se` and `mean`."""

    kind: Literal["plausible"]
    baseline_se: Variance


class ExtremesRange(Sourced):
    """The baseline ± `baseline_margin`, with each group's lowest and highest sum where `sums` lists it."""

    kind: Literal["extremes"]
    baseline_margin: Variance
    sums: dict[str, tuple[float, float]] = {}


Range = Annotated[ConfidenceRange | PlausibleRange | ExtremesRange, Field(discriminator="kind")]


class Curve(Sourced):
    """A baseline survival at some anchors, and the sum that scales its hazard."""

    sum: str = "score"
    times: list[Annotated[float, Field(ge=0, le=200)]] = Field(min_length=1)
    """The anchors, in years. The curve ends at the last."""
    baseline: list[Probability]
    between: Literal["constant_hazard", "step"] = "constant_hazard"
    anchored_from: float = Field(default=0, ge=0)
    """Before this time nothing supports the curve: it is drawn dashed, with no headline figure."""
    range: Range | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.baseline) != len(self.times):
            raise ValueError("baseline needs one survival for each of times")
        if np.any(np.diff(self.times) <= 0) or self.end == 0:
            raise ValueError("times must increase from 0")
        if np.any(np.diff(self.baseline) > 0):
            raise ValueError("baseline survival cannot rise with time")
        if isinstance(self.range, ConfidenceRange):
            if not len(self.range.variance) == len(self.range.centres) == len(self.times):
                raise ValueError("range.variance and range.centres need one entry for each of times")
        elif isinstance(self.range, ExtremesRange) and self.range.baseline_margin >= self.baseline[-1]:
            raise ValueError("range.baseline_margin must be less than the lowest baseline survival")
        return self

    @property
    def end(self) -> float:
        return self.times[-1]

    @cached_property
    def _anchors(self) -> Floats:
        return np.array(self.times)

    def at(self, times: Floats, values: Sequence[float] | Floats, start: float | None = None) -> Floats:
        """Carry the anchors' `values` to `times`, from `start` at time 0 (else from the first value)."""
        anchors, values = self._anchors, np.asarray(values)
        if anchors[0] > 0:
            anchors, values = np.r_[0, anchors], np.r_[values[0] if start is None else start, values]
        if self.between == "step":
            return values[np.searchsorted(anchors, times, side="right") - 1]
        return np.interp(times, anchors, values)

    def hazard(self, times: Floats, shift: float = 0) -> Floats:
        """The cumulative baseline hazard, with the baseline survival first moved by `shift`."""
        return self.at(times, -np.log(np.minimum(np.add(self.baseline, shift), 1)), start=0)


class CompetingCurve(Curve):
    """The cause-specific curve of the event that competes with the model's own."""

    sum: str = "competing"
    event: str = "have died of something else"
    """Completes "of 100 people like this, 20 ..."."""


def survival_at(hazard: Floats, index: Any) -> Floats:
    """Survival from the cumulative baseline hazard. The clips keep it a number, and above 0."""
    return np.exp(-np.minimum(hazard * np.exp(np.minimum(index, 500)), 700))
