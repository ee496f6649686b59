"""A model's arithmetic for known inputs. Arrays broadcast, so one call can cover a grid of possibilities."""

from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from explorer.scoring.conditions import holds
from explorer.scoring.curves import ConfidenceRange, Curve, ExtremesRange, PlausibleRange, survival_at
from explorer.scoring.inputs import Floats
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term
from explorer.stats.estimates import Z

Values = dict[str, Floats]

# Sums are rounded to this many decimals, so that a score equal to a cut-off on paper is equal here.
DECIMALS = 10


class Formula:
    def __init__(self, spec: ModelFile) -> None:
        self.spec = spec

    def values(self, codes: Mapping[str, Floats]) -> Values:
        """The inputs' codes, joined by each sum and by the rank of the `group`."""
        spec, values = self.spec, dict(codes)
        last = spec.curve.sum if spec.curve and spec.curve_follows_group else None
        for name, terms in spec.sums.items():
            if name != last:
                values[name] = self.total(terms, values)
        if spec.graded_by == "survival":
            values["survival"] = self.survival(values, np.array(spec.horizon))
        if spec.groups:
            rank: Any = np.array(0.0)
            for position, group in enumerate(reversed(spec.groups)):
                for when in group.when:
                    rank = np.where(holds(when, values, spec.inputs), position, rank)
            values["group"] = rank
        if last:
            values[last] = self.total(spec.sums[last], values)
        return values

    def total(self, terms: list[Term], values: Values) -> Floats:
        parts = (term.weight * term.column(values, self.spec.subjects) for term in terms)
        return np.round(reduce(np.add, parts), DECIMALS) + 0.0

    def withheld(self, values: Values) -> Any:
        """Where the patient's group has no score and no curve."""
        withholding = np.array([bool(group.withholds) for group in reversed(self.spec.groups)])
        return withholding[values["group"].astype(np.intp)] if withholding.any() else np.False_

    @property
    def curve(self) -> Curve:
        assert self.spec.curve
        return self.spec.curve

    @cached_property
    def _terms(self) -> list[Term]:
        return self.spec.sums[self.curve.sum]

    @cached_property
    def _means(self) -> list[float]:
        return [term.mean.value if term.mean else 0.0 for term in self._terms]

    @cached_property
    def centre(self) -> float:
        """The curve's sum for the patient whom the baseline describes."""
        return float(np.dot([term.weight for term in self._terms], self._means))

    def index(self, values: Values) -> Floats:
        """The logarithm of the hazard relative to the baseline."""
        return values[self.curve.sum] - self.centre

    def survival(self, values: Values, times: Floats) -> Floats:
        return survival_at(self.curve.hazard(times), self.index(values))

    def design(self, values: Values) -> list[Floats]:
        return [term.column(values, self.spec.subjects) for term in self._terms]

    def spread(self, distances: list[Floats], variance: Any = 0) -> Floats:
        """Half the range of the index, for terms at these distances from their centres."""
        if isinstance(self.curve.range, ConfidenceRange):
            stacked = np.stack(np.broadcast_arrays(*distances))
            form = (stacked * np.tensordot(self._covariance, stacked, 1)).sum(axis=0)
            return Z * np.sqrt(variance + np.maximum(form, 0))
        if isinstance(self.curve.range, PlausibleRange):
            errors = [term.se.value for term in self._terms if term.se]
            return 1.96 * np.sqrt(
                variance + sum((se * d) ** 2 for se, d in zip(errors, distances, strict=True))
            )
        return np.array(0.0)

    @cached_property
    def _covariance(self) -> Floats:
        assert isinstance(self.curve.range, ConfidenceRange)
        return np.array(self.curve.range.covariance)

    def range(self, values: Values, times: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest index that the model's own range allows."""
        curve, index = self.curve, self.index(values)
        centres: list[Any]
        match curve.range:
            case ConfidenceRange():
                variance: Any = curve.at(times, curve.range.variance)
                centres = [curve.at(times, column) for column in np.transpose(curve.range.centres)]
            case PlausibleRange():
                variance, centres = curve.range.baseline_se**2, self._means
            case ExtremesRange():
                lowest = highest = index
                for name, (low, high) in curve.range.sums.items():
                    here = values["group"] == self.spec.group_names.index(name)
                    lowest = np.where(here, np.minimum(low - self.centre, index), lowest)
                    highest = np.where(here, np.maximum(high - self.centre, index), highest)
                return lowest, highest
            case _:
                return index, index
        spread = self.spread([x - at for x, at in zip(self.design(values), centres, strict=True)], variance)
        return index - spread, index + spread

    def band(self, lowest: Floats, highest: Floats, times: Floats) -> tuple[Floats, Floats]:
        """The low and high survival that go with a range of the index."""
        margin = self.curve.range.baseline_margin if isinstance(self.curve.range, ExtremesRange) else 0
        return (
            survival_at(self.curve.hazard(times, -margin), highest),
            survival_at(self.curve.hazard(times, margin), lowest),
        )
