"""A function of one numeric input: what a term's weight multiplies."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from explorer.scoring.inputs import Floats
from explorer.scoring.provenance import Part
from explorer.stats.splines import restricted_cubic


class Factor(Part):
    """The input is capped, then transformed by `form`, and then `minus` is taken off."""

    input: str | None = None
    """A numeric input, or an earlier sum."""
    form: Literal["linear", "log", "power", "spline", "constant"] = "linear"
    cap: float | None = None
    offset: float = 0
    """Added before a logarithm or a power is taken."""
    scale: float = Field(default=1, gt=0)
    """Divides the input, after any offset: 10 for a ratio "per 10 years"."""
    power: float = Field(default=1, ge=-10, le=10)
    logs: int = Field(default=0, ge=0, le=3)
    """Times that a power is multiplied by the logarithm, for a fractional polynomial's repeated power."""
    minus: float = 0
    knots: list[float] = []
    basis: int = 1
    """Which of a spline's len(knots) - 2 non-linear columns this is."""

    @model_validator(mode="after")
    def _fits_its_form(self) -> Self:
        if self.form != "power" and (self.power != 1 or self.logs):
            raise ValueError('power and logs need form = "power"')
        if self.form == "power" and self.power == 0 and not self.logs:
            raise ValueError('a fractional polynomial\'s power 0 is the logarithm: use form = "log"')
        if self.form == "spline" and self.scale != 1:
            raise ValueError("a spline's knots are in the input's own unit, with no scale")
        if self.form == "spline" and not (
            1 <= self.basis <= len(self.knots) - 2 and self.knots == sorted(set(self.knots))
        ):
            raise ValueError(
                "a spline needs 3 or more increasing knots, and basis from 1 to their number - 2"
            )
        return self

    @property
    def is_untransformed(self) -> bool:
        return self.form == "linear" and self.cap is None and self.scale == 1 and self.minus == 0

    @property
    def needs_positive(self) -> bool:
        """Whether it has no value where input + offset is 0."""
        return self.form == "log" or (self.form == "power" and (self.power < 0 or self.logs > 0))

    def is_monotone(self, lowest: float) -> bool:
        """Whether it surely moves one way only, from the input's lowest value up."""
        if self.form == "power":
            return not self.logs and lowest + self.offset >= 0
        return self.form != "spline"

    def of(self, codes: Mapping[str, Floats]) -> Floats:
        """The factor's value."""
        assert self.input
        x = codes[self.input] if self.cap is None else np.minimum(codes[self.input], self.cap)
        if self.form in ("log", "power") and self.offset:
            x = x + self.offset
        if self.scale != 1:
            x = x / self.scale
        if self.form == "log":
            x = np.log(x)
        elif self.form == "power":
            x = x**self.power * np.log(x) ** self.logs if self.logs else x**self.power
        elif self.form == "spline":
            x = restricted_cubic(x, self.knots, self.basis)
        return x - self.minus if self.minus else x

    def written(self, name: str) -> str:
        """The factor as a formula, with `name` for its input: "ln((Nodes + 1) / 10)"."""
        text = name if self.cap is None else f"min({name}, {self.cap:g})"
        is_compound = False
        if self.form in ("log", "power") and self.offset:
            text, is_compound = f"{text} {_signed(self.offset)}", True
        if self.scale != 1:
            text = f"({text}) / {self.scale:g}" if is_compound else f"{text} / {self.scale:g}"
            is_compound = True
        if self.form == "log":
            text = f"ln({text})"
        elif self.form == "power":
            base = f"({text})" if is_compound else text
            text = f"{base}^{self.power:g}".replace("^-", "^−") + f" × ln({text})" * self.logs
        elif self.form == "spline":
            knots = ", ".join(f"{knot:g}" for knot in self.knots)
            text = f"restricted cubic spline {self.basis} of {text}, knots {knots}"
        return f"({text} {_signed(-self.minus)})" if self.minus else text


def _signed(number: float) -> str:
    return f"{'−' if number < 0 else '+'} {abs(number):.10g}"
