"""The columns that are neither outcomes nor inputs. They keep their names."""

from typing import Any

import numpy as np
import pandas as pd

from explorer.cohorts.recognition.choices import Question
from explorer.cohorts.recognition.quantities import NumberReader
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.cells import Distinct
from explorer.formats import counted

_MOST_LEVELS = 2000


def read_other(column: pd.Series, reader: NumberReader, notes: list[str]) -> Any:
    """Numbers become numbers, and spellings of one level one category. Ids and prose stay."""
    if column.dtype.kind in "biumM" and not (
        column.dtype.kind == "i" and column.isin(words.MISSING_CODES).any()
    ):
        return column.array
    if headers.names_id(headers.parse(str(column.name))):
        return column
    if column.dtype.kind in "if":
        return reader.read(column).values
    sample = cells.known_sample(column)
    numeric = [found for value in sample if (found := cells.quantity(value))]
    has_leading_zeros = any(
        len(found.digits) > 1 and found.digits[0] == "0" and found.digits[1].isdigit() for found in numeric
    )
    if len(numeric) >= 0.5 * len(sample) and not has_leading_zeros:
        numbers = _numbers(column, reader, notes)
        if numbers is not None:
            return numbers
    return column if column.dtype != "category" and len(sample) > 60 else _levels(column)


def _numbers(column: pd.Series, reader: NumberReader, notes: list[str]) -> Any:
    try:
        numbers = reader.read(column)
    except Question as question:
        notes.append(f"“{column.name}” is kept as text. {question.ask}")
        return None
    values, unreadable, units = numbers
    if len(units) > 1 or ("%" in units and numbers.bare.any()):
        return None
    if unreadable.any():
        # Among a few codes, such as stages 1, 2, 3 and 4a, the text is a level of its own.
        if len(np.unique(values[~np.isnan(values)])) < 8:
            return None
        notes.append(
            f"“{column.name}” holds numbers; text in {counted(int(unreadable.sum()), 'row')} counts "
            "as unknown."
        )
    return values / 100 if "%" in units else values


def _levels(column: pd.Series) -> Any:
    distinct = Distinct.of(column)
    counts = distinct.counts()
    if np.count_nonzero(counts) > _MOST_LEVELS:
        return column
    spelling: dict[str, str] = {}
    levels: list[str | None] = [None] * len(counts)
    for at in np.argsort(-counts, kind="stable").tolist():
        value = distinct.values[at]
        if counts[at] and not cells.means_unknown(value):
            levels[at] = spelling.setdefault(cells.tidy(value), cells.text(value))
    categories = pd.Categorical(levels, categories=sorted(set(spelling.values())))
    return pd.Categorical.from_codes(categories.codes[distinct.codes], dtype=categories.dtype)
