"""What one cell says: nothing, unknown, a number with its unit, or a word."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.values import words
from explorer.scoring.inputs import is_unknown, plain

_NUMBER = r"[+-]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:e[+-]?\d+)?"
_QUANTITY = re.compile(rf"({_NUMBER})\s*([a-zμ][a-zμ/]*|%)?\.?")
_DATE = re.compile(r"\d{1,4}([./-])\s?(\d{1,2}|[a-z]{3,9})\1\s?\d{1,4}([ t].*)?")


class Distinct(NamedTuple):
    """A column as its different values, so that each is cleaned once."""

    codes: NDArray[np.integer[Any]]
    values: list[Any]

    @classmethod
    def of(cls, column: pd.Series) -> "Distinct":
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, values = column.array.codes, column.cat.categories
        else:
            codes, values = pd.factorize(column)
        # A missing cell has the code -1, and so finds the None at the end.
        return cls(codes, [*values.tolist(), None])

    def counts(self) -> NDArray[np.intp]:
        return np.roll(np.bincount(np.add(self.codes, 1, dtype=np.intp), minlength=len(self.values)), -1)

    def spread(self, each: Iterable[Any], dtype: Any) -> NDArray[Any]:
        """One result for each value, handed out to the rows."""
        return np.fromiter(each, dtype, len(self.values)).take(self.codes)


def totals(keys: Iterable[str], counts: Iterable[int]) -> Counter[str]:
    """The counts added up by key, since several spellings can share one."""
    found: Counter[str] = Counter()
    for key, count in zip(keys, counts, strict=True):
        found[key] += count
    return found


class Quantity(NamedTuple):
    digits: str
    unit: str | None


def is_blank(value: Any) -> bool:
    return value is pd.NaT or is_unknown(value)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def text(value: Any) -> str:
    """A cell as a person would write it: 3.0 is 3."""
    if isinstance(value, str):
        return " ".join(value.split())
    if is_blank(value):
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.15g}" if is_number(value) else " ".join(str(value).split())


def tidy(value: Any) -> str:
    """Lower case, with one kind of space and of minus, and without the marks that keep a cell as text."""
    written = text(value).casefold()
    if not written.isascii():
        written = re.sub("[−–—]", "-", re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", written)))
    return written[2:-1] if written.startswith('="') else written.removeprefix("'")


def key(value: Any) -> str:
    """What all spellings of one code share. Signs stay, since they tell N+ from N-."""
    written = tidy(value)
    if re.fullmatch(r"[+-]?\d+([.,]\d+)?", written):
        return f"{float(written.replace(',', '.')):.15g}"
    signs = re.sub(r"(?<=\w)-(?=\w)|[^-+<>≤≥?]", "", written)
    return plain(written) + signs or written


def means_unknown(value: Any) -> bool:
    if isinstance(value, str) and value[:1].isalnum() and value[-1] in "123456789":
        return False  # Ids and dates, of which there are many, are spared the cleaning.
    return is_blank(value) or key(value) in words.UNKNOWN


def quantity(value: Any) -> Quantity | None:
    """The digits and the unit of `8,5 cm`. Which mark is the decimal one is decided later."""
    match = _QUANTITY.fullmatch(tidy(value))
    if match is None or (match[2] and match[2] not in words.UNITS):
        return None
    return Quantity(re.sub("[ '’]", "", match[1]), words.UNITS.get(match[2]))


class Bound(NamedTuple):
    """A value known only to lie on one side of a number, or between two."""

    low: Quantity | None
    high: Quantity | None
    strict: bool = False


def bound(value: Any) -> Bound | None:
    """`<2`, `≥ 90 years`, `85+` or `60-64`."""
    written = tidy(value).replace("≥", ">=").replace("≤", "<=")
    if (match := re.fullmatch(r"([<>])(=?)\s*(.+)", written)) and (limit := quantity(match[3])):
        low, high = (limit, None) if match[1] == ">" else (None, limit)
        return Bound(low, high, strict=not match[2])
    if (match := re.fullmatch(r"([\d.,]+)\s*\+(\D*)", written)) and (limit := quantity(match[1] + match[2])):
        return Bound(limit, None)
    if (match := re.fullmatch(r"([\d.,]+)\s*(?:-|to)\s*(\d.*)", written)) and (limit := quantity(match[2])):
        return Bound(Quantity(match[1], limit.unit), limit)
    return None


def looks_like_date(value: Any) -> bool:
    if isinstance(value, datetime.date):
        return value is not pd.NaT
    written = tidy(value)
    named_month = words.MONTH.search(written) and len(re.findall(r"\d+", written)) >= 2 and len(written) < 32
    return bool(_DATE.fullmatch(written) or named_month)


def is_measurement(value: Any) -> bool:
    """A number or a date, which a column's name rarely is."""
    return quantity(value) is not None or looks_like_date(value)


def known_sample(column: pd.Series) -> list[Any]:
    """The different values among some 100 cells from all over a column, less those that say nothing."""
    sample = column.iloc[:: max(1, len(column) // 100)]
    if column.dtype.kind in "iuf":
        return [value for value in sample.dropna().unique().tolist() if value not in words.MISSING_CODES]
    return [value for value in dict.fromkeys(sample.tolist()) if not means_unknown(value)]


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "biuf":
        return False
    sample = known_sample(column)[:40]
    return sum(map(looks_like_date, sample)) > len(sample) / 2


def quoted(values: Iterable[Any], most: int = 6) -> str:
    """A few values for a message."""
    shown = [f"“{text(value)[:40]}”" for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
