"""Columns that equal the follow-up for many patients, and lie to one side of it for the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.cohorts.recognition.durations import A_YEAR, DRIFT, ROUNDING_YEARS
from explorer.cohorts.recognition.profiles import Mask, Profile
from explorer.cohorts.values.questions import Question
from explorer.scoring.inputs import Floats

_EXACT = 1e-6
_SHARE_EQUAL = 0.2
_ROWS_TRIED = 2000


class Twin(NamedTuple):
    is_earlier: Mask
    is_later: Mask
    unit: str | None = None
    """The unit that its values show, where that is neither in its name nor the follow-up's."""


def twin_of_dates(difference: Floats, years: Floats, rounding: float) -> Twin | None:
    """`difference` is how far a column of dates runs past the follow-up of `years`."""
    return _twin(difference, years, min(rounding, ROUNDING_YEARS["months"]))


def twin_of_numbers(other: Profile, years: Floats, own_unit: str | None) -> Twin | None:
    """A column with no unit in its name is tried in each."""
    try:
        values = other.numbers.values
    except Question:
        return None
    # Rows from all over the table spare most columns a pass over every row for every unit.
    some = slice(None, None, max(1, len(years) // _ROWS_TRIED))
    for unit in _units(other.header.unit, own_unit):
        if _in_unit(values[some], years[some], unit, own_unit) and (
            twin := _in_unit(values, years, unit, own_unit)
        ):
            return twin._replace(unit=None if unit in (own_unit, other.header.unit) else unit)
    return None


def _units(named: str | None, own: str | None) -> Iterator[str]:
    candidates = [named] if named else dict.fromkeys([own, *A_YEAR])
    return (unit for unit in candidates if unit in A_YEAR)


def _in_unit(values: Floats, years: Floats, unit: str, own_unit: str | None) -> Twin | None:
    tolerance = _EXACT if unit == own_unit else ROUNDING_YEARS["months"] + DRIFT * years
    return _twin(values / A_YEAR[unit] - years, years, tolerance)


def _twin(difference: Floats, years: Floats, tolerance: float | Floats) -> Twin | None:
    is_equal = np.abs(difference) <= tolerance
    if is_equal.sum() < max(2, _SHARE_EQUAL * len(years)):
        return None
    # Any two columns of small numbers agree within the tolerance.
    if np.ptp(years[is_equal]) <= 10 * np.nanmin(tolerance):
        return None
    return Twin(difference < -tolerance, difference > tolerance)
