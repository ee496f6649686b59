"""Reading one column as one of a model's inputs."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.recognition import quantities
from explorer.cohorts.recognition.choices import Choices, Question
from explorer.cohorts.recognition.quantities import NumberReader, Numbers
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.cells import Distinct
from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input

FNCLCC = {1: 2, 2: 3, 3: 4}
"""The mapping that the dashboard offers, which puts top grade on top grade. It is assumed, not validated."""


class Spelling(NamedTuple):
    """One of a column's different values."""

    text: str
    rows: int
    code: float | None
    """NaN if it means unknown, None if we cannot tell what it means."""


@dataclass
class InputColumn:
    name: str
    spec: Input
    column: str
    codes: Floats | None = None
    """None while there is a question."""
    question: Question | None = None
    unit: str | None = None
    spellings: list[Spelling] = field(default_factory=list)
    faulty: NDArray[np.bool_] | None = None
    """Rows whose cell is text in a column of numbers, or impossible."""
    mapping: str = ""
    confirmed: bool = False
    """Whether the user has vouched for the scale."""

    def values(self) -> Any:
        assert self.codes is not None
        unknown = np.isnan(self.codes)
        if self.spec.kind == "category":
            return pd.Categorical.from_codes(
                np.where(unknown, -1, self.codes).astype(np.int8), pd.Index(self.spec.choices)
            )
        if self.spec.kind == "boolean":
            return pd.arrays.BooleanArray(self.codes == 1, unknown) if unknown.any() else self.codes == 1
        return self.codes


def is_graded(spec: Input) -> bool:
    """A number with so few values that it is written as levels: III, G3."""
    return spec.kind == "number" and spec.integer and spec.limits[1] - spec.limits[0] < 10


def has_levels(spec: Input) -> bool:
    return spec.kind != "number" or is_graded(spec)


def suits(column: pd.Series, name: str, spec: Input) -> bool:
    """Whether a column holds this kind of values at all. Codes may yet be explained, so they suit yes/no."""
    if column.dtype.kind in "iuf" and not has_levels(spec):
        return True
    sample = cells.known_sample(column)
    numeric = sum(cells.quantity(value) is not None for value in sample)
    if not has_levels(spec):
        return numeric >= len(sample) / 2
    worded = [value for value in sample if not (spec.kind == "category" and cells.quantity(value))]
    return len(sample) == numeric <= 2 or any(is_level(value, name, spec) for value in worded)


def is_level(value: Any, name: str, spec: Input) -> bool:
    return _meaning(value, name, spec) is not None


def read_covariate(
    column: pd.Series, name: str, spec: Input, choices: Choices, reader: NumberReader
) -> InputColumn:
    told = choices.levels.get(name)
    # Saying what a stray word means does not vouch for the column's numbers.
    confirmed = told is not None and (not told or any(_is_value(value, name, spec) for value in told))
    result = InputColumn(name, spec, str(column.name), confirmed=confirmed)
    meanings = {cells.key(value): spec.encode(level, name) for value, level in (told or {}).items()}
    try:
        if has_levels(spec):
            _read_levels(result, column, meanings)
        else:
            _read_numbers(result, column, meanings, choices, reader)
    except Question as question:
        result.question, result.codes, result.faulty = question, None, None
    result.mapping = "" if told is None else _mapping(result, told)
    return result


def _is_value(value: Any, name: str, spec: Input) -> bool:
    if is_graded(spec):
        return bool(spec.allows(np.asarray(_meaning(value, name, spec), dtype=float)))
    return cells.quantity(value) is not None


def _mapping(result: InputColumn, told: Mapping[Any, Any]) -> str:
    spec = result.spec
    if not told:
        return f"{spec.label}: the user confirmed that “{result.column}” is to be read as it stands."
    pairs = ", ".join(f"{cells.text(value)} as {spec.show(level)}" for value, level in told.items())
    sentence = f"{spec.label}: the user had “{result.column}” read with {pairs}."
    regraded = any(level and cells.key(value) != cells.key(level) for value, level in told.items())
    if is_four_tier(result.name, spec) and regraded:
        sentence += " The model was built on four tiers; mapping FNCLCC or other grades onto them is assumed."
    return sentence


def is_four_tier(name: str, spec: Input) -> bool:
    return name == "grade" and spec.limits == (1, 4)


