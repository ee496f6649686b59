"""A model's arithmetic for known inputs. Arrays broadcast, so one call can cover a grid of possibilities."""

from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from explorer.scoring.conditions import holds
from explorer.scoring.curves import Curve, survival_at
from explorer.scoring.hazards import Hazard, incidences
from explorer.scoring.inputs import Floats
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term

Values = dict[str, Floats]

DECIMALS = 10
"""Sums are rounded to this many decimals, so that a score equal to a cut-off on paper is equal here."""


class Formula:
    """From the inputs' codes to the sums, the group and the risks."""

    def __init__(self, spec: ModelFile) -> None:
        self.spec = spec

    def values(self, codes: Mapping[str, Floats]) -> Values:
        """The inputs' codes, joined by each sum and by the rank of the `group`."""
        spec, values = self.spec, dict(codes)
        for name, terms in spec.sums.items():
            if name not in spec.sums_of_groups:
                values[name] = self.total(terms, values)
        if spec.graded_by == "survival":
            values["survival"] = self.survival(values, np.array(spec.horizon))
        if spec.groups:
            rank: Any = np.array(0.0)
            for position, group in enumerate(reversed(spec.groups)):
                for when in group.when:
                    rank = np.where(holds(when, values, spec.inputs), position, rank)
            values["group"] = rank
        for name in spec.sums_of_groups:
            values[name] = self.total(spec.sums[name], values)
        return values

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

    @property
    def centre(self) -> float:
        """The curve's sum for the patient whom the baseline describes."""
        return self.hazard.centre

    def index(self, values: Values) -> Floats:
        """The logarithm of the event's hazard relative to the baseline."""
        return self.hazard.index(values)

    def survival(self, values: Values, times: Floats) -> Floats:
        """1 - the risk of the event. `values` needs only the sums that drive the curves."""
        if self.spec.competing:
            return 1 - self.incidences(values, times)[0]
        return survival_at(self.curve.hazard(times), self.index(values))

    def incidences(self, values: Values, times: Floats) -> tuple[Floats, Floats]:
        """In a model with two causes, the risk of the event and of the competing one."""
        other = self.competing_hazard
        return incidences(self.curve, other.curve, self.index(values), other.index(values), times)
