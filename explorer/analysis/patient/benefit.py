"""What treatment adds to one patient's chance of being free of the event.

With two causes that is the chance of being free of both, since someone who is spared one may meet the other.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.patient.combinations import combinations
from explorer.analysis.patient.result import PatientResult, patient_result, results_at_horizon
from explorer.analysis.patient.what_if import Span
from explorer.formats import whole
from explorer.scoring.formula import Values
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.model import Model, Patient
from explorer.scoring.patients import read_patients

_NOISE_DECIMALS = 9
"""Beyond these, a gain is the rounding of a sum."""
_MOST_STACKED = 5_000
"""Combinations of unknown inputs that are followed along the whole curve."""


class Gain(NamedTuple):
    """A rise in the chance of being event-free at the horizon. A harm is below 0."""

    estimate: Span
    """Over all that the unknown inputs could be."""
    bounds: Span
    """With the treatment's ratio at each of its limits too."""


@dataclass(frozen=True, eq=False)
class Step:
    """One treatment, added to those before it."""

    label: str
    level: str
    """Which of its kinds is given, if it has several."""
    event_free: Span
    """At the horizon."""
    gain: Gain

    @property
    def title(self) -> str:
        return f"{self.label} ({self.level})" if self.level else self.label


class Fates(NamedTuple):
    """The chances, which add up to 1, of having had no event, the model's own, and the competing one."""

    event_free: Floats
    event: Floats
    competing: Floats


@dataclass(frozen=True, eq=False)
class Benefit:
    """A patient without treatment, and with each treatment added in turn."""

    treated: PatientResult
    untreated: Span
    """The chance of being event-free at the horizon."""
    steps: list[Step]
    total: Gain
    event: Span
    competing: Span
    """With `event`, the risks that remain with every treatment."""
    layers: Floats | None
    """At `treated.times`, the least that unknown inputs allow of: the event-free without treatment, each
    step's gain, the event and the competing event. None if too many inputs are unknown."""

    @cached_property
    def is_open(self) -> bool:
        """Whether unknown inputs leave a span, so that the `layers` add up to less than 1."""
        spans = [self.untreated, *(step.event_free for step in self.steps), self.event, self.competing]
        return any(span.least != span.most for span in spans)

    @cached_property
    def stacks(self) -> bool:
        """Whether the gains can be drawn on top of each other: none can be a harm."""
        return self.layers is not None and not (self.layers < -1e-9).any()

    def whole_gains(self) -> list[int]:
        """Each settled gain as people of 100. They add up to the rounded total, by largest remainders."""
        exact = np.array([100 * step.gain.estimate.least for step in self.steps])
        counts = np.floor(exact).astype(int)
        short = whole(self.total.estimate.least) - counts.sum()
        counts[np.argsort(counts - exact, kind="stable")[:short]] += 1
        return counts.tolist()


def number_needed_to_treat(gain: float) -> float:
    """How many are treated for one to gain, rounded up as is usual (Altman, BMJ 1998;317:1309)."""
    return math.ceil(round(1 / gain, 9)) if gain > 0 else math.inf


def given_treatments(model: Model, patient: Patient) -> list[str]:
    """The model's treatments that this patient is known to have, in stacking order."""
    inputs = model.spec.inputs
    return [name for name in model.spec.treatments if inputs[name].encode(patient.get(name), name) > 0]


def treatment_benefit(result: PatientResult) -> Benefit | None:
    """What each of the patient's treatments adds to those before it.

    A step's bounds have its own ratio at its limits, and the earlier ones at their estimates. The total's
    have every ratio at its limit together, so they are wider than a confidence interval.

    Returns
    -------
    Benefit or None
        None if no treatment is given, the model quotes no figure, or too many inputs are unknown.
    """
    model, inputs = result.model, result.model.spec.inputs
    given = given_treatments(model, result.patient)
    if not given or not result.headline.is_given:
        return None
    filled = _completions(result, given)
    if filled is None:
        return None
    codes = _codes(result, given, filled)
    for name in _sums_without_treatments(model):
        codes[name] = model.formula.total(model.spec.sums[name], codes)
    drivers = _drivers(model, codes)

    # A row for each step and one for the total, from the stage before it to the stage after.
    after = np.array([*range(1, len(given) + 1), len(given)])
    before = np.array([*range(len(given)), 0])
    at_limits = [
        _with_effects(model, drivers, _drivers(variant, codes), before, after)
        for variant in _at_limits(model)
    ]
    together = {name: np.stack([each[name] for each in (drivers, *at_limits)]) for name in drivers}
    estimated_and_limits = _fates(model, together, np.array(result.horizon))
    fates = Fates(*(chances[0] for chances in estimated_and_limits))
    event_free = fates.event_free
    if not np.isfinite(event_free).all():
        return None
    limits = estimated_and_limits.event_free[1:] - event_free[before]
    gains = [
        _gain(event_free[end] - event_free[start], limits[:, row])
        for row, (start, end) in enumerate(zip(before, after, strict=True))
    ]
    steps = [
        Step(inputs[name].label, _level(inputs[name], result.patient[name]), Span.of(chances), gain)
        for name, chances, gain in zip(given, event_free[1:], gains[:-1], strict=True)
    ]
    return _benefit(result, steps, gains[-1], fates, _layers([model], drivers, result.times))


