"""Survival curves, S(t) = baseline(t) ^ exp(index), and the three kinds of range around them.

The index is the curve's sum, less its `centre`: by default that sum for a patient at each term's `mean`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from explorer.formats import years
from explorer.scoring.conditions import Condition
from explorer.scoring.inputs import Floats
from explorer.scoring.provenance import Part, Sourced

Survival = Annotated[float, Field(gt=0, le=1)]
Variance = Annotated[float, Field(ge=0)]

MOST_STRATA = 50


class ConfidenceRange(Sourced):
    """The 95% log-log interval of a Cox fit, as R's `survfit` gives it.

    For a patient whose terms are x, the variance of log H(t) is
    variance(t) + (x - centres(t))' covariance (x - centres(t)).
    """

    kind: Literal["confidence"]
    covariance: list[list[float]]
    variance: list[Variance] = []
    centres: list[list[float]] = []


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


class Stratum(Part):
    """Patients with a baseline of their own. They take the first that matches; the last takes the rest."""

    label: str
    when: Condition = {}
    end: float | None = Field(default=None, gt=0)
    """The last of the curve's `times` that this baseline reaches, if it stops before the others."""
    baseline: list[Survival]
    variance: list[Variance] = []
    centres: list[list[float]] = []
    """With `variance`, this stratum's part of a confidence range."""


class CurveEnd(NamedTuple):
    """The last time for which a model can answer for some patients."""

    years: float
    stratum: str = ""
    """The label of the stratum whose curve ends then, if others go on."""

    @property
    def text(self) -> str:
        """Follows "Its" or "The": "curve ends at 5 years"."""
        whose = f" for “{self.stratum}”" if self.stratum else ""
        return f"curve{whose} ends at {years(self.years)}"


