"""Patients in batches, each laid out over all that their unknown inputs could be."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.scoring.formula import Values
from explorer.scoring.patients import Patients
from explorer.scoring.possibilities import Possibilities
from explorer.stats.distinct import Rows, distinct

LARGEST_GRID = 65_536
"""Above this many combinations of inputs that act together, the answer is left open."""
_CHUNK = 65_536
"""Patients x possibilities evaluated at once, which bounds memory and stays in the processor's cache."""


@dataclass(frozen=True)
class Batch:
    """Possibilities lie along the leading axes of `codes`, and patients along the last."""

    rows: Rows
    """The patients whom the batch answers for."""
    position: Any
    """Where each of `rows` is on the last axis. Patients whom the model cannot tell apart share a place."""
    count: int
    codes: Values
    axes: list[str]
    """The input that varies along each of the axes just before the patients'."""
    unknown_additive: dict[str, Any]
    """Where each additive input is unknown."""

    def over_grid(self, combine: np.ufunc, array: Any) -> Any:
        """Combine each patient's possibilities into one value, for each of `rows`."""
        if np.ndim(array) > 1:
            array = combine.reduce(array, axis=tuple(range(np.ndim(array) - 1)))
        if np.shape(array) != (self.count,):
            array = np.broadcast_to(array, self.count)
        return array[self.position]


def batches(
    options: Possibilities, patients: Patients, tried: Values, extremes: bool = True, among: Any = True
) -> Iterator[Batch]:
    """Everyone but those with an impossible value, or with more than LARGEST_GRID possibilities.

    Unknown additive inputs share the first axis, from their least to their greatest. Without `extremes`
    they are held at their first candidate. Any other is tried at its codes in `tried`. `among` flags the
    patients who are wanted.
    """
    unknown = {name: gaps for name, codes in patients.codes.items() if (gaps := np.isnan(codes)).any()}
    all_additive = [name for name in unknown if name in options.additive and name not in patients.bounds]
    tied = [name for name in unknown if name not in all_additive]
    patterns = [unknown[name] for name in tied]
    if all_additive:
        patterns.append(np.any([unknown[name] for name in all_additive], axis=0))
    for rows in _by_pattern(patterns, (patients.impossible == 0) & among):
        additive = all_additive if all_additive and patterns[-1][rows[0]] else []
        axes = [name for name in tied if unknown[name][rows[0]]]
        points = {name: (options.points if name in patients.bounds else tried)[name] for name in axes}
        size = math.prod(map(len, points.values()))
        if size > LARGEST_GRID:
            continue
        step = max(_CHUNK // size, 1)
        if size > 8 and len(rows) > step and not additive and not patients.bounds:
            parts = _distinct_parts(options, patients, rows, axes, step)
        else:
            parts = ((part, part, slice(None)) for part in _split(rows, step))
        for answered, evaluated, position in parts:
            codes = {name: column[evaluated] for name, column in patients.codes.items() if name not in axes}
            for at, name in enumerate(axes):
                codes[name] = points[name].reshape(-1, *[1] * (len(axes) - at))
                if name in patients.bounds:
                    lowest, highest = patients.bounds[name]
                    codes[name] = np.clip(codes[name], lowest[evaluated], highest[evaluated])
            gaps_here = {name: unknown[name][evaluated] for name in additive}
            for name, gaps in gaps_here.items():
                ends = options.additive[name].reshape(-1, *[1] * (len(axes) + 1))
                codes[name] = np.where(gaps, ends if extremes else options.candidates[name][0], codes[name])
            yield Batch(answered, position, len(evaluated), codes, axes, gaps_here)


def _by_pattern(gaps: list[Any], wanted: Any) -> list[Rows]:
    """The wanted rows, divided by which inputs they lack."""
    rows = np.flatnonzero(wanted)
    if not len(rows):
        return []
    if not gaps:
        return [rows]
    patterns = np.zeros(len(wanted), dtype=np.min_scalar_type((1 << len(gaps)) - 1))
    for bit, column in enumerate(gaps):
        patterns |= column.astype(patterns.dtype) << bit
    rows = rows[np.argsort(patterns[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(patterns[rows])) + 1)


def _split(rows: Rows, step: int) -> Iterator[Rows]:
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _distinct_parts(
    options: Possibilities, patients: Patients, rows: Rows, unknown: list[str], step: int
) -> Iterator[tuple[Rows, Rows, Any]]:
    """The rows answered for, one row of each kind among them, and each row's place among the kinds."""
    known = [
        options.simplify(name, codes[rows]) for name, codes in patients.codes.items() if name not in unknown
    ]
    first, kind = distinct(known, len(rows))
    if len(first) <= step:
        yield rows, rows[first], kind
        return
    order = np.argsort(kind, kind="stable")
    starts = np.arange(0, len(first), step)
    edges = np.searchsorted(kind[order], starts[1:])
    for start, members in zip(starts, np.split(order, edges), strict=True):
        yield rows[members], rows[first[start : start + step]], kind[members] - start
