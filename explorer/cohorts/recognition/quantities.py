"""Columns of numbers: decimal marks, thousands marks and units."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.choices import Question
from explorer.cohorts.values import cells, words
from explorer.cohorts.values.cells import Distinct, Quantity
from explorer.scoring.inputs import Floats

_SIMPLE = re.compile(r"-?\d+(\.\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([^\d{mark}]\d+)?") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


class Numbers(NamedTuple):
    values: Floats
    """NaN where the cell is unknown or unreadable."""
    unreadable: NDArray[np.bool_]
    units: dict[str, NDArray[np.bool_]]
    """The rows whose cells carry each unit."""

    @property
    def bare(self) -> NDArray[np.bool_]:
        """The rows with a number and no unit of their own."""
        return ~np.logical_or.reduce([np.isnan(self.values), *self.units.values()])

    def convert(self, bare_unit: str, unit: str) -> "Numbers":
        """All in `unit`. A cell with a unit of another kind is unreadable."""
        scale = scale_of(unit)
        values = self.values if bare_unit == unit else self.values * scale[bare_unit] / scale[unit]
        unreadable = self.unreadable
        for own, rows in self.units.items():
            converted = (
                self.values if own == unit else self.values * scale.get(own, np.nan) / scale.get(unit, 1)
            )
            values = np.where(rows, converted, values)
            unreadable = unreadable if own in scale else unreadable | rows
        return Numbers(values, unreadable, {})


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

    table: Table
    decimal: str | None = None

    @cached_property
    def _marks_in_file(self) -> set[str]:
        head = self.table.cells.head(300).select_dtypes(exclude="number")
        texts = {cell for name in head for cell in head[name].tolist() if isinstance(cell, str)}
        return _marks(cells.quantity(cell) for cell in texts if "," in cell or "." in cell)

    def read(self, column: pd.Series, *, is_length: bool = False) -> Numbers:
        if column.dtype.kind in "iuf":
            values = column.to_numpy(dtype=float, na_value=np.nan)
            infinite = np.isinf(values)
            absent = infinite | np.isin(values, words.MISSING_CODES)
            return Numbers(np.where(absent, np.nan, values) if absent.any() else values, infinite, {})
        distinct = Distinct.of(column)
        numbers = np.full(len(distinct.values), np.nan)
        unreadable = np.zeros(len(numbers), bool)
        written: dict[int, Quantity] = {}
        for at, value in enumerate(distinct.values):
            if isinstance(value, str) and _SIMPLE.fullmatch(value):
                written[at] = Quantity(value, None)
            elif cells.is_number(value):
                numbers[at] = value
            elif found := cells.quantity(value) or (is_length and _largest_side(value)):
                written[at] = found
            else:
                unreadable[at] = not cells.means_unknown(value)
        decimal = self._decimal(str(column.name), list(written.values()), numbers)
        for at, found in written.items():
            is_plain = decimal == "." and _SIMPLE.fullmatch(found.digits)
            numbers[at] = float(found.digits) if is_plain else _number(found.digits, decimal)
            unreadable[at] = math.isnan(numbers[at])
        unreadable |= np.isinf(numbers)
        numbers[unreadable | np.isin(numbers, words.MISSING_CODES)] = np.nan
        units = {}
        for unit in sorted({found.unit for found in written.values() if found.unit}):
            rows = np.isin(distinct.codes, [at for at, found in written.items() if found.unit == unit])
            if rows.any():
                units[unit] = rows
        return Numbers(numbers[distinct.codes], unreadable[distinct.codes], units)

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
        usual = "," if self.table.delimiter == ";" else "."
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
        )


def suspect_code(values: Floats) -> float | None:
    """A 99 or 999 that stands far above every other value, and so probably means unknown."""
    top = np.fmax.reduce(values, initial=0)
    if top not in words.SUSPECT_CODES:
        return None
    others = values[values < top]
    return float(top) if len(others) >= 5 and top > 2.5 * others.max() else None
