"""The tests of `Cohort.where`: who passes, and how the test is worded."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ValidationError

from explorer.cohorts import privacy
from explorer.cohorts.records import RESTRICTION, Exclusion, Restriction, exclusion_table
from explorer.cohorts.values import cells, dates
from explorer.errors import InputError
from explorer.scoring import conditions
from explorer.scoring.inputs import Input

Mask = NDArray[np.bool_]
_SIGNS = {"above": ">", "at_least": "≥", "below": "<", "at_most": "≤"}


@dataclass(frozen=True, eq=False)
class Variable:
    """A column to restrict by, with all that the cohort knows about it."""

    values: pd.Series
    unrestricted: pd.Series
    """The column before any restriction, which shows whether it identifies patients."""
    input_spec: Input | None
    codes: Mapping[Any, Any]
    limits: tuple[pd.Series, pd.Series] | None
    """The lowest and highest possible value, for patients recorded only as `<2` or `>89`."""


class Restricted(NamedTuple):
    restriction: Restriction
    kept: Mask
    unknown: Mask
    """Who can be neither passed nor failed."""

    def exclusions(self, rows: pd.Series) -> pd.DataFrame:
        """The record of those left out, given each patient's row in the file."""
        column, text = self.restriction.column, f"restricted to {self.restriction.text}"
        reasons = [Exclusion(RESTRICTION, column, each) for each in (text, f"{text}; value unknown")]
        return exclusion_table(rows[~self.kept], reasons, which=self.unknown[~self.kept])


def restrict(variable: Variable, test: Any) -> Restricted:
    """Apply one test: a value, a list of values, `{"not": values}`, or bounds."""
    if test is Ellipsis:
        raise InputError(
            f"The values of {variable.values.name} were left out because they identify patients. "
            "Put them in place of the three dots."
        )
    is_bounds = isinstance(test, Mapping) and set(test) != {"not"}
    result = _within(variable, test) if is_bounds else _among(variable, test)
    if not result.kept.any():
        seen = ", ".join(str(value)[:30] for value in variable.values.dropna().unique()[:8])
        raise InputError(
            f"No patient has {result.restriction.text}. The column's values include: {seen or 'none'}."
        )
    return result


def scaled(test: Any, factor: float) -> Any:
    """A test whose numbers are in the file's unit, in the cohort's."""
    if factor == 1:
        return test
    if isinstance(test, Mapping):
        return {key: scaled(item, factor) for key, item in test.items()}
    if pd.api.types.is_list_like(test):
        return [scaled(item, factor) for item in test]
    return float(f"{float(test) * factor:.12g}") if isinstance(test, Real) else test


def measured(column: pd.Series) -> pd.Series:
    """What bounds apply to: the column itself, or the years of its dates."""
    return dates.years(column).rename(f"year of {column.name}") if cells.holds_dates(column) else column


def _within(variable: Variable, test: Mapping[str, float]) -> Restricted:
    column = measured(variable.values)
    name = str(column.name)
    try:
        conditions.Bounds(**test)
    except (ValidationError, TypeError):
        raise InputError(f"Bounds on {name} are numbers named above, at_least, below or at_most.") from None
    if not pd.api.types.is_numeric_dtype(column):
        raise InputError(f"{name} does not hold numbers. Give the values to keep, not bounds.")

    lowest, highest = _possible_values(column, variable.limits)
    kept, fails = np.ones(len(column), bool), np.zeros(len(column), bool)
    for side, cut in test.items():
        one_side: conditions.Condition = {name: conditions.Bounds(**{side: cut})}
        if cut is not None:
            at_lowest, at_highest = (conditions.holds(one_side, {name: end}, {}) for end in (lowest, highest))
            kept &= at_lowest & at_highest
            fails |= ~at_lowest & ~at_highest

    text, is_private = _bounds_in_words(variable, name, test)
    return Restricted(Restriction(str(variable.values.name), test, text, is_private), kept, ~kept & ~fails)