def _meaning(value: Any, name: str, spec: Input) -> float | None:
    """The code of a spelling, NaN for unknown, None if it is not recognised."""
    key = cells.key(value)
    if cells.means_unknown(value):
        return math.nan
    if spec.kind == "number":
        grade = re.sub("^(grade|grad|g)", "", key)
        return words.ROMAN.get(grade) or (int(grade) if re.fullmatch(r"-?\d{1,9}", grade) else None)
    if spec.kind == "boolean":
        yes, no = words.TERMS.get(name, (frozenset(), frozenset()))
        return 1 if key in words.YES | yes else 0 if key in words.NO | no else None
    for spelling in (cells.tidy(value), key):
        try:
            return spec.encode(spelling, name)
        except InputError:
            continue
    return None


def _read_levels(result: InputColumn, column: pd.Series, told: Mapping[str, float]) -> None:
    name, spec, header = result.name, result.spec, headers.parse(result.column)
    distinct = Distinct.of(column)
    counts = distinct.counts()
    if np.count_nonzero(counts) > 200:
        raise Question(
            f"“{result.column}” has too many different values to be {spec.label}.",
            "columns",
            f"{{{name!r}: ...}}",
        )
    keys = [cells.key(value) for value in distinct.values]
    used = {key: value for key, value, count in zip(keys, distinct.values, counts, strict=True) if count}
    meanings = {key: _meaning(value, name, spec) for key, value in used.items()}
    if spec.kind != "number":
        meanings |= dict.fromkeys(_doubtful(meanings, header))
        meanings |= {code: _meaning(word, name, spec) for code, word in header.legend.items() if code in used}
    if spec.kind == "boolean" and "-" in used and "+" in used:
        meanings["-"] = 0
    if spec.kind == "number":
        # What is said of grade 3 holds for III and G3.
        regraded = {
            _meaning(key, name, spec): code for key, code in told.items() if is_level(key, name, spec)
        }
        meanings = {key: regraded.get(code, code) for key, code in meanings.items()}
    meanings |= {key: code for key, code in told.items() if key in used}
    totals = cells.totals(keys, counts)
    result.spellings = [
        Spelling(cells.text(used[key]), int(totals[key]), meanings[key]) for key in sorted(used) if key
    ]
    each_code = np.array([math.inf if (code := meanings.get(key)) is None else code for key in keys])
    is_odd = ~np.isnan(each_code) & ~spec.allows(each_code)
    codes, faulty = np.where(is_odd, np.nan, each_code).take(distinct.codes), is_odd.take(distinct.codes)
    # An odd cell among grades is a slip in that row. Many, or a grade 0, mean another scale.
    if faulty.any() and (
        spec.kind != "number" or _too_many(faulty, codes) or "0" in used.keys() - told.keys()
    ):
        odd = [cells.text(distinct.values[at]) for at in np.flatnonzero(is_odd & (counts > 0))]
        raise Question(
            f"What is meant by {cells.quoted(odd)} in “{result.column}”? {spec.label} is {spec.expected}.",
            "levels",
            f"{{{name!r}: {{{odd[0]!r}: ...}}}}, with None for unknown",
        )
    result.codes, result.faulty = codes, faulty
    if is_four_tier(name, spec) and not result.confirmed:
        _ask_scale(result.column, result.codes)


def _doubtful(meanings: Mapping[str, float | None], header: headers.Header) -> list[str]:
    """Spellings that are clear on their own, but not in this company or under this name."""
    codes = [key for key in meanings if key.isdigit()]
    doubtful = codes if any(meanings[code] is None for code in codes) else []
    if any(header.forms & headers.parse(name).forms for name in words.UNDIRECTED):
        doubtful = codes + [key for key in meanings if key in ("yes", "y", "true", "no", "n", "false")]
    if {"none", "false"} <= meanings.keys():
        doubtful = [*doubtful, "none"]
    if "-" in meanings and 0 not in meanings.values():
        doubtful = [*doubtful, "-"]
    return doubtful


def _ask_scale(column: str, grades: Floats) -> None:
    is_fnclcc = "fnclcc" in column.casefold()
    if (is_fnclcc or not (grades == 4).any()) and not np.isnan(grades).all():
        raise Question(
            f"“{column}” {'is named FNCLCC' if is_fnclcc else 'has no grade 4'}. Which scale is it "
            "on? FNCLCC's "
            "top grade is 3, but the sarcoma model needs the four-tier scale, whose top grade is 4.",
            "levels",
            f"{{'grade': {FNCLCC}}} to map FNCLCC grades, or {{'grade': {{}}}} to take them as they "
            "stand; for "
            "another cancer, pass disease=",
        )


