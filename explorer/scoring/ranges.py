"""The lowest and highest survival that a model's own range and a patient's unknown inputs allow."""

from typing import Any

import numpy as np

from explorer.scoring.completions import Batch, batches
from explorer.scoring.curves import ExtremesRange, survival_at
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.scores import Scores
from explorer.scoring.shifts import Shifts, search

_TINY = np.finfo(float).tiny


def survival_range(scores: Scores, shifts: Shifts, times: Floats) -> tuple[Floats, Floats]:
    """`times` is one time, or several if there is one patient."""
    formula, curve = scores.formula, scores.formula.curve
    low, high = np.full((2, *(times.shape or (len(scores),))), np.nan)
    no_range = ~scores.has_result
    if curve.range is None:
        no_range = no_range | np.all(
            [scores.least[name] == scores.most[name] for name in scores.spec.curve_sums], axis=0
        )
    if no_range.all():
        return low, high
    is_searched = formula.hazard.covariance is not None and not scores.spec.competing
    for batch in batches(scores.options, scores.patients, extremes=not is_searched):
        values = formula.values(batch.codes)
        if scores.spec.competing:
            lower, upper = _two_cause_range(formula, values, times)
            lower, upper = _over_grid(np.minimum, lower), _over_grid(np.maximum, upper)
        else:
            if is_searched:
                lowest, highest = _index_range(formula, shifts, batch, values, times)
            else:
                lowest, highest = _listed_range(formula, values)
            margin = curve.range.baseline_margin if isinstance(curve.range, ExtremesRange) else 0
            lower = survival_at(curve.hazard(times, -margin), _over_grid(np.maximum, highest))
            upper = survival_at(curve.hazard(times, margin), _over_grid(np.minimum, lowest))
        if times.ndim:
            return lower, upper
        low[batch.rows], high[batch.rows] = (
            batch.over_grid(np.minimum, lower),
            batch.over_grid(np.maximum, upper),
        )
    return np.where(no_range, np.nan, low), np.where(no_range, np.nan, high)


def _over_grid(combine: np.ufunc, array: Floats) -> Floats:
    return combine.reduce(array, axis=tuple(range(max(np.ndim(array) - 1, 0))))


def _listed_range(formula: Formula, values: Values) -> tuple[Floats, Floats]:
    """The index, widened to the extremes that the file lists for the patient's group."""
    lowest = highest = index = formula.index(values)
    if isinstance(formula.curve.range, ExtremesRange):
        for name, (low, high) in formula.curve.range.sums.items():
            here = values["group"] == formula.spec.group_names.index(name)
            lowest = np.where(here, np.minimum(low - formula.centre, index), lowest)
            highest = np.where(here, np.maximum(high - formula.centre, index), highest)
    return lowest, highest


def _two_cause_range(formula: Formula, values: Values, times: Floats) -> tuple[Floats, Floats]:
    """The two causes' ranges, which are independent, combined on the log-log scale of the incidence."""
    survival = formula.survival(values, times)
    if formula.curve.range is None:
        return survival, survival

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
    hazard = formula.hazard
    variance, gradient = hazard.variance(values, times)
    index = hazard.index(values)
    if not batch.unknown_additive:
        spread = hazard.quantile * np.sqrt(variance)
        return index - spread, index + spread

    # From here a case is one patient, at one time, with one combination of the inputs that act together.
    shape = np.broadcast_shapes(index.shape, variance.shape)
    index, variance = np.broadcast_to(index, shape).ravel(), np.broadcast_to(variance, shape).ravel()
    gradient = np.broadcast_to(gradient, (len(gradient), *shape)).reshape(len(gradient), -1)
    never = np.zeros(1, dtype=bool)
    gaps = [np.broadcast_to(batch.unknown_additive.get(name, never), shape).ravel() for name in shifts.names]
    lowest, highest = search(shifts, hazard.quantile, np.array(gaps).T, index, variance, gradient)
    return lowest.reshape(shape), highest.reshape(shape)
