"""The lowest and highest survival that a model's own range and a patient's unknown inputs allow."""

from typing import Any

import numpy as np

from explorer.scoring.completions import Batch, batches
from explorer.scoring.curves import ExtremesRange
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.scores import Scores
from explorer.scoring.shifts import Shifts, search

_TINY = np.finfo(float).tiny


def survival_range(scores: Scores, shifts: Shifts, times: Floats) -> tuple[Floats, Floats]:
    """`times` is one time, or several if there is one patient."""
    formula, spec = scores.formula, scores.spec
    limits = spec.curve.range if spec.curve else None
    low, high = np.full((2, *(times.shape or (len(scores),))), np.nan)
    no_range = ~scores.has_result
    if not spec.has_range:
        no_range = no_range | np.all(
            [scores.least[name] == scores.most[name] for name in spec.risk_drivers], axis=0
        )
    if no_range.all():
        return low, high
    is_searched = formula.predictor.covariance is not None and not spec.competing
    for batch in batches(scores.options, scores.patients, extremes=not is_searched, among=~no_range):
        values = formula.values(batch.codes)
        if spec.competing:
            lower, upper = _two_cause_range(formula, values, times)
        else:
            if is_searched:
                lowest, highest = _index_range(formula, shifts, batch, values, times)
            else:
                lowest, highest = _listed_range(formula, values)
            if not spec.strata_names:
                lowest, highest = _over_grid(np.minimum, lowest), _over_grid(np.maximum, highest)
            margin = limits.baseline_margin if isinstance(limits, ExtremesRange) else 0
            lower = formula.predictor.survival(values, times, highest, -margin)
            upper = formula.predictor.survival(values, times, lowest, margin)
        lower, upper = _over_grid(np.minimum, lower), _over_grid(np.maximum, upper)
        if times.ndim:
            return lower, upper
        low[batch.rows], high[batch.rows] = (
            batch.over_grid(np.minimum, lower),
            batch.over_grid(np.maximum, upper),
        )
    return low, high


def _over_grid(combine: np.ufunc, array: Floats) -> Floats:
    return combine.reduce(array, axis=tuple(range(max(np.ndim(array) - 1, 0))))


def _listed_range(formula: Formula, values: Values) -> tuple[Floats, Floats]:
    """The index, widened to the extremes that the file lists for the patient's group."""
    lowest = highest = index = formula.index(values)
    curve = formula.spec.curve
    if curve and isinstance(curve.range, ExtremesRange):
        for name, (low, high) in curve.range.sums.items():
            here = values["group"] == formula.spec.group_names.index(name)
            lowest = np.where(here, np.minimum(low - formula.centre, index), lowest)
            highest = np.where(here, np.maximum(high - formula.centre, index), highest)
    return lowest, highest


def _two_cause_extremes(formula: Formula, values: Values, times: Floats) -> tuple[Floats, Floats]:
    """An unknown input that moves only the event's own index need be tried only where that is extreme."""
    name = formula.curve.sum
    index = values[name]
    others = np.broadcast_shapes(
        *(np.shape(values[other]) for other in formula.spec.risk_drivers if other != name)
    )
    others = (1,) * (index.ndim - len(others)) + others
    axes = tuple(axis for axis in range(-index.ndim, -1) if others[axis] == 1 < index.shape[axis])
    if not axes:
        survival = formula.survival(values, times)
        return survival, survival
    lower, upper = (
        formula.survival(values | {name: extreme(index, axis=axes, keepdims=True)}, times)
        for extreme in (np.max, np.min)
    )
    return lower, upper


def _two_cause_range(formula: Formula, values: Values, times: Floats) -> tuple[Floats, Floats]:
    """The two causes' ranges, which are independent, combined on the log-log scale of the incidence."""
    if formula.curve.range is None:
        return _two_cause_extremes(formula, values, times)
    survival = formula.survival(values, times)

    def log_log(survival: Floats) -> Floats:
        return np.log(np.maximum(-np.log(np.maximum(survival, _TINY)), _TINY))

    variance: Any = 0
    for hazard in (formula.hazard, formula.competing_hazard):
        name, spread = hazard.curve.sum, hazard.spread(values, times)
        above, below = (
            formula.survival(values | {name: values[name] + step}, times) for step in (spread, -spread)
        )
        variance = variance + ((log_log(above) - log_log(below)) / 2) ** 2
    half = np.minimum(np.sqrt(variance), 500)
    return survival ** np.exp(half), survival ** np.exp(-half)


def _index_range(
    formula: Formula, shifts: Shifts, batch: Batch, values: Values, times: Floats
) -> tuple[Floats, Floats]:
    """The ends of the index's range. Unknown additive inputs are at their first candidate in `values`."""
    predictor = formula.predictor
    variance, gradient = predictor.variance(values, times)
    index = predictor.index(values)
    if not batch.unknown_additive:
        spread = predictor.quantile * np.sqrt(variance)
        return index - spread, index + spread

    # From here a case is one patient, at one time, with one combination of the inputs that act together.
    shape = np.broadcast_shapes(index.shape, variance.shape)
    index, variance = np.broadcast_to(index, shape).ravel(), np.broadcast_to(variance, shape).ravel()
    gradient = np.broadcast_to(gradient, (len(gradient), *shape)).reshape(len(gradient), -1)
    never = np.zeros(1, dtype=bool)
    gaps = [np.broadcast_to(batch.unknown_additive.get(name, never), shape).ravel() for name in shifts.names]
    lowest, highest = search(shifts, predictor.quantile, np.array(gaps).T, index, variance, gradient)
    return lowest.reshape(shape), highest.reshape(shape)
