"""One patient under one model: the single result that every view of a dashboard shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model, Patient


@dataclass(frozen=True)
class Survival:
    survival: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True, eq=False)
class PatientResult:
    model: Model
    horizon: float
    score: float
    groups: list[str]
    """The patient's group; or the best and the worst, if unknown inputs leave it open."""
    open_inputs: list[str]
    withheld: bool
    remarks: list[str]
    times: Floats
    """Empty for a model without a curve."""
    survival: Floats
    low: Floats
    high: Floats

    @property
    def group(self) -> str | None:
        return self.groups[0] if len(self.groups) == 1 else None

    @property
    def has_curve(self) -> bool:
        return bool(np.isfinite(self.survival[1:]).any() or np.isfinite(self.low).any())

    @property
    def headline(self) -> Survival:
        return self.at(self.horizon)

    def at(self, time: float) -> Survival:
        """Nothing is quoted past the end of the curve, or before anything anchors it."""
        found = np.flatnonzero(self.times == time)
        if not len(found) or not quotable(self.model, time):
            return Survival()
        return Survival(*(float(values[found[0]]) for values in (self.survival, self.low, self.high)))


def quotable(model: Model, time: float) -> bool:
    curve = model.spec.curve
    return curve is not None and curve.anchored_from <= time <= curve.end


def read(model: Model, patient: Patient, horizon: float) -> PatientResult:
    spec, times = model.spec, np.empty(0)
    if spec.curve:
        wanted = np.r_[model.curve_times(), np.arange(spec.curve.end), horizon, spec.curve.anchored_from]
        times = np.unique(wanted[wanted <= spec.curve.end])
    found = model.assess(patient, times if spec.curve else None)
    ranks = sorted({int(rank[0]) for rank in (found.best_rank, found.worst_rank) if not np.isnan(rank[0])})
    return PatientResult(
        model,
        horizon,
        float(found.score[0]),
        [spec.group_names[rank] for rank in ranks],
        found.names(found.open_inputs[0]),
        bool(found.withheld[0]),
        found.remarks(0),
        times,
        *(values[: len(times)] for values in (found.survival, found.low, found.high)),
    )


def by_endpoint(readings: Sequence[PatientResult]) -> dict[str, list[PatientResult]]:
    """The readings of models with curves. Curves of different endpoints never share an axis."""
    found: dict[str, list[PatientResult]] = {}
    for reading in readings:
        if reading.model.spec.curve:
            found.setdefault(reading.model.spec.endpoint, []).append(reading)
    return found