def supposed_benefit(result: PatientResult, ratio: float) -> Benefit | None:
    """The benefit of a treatment that multiplies the event's hazard by `ratio` at all times.

    None if the model quotes no figure, or too many inputs are unknown.
    """
    filled = combinations(result.model, result.open_inputs)
    if filled is None or not result.headline.is_given:
        return None
    models = [result.model, _with_ratio(result.model, ratio)]
    # The treatment changes no score and no group, so one patient's drivers serve both models.
    drivers = _drivers(result.model, _codes(result, [], filled))
    fates = _in_turn(models, drivers, np.array(result.horizon))
    untreated, treated = fates.event_free
    if not np.isfinite(untreated).all():
        return None
    gain = _gain(treated - untreated, treated - untreated)
    step = Step("Treatment", f"ratio {ratio:g}", Span.of(treated), gain)
    treated_result = patient_result(models[1], result.patient, result.horizon)
    return _benefit(treated_result, [step], gain, fates, _layers(models, drivers, result.times))


def _benefit(
    treated: PatientResult, steps: list[Step], total: Gain, fates: Fates, layers: Floats | None
) -> Benefit:
    """`fates` are at the horizon, as stages by combinations."""
    event, competing = Span.of(fates.event[-1]), Span.of(fates.competing[-1])
    return Benefit(treated, Span.of(fates.event_free[0]), steps, total, event, competing, layers)


def _layers(models: list[Model], drivers: Values, times: Floats) -> Floats | None:
    if any(values.shape[-1] > _MOST_STACKED for values in drivers.values()):
        return None
    fates = _in_turn(models, {name: values[..., None] for name, values in drivers.items()}, times)
    gains = np.diff(fates.event_free, axis=0)
    return np.concatenate([fates.event_free[:1], gains, fates.event[-1:], fates.competing[-1:]]).min(axis=1)


@lru_cache(maxsize=4)
def _sums_without_treatments(model: Model) -> list[str]:
    """Those that are the same at every stage and at every limit."""
    spec = model.spec
    return [name for name in spec.sums if spec.inputs_of(name).isdisjoint([*spec.treatments, "group"])]


@lru_cache(maxsize=4)
def _at_limits(model: Model) -> tuple[Model, Model]:
    return model.at_limits("low", model.spec.treatments), model.at_limits("high", model.spec.treatments)


@lru_cache(maxsize=4)
def _with_ratio(model: Model, ratio: float) -> Model:
    return model.with_hazard_ratio(ratio)


def _completions(result: PatientResult, given: list[str]) -> Mapping[str, Any] | None:
    """The combinations of the unknown inputs that matter at any stage."""
    model, patient = result.model, result.patient
    if all(patient.get(name) is not None for name in model.spec.required_inputs):
        return {}
    stages = [
        {**patient, **{name: model.spec.inputs[name].choices[0] for name in given[count:]}}
        for count in range(len(given) + 1)
    ]
    results = results_at_horizon(model, stages, result.horizon)
    return combinations(model, list(dict.fromkeys(name for each in results for name in each.open_inputs)))


def _codes(result: PatientResult, given: list[str], filled: Mapping[str, Any]) -> Values:
    """The inputs as stages by combinations. The first stage has none of `given`, and each next one more."""
    inputs, candidates = result.model.spec.inputs, result.model.possibilities.candidates
    codes = dict(result.codes)
    codes |= read_patients(filled, {name: inputs[name] for name in filled}).codes
    # What is still unknown matters at no stage, so any value serves.
    codes = {name: candidates[name][:1] if math.isnan(own[0]) else own for name, own in codes.items()}
    stage = np.arange(len(given) + 1)[:, None]
    return codes | {name: codes[name] * (stage > position) for position, name in enumerate(given)}


def _drivers(model: Model, codes: Values) -> Values:
    """What the risks follow from, as stages by combinations. NaN where the group withholds the result."""
    values = model.formula.values(codes)
    shape = np.broadcast_shapes((1, 1), *{column.shape for column in codes.values()})
    gaps = np.where(model.formula.withheld(values), np.nan, np.zeros(shape))
    return {name: values[name] + gaps for name in model.spec.risk_drivers}


def _with_effects(model: Model, drivers: Values, variant: Values, before: Any, after: Any) -> Values:
    """The drivers at the stages `after`, with the change since those `before` as `variant` has it."""
    found = {name: values[after] for name, values in drivers.items()}
    for name in model.spec.curve_sums:
        found[name] = drivers[name][before] + variant[name][after] - variant[name][before]
    return found


def _fates(model: Model, drivers: Values, times: Floats) -> Fates:
    if model.spec.competing:
        event, competing = model.formula.incidences(drivers, times)
        return Fates(1 - (event + competing), event, competing)
    survival = model.formula.survival(drivers, times)
    return Fates(survival, 1 - survival, np.zeros_like(survival))


def _in_turn(models: list[Model], drivers: Values, times: Floats) -> Fates:
    """The stages of one model after those of another."""
    return Fates(*np.concatenate([_fates(model, drivers, times) for model in models], axis=1))


def _gain(estimates: Floats, at_limits: Floats) -> Gain:
    everything = np.concatenate([estimates, at_limits.ravel()])
    return Gain(Span.of(estimates.round(_NOISE_DECIMALS)), Span.of(everything.round(_NOISE_DECIMALS)))


def _level(input_spec: Input, value: Any) -> str:
    return "" if input_spec.kind == "boolean" else input_spec.show(value)
