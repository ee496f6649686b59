"""Users' patients, as a dict or a DataFrame, turned into codes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input

if TYPE_CHECKING:
    import pandas as pd

Masks = NDArray[np.int64]
"""One bit for each of a model's inputs, in their order."""


def encode(patients: Any, inputs: Mapping[str, Input]) -> tuple[dict[str, Floats], Masks]:
    """Each input's codes, and which inputs are impossible in each row. In a dict they raise InputError."""
    if hasattr(patients, "columns"):
        return _encode_frame(patients, inputs)
    if not hasattr(patients, "keys"):
        raise InputError(
            f"Give one patient as a dict or several as a DataFrame, not a {type(patients).__name__}."
        )
    codes = {name: _encode_values(patients.get(name), known, name) for name, known in inputs.items()}
    lengths = {len(column) for column in codes.values()} - {1}
    if len(lengths) > 1:
        raise InputError("The inputs have different lengths. Give one value for each patient.")
    size = lengths.pop() if lengths else 1
    codes = {name: column if len(column) == size else column.repeat(size) for name, column in codes.items()}
    return codes, np.zeros(size, dtype=np.int64)


def _encode_values(values: Any, known: Input, name: str) -> Floats:
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype != object:
        values, positions = np.unique(values, return_inverse=True)
        return _encode_values(values.tolist(), known, name)[positions]
    return np.array(
        [known.encode(value, name) for value in np.array(values, dtype=object).ravel()], dtype=float
    )


def _encode_frame(frame: "pd.DataFrame", inputs: Mapping[str, Input]) -> tuple[dict[str, Floats], Masks]:
    codes, impossible = {}, np.zeros(len(frame), dtype=np.int64)
    for bit, (name, known) in enumerate(inputs.items()):
        if name not in frame.columns:
            codes[name] = np.full(len(frame), np.nan)
            continue
        if frame[name].ndim > 1:
            raise InputError(f"There are several columns called {name}. Keep one.")
        found = _encode_column(frame[name], known)
        bad = ~(known.allows(found) | np.isnan(found))
        codes[name] = np.where(bad, np.nan, found)
        impossible[bad] |= 1 << bit
    return codes, impossible


def _encode_column(column: "pd.Series", known: Input) -> Floats:
    """Codes, with infinity for a value that is not of the input's kind."""
    if known.kind == "number" and column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind in {"number": "fiu", "boolean": "fiub", "category": ""}[known.kind]:
        return column.to_numpy(dtype=float, na_value=np.nan)

    def code(value: Any) -> float:
        try:
            return known.encode(value, known.label)
        except InputError:
            return np.inf

    positions, distinct = column.factorize()
    return np.array([*map(code, distinct), np.nan])[positions]
