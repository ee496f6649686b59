"""Scoring many patients, each over all that their unknown inputs could be."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from explorer.scoring.assessment import Assessment
from explorer.scoring.conditions import holds
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.patients import Masks
from explorer.scoring.possibilities import LARGEST_GRID, Grid, Possibilities
from explorer.stats.distinct import Rows, distinct

_CHUNK = 65_536
"""Patients x possibilities evaluated at once, which bounds memory and stays in the processor's cache."""


def assess(
    formula: Formula, options: Possibilities, codes: Values, impossible: Masks, times: Floats
) -> Assessment:
    """`times` is one time, or several if there is one patient."""
    result = Assessment.blank(formula.spec, impossible, times)
    names = list(codes)
    for pattern, rows in _by_unknown_inputs(codes, impossible):
        unknown = [name for bit, name in enumerate(names) if pattern >> bit & 1]
        grid = options.grid(unknown) if unknown else Grid([], {}, 1)
        if grid.size > LARGEST_GRID:
            result.open_inputs[rows] = pattern
            continue
        known = {name: codes[name][rows] for name in names if name not in unknown}
        spread: Any = slice(None)
        count = len(rows)
        if grid.size > 8 and count * grid.size > _CHUNK:
            first, spread = distinct(
                [options.simplify(name, column) for name, column in known.items()], count
            )
            known, count = {name: column[first] for name, column in known.items()}, len(first)
        step = max(_CHUNK // grid.size, 1)
        chunks = [
            _bound(formula, {name: column[at : at + step] for name, column in known.items()}, grid, times)
            for at in range(0, count, step)
        ]
        for field in chunks[0]:
            found = np.concatenate([chunk[field] for chunk in chunks], axis=-1)
            over_time = times.ndim > 0 and field in ("survival", "low", "high")
            getattr(result, field)[..., slice(None) if over_time else rows] = found[..., spread]
    return result


def _by_unknown_inputs(codes: Values, impossible: Masks) -> Iterator[tuple[int, Rows]]:
    patterns = np.zeros(len(impossible), dtype=np.min_scalar_type((1 << len(codes)) - 1))
    for bit, column in enumerate(codes.values()):
        patterns |= np.isnan(column).astype(patterns.dtype) << bit
    rows = np.flatnonzero(impossible == 0)
    rows = rows[np.argsort(patterns[rows], kind="stable")]
    for part in np.split(rows, np.flatnonzero(np.diff(patterns[rows])) + 1) if len(rows) else []:
        yield int(patterns[part[0]]), part


def _bound(formula: Formula, known: Values, grid: Grid, times: Floats) -> dict[str, Any]:
    """The fields of an Assessment, for patients who share their unknown inputs."""
    spec, values = formula.spec, formula.values(known | grid.codes)
    count = len(next(iter(known.values()))) if known else 1
    depth = len(grid.axes)

    def over_grid(combine: np.ufunc, array: Any) -> Any:
        if np.ndim(array) > 1:
            array = combine.reduce(array, axis=tuple(range(np.ndim(array) - 1)))
        return array if np.shape(array) == (count,) else np.broadcast_to(array, count)

    def extent(array: Any) -> tuple[Floats, Floats]:
        return over_grid(np.minimum, array), over_grid(np.maximum, array)

    withheld = formula.withheld(values)
    lacking = over_grid(np.logical_or, withheld)
    found = {"withheld": over_grid(np.logical_and, withheld)}
    answers = []
    if spec.groups:
        found["best_rank"], found["worst_rank"] = extent(values["group"])
        answers.append(values["group"])
    if "score" in spec.sums:
        least, most = extent(values["score"])
        found["score"] = np.where(lacking | (least != most), np.nan, least)
        answers.append(np.where(withheld, 0, values["score"]))
    if spec.curve:
        found |= _bound_curve(formula, values, grid, times, lacking)
        answers.append(np.where(withheld, 0, values[spec.curve.sum]))
    if spec.cautions:
        applies = [over_grid(np.logical_and, holds(c.when, values, spec.inputs)) for c in spec.cautions]
        found["cautions"] = np.array(applies) & ~lacking

    found["open_inputs"] = np.zeros(count, dtype=np.int64)
    for at, names in enumerate(grid.axes):
        axis, bits = at - depth - 1, sum(1 << list(spec.inputs).index(name) for name in names)
        for answer in answers:
            if answer.ndim >= -axis and answer.shape[axis] > 1:
                differs = answer != answer.take([0], axis=axis)
                found["open_inputs"] |= over_grid(np.logical_or, differs) * bits
    return found


def _bound_curve(formula: Formula, values: Values, grid: Grid, times: Floats, lacking: Any) -> Values:
    def over_grid(combine: np.ufunc, array: Floats) -> Floats:
        return combine.reduce(array, axis=tuple(range(max(np.ndim(array) - 1, 0))))

    total = values[formula.curve.sum]
    least, most = over_grid(np.minimum, total), over_grid(np.maximum, total)
    best, worst = (formula.survival({formula.curve.sum: end}, times) for end in (least, most))
    lowest, highest = formula.range(values, times)
    low, high = formula.band(
        over_grid(np.minimum, lowest) - grid.slack[0], over_grid(np.maximum, highest) + grid.slack[1], times
    )
    no_range = lacking | (formula.curve.range is None and least == most)
    return {
        "survival": np.where(lacking | (best != worst), np.nan, best),
        "low": np.where(no_range, np.nan, low),
        "high": np.where(no_range, np.nan, high),
    }
