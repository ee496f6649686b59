"""Users' patients, as a dict or a DataFrame, turned into codes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input

if TYPE_CHECKING:
    import pandas as pd

Masks = NDArray[np.int64]
"""One bit for each of a model's inputs, in their order."""
_ENOUGH_TO_JUDGE = 10


def bound_columns(name: str) -> tuple[str, str]:
    """The columns that hold the lowest and highest value of an input that is known only as "<2" or ">89".

    Both limits are inclusive, and missing where there is none.
    """
    return f"{name} (at least)", f"{name} (at most)"


@dataclass(frozen=True, eq=False)
class Patients:
    """Some patients' codes for one model's inputs."""

    inputs: Mapping[str, Input]
    codes: dict[str, Floats]
    impossible: Masks
    bounds: dict[str, tuple[Floats, Floats]]
    """For each input that some patients have only bounds for, everyone's lowest and highest code."""
    stood_in: Masks
    """The unknown inputs for which `codes` has the model's own value."""

    def __len__(self) -> int:
        return len(self.impossible)

    @cached_property
    def unknown(self) -> Masks:
        masks = np.zeros(len(self), dtype=np.int64)
        for bit, codes in enumerate(self.codes.values()):
            gaps = np.isnan(codes)
            if gaps.any():
                masks |= gaps.astype(np.int64) << bit
        return masks & ~self.impossible

    def is_bounded(self, name: str) -> NDArray[np.bool_]:
        """Where the value is unknown, but not as unknown as it could be."""
        (lowest, highest), (low, high) = self.bounds[name], self.inputs[name].limits
        return np.isnan(self.codes[name]) & ((lowest > low) | (highest < high))

    def extent(self, name: str) -> tuple[Floats, Floats]:
        """The lowest and highest code that each patient could have."""
        codes, (lowest, highest) = self.codes[name], self.bounds.get(name, self.inputs[name].limits)
        return np.where(np.isnan(codes), lowest, codes), np.where(np.isnan(codes), highest, codes)


def read_patients(patients: Any, inputs: Mapping[str, Input]) -> Patients:
    """`encode`, with any `bound_columns` of a DataFrame, and the model's own values for unknown."""
    codes, impossible = encode(patients, inputs)
    bounds = {}
    for bit, (name, input_spec) in enumerate(inputs.items()):
        given = [column for column in bound_columns(name) if column in getattr(patients, "columns", ())]
        if not given or input_spec.kind != "number":
            continue
        lowest, highest = patients.reindex(columns=bound_columns(name)).to_numpy(float, na_value=np.nan).T
        lowest, highest = np.fmax(lowest, input_spec.limits[0]), np.fmin(highest, input_spec.limits[1])
        if input_spec.integer:
            lowest, highest = np.ceil(lowest), np.floor(highest)
        impossible[np.isnan(codes[name]) & (lowest > highest)] |= 1 << bit
        bounds[name] = lowest, highest
    read = Patients(inputs, codes, impossible, bounds, np.zeros_like(impossible))
    for bit, (name, input_spec) in enumerate(inputs.items()):
        if input_spec.unknown:
            gaps = np.isnan(codes[name]) & (impossible >> bit & 1 == 0)
            if name in bounds:
                gaps &= ~read.is_bounded(name)
            codes[name] = np.where(gaps, input_spec.unknown_code, codes[name])
            read.stood_in[gaps] |= 1 << bit
    return read


def encode(patients: Any, inputs: Mapping[str, Input]) -> tuple[dict[str, Floats], Masks]:
    """Each input's codes, and which inputs are impossible in each row. In a dict they raise InputError."""
    if hasattr(patients, "columns"):
        return _encode_frame(patients, inputs)
    if not hasattr(patients, "keys"):
        raise InputError(
            f"Give one patient as a dict or several as a DataFrame, not a {type(patients).__name__}."
        )
    codes = {
        name: _encode_values(patients.get(input_spec.found_in(patients, name)), input_spec, name)
        for name, input_spec in inputs.items()
    }
    lengths = {len(column) for column in codes.values()} - {1}
    if len(lengths) > 1:
        raise InputError("The inputs have different lengths. Give one value for each patient.")
    size = lengths.pop() if lengths else 1
    codes = {name: column if len(column) == size else column.repeat(size) for name, column in codes.items()}
    return codes, np.zeros(size, dtype=np.int64)


def _encode_values(values: Any, input_spec: Input, name: str) -> Floats:
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype != object:
        values, positions = np.unique(values, return_inverse=True)
        return _encode_values(values.tolist(), input_spec, name)[positions]
    return np.array(
        [input_spec.encode(value, name) for value in np.array(values, dtype=object).ravel()], dtype=float
    )


def _encode_frame(frame: "pd.DataFrame", inputs: Mapping[str, Input]) -> tuple[dict[str, Floats], Masks]:
    codes, impossible = {}, np.zeros(len(frame), dtype=np.int64)
    for bit, (name, input_spec) in enumerate(inputs.items()):
        column = input_spec.found_in(frame.columns, name)
        if column not in frame.columns:
            codes[name] = np.full(len(frame), np.nan)
            continue
        if frame[column].ndim > 1:
            raise InputError(f"There are several columns called {column}. Keep one.")
        found = _encode_column(frame[column], input_spec)
        bad = ~(input_spec.allows(found) | np.isnan(found))
        if input_spec.kind == "boolean" and bad.any() and _is_another_quantity(found):
            bad = ~np.isnan(found)
        codes[name] = np.where(bad, np.nan, found)
        impossible[bad] |= 1 << bit
    return codes, impossible


def _is_another_quantity(codes: Floats) -> bool:
    """Whether a yes/no input's column is a measurement, or coded 1 and 2, so that its 1 does not mean yes."""
    numbers = codes[np.isfinite(codes)]
    if len(numbers) < _ENOUGH_TO_JUDGE:
        return False
    return bool(
        np.isin(numbers, (0, 1)).mean() < 0.5 or np.isin(numbers, (1, 2)).all() & (numbers == 2).any()
    )


def _encode_column(column: "pd.Series", input_spec: Input) -> Floats:
    """Codes, with infinity for a value that is not of the input's kind."""
    if input_spec.kind == "number" and column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind in {"number": "fiu", "boolean": "fiub", "category": ""}[input_spec.kind]:
        return column.to_numpy(dtype=float, na_value=np.nan)

    def code(value: Any) -> float:
        try:
            return input_spec.encode(value, input_spec.label)
        except InputError:
            return np.inf

    positions, distinct = column.factorize()
    return np.array([*map(code, distinct), np.nan])[positions]
