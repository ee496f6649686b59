"""The few values of each input that stand for all that it could be.

Between its cut-points an input either changes nothing, or moves the sums along a line, and then
the score, the group and both ends of the range are at their extremes at the ends. So a grid of
cut-points and ends bounds every answer exactly. Only a curved term needs points in between.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.scoring.conditions import Bounds, Condition, holds
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats

FULL_GRID = 1024
"""Above this many combinations, inputs that only add to the sums move together, from best to worst."""
LARGEST_GRID = 65_536
"""Above this many even then, the answer is left open."""
_CURVED_POINTS = 129


@dataclass(frozen=True)
class Grid:
    """Codes for unknown inputs, laid along the leading axes. The last axis is left for patients or times."""

    axes: list[list[str]]
    codes: Values
    size: int
    slack: tuple[float, float] = (0, 0)
    """How far below and above the grid's range of the index an unvisited combination could reach."""


class Possibilities:
    def __init__(self, formula: Formula) -> None:
        self._formula, self._spec = formula, formula.spec
        self._terms = [term for terms in self._spec.sums.values() for term in terms]
        self._rules = [when for group in self._spec.groups for when in group.when]
        self._conditions = [term.when for term in self._terms] + self._rules
        self._conditions += [caution.when for caution in self._spec.cautions]
        self.smooth = {term.input for term in self._terms if term.input}
        """The inputs that matter between their cut-points."""

    def _tests(self, name: str) -> list[Condition]:
        return [{name: when[name]} for when in self._conditions if name in when]

    def cuts(self, name: str) -> list[float]:
        bounds = [test[name] for test in self._tests(name)]
        return sorted({cut for test in bounds if isinstance(test, Bounds) for cut in test.cuts.values()})

    @cached_property
    def _points(self) -> dict[str, Floats]:
        return {name: self._points_of(name) for name in self._spec.inputs}

    def _points_of(self, name: str) -> Floats:
        """Every level; or the ends, and each cut-point with its neighbours on both sides."""
        known = self._spec.inputs[name]
        low, high = known.limits
        if known.kind != "number":
            return np.arange(high + 1.0)
        terms = [term for term in self._terms if term.input == name]
        cuts = np.array(self.cuts(name) + [term.cap for term in terms if term.cap is not None], dtype=float)
        points = [np.array([low, high]), cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf)]
        for term in terms:
            if term.form == "spline":
                points.append(np.linspace(term.knots[0], term.knots[-1], _CURVED_POINTS))
            elif term.form == "log" and len(terms) > 1:
                points.append(
                    np.geomspace(low + term.offset, high + term.offset, _CURVED_POINTS) - term.offset
                )
        if terms and self._spec.curve_follows_group:
            points.append(np.linspace(low, high, 33))  # so that no group in between is stepped over
        found = np.concatenate(points)
        if known.integer:
            found = np.concatenate([np.floor(found), np.ceil(found)])
        return np.unique(found[known.allows(found)])

    @cached_property
    def _stand_ins(self) -> dict[str, Floats]:
        """For each point, the first that the model cannot tell from it."""
        found = {}
        for name, points in self._points.items():
            marks = [holds(test, {name: points}, self._spec.inputs) for test in self._tests(name)]
            marks.append(points if name in self.smooth else np.zeros_like(points))
            _, first, same = np.unique(np.array(marks), axis=1, return_index=True, return_inverse=True)
            found[name] = points[first[same.ravel()]]
        return found

    @cached_property
    def candidates(self) -> dict[str, Floats]:
        return {name: np.unique(points) for name, points in self._stand_ins.items()}

    def simplify(self, name: str, codes: Floats) -> Floats:
        """Known codes, with those that the model cannot tell apart made equal."""
        if name in self.smooth:
            return codes
        return self._stand_ins[name][np.searchsorted(self._points[name], codes, side="right") - 1]

    def grid(self, unknown: list[str]) -> Grid:
        points = {name: self.candidates[name] for name in unknown}
        axes, slack = [[name] for name in unknown], np.zeros(2)
        if math.prod(map(len, points.values())) > FULL_GRID:
            additive = [name for name in unknown if name in self._additive]
            axes = [[name] for name in unknown if name not in additive] + [additive] * bool(additive)
            for name in additive:
                points[name], own_slack = self._additive[name]
                slack += own_slack
        codes = {
            name: points[name].reshape(-1, *[1] * (len(axes) - at))
            for at, names in enumerate(axes)
            for name in names
        }
        return Grid(axes, codes, math.prod(len(points[names[0]]) for names in axes), (slack[0], slack[1]))

    @cached_property
    def _additive(self) -> dict[str, tuple[Floats, Floats]]:
        """The extremes of each input whose effect does not depend on any other input."""
        joint = [term for term in self._terms if len(term.subjects) > 1]
        if self._spec.curve_follows_group or any(term.input in self._spec.sums for term in joint):
            return {}
        tied = {name for names in (*self._rules, *(term.subjects for term in joint)) for name in names}
        return {name: self._extremes(name) for name in self._spec.inputs if name not in tied}

    def _extremes(self, name: str) -> tuple[Floats, Floats]:
        """The codes that make each sum least and greatest, and the slack (by the triangle inequality)."""
        points, formula = self.candidates[name], self._formula
        others = {other: np.full(len(points), codes[0]) for other, codes in self.candidates.items()}
        values = formula.values(others | {name: points})
        picks = [pick(values[total]) for total in self._spec.sums for pick in (np.argmin, np.argmax)]
        slack = np.zeros(2)
        if self._spec.curve:
            for side, index in enumerate([-formula.index(values), formula.index(values)]):
                end = np.argmax(index)
                spread = formula.spread([column - column[end] for column in formula.design(values)])
                slack[side] = np.max(index - index[end] + spread)
        return points[picks] if picks else points[:1], slack
