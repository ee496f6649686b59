"""A model's arithmetic for known inputs. Arrays broadcast, so one call can cover a grid of possibilities."""

from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from explorer.scoring.conditions import holds
from explorer.scoring.curves import Curve
from explorer.scoring.hazards import Hazard, incidences
from explorer.scoring.inputs import Floats
from explorer.scoring.linear_predictor import LinearPredictor
from explorer.scoring.logistic import Logistic
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term
from explorer.stats.distinct import Rows

Values = dict[str, Floats]

DECIMALS = 10
"""Sums are rounded to this many decimals, so that a score equal to a cut-off on paper is equal here."""


class Formula:
    """From the inputs' codes to the sums, the group and the risks."""

    def __init__(self, spec: ModelFile) -> None:
        self.spec = spec

    def values(self, codes: Mapping[str, Floats]) -> Values:
        """The inputs' codes, joined by each sum, each curve's stratum and the rank of the `group`.

        A sum that is already among `codes` is not worked out again.
        """
        spec, values = self.spec, dict(codes)
        for name, terms in spec.sums.items():
            if name not in spec.sums_of_groups and name not in codes:
                values[name] = self.total(terms, values)
        for curve in spec.curves:
            if curve.strata:
                values[curve.stratum_name] = self._stratum(curve, values)
        if spec.is_graded_by_chance:
            survival = self.survival(values, np.array(spec.horizon))
            values[str(spec.graded_by)] = survival if spec.graded_by == "survival" else 1 - survival
        if spec.groups:
            rank: Any = np.array(0.0)
            for position, group in enumerate(reversed(spec.groups)):
                for when in group.when:
                    rank = np.where(holds(when, values, spec.inputs), position, rank)
            values["group"] = rank
        for name in spec.sums_of_groups:
            values[name] = self.total(spec.sums[name], values)
        if spec.curve and spec.curve.by_group:
            values[spec.curve.stratum_name] = self._stratum(spec.curve, values)
        return values

    def _stratum(self, curve: Curve, values: Values) -> Floats:
        """The position of the first baseline that matches."""
        matches = [holds(stratum.when, values, self.spec.subjects) for stratum in curve.baselines]
        return np.select(matches, np.arange(len(matches), dtype=float), 0.0)

    def first_end(self, values: Values) -> Rows:
        """The position in `spec.curve_ends` of the end that the patient's strata meet first."""
        ends = self.spec.curve_ends
        first = np.array(len(ends) - 1)
        for curve in self.spec.curves:
            for position, end in curve.early_ends.items():
                if end in ends:
                    first = np.where(
                        values[curve.stratum_name] == position, np.minimum(first, ends.index(end)), first
                    )
        return first

    def total(self, terms: list[Term], values: Values) -> Floats:
        """The weighted sum of some terms."""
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
    def hazard(self) -> Hazard:
        return Hazard(self.spec, self.curve)

    @cached_property
    def competing_hazard(self) -> Hazard:
        assert self.spec.competing
        return Hazard(self.spec, self.spec.competing)

    @cached_property
    def predictor(self) -> LinearPredictor:
        """The event's hazard, or its log odds."""
        return Logistic(self.spec, self.spec.probability) if self.spec.probability else self.hazard

    @property
    def centre(self) -> float:
        """The curve's sum for the patient whom the baseline describes."""
        return self.predictor.centre

    def index(self, values: Values) -> Floats:
        """The logarithm of the event's hazard relative to the baseline, or of its odds."""
        return self.predictor.index(values)

    def survival(self, values: Values, times: Floats) -> Floats:
        """1 - the risk of the event. `values` needs only the `risk_drivers`."""
        if self.spec.competing:
            return 1 - self.incidences(values, times)[0]
        return self.predictor.survival(values, times, self.index(values))

    def incidences(self, values: Values, times: Floats) -> tuple[Floats, Floats]:
        """In a model with two causes, the risk of the event and of the competing one."""
        return incidences(self.hazard, self.competing_hazard, values, times)
