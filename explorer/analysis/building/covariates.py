"""Covariates and their forms, as a user asks for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from explorer.analysis.building.columns import MOST_LEVELS
from explorer.analysis.building.places import OUTER_KNOTS
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError

FORMS = ("linear", "log", "capped", "spline", "threshold", "category")
_SETTINGS: dict[str, tuple[str | None, ...]] = {
    "cap": ("linear", "log", "capped", "spline"),
    "knots": ("spline",),
    "cuts": ("threshold",),
    "reference": ("category", None),
}


@dataclass(frozen=True)
class Covariate:
    """A column, and its form in a model.

    Parameters
    ----------
    name : str
        The column, by our name or the file's.
    form : {"linear", "log", "capped", "spline", "threshold", "category"}, optional
        By default linear for a number, else category.
    cap : float, optional
        Larger values count as this. "capped" takes the 95th centile unless told.
    knots : int or list of float, optional
        Of a restricted cubic spline: their places, or their number (3 to 7; 3 unless told), which puts them
        at Harrell's centiles. Giving knots implies the form.
    cuts : list of float, optional
        Each band is above one cut, up to the next. Unless told, the best single cut is searched for.
    reference : str, bool or float, optional
        The level that the others are compared with, by its value, label or code: the first unless told.

    Examples
    --------
    >>> Covariate("size_cm", "threshold", cuts=[5, 2]).cuts
    (2.0, 5.0)
    """

    name: str
    form: str | None = None
    cap: float | None = None
    knots: int | Sequence[float] | None = None
    cuts: Sequence[float] | None = None
    reference: str | bool | float | None = None

    def __post_init__(self) -> None:
        if self.form is None and self.knots is not None:
            object.__setattr__(self, "form", "spline")
        if self.form not in (*FORMS, None):
            raise InputError(f"{self.name}: the form is one of {', '.join(FORMS)}, not {self.form!r}.")
        for setting, forms in _SETTINGS.items():
            if getattr(self, setting) is not None and self.form not in forms:
                raise InputError(
                    f"{self.name}: {setting} goes with the form {' or '.join(filter(None, forms))}."
                )
        for setting, fewest, most in (("cap", 1, 1), ("knots", 3, 7), ("cuts", 1, MOST_LEVELS - 1)):
            if setting == "knots" and isinstance(self.knots, Integral) and self.knots in OUTER_KNOTS:
                object.__setattr__(self, setting, int(self.knots))
            elif getattr(self, setting) is not None:
                numbers = _numbers(getattr(self, setting))
                if not fewest <= len(numbers) <= most:
                    wanted = "one number" if most == 1 else f"{fewest} to {most} different numbers"
                    how_many = ", or how many" if setting == "knots" else ""
                    raise InputError(f"{self.name}: give {wanted} for {setting}{how_many}.")
                object.__setattr__(self, setting, numbers[0] if setting == "cap" else numbers)

    @property
    def adapts(self) -> bool:
        """Whether the patients decide its cap, knots or cut-point."""
        settings = {"capped": self.cap, "spline": self.knots, "threshold": self.cuts}
        return isinstance(self.knots, int) or (self.form in settings and settings[self.form] is None)


def _numbers(given: Any) -> tuple[float, ...]:
    try:
        numbers = np.unique(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        return ()
    return tuple(numbers.tolist()) if np.isfinite(numbers).all() else ()


Covariates = Sequence[str | Covariate] | str | Covariate


def covariates_from(given: Covariates, cohort: Cohort) -> list[Covariate]:
    """Each as a Covariate, under the cohort's own name for its column."""
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if odd := [each for each in listed if not isinstance(each, str | Covariate)]:
        raise InputError(f"Give a column's name or a Covariate, not {odd[0]!r}.")
    covariates = [each if isinstance(each, Covariate) else Covariate(each) for each in listed]
    return [replace(each, name=cohort.column_name(each.name)) for each in covariates]
