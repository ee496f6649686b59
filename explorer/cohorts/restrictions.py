"""The tests of `Cohort.where`: who passes, and the reason for each who does not."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ValidationError

from explorer.cohorts.recognition import dates
from explorer.cohorts.values import cells, headers
from explorer.errors import InputError
from explorer.scoring import conditions
from explorer.scoring.inputs import Input

MOST_LEVELS = 60
"""A column with more values than this is taken to tell patients apart."""


class Restricted(NamedTuple):
    kept: NDArray[np.bool_]
    reasons: NDArray[np.object_]
    """One for each patient who is not kept."""


def restrict(column: pd.Series, test: Any, spec: Input | None) -> Restricted:
    if isinstance(test, Mapping) and set(test) == {"not"}:
        dropped, wording = _among(column, test["not"], spec, "≠")
        return _restricted(column, ~dropped, wording)
    if not isinstance(test, Mapping):
        return _restricted(column, *_among(column, test, spec, "="))
    column = measured(column)
    return _restricted(column, *_within(column, test, spec))


def measured(column: pd.Series) -> pd.Series:
    """What bounds apply to: the column itself, or the years of its dates."""
    return dates.years(column).rename(f"year of {column.name}") if cells.holds_dates(column) else column


def _restricted(column: pd.Series, passes: NDArray[np.bool_], wording: str) -> Restricted:
    unknown = column.isna().to_numpy()
    kept = passes & ~unknown
    if not kept.any():
        seen = ", ".join(str(value)[:30] for value in column.dropna().unique()[:8])
        raise InputError(f"No patient has {wording}. The column's values include: {seen or 'none'}.")
    reasons = np.array([f"restricted to {wording}", f"restricted to {wording}; value unknown"], dtype=object)
    return Restricted(kept, reasons[unknown[~kept].astype(int)])


def _within(
    column: pd.Series, test: Mapping[str, float], spec: Input | None
) -> tuple[NDArray[np.bool_], str]:
    name = str(column.name)
    try:
        condition: conditions.Condition = {name: conditions.Bounds(**test)}
    except (ValidationError, TypeError):
        raise InputError(f"Bounds on {name} are numbers named above, at_least, below or at_most.") from None
    if not pd.api.types.is_numeric_dtype(column):
        raise InputError(f"{name} does not hold numbers. Give the values to keep, not bounds.")
    numbers = column.to_numpy(dtype=float, na_value=np.nan)
    return conditions.holds(condition, {name: numbers}, {}), conditions.describe(
        condition, {name: spec} if spec else {}
    )


def _among(column: pd.Series, test: Any, spec: Input | None, sign: str) -> tuple[NDArray[np.bool_], str]:
    wanted = list(test) if pd.api.types.is_list_like(test) else [test]
    if spec is not None:
        wanted = [spec.decode(spec.encode(value, str(column.name))) for value in wanted]
    distinct = cells.Distinct.of(column)
    # Under Python's equality False is 0. Under that of keys, 7 is "007" and case does not count.
    keys = {cells.key(value) for value in wanted} - {""}
    exact = [value in wanted for value in distinct.values]
    is_exact = sum(exact) >= len(wanted)
    matches = (
        exact if is_exact else [value in wanted or cells.key(value) in keys for value in distinct.values]
    )
    shown = [("no", "yes")[value] if isinstance(value, bool) else cells.text(value) for value in wanted]
    # The wording goes into reports, which name no patient.
    is_personal = len(distinct.values) > MOST_LEVELS + 1 or headers.names_id(headers.parse(str(column.name)))
    values = "the chosen values" if is_personal else " or ".join(shown)
    return distinct.spread(matches, bool), f"{column.name} {sign} {values}"


def literal(value: Any) -> str:
    """A value as Python source, with numpy's scalars and other collections made plain."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if pd.api.types.is_list_like(value):
        return "[" + ", ".join(map(literal, value)) + "]"
    value = value.item() if isinstance(value, np.generic) else value
    return repr(value if isinstance(value, bool | int | float | str | None) else str(value))
