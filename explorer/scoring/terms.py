"""Terms: a weight times a function of one input, counted only under a condition."""

import math
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from explorer.scoring.conditions import Condition, holds
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.provenance import Number, Sourced
from explorer.stats.splines import restricted_cubic

NUMBERS = ("coefficient", "ratio", "se", "mean")


class Term(Sourced):
    """Without an `input`, a term is a threshold or a category: its weight counts where `when` holds.

    The term's status covers its cuts, cap and knots, and each of its NUMBERS that is written bare.
    """

    label: str
    when: Condition = {}
    input: str | None = None
    """A numeric input, or an earlier sum."""
    form: Literal["linear", "log", "spline"] = "linear"
    cap: float | None = None
    offset: float = 0
    """Added before the logarithm is taken."""
    knots: list[float] = []
    basis: int = 1
    """Which of a spline's len(knots) - 2 non-linear columns this term is."""
    coefficient: Number | None = None
    ratio: Number | None = None
    """An alternative to `coefficient`, which is then its logarithm."""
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
        if (self.coefficient is None) == (self.ratio is None):
            raise ValueError("give either coefficient or ratio")
        if self.ratio and self.ratio.value <= 0:
            raise ValueError("ratio must be above 0")
        if self.se and self.se.value < 0:
            raise ValueError("se cannot be negative")
        if self.input is None and (not self.when or self.form != "linear" or self.cap is not None):
            raise ValueError("give an input, or only a condition under `when`")
        if self.form == "spline" and not (
            1 <= self.basis <= len(self.knots) - 2 and self.knots == sorted(set(self.knots))
        ):
            raise ValueError(
                "a spline needs 3 or more increasing knots, and basis from 1 to their number - 2"
            )
        return self

    @property
    def weight(self) -> float:
        if self.ratio:
            return math.log(self.ratio.value)
        assert self.coefficient
        return self.coefficient.value

    @property
    def subjects(self) -> list[str]:
        """The inputs and sums that the term reads."""
        return list(dict.fromkeys([*([self.input] if self.input else []), *self.when]))

    def column(self, codes: Mapping[str, Floats], inputs: Mapping[str, Input]) -> Floats:
        """The term before weighting: its column in a design matrix."""
        if self.input is None:
            return holds(self.when, codes, inputs).astype(float)
        x = codes[self.input] if self.cap is None else np.minimum(codes[self.input], self.cap)
        if self.form == "log":
            x = np.log(x + self.offset)
        elif self.form == "spline":
            x = restricted_cubic(x, self.knots, self.basis)
        return x * holds(self.when, codes, inputs) if self.when else x
