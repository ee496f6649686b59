"""Terms: a weight times a function of some inputs, counted only under a condition."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from explorer.scoring.conditions import Condition, degree
from explorer.scoring.factors import Factor
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.provenance import Number, Sourced
from explorer.stats.estimates import Z

NUMBERS = ("coefficient", "ratio", "se", "mean")


class Term(Factor, Sourced):
    """Without an `input`, a term is a constant, or a threshold or category that counts where `when` holds.

    The term's status covers its cuts, cap and knots, and each of its NUMBERS that is written bare.
    """

    label: str
    when: Condition = {}
    times: list[Factor] = Field(default=[], max_length=3)
    """Further factors, which make the term a product."""
    coefficient: Number | None = None
    ratio: Number | None = None
    """An alternative to `coefficient`, which is then its logarithm."""
    limits: tuple[float, float] | None = None
    """The 95% confidence limits of the ratio, or of the coefficient: whichever is given."""
    se: Number | None = None
    mean: Number | None = None
    """The term's value, before weighting, in the patient whom the baseline curve describes."""

    @model_validator(mode="before")
    @classmethod
    def _inherit_status(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        bare = [key for key in NUMBERS if not isinstance(fields.get(key), dict | Number | None)]
        return fields | {key: {"value": fields[key], "status": fields.get("status")} for key in bare}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = self.ratio or self.coefficient
        if given is None or (self.ratio and self.coefficient):
            raise ValueError("give either coefficient or ratio")
        if self.ratio and min([self.ratio.value, *(self.limits or ())]) <= 0:
            raise ValueError("ratio must be above 0, and so must its limits")
        if self.limits and not self.limits[0] <= given.value <= self.limits[1]:
            low, high = self.limits
            raise ValueError(f"{given.value:g} is not within its limits, {low:g} to {high:g}")
        if self.se and self.se.value < 0:
            raise ValueError("se cannot be negative")
        if self.form == "constant":
            if self.input or self.when or self.times:
                raise ValueError("a constant has no input and no condition")
        elif self.input is None and (not self.when or self.times or not self.is_untransformed):
            raise ValueError('give an input, or only a condition under `when`, or form = "constant"')
        if any(factor.input is None or factor.form == "constant" for factor in self.times):
            raise ValueError("each factor under `times` needs an input")
        return self

    @property
    def weight(self) -> float:
        if self.ratio:
            return math.log(self.ratio.value)
        assert self.coefficient
        return self.coefficient.value

    @property
    def weight_limits(self) -> tuple[float, float] | None:
        """`limits` on the scale of the weight."""
        if self.limits and self.ratio:
            return math.log(self.limits[0]), math.log(self.limits[1])
        return self.limits

    @property
    def standard_error(self) -> float | None:
        """Of the weight: as given, or from its confidence limits."""
        if self.se:
            return self.se.value
        if limits := self.weight_limits:
            return (limits[1] - limits[0]) / (2 * Z)
        return None

    @property
    def factors(self) -> list[Factor]:
        """All the functions of numbers that the weight multiplies."""
        return [self, *self.times] if self.input else []

    @property
    def subjects(self) -> list[str]:
        """The inputs and sums that the term reads. A constant has none."""
        return list(dict.fromkeys([*(factor.input for factor in self.factors if factor.input), *self.when]))

    def column(self, codes: Mapping[str, Floats], inputs: Mapping[str, Input]) -> Floats:
        """The term before weighting: its column in a design matrix. A constant's is one 1, to broadcast."""
        if self.form == "constant":
            return np.ones(1)
        if self.input is None:
            return degree(self.when, codes, inputs).astype(float)
        x = self.of(codes)
        for factor in self.times:
            x = x * factor.of(codes)
        return x * degree(self.when, codes, inputs) if self.when else x
