"""Columns of numbers: decimal marks, thousands marks, units and bounds."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.values import cells, words
from explorer.cohorts.values.cells import Bound, Distinct, Quantity
from explorer.cohorts.values.questions import Answer, Question
from explorer.scoring.inputs import Floats

_SIMPLE = re.compile(r"-?\d+(\.\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([^\d{mark}]\d+)?") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


class Numbers(NamedTuple):
    values: Floats
    """NaN where the cell is unknown, unreadable or a bound."""
    unreadable: NDArray[np.bool_]
    units: dict[str, NDArray[np.bool_]]
    """The rows whose cells carry each unit."""
    bounds: Floats | None = None
    """If any cell is a bound: a row of lowest and a row of highest values, NaN where there is none."""
    strict: NDArray[np.bool_] | None = None
    """The bounds that leave out their own number."""

    @property
    def bounded(self) -> NDArray[np.bool_]:
        if self.bounds is None:
            return np.zeros(len(self.values), bool)
        return np.logical_or(*~np.isnan(self.bounds))

    @property
    def magnitudes(self) -> Floats:
        """Each value, or else a limit of its bound."""
        return self.values if self.bounds is None else np.fmax(self.values, np.fmax(*self.bounds))

    @property
    def bare(self) -> NDArray[np.bool_]:
        """The rows with a number and no unit of their own."""
        return ~np.logical_or.reduce([np.isnan(self.magnitudes), *self.units.values()])

    def convert(self, bare_unit: str, unit: str) -> "Numbers":
        """All in `unit`. A cell with a unit of another kind is unreadable."""
        scale = scale_of(unit)

        def converted(values: Floats, source: str) -> Floats:
            return values if source == unit else values * scale.get(source, np.nan) / scale.get(unit, 1)

        def each_converted(values: Floats) -> Floats:
            result = converted(values, bare_unit)
            for own, rows in self.units.items():
                result = np.where(rows, converted(values, own), result)
            return result

        foreign = [rows for own, rows in self.units.items() if own not in scale]
        unreadable = np.logical_or.reduce([self.unreadable, *foreign])
        bounds = None if self.bounds is None else each_converted(self.bounds)
        return Numbers(each_converted(self.values), unreadable, {}, bounds, self.strict)


def scale_of(unit: str) -> dict[str, float]:
    """The units that convert into this one."""
    return next((scale for scale in words.SCALES if unit in scale), {})


def _decimal_mark(digits: str) -> str | None:
    """The decimal mark that these digits prove, if any: 8,5 and 1.234,5 do, but 1,234 does not."""
    marks = [character for character in digits if character in ".,"]
    if not marks or _EITHER.fullmatch(digits):
        return None
    if len(marks) == 1:
        return marks[0]
    if not _GROUPED[marks[0]].fullmatch(digits):
        return None
    return _OTHER[marks[0]]


def _marks(quantities: Iterable[Quantity | None]) -> set[str]:
    return {mark for found in quantities if found and (mark := _decimal_mark(found.digits))}


def _number(digits: str, decimal: str) -> float:
    decimal = _decimal_mark(digits) or decimal
    if _GROUPED[_OTHER[decimal]].fullmatch(digits):
        digits = digits.replace(_OTHER[decimal], "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return math.nan


def _largest_side(value: Any) -> Quantity | None:
    """A tumour given as `8 x 5 x 3 cm` has its largest diameter read."""
    sides = [cells.quantity(side) for side in re.split(r"\s*[x×*]\s*", cells.tidy(value))]
    known = [side for side in sides if side]
    units = {side.unit for side in known} - {None}
    if len(sides) not in (2, 3) or len(known) < len(sides) or len(units) > 1:
        return None
    return Quantity(max(known, key=lambda side: _number(side.digits, ".")).digits, next(iter(units), None))


@dataclass
class NumberReader:
    """Reads one table's columns. Where a column leaves the decimal mark open, the others may settle it."""

    table: pd.DataFrame
    delimiter: str | None = None
    decimal: str | None = None

    @cached_property
    def _marks_in_file(self) -> set[str]:
        head = self.table.head(300).select_dtypes(exclude="number")
        texts = {cell for name in head for cell in head[name].tolist() if isinstance(cell, str)}
        return _marks(cells.quantity(cell) for cell in texts if "," in cell or "." in cell)

    def read(self, column: pd.Series, *, is_length: bool = False) -> Numbers:
        """Raises a Question if the decimal mark cannot be told."""
        if column.dtype.kind in "iuf":
            values = column.to_numpy(dtype=float, na_value=np.nan)
            infinite = np.isinf(values)
            absent = infinite | np.isin(values, words.MISSING_CODES)
            return Numbers(np.where(absent, np.nan, values) if absent.any() else values, infinite, {})
        distinct = Distinct.of(column)
        numbers = np.full(len(distinct.values), np.nan)
        unreadable = np.zeros(len(numbers), bool)
        written: dict[int, Quantity] = {}
        bounds: dict[int, Bound] = {}
        for at, value in enumerate(distinct.values):
            if isinstance(value, str) and _SIMPLE.fullmatch(value):
                written[at] = Quantity(value, None)
            elif cells.is_number(value):
                numbers[at] = value
            elif found := cells.quantity(value) or (is_length and _largest_side(value)):
                written[at] = found
            elif isinstance(value, str) and (bound := cells.bound(value)):
                bounds[at] = bound
            else:
                unreadable[at] = not cells.means_unknown(value)
        limits = {at: limit for at, bound in bounds.items() if (limit := bound.high or bound.low)}
        decimal = self._decimal(str(column.name), [*written.values(), *limits.values()], numbers)
        for at, found in written.items():
            is_plain = decimal == "." and _SIMPLE.fullmatch(found.digits)
            numbers[at] = float(found.digits) if is_plain else _number(found.digits, decimal)
            unreadable[at] = math.isnan(numbers[at])
        unreadable |= np.isinf(numbers)
        numbers[unreadable | np.isin(numbers, words.MISSING_CODES)] = np.nan
        ends, strict = np.full((2, len(numbers)), np.nan), np.zeros(len(numbers), bool)
        for at, bound in bounds.items():
            low, high = (_number(end.digits, decimal) if end else np.nan for end in (bound.low, bound.high))
            unreadable[at] = low > high or not np.isfinite(np.fmax(low, high))
            if not unreadable[at]:
                ends[:, at], strict[at] = (low, high), bound.strict
        units = _rows_by_unit(distinct, written | limits)
        result = Numbers(numbers[distinct.codes], unreadable[distinct.codes], units)
        return (
            result._replace(bounds=ends[:, distinct.codes], strict=strict[distinct.codes])
            if bounds
            else result
        )

    def _decimal(self, name: str, written: list[Quantity], numeric: Floats) -> str:
        """The decimal mark by which to read 1,234 and 1.234, given the column's text and numeric cells."""
        doubtful = next((found.digits for found in written if _EITHER.fullmatch(found.digits)), None)
        if self.decimal or doubtful is None:
            return self.decimal or "."
        mark = "," if "," in doubtful else "."
        marks = _marks(written) or self._marks_in_file
        if len(marks) == 1:
            return next(iter(marks))
        # Among whole numbers such as 850, a mark before three digits looks like thousands.
        among_hundreds = (numeric >= 100).any() or any(
            re.fullmatch(r"\d{3}", each.digits) for each in written
        )
        usual = "," if self.delimiter == ";" else "."
        if not marks and not among_hundreds and mark in (usual, "."):
            return mark
        if not marks and among_hundreds and mark != usual:
            return usual
        raise Question(
            f"In “{name}”, is {doubtful} a little over {doubtful.split(mark)[0]}, or "
            f"{doubtful.replace(mark, '')}? "
            "Say which decimal mark the file uses.",
            "decimal",
            "'.' or ','",
            [Answer("A point, as in 8.5", {"decimal": "."}), Answer("A comma, as in 8,5", {"decimal": ","})],
        )


def _rows_by_unit(distinct: Distinct, written: dict[int, Quantity]) -> dict[str, NDArray[np.bool_]]:
    units = {}
    for unit in sorted({found.unit for found in written.values() if found.unit}):
        rows = np.isin(distinct.codes, [at for at, found in written.items() if found.unit == unit])
        if rows.any():
            units[unit] = rows
    return units
