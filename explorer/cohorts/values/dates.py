"""Columns of dates, all read in one order of day and month."""

import datetime
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.values import cells, words
from explorer.cohorts.values.cells import Distinct
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError
from explorer.scoring.inputs import Floats

_CLOCK = r"(?:[ t,]+\d{1,2}[:.]\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[./-](\d\d?)[./-](\d\d?){_CLOCK}|(\d{{4}})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{{4}}|\d\d)\.?{_CLOCK}")
_EXCEL_ZERO = datetime.date(1899, 12, 30).toordinal()
_EXCEL_SERIALS = (15_000, 60_000)
"""1941 to 2064. Smaller numbers are more likely to be years or days of follow-up."""
_PLACEHOLDER_YEAR = 2200
"""From here on, a date is a code and not a date."""
_PLACEHOLDER_SHARE = 0.1
_NOT_APPLICABLE_YEAR = 2996
"""Castor writes 1 January 2995 to 2999 for its kinds of missing value. This one means "there is none"."""


class Dates(NamedTuple):
    days: Floats
    """NaN where the cell is unknown or unreadable."""
    unreadable: NDArray[np.bool_]
    absent: NDArray[np.bool_]
    """Where the cell says that there is no such date, as against one that is not known."""


def today() -> int:
    return datetime.date.today().toordinal()


def _either_way(values: Iterable[Any]) -> list[tuple[int, int, str]]:
    """The dates that end in the year, as their first two numbers and their text."""
    matches = (_YEAR_LAST.fullmatch(cells.tidy(value)) for value in values if isinstance(value, str))
    return [(int(match[1]), int(match[2]), match[0]) for match in matches if match]


def _proofs(found: list[tuple[int, int, str]]) -> dict[bool, str]:
    """A date that can only be day first (True), and one that can only be month first (False)."""
    return {
        first > 12: text
        for first, second, text in found
        if (first > 12) != (second > 12) and max(first, second) <= 31
    }


def is_day_first(values: list[Any], other_dates: Iterable[Any], told: bool | None) -> bool | None:
    """The order of day and month, None if it makes no difference. The file's other dates may settle it."""
    found = _either_way(values)
    _check_not_half_converted(values, found)
    if told is not None or all(first == second for first, second, _ in found):
        return told
    proofs = _proofs(found) or _proofs(_either_way(other_dates))
    if len(proofs) == 1:
        return next(iter(proofs))
    example = next(text for first, second, text in found if first != second)
    ask = (
        f"The dates are written both ways, as in {' and '.join(proofs.values())}. Which is right,"
        if proofs
        else f"In dates such as {example}, is it"
    )
    raise Question(f"{ask} day first or month first?", "day_first", "True or False")


def _check_not_half_converted(values: list[Any], found: list[tuple[int, int, str]]) -> None:
    """Excel, set to the other order, swaps the dates that it can and leaves the rest as text."""
    real = [value for value in values if isinstance(value, datetime.date)]
    left_as_text = found and all(max(first, second) > 12 for first, second, _ in found)
    if len(real) >= 3 and left_as_text and all(date.day <= 12 for date in real):
        raise InputError(
            f"Some dates are text, such as {found[0][2]}, and the others all fall on days 1 to 12. A "
            "spreadsheet "
            "has probably swapped their days and months. Import the original again with the right date order."
        )


def _parts(written: str, day_first: bool | None) -> tuple[str, str, str] | None:
    """Year, month and day."""
    if match := _YEAR_FIRST.fullmatch(written):
        year, month, day = filter(None, match.groups())
        return year, month, day
    if match := _YEAR_LAST.fullmatch(written):
        return (match[3], match[2], match[1]) if day_first else (match[3], match[1], match[2])
    numbers = re.findall(r"\d+", re.sub(r"\d\d?:\d\d.*", "", written))
    if (named := words.MONTH.search(written)) and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return year, str([name[:3] for name in words.MONTHS].index(named[0][:3]) + 1), day
    return None


def _day(value: Any, day_first: bool | None) -> float:
    if isinstance(value, datetime.date) and not cells.is_blank(value):
        # Spreadsheets show an empty or zero date as the start of 1900.
        return value.toordinal() if value.year > 1900 else np.nan
    written = cells.tidy(value)
    if re.fullmatch(r"\d{5}([.,]\d+)?", written):
        serial = int(written[:5])
        return _EXCEL_ZERO + serial if _EXCEL_SERIALS[0] <= serial <= _EXCEL_SERIALS[1] else np.nan
    if (parts := _parts(written, day_first)) is None:
        return np.nan
    year, month, day = map(int, parts)
    if len(parts[0]) == 2:
        year += 2000 if 2000 + year <= datetime.date.today().year + 10 else 1900
    try:
        return datetime.date(year, month, day).toordinal() if year > 1900 else np.nan
    except (ValueError, OverflowError):
        return np.nan


def read_dates(distinct: Distinct, day_first: bool | None) -> Dates:
    days = np.array([_day(value, day_first) for value in distinct.values], dtype=float)
    undated = {at: distinct.values[at] for at in np.flatnonzero(np.isnan(days)).tolist()}
    unreadable, absent = (
        np.zeros(len(days), bool),
        days == datetime.date(_NOT_APPLICABLE_YEAR, 1, 1).toordinal(),
    )
    for at, value in undated.items():
        unreadable[at] = not cells.means_unknown(value)
        absent[at] = cells.key(value).strip(".") in words.NO_DATE
    # One future date on many rows is a code too, such as the last day of 2099.
    counts = distinct.counts()
    is_shared = counts >= max(3, _PLACEHOLDER_SHARE * len(distinct.codes))
    is_placeholder = days >= datetime.date(_PLACEHOLDER_YEAR, 1, 1).toordinal()
    days[is_placeholder | (is_shared & (days > today() + 1))] = np.nan
    return Dates(days[distinct.codes], unreadable[distinct.codes], absent[distinct.codes])


def years(column: pd.Series) -> pd.Series:
    """The year of each date, which does not depend on the order of day and month."""
    distinct = Distinct.of(column)
    days = (np.fmax(_day(value, True), _day(value, False)) for value in distinct.values)
    found = (np.nan if np.isnan(day) else datetime.date.fromordinal(int(day)).year for day in days)
    each = pd.Series(distinct.spread(found, float), index=column.index)
    return each.where(each < _PLACEHOLDER_YEAR)
