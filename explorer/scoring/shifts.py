"""The range of the index over many unknown inputs, each of which only adds to it."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.formula import Formula
from explorer.scoring.inputs import Floats
from explorer.scoring.possibilities import Possibilities
from explorer.stats.distinct import Rows, distinct

FULL_GRID = 1024
"""Above this many combinations of additive inputs, the range is covered and not searched."""
_CHUNK = 262_144


class Shifts:
    """What each candidate of each additive input adds to the index and to the terms, against its first.

    The variance is quadratic in the terms, so it follows from these for any mix of unknown inputs, without
    the model being evaluated again. Candidates are numbered through all the inputs.
    """

    def __init__(self, formula: Formula, options: Possibilities) -> None:
        self._formula, self._options = formula, options

    @cached_property
    def _each(self) -> list[tuple[Floats, Floats]]:
        predictor, found = self._formula.predictor, []
        for name in self._options.additive:
            values = self._options.varied(name)
            index, design = predictor.index(values), predictor.design(values)
            found.append((index - index[0], (design - design[:, :1]).T))
        return found

    @cached_property
    def sizes(self) -> Rows:
        return np.array([len(index) for index, _ in self._each])

    @cached_property
    def starts(self) -> Rows:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def index(self) -> Floats:
        return np.concatenate([index for index, _ in self._each])

    @cached_property
    def design(self) -> Floats:
        return np.concatenate([design for _, design in self._each])

    @cached_property
    def products(self) -> Floats:
        """Twice the covariance of any two candidates' effects on the index."""
        covariance = self._formula.predictor.covariance
        assert covariance is not None
        return 2 * self.design @ covariance @ self.design.T

    @property
    def names(self) -> list[str]:
        return list(self._options.additive)

    @cached_property
    def covers(self) -> dict[int, tuple[Rows, Floats]]:
        return {sign: self._cover(sign) for sign in (-1, 1)}

    def _cover(self, sign: int) -> tuple[Rows, Floats]:
        """Each input's most extreme candidate, and how far past it the triangle inequality lets one go."""
        ends, slack = [], []
        for start, size in zip(self.starts, self.sizes, strict=True):
            own = np.arange(start, start + size)
            end = own[np.argmax(sign * self.index[own])]
            apart = (self.products[own, own] + self.products[end, end]) / 2 - self.products[own, end]
            spread = self._formula.predictor.quantile * np.sqrt(np.maximum(apart, 0))
            ends.append(end)
            slack.append(np.max(sign * (self.index[own] - self.index[end]) + spread))
        return np.array(ends), np.array(slack)


def search(
    shifts: Shifts, quantile: float, unknown: Any, index: Floats, variance: Floats, gradient: Floats
) -> tuple[Floats, Floats]:
    """Cases whose unknown inputs have the same numbers of candidates are searched together."""
    lowest, highest = np.empty(len(index)), np.empty(len(index))
    by_size = np.argsort(shifts.sizes, kind="stable")
    unknown = unknown[:, by_size]
    sizes = shifts.sizes[by_size]
    _, kind = distinct([unknown[:, sizes == size].sum(axis=1) for size in np.unique(sizes)], len(index))
    order = np.argsort(kind, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(kind[order])) + 1):
        counts = sizes[unknown[alike[0]]].tolist()
        combinations = math.prod(counts)
        step = max(_CHUNK // max(min(combinations, FULL_GRID), len(shifts.index)), 1)
        for cases in np.split(alike, np.arange(step, len(alike), step)):
            inputs = by_size[np.nonzero(unknown[cases])[1]].reshape(len(cases), len(counts)).T
            start = index[cases], variance[cases], 2 * shifts.design @ gradient[:, cases]
            if combinations <= FULL_GRID:
                options = [
                    shifts.starts[own] + np.arange(count)[:, None]
                    for own, count in zip(inputs, counts, strict=True)
                ]
                moved, spread = _combine(shifts, options, *start)
                lowest[cases] = (moved - quantile * spread).min(axis=0)
                highest[cases] = (moved + quantile * spread).max(axis=0)
                continue
            for sign, found in ((-1, lowest), (1, highest)):
                ends, slack = shifts.covers[sign]
                moved, spread = _combine(shifts, [ends[own][None] for own in inputs], *start)
                found[cases] = moved[0] + sign * (quantile * spread[0] + slack[inputs].sum(axis=0))
    return lowest, highest


def _combine(
    shifts: Shifts, options: list[Rows], index: Floats, variance: Floats, slopes: Floats
) -> tuple[Floats, Floats]:
    """The index and its standard error, as combinations by cases.

    `options` has, for each unknown input, its candidates by cases. `slopes` is what each candidate adds to
    each case's variance through its covariance with the known inputs.
    """
    cases = np.arange(len(index))
    index, variance = index[None], variance[None]
    for at, own in enumerate(options):
        added = (slopes[own, cases] + shifts.products[own, own] / 2)[None]
        for earlier in options[:at]:
            between = shifts.products[earlier[:, None], own]
            added = (added[:, None] + between).reshape(-1, *own.shape)
        variance = (variance[:, None] + added).reshape(-1, len(cases))
        index = (index[:, None] + shifts.index[own]).reshape(-1, len(cases))
    return index, np.sqrt(np.maximum(variance, 0))