def _bounds_in_words(variable: Variable, name: str, test: Mapping[str, float]) -> tuple[str, bool]:
    """The wording, and whether it leaves out a number that could point to a patient."""
    input_spec, column = variable.input_spec, variable.unrestricted
    if input_spec is None and column.dtype.kind in "iuf" and privacy.is_identifying(column):
        return f"{name} within the chosen bounds", True
    extremes = _lone_extremes(variable)
    public = {side: cut for side, cut in test.items() if cut is not None and cut not in extremes}
    parts = []
    if public:
        inputs = {name: input_spec} if input_spec else {}
        parts.append(conditions.describe({name: conditions.Bounds(**public)}, inputs))
    label = conditions.lower_first(input_spec.label) if input_spec else name
    hidden = [
        f"{label} {_SIGNS[side]} its {extremes[cut]} value" for side, cut in test.items() if cut in extremes
    ]
    return " and ".join(parts + hidden), bool(hidden)


def _lone_extremes(variable: Variable) -> dict[float, str]:
    """The end of an input's own scale, such as grade 4, is nobody's in particular."""
    numbers = measured(variable.unrestricted)
    if numbers.dtype.kind not in "iuf":
        return {}
    extremes = privacy.lone_extremes(numbers.to_numpy(dtype=float, na_value=np.nan))
    scale = variable.input_spec.limits if variable.input_spec else ()
    return {value: end for value, end in extremes.items() if value not in scale}


def _possible_values(
    column: pd.Series, limits: tuple[pd.Series, pd.Series] | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each patient's lowest and highest possible value. They are equal where the value is known."""
    lowest = highest = column.astype(float)
    if limits is not None:
        lowest, highest = lowest.fillna(limits[0]), highest.fillna(limits[1])
    return np.asarray(lowest.fillna(-np.inf), np.float64), np.asarray(highest.fillna(np.inf), np.float64)


def _among(variable: Variable, test: Any) -> Restricted:
    column, input_spec = variable.values, variable.input_spec
    is_negated = isinstance(test, Mapping)
    listed = test["not"] if is_negated else test
    distinct = cells.Distinct.of(column)
    wanted = list(listed) if pd.api.types.is_list_like(listed) else [listed]
    if variable.codes:
        wanted = [_as_held(value, variable) for value in wanted]
    if input_spec is not None:
        wanted = [input_spec.decode(input_spec.encode(value, str(column.name))) for value in wanted]

    matches = distinct.spread(_matches(distinct.values, wanted), bool)
    unknown = column.isna().to_numpy()
    kept = (~matches if is_negated else matches) & ~unknown

    has_own_levels = input_spec is not None and input_spec.kind != "number"
    is_private = not has_own_levels and (
        privacy.is_identifying(variable.unrestricted)
        or privacy.tells_patients_apart(variable.unrestricted)
        or (not variable.codes and bool(column[matches].isin(list(_lone_extremes(variable))).any()))
    )
    values = "the chosen values" if is_private else " or ".join(_shown(each, input_spec) for each in wanted)
    text = f"{column.name} {'≠' if is_negated else '='} {values}"
    return Restricted(Restriction(str(column.name), test, text, is_private), kept, unknown)


def _matches(held: list[Any], wanted: list[Any]) -> list[bool]:
    """Exact matches if each wanted value has one. Otherwise 7 is also "007", and case does not count."""
    try:
        exactly = set(wanted)
    except TypeError:
        raise InputError("Give the values to keep as one flat list of numbers or text.") from None
    exact = [value in exactly for value in held]
    if sum(exact) >= len(exactly):
        return exact
    keys = {cells.key(value) for value in wanted} - {""}
    return [is_exact or cells.key(value) in keys for is_exact, value in zip(exact, held, strict=True)]


def _as_held(value: Any, variable: Variable) -> Any:
    """A file's code as its label, or its label as the code: whichever the column holds."""
    key = cells.key(value)
    if variable.values.dtype.kind in "iuf":
        return next((code for code, label in variable.codes.items() if cells.key(label) == key), value)
    if any(cells.key(level) == key for level in variable.unrestricted.unique()):
        return value
    return next((label for code, label in variable.codes.items() if cells.key(code) == key), value)


def _shown(value: Any, input_spec: Input | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if input_spec is not None and input_spec.kind == "category" and value is not None:
        return conditions.lower_first(input_spec.show(value))
    return cells.text(value)
