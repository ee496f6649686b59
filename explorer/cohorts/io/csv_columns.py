"""The rows below a CSV file's header, with each column held in the cheapest form that loses nothing."""

import io
import re
import warnings
from typing import Any, Literal

import pandas as pd

from explorer.cohorts.io.layout import Layout

Kind = Literal["whole", "decimal", "words", "codes", "prose"]

SAMPLE_ROWS = 1000
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d+)?|")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_WORD = re.compile(r"(?i)(?!inf|nan)[^\W\d].*|.*\d[-/:]\d.*")


def _kind(sample: list[str]) -> Kind:
    """How to hold a column, going by its top. Only long columns of unmistakable numbers are parsed here."""
    values = set(sample)
    if len(sample) < SAMPLE_ROWS / 2:
        return "codes"
    if any(values) and all(map(_PLAIN_NUMBER.fullmatch, values)):
        decimals = [cell for cell in values if "." in cell]
        if not decimals:
            return "whole"
        # 1.234 may be a thousand and more, which only the rest of the file can tell.
        return "codes" if all(map(_GROUPED.fullmatch, decimals)) else "decimal"
    if any(_WORD.fullmatch(cell) for cell in values):
        return "words" if len(values) < len(sample) / 2 else "prose"
    return "codes"


def parse_body(data: bytes, delimiter: str, found: Layout, head: list[list[str]]) -> pd.DataFrame:
    """The rows below the header, under the columns' positions. `head` is the file's first rows."""
    width = len(found.names)
    if len(head) <= found.first:
        return pd.DataFrame(columns=range(width))
    rows = [row for row in head[found.first :] if len(row) >= width]
    kinds = {at: _kind([row[at] for row in rows]) for at in range(width)}
    body = _parse(data, delimiter, found, kinds)
    if doubtful := [at for at, kind in kinds.items() if _needs_reparse(body[at], kind)]:
        body[doubtful] = _parse(data, delimiter, found, dict.fromkeys(doubtful, "codes"))
    return body


def _needs_reparse(column: pd.Series, kind: Kind) -> bool:
    """Whether a column of numbers holds, further down, a word or a 1.234 that must be judged as text."""
    if kind not in ("whole", "decimal") or column.dtype.kind == "i":
        return False
    return column.dtype.kind != "f" or (kind == "whole" and bool((column % 1 > 0).any()))


def _parse(data: bytes, delimiter: str, found: Layout, kinds: dict[int, Kind]) -> pd.DataFrame:
    text_types = {"words": "category", "codes": object, "prose": object}
    as_text: Any = {at: text_types[kind] for at, kind in kinds.items() if kind in text_types}
    blanks: Any = {at: [""] for at in kinds if at not in as_text}
    with warnings.catch_warnings():
        # A column of numbers with text far down is parsed again.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        body = pd.read_csv(
            io.BytesIO(data),
            sep=delimiter,
            # The header row is read, though renamed, so that pandas expects that many cells in a row.
            header=0,
            skiprows=[at for at in range(found.first) if at != found.header],
            names=list(range(len(found.names))),
            usecols=list(kinds),
            index_col=False,
            dtype=as_text,
            keep_default_na=False,
            na_values=blanks,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    columns = {at: _as_codes(body[at]) if kind == "codes" else body[at] for at, kind in kinds.items()}
    return pd.DataFrame(columns, copy=False)


def _as_codes(column: pd.Series) -> Any:
    """Asked to make categories of codes, pandas would read 007 as 7 and 1.230 as 1.23."""
    codes, texts = pd.factorize(column.to_numpy())
    return pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object), validate=False)
