"""The tests of `Cohort.where`: who passes, and the reason for each who does not."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ValidationError

from explorer.errors import InputError
from explorer.scoring import conditions
from explorer.scoring.inputs import Input


class Restricted(NamedTuple):
    kept: NDArray[np.bool_]
    reasons: NDArray[np.object_]
    """One for each patient who is not kept."""


def restrict(column: pd.Series, test: Any, spec: Input | None) -> Restricted:
    passes, wording = _within(column, test) if isinstance(test, Mapping) else _among(column, test, spec)
    unknown = column.isna().to_numpy()
    kept = passes & ~unknown
    if not kept.any():
        seen = ", ".join(str(value)[:30] for value in column.dropna().unique()[:8])
        raise InputError(f"No patient has {wording}. The column's values include: {seen or 'none'}.")
    reasons = np.array([f"restricted to {wording}", f"restricted to {wording}; value unknown"], dtype=object)
    return Restricted(kept, reasons[unknown[~kept].astype(int)])


def _within(column: pd.Series, test: Mapping[str, float]) -> tuple[NDArray[np.bool_], str]:
    name = str(column.name)
    try:
        condition: conditions.Condition = {name: conditions.Bounds(**test)}
    except (ValidationError, TypeError):
        raise InputError(f"Bounds on {name} are numbers named above, at_least, below or at_most.") from None
    if not pd.api.types.is_numeric_dtype(column):
        raise InputError(f"{name} does not hold numbers. Give the values to keep, not bounds.")
    numbers = column.to_numpy(dtype=float, na_value=np.nan)
    return conditions.holds(condition, {name: numbers}, {}), conditions.describe(condition, {})


def _among(column: pd.Series, test: Any, spec: Input | None) -> tuple[NDArray[np.bool_], str]:
    wanted = list(test) if pd.api.types.is_list_like(test) else [test]
    if spec is not None:
        wanted = [spec.decode(spec.encode(value, str(column.name))) for value in wanted]
    # Python's equality, under which False is 0, decides once for each distinct value.
    matches = [value for value in column.dropna().unique().tolist() if value in wanted]
    shown = [("no", "yes")[value] if isinstance(value, bool) else str(value) for value in wanted]
    return column.isin(matches).to_numpy(dtype=bool), f"{column.name} = {' or '.join(shown)}"


def literal(value: Any) -> str:
    """A value as Python source, with numpy's scalars and other collections made plain."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if pd.api.types.is_list_like(value):
        return "[" + ", ".join(map(literal, value)) + "]"
    value = value.item() if isinstance(value, np.generic) else value
    return repr(value if isinstance(value, bool | int | float | str | None) else str(value))
