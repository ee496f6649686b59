"""The few values of each input that stand for all that it could be.

Between its cut-points an input either changes nothing, or moves the sums along a line, and then
the score, the group and both ends of the range are at their extremes at the ends. So a grid of
cut-points and ends bounds every answer exactly. Only a curved term needs points in between.
"""

import math
from functools import cached_property
from itertools import combinations

import numpy as np

from explorer.scoring.conditions import Bounds, Condition, exclude_each_other, holds
from explorer.scoring.curves import ExtremesRange
from explorer.scoring.factors import Factor
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.sweep import MOST_CONTEXTS, Sweep

_CURVED_POINTS = 129
_GROUP_POINTS = 33


class Possibilities:
    """What each input of one model must be tried at, and which inputs can be tried one at a time."""

    def __init__(self, formula: Formula) -> None:
        self._formula, self._spec = formula, formula.spec
        self._terms = [term for terms in self._spec.sums.values() for term in terms]
        self._rules = [when for group in self._spec.groups for when in group.when]
        self._rules += [stratum.when for curve in self._spec.curves for stratum in curve.strata]
        self._conditions = [term.when for term in self._terms] + self._rules
        self.smooth = {factor.input for term in self._terms for factor in term.factors}
        """The inputs that matter between their cut-points."""

    def cuts(self, name: str) -> list[float]:
        """The values at which a term, a group or a caution changes."""
        return _cuts(name, self._conditions + [caution.when for caution in self._spec.cautions])

    @cached_property
    def points(self) -> Values:
        """For each input, every level; or the ends, and each cut-point with its neighbours."""
        return {name: self._points_of(name) for name in self._spec.inputs}

    def _factors_of(self, name: str) -> list[Factor]:
        return [factor for term in self._terms for factor in term.factors if factor.input == name]

    def _corners(self, name: str) -> Floats:
        """A number's ends, and each cut-point and cap with its neighbours."""
        caps = [factor.cap for factor in self._factors_of(name) if factor.cap is not None]
        cuts = np.array(_cuts(name, self._conditions) + caps, dtype=float)
        ends = self._spec.inputs[name].limits
        return self._allowed(name, np.r_[ends, cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf)])

    def _allowed(self, name: str, points: Floats) -> Floats:
        input_spec = self._spec.inputs[name]
        if input_spec.integer:
            points = np.concatenate([np.floor(points), np.ceil(points)])
        return np.unique(points[input_spec.allows(points)])

    def _points_of(self, name: str) -> Floats:
        input_spec = self._spec.inputs[name]
        low, high = input_spec.limits
        if input_spec.kind != "number":
            return np.arange(high + 1.0)
        factors, points = self._factors_of(name), [self._corners(name)]
        if self._may_turn(name):
            points += [_searched(factor, low, high) for factor in factors if factor.form != "linear"]
            if any(len(term.factors) > 1 for term in self._terms if name in term.subjects):
                points.append(np.linspace(low, high, _CURVED_POINTS))
        if factors and name in self._feeding_competing:
            # The incidence can rise and then fall as an input raises both hazards.
            points.append(np.linspace(low, high, _CURVED_POINTS))
        elif factors and self._spec.curve_follows_group:
            # So that no group in between is stepped over.
            points.append(np.linspace(low, high, _GROUP_POINTS))
        return self._allowed(name, np.concatenate(points))

    def _may_turn(self, name: str) -> bool:
        """Whether a sum could rise and then fall, or the reverse, between the input's cut-points."""
        lowest = self._spec.inputs[name].limits[0]
        uses = [(term, factor) for term in self._terms for factor in term.factors if factor.input == name]
        if not all(factor.is_monotone(lowest) for _, factor in uses):
            return True
        for (term, factor), (other_term, other) in combinations(uses, 2):
            is_curved = term is other_term or {factor.form, other.form} != {"linear"}
            if is_curved and not exclude_each_other(term.when, other_term.when):
                return True
        return False

    @cached_property
    def _feeding_competing(self) -> set[str]:
        return self._spec.inputs_of(self._spec.competing.sum) if self._spec.competing else set()

    @cached_property
    def _stand_ins(self) -> Values:
        """For each point, the first that the model cannot tell from it."""
        found = {}
        for name, points in self.points.items():
            tests = [{name: when[name]} for when in self._conditions if name in when]
            marks = [holds(test, {name: points}, self._spec.inputs) for test in tests]
            marks.append(points if name in self.smooth else np.zeros_like(points))
            _, first, same = np.unique(np.array(marks), axis=1, return_index=True, return_inverse=True)
            found[name] = points[first[same.ravel()]]
        return found

    @cached_property
    def candidates(self) -> Values:
        """The `points` that the model can tell apart."""
        return {name: np.unique(points) for name, points in self._stand_ins.items()}

    def simplify(self, name: str, codes: Floats) -> Floats:
        """Known codes, with those that the model cannot tell apart made equal."""
        if name in self.smooth or self._spec.inputs[name].unknown:
            return codes
        return self._stand_ins[name][np.searchsorted(self.points[name], codes, side="right") - 1]

    def varied(self, name: str) -> Values:
        """The sums at each candidate of one input, with the other inputs held."""
        points = self.candidates[name]
        held = {other: np.full(len(points), codes[0]) for other, codes in self.candidates.items()}
        return self._formula.values(held | {name: points})

    @cached_property
    def additive(self) -> Values:
        """The inputs whose effect depends on no other, each with the codes that bound every sum.

        Any number of these can be unknown at the cost of two: all at their least, and all at their greatest.
        """
        if not self._extremes_bound_everything():
            return {}
        spec = self._spec
        joint = [term.subjects for term in self._terms if len(term.subjects) > 1]
        tied = {name for names in (*self._rules, *joint) for name in names} | self._feeding_competing
        in_answer = set().union(*(spec.inputs_of(total) for total in spec.answering_sums))
        found = {}
        for name in spec.inputs:
            if name in tied or name not in in_answer:
                continue
            sums = self.varied(name)
            if any(np.ptp(sums[total]) for total in spec.answering_sums):
                ends = [end(sums[total]) for total in spec.sums for end in (np.argmin, np.argmax)]
                found[name] = self.candidates[name][ends]
        if not found:
            return {}
        return dict(zip(found, np.unique([*found.values()], axis=1), strict=True))

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        """The numbers with points between their corners, whose effect depends on categories at most."""
        spec, found = self._spec, {}
        if not self._extremes_bound_everything() or (spec.competing and spec.is_graded_by_chance):
            return {}
        held = {name: codes[0] for name, codes in self.candidates.items()}
        for name, points in self.candidates.items():
            if name not in self.smooth or name in self.additive or any(name in when for when in self._rules):
                continue
            shared = (term.subjects for term in self._terms if name in term.subjects)
            others = {other: spec.inputs[other] for names in shared for other in names if other != name}
            if len(points) == len(self._corners(name)) or any(
                each.kind == "number" for each in others.values()
            ):
                continue
            # An input's own unknown may have the code after its last level.
            partners = {other: len(each.choices) + bool(each.unknown) for other, each in others.items()}
            if math.prod(partners.values()) <= MOST_CONTEXTS:
                found[name] = Sweep(self._formula, name, points, partners, held)
        return found

    @cached_property
    def outline(self) -> Values:
        """The `candidates` that bound every sum and the group, though not a risk's range."""
        fewer = {name: np.union1d(self._corners(name), sweep.extremes) for name, sweep in self.sweeps.items()}
        return self.candidates | fewer

    def _extremes_bound_everything(self) -> bool:
        """Whether no answer can be more extreme at a middling sum than at the least or the greatest."""
        spec = self._spec
        if spec.curve_follows_group:
            return False
        if any(term.input in spec.sums and term.when for term in self._terms):
            return False
        if any(spec.graded_by in when and len(when) > 1 for when in self._rules):
            return False
        if any(group.withholds and spec.graded_by in when for group in spec.groups for when in group.when):
            return False
        limits = spec.curve.range if spec.curve else None
        if isinstance(limits, ExtremesRange) and limits.sums:
            return False
        return not (spec.competing and limits)


def _searched(factor: Factor, low: float, high: float) -> Floats:
    """Points that are close together wherever the factor bends fast."""
    if factor.form == "spline":
        return np.linspace(factor.knots[0], factor.knots[-1], _CURVED_POINTS)
    start, end = low + factor.offset, high + factor.offset
    if factor.form == "log" or 0 < start < end / 10:
        return np.geomspace(start, end, _CURVED_POINTS) - factor.offset
    return np.linspace(low, high, _CURVED_POINTS)


def _cuts(name: str, conditions: list[Condition]) -> list[float]:
    tests = [when[name] for when in conditions if name in when]
    return sorted({cut for test in tests if isinstance(test, Bounds) for cut in test.cuts.values()})
