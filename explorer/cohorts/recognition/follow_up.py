"""Each patient's follow-up in years, from a column of times or from dates."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from explorer.cohorts.cohort import DAYS_A_YEAR
from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition import dates, quantities
from explorer.cohorts.recognition.choices import Choices, Question
from explorer.cohorts.recognition.quantities import NumberReader
from explorer.cohorts.values import cells, headers, words
from explorer.errors import InputError
from explorer.scoring.inputs import Floats

_LONGEST_YEARS = 100
_A_YEAR = {"days": DAYS_A_YEAR, "weeks": DAYS_A_YEAR / 7, "months": 12, "years": 1}


@dataclass
class FollowUp:
    columns: tuple[str, ...]
    """A column of times; or the start date, then end dates of which the first filled one counts."""
    unit: str | None = None
    day_first: bool | None = None
    years: Floats | None = None
    """None while there is a question."""
    question: Question | None = None
    faults: list[tuple[NDArray[np.bool_], str]] = field(default_factory=list)
    """Rows that cannot be used, and the reason."""


def candidates(table: Table, taken: list[str]) -> list[tuple[str, ...]]:
    """The columns named like follow-up; failing that, each pair of a starting and an ending date."""
    named = {name: headers.parse(name) for name in table.cells.columns if name not in taken}
    times = [
        name for name, header in named.items() if headers.names_time(header) and _holds_times(table, name)
    ]
    if times:
        return [(name,) for name in times]
    dated = [
        name
        for name, header in named.items()
        if header.has(words.START_WORDS | words.END_WORDS)
        and ("date" in header.words or cells.holds_dates(table.cells[name]))
    ]
    ends = [name for name in dated if named[name].has(words.END_WORDS)]
    return [(start, end) for start in dated if start not in ends for end in ends]


def _holds_times(table: Table, name: str) -> bool:
    if headers.role(name) not in ("time", "event"):
        return False  # The disease-free interval before a liver resection is an input.
    sample = table.cells[name].iloc[:: max(1, len(table.cells) // 50)].tolist()
    # A bare Year, Month or Day is part of a date.
    return (
        name.casefold() not in ("year", "month", "day")
        and sum(cells.quantity(cell) is not None for cell in sample) >= len(sample) / 3
    )


def read_follow_up(
    table: Table, columns: tuple[str, ...], choices: Choices, reader: NumberReader
) -> FollowUp:
    result = FollowUp(columns)
    try:
        years = (
            _from_times(result, table, choices, reader)
            if len(columns) == 1
            else _from_dates(result, table, choices)
        )
    except Question as question:
        result.question = question
        return result
    result.faults += [
        (np.isnan(years), "follow-up is missing"),
        (years < 0, "follow-up is negative" if len(columns) == 1 else "the end date is before the start"),
        (years > _LONGEST_YEARS, f"follow-up is over {_LONGEST_YEARS} years"),
    ]
    result.years = years
    return result


def _from_times(result: FollowUp, table: Table, choices: Choices, reader: NumberReader) -> Floats:
    (name,) = result.columns
    column = table.cells[name]
    if column.dtype.kind == "m":
        result.unit = "days"
        return column.dt.total_seconds().to_numpy() / 86_400 / DAYS_A_YEAR
    if cells.holds_dates(column):
        raise Question(
            f"“{name}” holds dates. Follow-up needs a start date and an end date.",
            "time",
            "('start date', 'end date')",
        )
    told = choices.time_unit and words.UNITS.get(str(choices.time_unit).casefold())
    if choices.time_unit is not None and told not in _A_YEAR:
        raise InputError(f"time_unit cannot be {choices.time_unit!r}. Choose from: days, months, years.")
    numbers = reader.read(column)
    unit = told or headers.parse(name).unit
    if unit not in _A_YEAR and numbers.bare.any():
        raise Question(f"Is “{name}” in days, months or years?", "time_unit", "'days', 'months' or 'years'")
    result.unit = unit = (
        unit if unit in _A_YEAR else next((own for own in numbers.units if own in _A_YEAR), "years")
    )
    values, unreadable, _ = numbers.convert(str(unit), str(unit))
    years = values / _A_YEAR[str(unit)]
    if np.mean(years > _LONGEST_YEARS) > 0.2 and (years > _LONGEST_YEARS).sum() > 1:
        raise Question(
            f"Read as {unit}, many times in “{name}” are over {_LONGEST_YEARS} years. Which unit are "
            "they in?",
            "time_unit",
            "'days', 'months' or 'years'",
        )
    result.faults.append((unreadable, "follow-up is not a number"))
    if code := quantities.suspect_code(values):
        result.faults.append((values == code, "follow-up looks like a code for unknown"))
    return years


def _from_dates(result: FollowUp, table: Table, choices: Choices) -> Floats:
    result.day_first = dates.is_day_first(table, result.columns, choices.day_first)
    start, *ends = read = [dates.read_dates(table, name, result.day_first) for name in result.columns]
    for name, column in zip(result.columns, read, strict=True):
        if np.isnan(column.days).all() and column.unreadable.any():
            raise Question(
                f"“{name}” holds no full dates. Which columns give the follow-up?",
                "time",
                "a column of times, or ('start date', 'end date')",
            )
    result.faults.append((start.unreadable, "the start is not a date"))
    end = np.full(len(start.days), np.nan)
    for column in ends:
        result.faults.append((np.isnan(end) & column.unreadable, "the end is not a date"))
        end = np.where(np.isnan(end), column.days, end)
    # An odd future date is a slip. Many mean that the dates were shifted to hide identities.
    future = end > dates.today() + 1
    if future.sum() <= 0.02 * len(end):
        result.faults.append((future, "the end date is in the future"))
    return (end - start.days) / DAYS_A_YEAR