def _too_many(faulty: NDArray[np.bool_], values: Floats) -> bool:
    """Whether the fault lies with the column, and not with a few of its rows."""
    bad, filled = faulty.sum(), (faulty | ~np.isnan(values)).sum()
    return bool(bad == filled > 0 or (bad >= 5 and bad > filled / 5))


def _read_numbers(
    result: InputColumn, column: pd.Series, told: Mapping[str, float], choices: Choices, reader: NumberReader
) -> None:
    name, spec = result.name, result.spec
    numbers = reader.read(column, is_length=spec.unit == "cm")
    recoded = None
    if told:
        distinct = Distinct.of(column)
        recoded = distinct.spread((told.get(cells.key(value), math.inf) for value in distinct.values), float)
        explained = ~np.isinf(recoded)
        numbers = numbers._replace(
            values=np.where(explained, np.nan, numbers.values), unreadable=numbers.unreadable & ~explained
        )
    unit = _unit(result, numbers, choices.units.get(name))
    result.unit = unit or None
    values, unreadable, _ = numbers.convert(unit, spec.unit)
    if recoded is not None:
        values = np.where(np.isinf(recoded), values, recoded)
    faulty = unreadable | (~np.isnan(values) & ~spec.allows(values))
    suspect = None if result.confirmed else quantities.suspect_code(numbers.values)
    odd = faulty if suspect is None else faulty | (numbers.values == suspect)
    if odd.any():
        listed = column[odd].astype(object).value_counts().head(20)
        result.spellings = [Spelling(cells.text(value), count, None) for value, count in listed.items()]
    if _too_many(faulty, values):
        raise Question(
            f"{faulty.sum():,} values in “{result.column}” are not {spec.expected}, such as "
            f"{cells.quoted([each.text for each in result.spellings], 3)}. Is it the right column and unit?",
            "columns",
            f"{{{name!r}: ...}}, units= or levels=",
        )
    result.codes, result.faulty = np.where(faulty, np.nan, values) if faulty.any() else values, faulty
    if suspect and not faulty[numbers.values == suspect].any():
        raise Question(
            f"Does {suspect:g} in “{result.column}” stand for unknown?",
            "levels",
            f"{{{name!r}: {{{suspect:g}: None}}}} if so, else {{{name!r}: {{}}}}",
        )
    if not result.confirmed:
        _ask_if_classes(result, numbers.values)


def _unit(result: InputColumn, numbers: Numbers, told: str | None) -> str:
    """The unit of the cells that have none of their own."""
    spec, scale = result.spec, quantities.scale_of(result.spec.unit)
    if told is not None and words.UNITS.get(told.casefold()) not in scale:
        raise InputError(
            f"units: {result.name} cannot be in {told!r}. Choose from: {', '.join(scale) or 'no unit'}."
        )
    named = words.UNITS[told.casefold()] if told else headers.parse(result.column).unit
    if named in scale or not scale:
        return str(named) if scale else spec.unit
    bare = numbers.values[numbers.bare]
    if not bare.any():
        return spec.unit
    if named or numbers.units.keys() & scale.keys() - {spec.unit}:
        ask = f"Some values in “{result.column}” have no unit. Which are they in?"
    elif spec.unit == "cm" and (
        np.median(bare) > 0.6 * spec.span[1] or np.mean(bare > 1.6 * spec.span[1]) > 0.15
    ):
        ask = (
            f"The sizes in “{result.column}” look like mm: their median is {np.median(bare):g}. Are "
            "they mm or cm?"
        )
    elif spec.unit == "months" and not numbers.units:
        ask = f"Is “{result.column}” in days, months or years?"
    else:
        return spec.unit
    raise Question(ask, "units", f"{{{result.name!r}: {' or '.join(map(repr, scale))}}}")


def _ask_if_classes(result: InputColumn, values: Floats) -> None:
    """A column of only 0 and 1, or 1 to 3, is more likely a yes/no or a class than a measurement."""
    top = np.fmax.reduce(values, initial=0)
    if top > (1 if result.spec.integer else 3):
        return
    known = values[~np.isnan(values)]
    if len(known) >= (6 if top == 1 else 12) and (known == known.round()).all() and known.min() < top:
        raise Question(
            f"“{result.column}” holds only whole numbers up to {top:g}. Are they real values, and not "
            "classes or yes/no?",
            "levels",
            f"{{{result.name!r}: {{}}}} if they are real, else columns={{{result.name!r}: None}}",
        )
