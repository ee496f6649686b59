"""The columns that are neither outcomes nor inputs. They keep their names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.cohorts.recognition.profiles import Profile
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.codes import suspected_codes
from explorer.cohorts.values.numbers import Numbers
from explorer.cohorts.values.questions import Answer, Question
from explorer.formats import counted, listed
from explorer.scoring.inputs import Floats

_MOST_LEVELS = 2000
_MOST_CLASSES = 20


class ExtraColumn(NamedTuple):
    values: Any
    note: str = ""
    question: Question | None = None
    """It is put only when the column is used."""


def question_about_codes(column: str, codes: Sequence[float]) -> Question:
    numbers = [int(code) if code.is_integer() else code for code in codes]
    named, is_one = listed([str(number) for number in numbers]), len(numbers) == 1
    ask = f"{'Does' if is_one else 'Do'} {named} in “{column}” stand for unknown?"
    answers = [
        Answer("Yes, unknown", {"unknown": {column: numbers}}),
        Answer("No, a real value" if is_one else "No, real values", {"unknown": {column: []}}),
    ]
    return Question(ask, "unknown", f"{ {column: numbers} } if so, else { {column: []} }", answers)


def read_extra(profile: Profile) -> ExtraColumn:
    """Numbers become numbers, and spellings of one level one category. Ids and prose stay."""
    column = profile.cells
    if column.dtype.kind in "bmM" or headers.names_id(profile.header):
        return ExtraColumn(column.array)
    if column.dtype.kind in "iuf":
        read = _checked(profile, profile.numbers.values)
        is_unchanged = column.dtype.kind != "f" and not np.isnan(read.values).any()
        return read._replace(values=column.array) if is_unchanged else read
    if profile.holds_numbers and not _has_leading_zeros(profile):
        try:
            numbers = profile.numbers
        except Question as question:
            return ExtraColumn(_levels(profile), question=question)
        if _is_measurement(profile, numbers):
            read = _checked(profile, numbers.values / 100 if "%" in numbers.units else numbers.values)
            if unread := int((numbers.unreadable | numbers.bounded).sum()):
                note = f"“{profile.name}” holds numbers; text in {counted(unread, 'row')} counts as unknown."
                return read._replace(note=note)
            return read
    is_prose = column.dtype != "category" and len(profile.sample) > 60
    return ExtraColumn(column if is_prose else _levels(profile))


def _checked(profile: Profile, values: Floats) -> ExtraColumn:
    codes = [] if profile.is_vouched_for else suspected_codes(values)
    if not codes:
        return ExtraColumn(values)
    masked = np.where(np.isin(values, codes), np.nan, values)
    return ExtraColumn(masked, question=question_about_codes(profile.name, codes))


def _has_leading_zeros(profile: Profile) -> bool:
    texts = (value.strip() for value in profile.sample if isinstance(value, str))
    return any(text[:1] == "0" and text[1:2].isdigit() for text in texts)


def _is_measurement(profile: Profile, numbers: Numbers) -> bool:
    if len(numbers.units) > 1 or ("%" in numbers.units and numbers.bare.any()):
        return False
    worded = numbers.unreadable | numbers.bounded
    if not worded.any():
        return True
    # Among a few codes, such as stages 1, 2, 3 and 4a, the text is a level of its own.
    distinct = pd.unique(numbers.values[~np.isnan(numbers.values)])
    if len(distinct) < 8:
        return False
    is_numbering = (
        len(distinct) <= _MOST_CLASSES and (distinct % 1 == 0).all() and distinct.max() <= _MOST_CLASSES
    )
    subclasses = profile.cells[numbers.unreadable].astype(str).str.match(r"\s*\d+\s*[^\W\d]")
    return not (is_numbering and len(subclasses) and subclasses.all())


def _synonyms(profile: Profile, keys: set[str]) -> dict[str, str]:
    """For the spellings of yes and no, or of a sex, what those that mean the same have in common."""
    if keys <= (words.YES | words.NO) - {"none"}:
        return {key: "yes" if key in words.YES else "no" for key in keys}
    if headers.role_of(profile.header) == "sex":
        return {key: key[0] for key in keys if key in ("male", "female")}
    return {}


def _levels(profile: Profile) -> Any:
    distinct = profile.distinct
    counts = distinct.counts()
    if np.count_nonzero(counts) > _MOST_LEVELS:
        return profile.cells
    spelling: dict[str, str] = {}
    synonyms = _synonyms(
        profile, {cells.key(each) for each in distinct.values if not cells.means_unknown(each)}
    )
    levels: list[str | None] = [None] * len(counts)
    has_plus = any(cells.tidy(value) == "+" for value in distinct.values)
    for at in np.argsort(-counts, kind="stable").tolist():
        value = distinct.values[at]
        is_minus = has_plus and cells.tidy(value) == "-"
        if counts[at] and (is_minus or not cells.means_unknown(value)):
            levels[at] = spelling.setdefault(
                synonyms.get(cells.key(value), cells.tidy(value)), cells.text(value)
            )
    categories = pd.Categorical(levels, categories=sorted(set(spelling.values())))
    return pd.Categorical.from_codes(categories.codes[distinct.codes], dtype=categories.dtype)
