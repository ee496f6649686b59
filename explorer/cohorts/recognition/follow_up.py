"""Each patient's follow-up in years, from columns of times or from dates."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.durations import A_YEAR
from explorer.cohorts.recognition.extra_columns import question_about_codes
from explorer.cohorts.recognition.pairing import Columns
from explorer.cohorts.recognition.profiles import Mask, Profile, Profiles
from explorer.cohorts.values import dates, words
from explorer.cohorts.values.codes import suspected_codes
from explorer.cohorts.values.questions import Answer, Question
from explorer.errors import InputError
from explorer.scoring.inputs import Floats

LONGEST_YEARS = 100


class Fault(NamedTuple):
    """Rows that cannot be used. The reason goes into reports, so it never quotes a cell."""

    rows: Mask
    kind: str
    column: str | None
    reason: str


@dataclass
class FollowUp:
    columns: Columns
    unit: str | None = None
    day_first: bool | None = None
    years: Floats | None = None
    """None while there is a question."""
    question: Question | None = None
    faults: list[Fault] = field(default_factory=list)
    """Cells that could not be read. Those that are merely empty are not among them."""
    at_least: Floats | None = None
    """If some cells are such as `>60` or `60+`: the years that each gives, NaN for the other rows."""

    def add_fault(self, rows: Mask, reason: str) -> None:
        self.faults.append(Fault(rows, "follow_up", self.columns[-1], reason))


def read_follow_up(
    profiles: Profiles, columns: Columns, choices: Choices, usual_unit: str | None = None
) -> FollowUp:
    """`usual_unit` serves where neither the user nor the column's name gives one."""
    result = FollowUp(columns)
    try:
        if len(columns) == 1:
            result.years = _from_times(result, profiles[columns[0]], choices.time_unit, usual_unit)
        else:
            result.years = _from_dates(result, profiles, choices.day_first)
    except Question as question:
        result.question = question
    return result


def _unit_question(ask: str) -> Question:
    answers = [Answer(unit.capitalize(), {"time_unit": unit}) for unit in A_YEAR]
    return Question(ask, "time_unit", "'days', 'months' or 'years'", answers)


def _from_times(result: FollowUp, profile: Profile, told_unit: str | None, usual_unit: str | None) -> Floats:
    name = profile.name
    if profile.cells.dtype.kind == "m":
        result.unit = "days"
        return profile.cells.dt.total_seconds().to_numpy() / 86_400 / A_YEAR["days"]
    if profile.holds_dates:
        ask = f"“{name}” holds dates. Follow-up needs a start date and an end date."
        raise Question(ask, "time", "('start date', 'end date')")
    told = words.UNITS.get(str(told_unit).casefold())
    if told_unit is not None and told not in A_YEAR:
        raise InputError(f"time_unit cannot be {told_unit!r}. Choose from: days, months, years.")
    numbers = profile.numbers
    stated = [unit for unit in (told, profile.header.unit, usual_unit) if unit in A_YEAR]
    if not stated and numbers.bare.any():
        raise _unit_question(f"Is “{name}” in days, months or years?")
    result.unit = unit = next(each for each in (*stated, *numbers.units, "years") if each in A_YEAR)
    converted = numbers.convert(str(unit), str(unit))
    codes = [] if profile.is_vouched_for else _codes_among_times(converted.values)
    years = converted.values / A_YEAR[str(unit)]
    too_long = (years > LONGEST_YEARS) & ~np.isin(converted.values, codes)
    if too_long.sum() > max(1, 0.2 * len(years)):
        raise _unit_question(
            f"Read as {unit}, many times in “{name}” are over {LONGEST_YEARS} years. Which unit are they in?"
        )
    if any(code / A_YEAR[str(unit)] <= LONGEST_YEARS for code in codes):
        raise question_about_codes(name, codes)
    result.add_fault(converted.unreadable | converted.bounded, "follow-up is not a number")
    if converted.bounds is not None:
        lowest, highest = converted.bounds / A_YEAR[str(unit)]
        result.at_least = np.where(np.isnan(highest), lowest, np.nan)
    return years


def _codes_among_times(times: Floats) -> list[float]:
    """A negative time is left out in any case, and one long survivor may well reach 999 days."""
    codes = [code for code in suspected_codes(times) if code > 0]
    if not codes:
        return []
    is_shared = any((times == code).sum() > 1 for code in codes)
    return codes if is_shared or codes[0] > 2 * times[times < codes[0]].max() else []


def _from_dates(result: FollowUp, profiles: Profiles, told_order: bool | None) -> Floats:
    own = [value for name in result.columns for value in profiles[name].distinct.values]
    others = (value for each in profiles if each.holds_dates for value in each.distinct.values)
    result.day_first = dates.is_day_first(own, others, told_order)
    start, *ends = read = [profiles[name].dates(result.day_first) for name in result.columns]
    for name, column in zip(result.columns, read, strict=True):
        if np.isnan(column.days).all() and column.unreadable.any():
            raise Question(
                f"“{name}” holds no full dates. Which columns give the follow-up?",
                "time",
                "a column of times, or ('start date', 'end date')",
            )
    result.add_fault(start.unreadable, "the start is not a date")
    end = np.full(len(start.days), np.nan)
    for column in ends:
        result.add_fault(np.isnan(end) & column.unreadable & ~column.absent, "the end is not a date")
        end = np.where(np.isnan(end), column.days, end)
    # An odd future date is a slip. Many mean that the dates were shifted to hide identities.
    future = end > dates.today() + 1
    if future.sum() <= 0.02 * len(end):
        result.add_fault(future, "the end date is in the future")
    return (end - start.days) / A_YEAR["days"]