class Curve(Sourced):
    """A baseline survival at some anchors, and the sum that scales its hazard."""

    stratum_name: ClassVar[str] = "curve.stratum"
    """The name, among a formula's values, of the patient's position in `baselines`."""

    sum: str = "score"
    centre: float | None = None
    """The 5.07 of a paper's S0 ^ exp(R - 5.07)."""
    times: list[Annotated[float, Field(ge=0, le=200)]] = Field(min_length=1)
    """The anchors, in years. The curve ends at the last."""
    baseline: list[Survival] = []
    strata: list[Stratum] = Field(default=[], max_length=MOST_STRATA)
    by_group: dict[str, list[Survival]] = {}
    """Each group's survival, which no sum scales."""
    between: Literal["constant_hazard", "step"] = "constant_hazard"
    anchored_from: float = Field(default=0, ge=0)
    """Before this time nothing supports the curve: it is drawn dashed, with no headline figure."""
    range: Range | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if [bool(self.baseline), bool(self.strata), bool(self.by_group)].count(True) != 1:
            raise ValueError("give one of baseline, strata and by_group")
        if self.by_group and (self.range or self.centre is not None):
            raise ValueError("by_group gives the survival itself, with no centre and no range")
        if np.any(np.diff(self.times) <= 0) or self.end == 0:
            raise ValueError("times must increase from 0")
        for stratum in self.strata:
            if bool(stratum.when) == (stratum is self.strata[-1]):
                raise ValueError("each stratum has a condition but the last, which takes the rest")
            if stratum.end is not None and stratum.end not in self.times:
                raise ValueError(f"the end of the stratum {stratum.label} must be one of times")
        if max(curve.end for curve in self.unstratified) < self.end:
            raise ValueError("some stratum must reach the last of times")
        for curve in self.unstratified:
            curve._check_baseline()
        return self

    def _check_baseline(self) -> None:
        if len(self.baseline) != len(self.times):
            raise ValueError("baseline needs one survival for each of times, up to its end")
        if np.any(np.diff(self.baseline) > 0):
            raise ValueError("baseline survival cannot rise with time")
        if isinstance(self.range, ConfidenceRange):
            if not len(self.range.variance) == len(self.range.centres) == len(self.times):
                raise ValueError("range.variance and range.centres need one entry for each of times")
        elif isinstance(self.range, ExtremesRange) and self.range.baseline_margin >= self.baseline[-1]:
            raise ValueError("range.baseline_margin must be less than the lowest baseline survival")

    @property
    def driving_sum(self) -> str | None:
        return None if self.by_group else self.sum

    @cached_property
    def baselines(self) -> list[Stratum]:
        """The strata, or each group as one. Empty where everyone shares a baseline."""
        return self.strata or [
            Stratum(label=group, when={"group": [group]}, baseline=survival)
            for group, survival in self.by_group.items()
        ]

    @property
    def unstratified(self) -> "list[Curve]":
        """A plain curve for each of `baselines`, or else this one."""
        return self._curves_of_strata or [self]

    @cached_property
    def _curves_of_strata(self) -> "list[Curve]":
        curves = []
        for stratum in self.baselines:
            limits = self.range
            if isinstance(limits, ConfidenceRange):
                limits = limits.model_copy(update={"variance": stratum.variance, "centres": stratum.centres})
            shared = {name: getattr(self, name) for name in ("status", "between", "anchored_from")}
            times = [time for time in self.times if time <= (stratum.end or self.end)]
            curves.append(
                Curve.model_construct(**shared, times=times, baseline=stratum.baseline, range=limits)
            )
        return curves

    @property
    def end(self) -> float:
        return self.times[-1]

    @cached_property
    def early_ends(self) -> dict[int, CurveEnd]:
        """By their positions, the strata whose curves stop before the others."""
        return {
            position: CurveEnd(stratum.end, stratum.label)
            for position, stratum in enumerate(self.strata)
            if stratum.end is not None and stratum.end < self.end
        }

    @cached_property
    def _anchors(self) -> Floats:
        return np.array(self.times)

    def at(self, times: Floats, values: Sequence[float] | Floats, start: float | None = None) -> Floats:
        """Carry the anchors' `values` to `times`, from `start` at time 0 (else from the first value)."""
        anchors, values = self._anchors, np.asarray(values)
        if anchors[0] > 0:
            anchors = np.concatenate(([0], anchors))
            values = np.concatenate(([values[0] if start is None else start], values))
        if self.between == "step":
            return values[np.searchsorted(anchors, times, side="right") - 1]
        return np.interp(times, anchors, values)

    def hazard(self, times: Floats, shift: float = 0) -> Floats:
        """The cumulative baseline hazard, with the baseline survival first moved by `shift`."""
        assert self.baseline, "Each stratum has a hazard of its own: see `unstratified`."
        at_anchors = -np.log(np.minimum(np.add(self.baseline, shift), 1)) if shift else self._hazards
        return self.at(times, at_anchors, start=0)

    @cached_property
    def _hazards(self) -> Floats:
        return -np.log(self.baseline)


class CompetingCurve(Curve):
    """The cause-specific curve of the event that competes with the model's own."""

    stratum_name: ClassVar[str] = "competing.stratum"

    sum: str = "competing"
    event: str = "have died of something else"
    """Completes "of 100 people like this, 20 ..."."""
    either_endpoint: str = ""
    """The endpoint that either event ends, such as "overall survival"."""
    shared_by: Literal["hazards", "falls"] = "hazards"
    """Those who leave between two anchors are shared by the hazards, or by the falls in each net survival."""


class Probability(Sourced):
    """A risk with no time axis: 1 / (1 + exp(-sum)). The intercept is one of the sum's terms."""

    sum: str = "score"
    covariance: list[list[float]] = []
    """Of the weights, for the 95% confidence interval."""


def survival_at(hazard: Floats, index: Any) -> Floats:
    """Survival from the cumulative baseline hazard. The clips keep it a number, and above 0."""
    return np.exp(-np.minimum(hazard * np.exp(np.minimum(index, 500)), 700))
