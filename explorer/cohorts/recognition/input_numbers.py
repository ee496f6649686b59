"""Reading a column as a measurement or a count: its unit, its bounds, and any codes for unknown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.cohorts.recognition.extra_columns import question_about_codes
from explorer.cohorts.recognition.input_columns import InputColumn, is_column_at_fault
from explorer.cohorts.recognition.profiles import Mask, Profile
from explorer.cohorts.recognition.spellings import Spelling
from explorer.cohorts.values import cells, words
from explorer.cohorts.values.codes import suspected_codes
from explorer.cohorts.values.numbers import Numbers, scale_of
from explorer.cohorts.values.questions import Answer, Question
from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input

_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_LISTED_VALUES = 20


class Threshold(NamedTuple):
    """A yes/no column that says on which side of a number an input lies."""

    column: str
    sign: str
    limit: float
    """In the input's unit."""


def read_numbers(
    result: InputColumn, sides: Sequence[Profile], told: Mapping[str, float], told_unit: str | None
) -> None:
    """Fill in `result`, or raise a Question. Of several `sides` of a tumour, the largest counts."""
    spec, profile = result.spec, sides[0]
    numbers, *others = (each.reader.read(each.cells, is_length=spec.unit == "cm") for each in sides)
    if others:
        numbers = numbers._replace(values=np.fmax.reduce([each.values for each in (numbers, *others)]))
    recoded = None
    if told:
        distinct = profile.distinct
        recoded = distinct.spread((told.get(cells.key(value), math.inf) for value in distinct.values), float)
        numbers = _without(numbers, ~np.isinf(recoded))

    codes = [] if result.is_confirmed or profile.is_vouched_for else suspected_codes(numbers.values)
    result.unit = _unit(result, profile, _without(numbers, np.isin(numbers.values, codes)), told_unit) or None
    if codes:
        raise question_about_codes(profile.name, codes)
    converted = numbers.convert(result.unit or "", spec.unit)
    values = converted.values if recoded is None else np.where(np.isinf(recoded), converted.values, recoded)
    faulty = converted.unreadable | (~np.isnan(values) & ~spec.allows(values))
    if converted.bounds is not None and converted.strict is not None:
        bounds = _inclusive(converted.bounds, converted.strict, spec)
        faulty |= (bounds[0] > spec.limits[1]) | (bounds[1] < spec.limits[0])
        result.bounds = np.where(faulty, np.nan, bounds)
    if faulty.any():
        listed = profile.cells[faulty].astype(object).value_counts().head(_LISTED_VALUES)
        result.spellings = [Spelling(cells.text(value), count, None) for value, count in listed.items()]
        if is_column_at_fault(faulty, ~np.isnan(values) | converted.bounded):
            raise _wrong_column(result, int(faulty.sum()))
        values = np.where(faulty, np.nan, values)
    result.codes, result.faulty = values, faulty
    if not result.is_confirmed:
        _ask_if_classes(result, numbers.values)


def _without(numbers: Numbers, rows: Mask) -> Numbers:
    if not rows.any():
        return numbers
    return numbers._replace(
        values=np.where(rows, np.nan, numbers.values),
        unreadable=numbers.unreadable & ~rows,
        bounds=None if numbers.bounds is None else np.where(rows, np.nan, numbers.bounds),
    )


def _inclusive(bounds: Floats, strict: Mask, spec: Input) -> Floats:
    """Bounds that hold their own ends: more than 1 tumour is at least 2."""
    low = np.where(strict, np.nextafter(bounds[0], np.inf), bounds[0])
    high = np.where(strict, np.nextafter(bounds[1], -np.inf), bounds[1])
    return np.array([np.ceil(low), np.floor(high)] if spec.integer else [low, high])


def read_thresholds(result: InputColumn, answers: Mapping[Threshold, Profile]) -> InputColumn:
    """An input that is known only by yes/no columns. Each narrows its bounds."""
    rows = len(next(iter(answers.values())).cells)
    low, high = np.full((2, rows), np.nan)
    for threshold, profile in answers.items():
        keys = [profile.word(value) for value in profile.distinct.values]
        for vocabulary, sign in ((words.YES, threshold.sign), (words.NO, _OPPOSITE[threshold.sign])):
            limit = np.where(
                profile.distinct.spread((key in vocabulary for key in keys), bool), threshold.limit, np.nan
            )
            ends = _inclusive(np.array([limit, limit]), np.array("=" not in sign), result.spec)
            if sign.startswith(">"):
                low = np.fmax(low, ends[0])
            else:
                high = np.fmin(high, ends[1])
    faulty = low > high
    bounds = np.where(faulty, np.nan, [low, high])
    return replace(result, codes=np.full(rows, np.nan), faulty=faulty, bounds=bounds, is_threshold=True)


def _wrong_column(result: InputColumn, count: int) -> Question:
    examples = [each.text for each in result.spellings]
    return Question(
        f"{count:,} values in “{result.column}” are not {result.spec.expected}, such as "
        f"{cells.quoted(examples, 3)}. Is it the right column and unit?",
        "columns",
        f"{{{result.name!r}: ...}}, units= or unknown=",
    )


def _unit(result: InputColumn, profile: Profile, numbers: Numbers, told: str | None) -> str:
    """The unit of the cells that have none of their own."""
    spec, scale = result.spec, scale_of(result.spec.unit)
    if told is not None and words.UNITS.get(str(told).casefold()) not in scale:
        offered = ", ".join(scale) or "no unit"
        raise InputError(f"units: {result.name} cannot be in {told!r}. Choose from: {offered}.")
    named = words.UNITS[told.casefold()] if told else profile.header.unit
    if not scale:
        return spec.unit
    if named in scale:
        return str(named)
    bare = numbers.magnitudes[numbers.bare]
    if not bare.any():
        return spec.unit
    usual_top = spec.span[1]
    if named or (numbers.units.keys() & scale.keys()) - {spec.unit}:
        ask = f"Some values in “{result.column}” have no unit. Which are they in?"
    elif spec.unit == "cm" and (np.median(bare) > 0.6 * usual_top or np.mean(bare > 1.6 * usual_top) > 0.15):
        ask = (
            f"The sizes in “{result.column}” look like mm: their median is "
            f"{np.median(bare):g}. Are they mm or cm?"
        )
    elif spec.unit == "months" and not numbers.units:
        ask = f"Is “{result.column}” in days, months or years?"
    else:
        return spec.unit
    raise Question(ask, "units", f"{{{result.name!r}: {' or '.join(map(repr, scale))}}}")


def _ask_if_classes(result: InputColumn, values: Floats) -> None:
    """A column of only 0 and 1, or 1 to 3, is more likely a yes/no or a class than a measurement."""
    top, name = np.fmax.reduce(values, initial=0), result.name
    if top > (1 if result.spec.integer else 3):
        return
    known = values[~np.isnan(values)]
    if len(known) >= (6 if top == 1 else 12) and (known == known.round()).all() and known.min() < top:
        raise Question(
            f"“{result.column}” holds only whole numbers up to {top:g}. Are they real values, and not "
            "classes or yes/no?",
            "levels",
            f"{{{name!r}: {{}}}} if they are real, else columns={{{name!r}: None}}",
            [
                Answer("They are real values", {"levels": {name: {}}}),
                Answer("They are classes: do not use them", {"columns": {name: None}}),
            ],
        )
