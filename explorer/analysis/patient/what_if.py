"""A patient's result with some inputs changed and the rest held."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.patient.combinations import combinations
from explorer.analysis.patient.result import (
    PatientResult,
    assess_at,
    quotable,
    quotes_risk,
    results_at_horizon,
)
from explorer.formats import whole
from explorer.scoring.inputs import Floats, Input, Value
from explorer.scoring.model import Model, Patient

BESIDE_A_CUT = 1e-7
"""How far from a cut-point its two sides are sampled."""


class Span(NamedTuple):
    """The least and the most that unknown inputs allow. They are equal if nothing is left open."""

    least: float = math.nan
    most: float = math.nan

    @classmethod
    def of(cls, values: Floats) -> "Span":
        return cls(float(values.min()), float(values.max()))


@dataclass(frozen=True)
class Contrast:
    """Two patients' quoted chances at the horizon. NaN where the model gives none."""

    before: Span
    after: Span
    change: Span
    """In points, between whole percentages, so that a reader's subtraction agrees."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """Risks are of the event by the horizon, and NaN where the model quotes none."""

    values: list[Value]
    risk: Floats
    low: Floats
    high: Floats
    groups: list[str | None]


class Alternative(NamedTuple):
    """The patient with one input changed."""

    name: str
    result: PatientResult
    contrast: Contrast


def contrast(before: PatientResult, after: PatientResult) -> Contrast:
    """Compare two patients under one model, over all that their unknown inputs could be.

    An input that is unknown in both is taken to be the same in both, since it is not among the
    changes. The model's own uncertainty is no part of the spans, unless the unknown inputs have too
    many combinations to list: then each span is the patient's whole range, which holds the true one.
    """
    open_inputs = list(dict.fromkeys([*before.open_inputs, *after.open_inputs]))
    filled = combinations(before.model, open_inputs)
    if filled is None:
        first, second = (_whole_range(result) for result in (before, after))
        return _contrast(first, second[::-1])
    return _contrast(_chances(before, filled), _chances(after, filled))


def _whole_range(result: PatientResult) -> Floats:
    chance = result.headline
    return np.array([chance.low, chance.high] if math.isnan(chance.value) else [chance.value] * 2)


def _chances(result: PatientResult, filled: dict[str, NDArray[Any]]) -> Floats:
    chance = result.headline
    if not result.open_inputs or not chance.is_given:
        return np.array([chance.value])
    patients = {**result.patient, **{name: filled[name] for name in result.open_inputs}}
    assessment = assess_at(result.model, patients, result.horizon)
    return assessment.risk if quotes_risk(result.model) else assessment.survival


def _contrast(before: Floats, after: Floats) -> Contrast:
    """From the two patients' chances in each of the same combinations of unknown inputs."""
    change = Span()
    if np.isfinite(before + after).all():
        points = np.array([*map(whole, after.tolist())]) - np.array([*map(whole, before.tolist())])
        change = Span.of(points)
    return Contrast(Span.of(before), Span.of(after), change)


def each_alone(result: PatientResult) -> list[Alternative]:
    """Each input in turn at its other levels, or at the two ends of its slider."""
    model, patient = result.model, result.patient
    changes = [
        (name, value)
        for name in model.spec.scoring_inputs
        for value in _alternative_values(model.spec.inputs[name])
        if value != patient.get(name)
    ]
    changed = results_at_horizon(model, [{**patient, name: value} for name, value in changes], result.horizon)
    return [
        Alternative(name, other, contrast(result, other))
        for (name, _), other in zip(changes, changed, strict=True)
    ]


def _alternative_values(input_spec: Input) -> list[Value]:
    if input_spec.kind == "number":
        return [input_spec.decode(end) for end in input_spec.span]
    return input_spec.choices


def sweep(model: Model, patient: Patient, name: str, values: list[Any], horizon: float) -> Sweep:
    """The patient's risk and group with one input at each of `values`."""
    is_quoted = quotable(model, horizon)
    assessment = assess_at(model, {**patient, name: np.array(values)}, horizon)

    def for_each_value(array: Floats) -> Floats:
        """A model that does not use this input has scored one patient only."""
        return np.broadcast_to(array, len(values))

    risks = [assessment.risk, 1 - assessment.high, 1 - assessment.low]
    risk, low, high = (for_each_value(array if is_quoted else np.array(np.nan)) for array in risks)
    names = model.spec.group_names
    groups = [None if math.isnan(rank) else names[int(rank)] for rank in for_each_value(assessment.rank)]
    return Sweep(values, risk, low, high, groups)


def sweep_values(models: list[Model], name: str, input_spec: Input, current: Any) -> list[Value]:
    """Every level; or the slider's range, with both sides of each cut-point so that steps are upright."""
    if input_spec.kind != "number":
        return input_spec.choices
    users = [model for model in models if name in model.spec.inputs]
    cuts = np.array([cut for model in users for cut in model.possibilities.cuts(name)])
    low, high = input_spec.span
    ends = [low, high] if current is None else [low, high, current]
    steps = round((high - low) / (input_spec.step or 1))
    along = np.linspace(low, high, steps + 1 if 20 <= steps <= 250 else 101).round(9)
    values = np.r_[along, ends, cuts, cuts - BESIDE_A_CUT, cuts + BESIDE_A_CUT]
    if input_spec.integer:
        values = np.r_[np.floor(values), np.ceil(values)]
    within = (values >= min(ends)) & (values <= max(ends))
    return [input_spec.decode(value) for value in np.unique(values[within])]
