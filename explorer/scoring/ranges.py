"""The lowest and highest survival that a model's own range and a patient's unknown inputs allow."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from explorer.scoring.completions import Batch, batches
from explorer.scoring.curves import ExtremesRange
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.scores import Flags, Scores
from explorer.scoring.shifts import Shifts, search
from explorer.scoring.sweep import Sweep
from explorer.stats.distinct import Rows

_TINY = np.finfo(float).tiny
_CHUNK = 16_384
_FEWEST_SWEPT = 200
"""For fewer patients, trying every point costs less than ruling some out."""
_ROW, _CONTEXT, _LEAST, _MOST = "case.row", "case.context", "case.least", "case.most"


def survival_range(scores: Scores, shifts: Shifts, times: Floats) -> tuple[Floats, Floats]:
    """`times` is one time, or several if there is one patient."""
    spec, wanted = scores.spec, scores.has_result
    low, high = np.full((2, *(times.shape or (len(scores),))), np.nan)
    if not spec.has_range:
        is_open = {name: scores.least[name] != scores.most[name] for name in spec.risk_drivers}
        wanted = wanted & np.any([*is_open.values()], axis=0)
        if spec.competing and not times.ndim:
            index_alone = wanted & ~np.any([is_open[name] for name in spec.risk_drivers[1:]], axis=0)
            _fill_from_extremes(low, high, scores, times, np.flatnonzero(index_alone))
            wanted = wanted & ~index_alone
            if sweep := _sweep_worth_making(scores, wanted):
                swept = wanted & np.isnan(scores.patients.codes[sweep.name])
                _fill_from_sweep(low, high, scores, times, sweep, swept)
                wanted = wanted & ~swept
    if wanted.any():
        _fill_from_grid(low, high, scores, shifts, times, wanted)
    return low, high


def _fill_from_extremes(low: Floats, high: Floats, scores: Scores, time: Floats, rows: Rows) -> None:
    """Where only the event's own index is open, its least and greatest give the range."""
    for start in range(0, len(rows), _CHUNK):
        some = rows[start : start + _CHUNK]
        for found, ends in ((low, scores.most), (high, scores.least)):
            drivers = {name: ends[name][some] for name in scores.spec.risk_drivers}
            found[some] = scores.formula.survival(drivers, time)


def _sweep_worth_making(scores: Scores, wanted: Flags) -> Sweep | None:
    """Of the input that most of these patients lack, if many do."""
    patients, sweeps = scores.patients, scores.options.sweeps
    lacking = {
        name: np.count_nonzero(wanted & np.isnan(patients.codes[name]))
        for name in sweeps
        if name not in patients.bounds
    }
    most = max(lacking, key=lacking.__getitem__, default=None)
    return sweeps[most] if most and lacking[most] >= _FEWEST_SWEPT else None


def _fill_from_sweep(
    low: Floats, high: Floats, scores: Scores, time: Floats, sweep: Sweep, wanted: Flags
) -> None:
    """A case is a patient, with one combination of the other unknown inputs that move more than the index."""
    formula, own = scores.formula, scores.formula.curve.sum
    tried = scores.options.candidates | {sweep.name: sweep.points[:1]}
    pieces: dict[str, list[Any]] = defaultdict(list)
    for batch in batches(scores.options, scores.patients, tried, among=wanted):
        values = formula.values(batch.codes)
        columns = {name: values[name] for name in scores.spec.risk_drivers if name != own}
        columns[_CONTEXT] = sweep.context(values)
        columns[_LEAST], columns[_MOST] = _index_extremes(values[own], columns.values())
        shape = np.broadcast_shapes((batch.count,), *map(np.shape, columns.values()))
        cases = {
            name: np.broadcast_to(column, shape)[..., batch.position] for name, column in columns.items()
        }
        cases[_ROW] = np.broadcast_to(batch.rows, cases[_CONTEXT].shape)
        for name, column in cases.items():
            pieces[name].append(column.ravel())
    drivers = {name: np.concatenate(columns) for name, columns in pieces.items()}
    rows, context, least, most = (drivers.pop(name) for name in (_ROW, _CONTEXT, _LEAST, _MOST))
    low[rows], high[rows] = 1, 0
    with np.errstate(invalid="ignore"):  # Past the end of a stratum's curve, there is no range.
        np.minimum.at(low, rows, 1 - sweep.extreme_risk(drivers | {own: most}, context, time, 1))
        np.maximum.at(high, rows, 1 - sweep.extreme_risk(drivers | {own: least}, context, time, -1))


def _fill_from_grid(
    low: Floats, high: Floats, scores: Scores, shifts: Shifts, times: Floats, wanted: Flags
) -> None:
    formula, spec, options = scores.formula, scores.spec, scores.options
    limits = spec.curve.range if spec.curve else None
    is_searched = formula.predictor.covariance is not None and not spec.competing
    for batch in batches(options, scores.patients, options.candidates, not is_searched, among=wanted):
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
            low[:], high[:] = lower, upper
        else:
            low[batch.rows] = batch.over_grid(np.minimum, lower)
            high[batch.rows] = batch.over_grid(np.maximum, upper)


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


def _index_extremes(index: Floats, others: Iterable[Floats]) -> tuple[Floats, Floats]:
    """The least and greatest index, along each axis of the grid on which none of `others` varies."""
    shape = np.broadcast_shapes(*map(np.shape, others))
    shape = (1,) * (index.ndim - len(shape)) + shape
    axes = tuple(axis for axis in range(-index.ndim, -1) if shape[axis] == 1 < index.shape[axis])
    if not axes:
        return index, index
    return index.min(axis=axes, keepdims=True), index.max(axis=axes, keepdims=True)


def _two_cause_extremes(formula: Formula, values: Values, times: Floats) -> tuple[Floats, Floats]:
    """An unknown input that moves only the event's own index need be tried only where that is extreme."""
    own = formula.curve.sum
    others = [values[name] for name in formula.spec.risk_drivers if name != own]
    least, most = _index_extremes(values[own], others)
    lower = formula.survival(values | {own: most}, times)
    return lower, lower if least is most else formula.survival(values | {own: least}, times)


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
