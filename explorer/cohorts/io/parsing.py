"""The rows below a CSV file's header, with each column held in the cheapest form that loses nothing."""

import io
import os
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, Literal

import pandas as pd
from pandas.api.types import union_categoricals

from explorer.cohorts.io.layout import Layout

SAMPLE_ROWS = 1000
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d+)?|")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_WORD = re.compile(r"(?i)(?!inf|nan)[^\W\d].*|.*\d[-/:]\d.*")
_PIECE = 2**19
"""The fewest bytes that are worth a thread of their own."""


def _kind(sample: list[str]) -> Literal["whole", "decimal", "words", "codes", "prose"]:
    """How to hold a column, going by its top. Only long columns of unmistakable numbers are parsed here."""
    values = set(sample)
    if len(sample) < SAMPLE_ROWS / 2:
        return "codes"
    if any(values) and all(map(_PLAIN_NUMBER.fullmatch, values)):
        decimals = [cell for cell in values if "." in cell]
        return "whole" if not decimals else "codes" if all(map(_GROUPED.fullmatch, decimals)) else "decimal"
    if any(_WORD.fullmatch(cell) for cell in values):
        return "words" if len(values) < len(sample) / 2 else "prose"
    return "codes"


def parse_body(
    data: bytes, delimiter: str, found: Layout, head: list[list[str]], is_regular: bool
) -> pd.DataFrame:
    """In a regular file each line is one whole row, so that it can be parsed in pieces on several cores."""
    width = len(found.names)
    if len(head) <= found.first:
        return pd.DataFrame(columns=range(width))
    rows = [row for row in head[found.first :] if len(row) >= width]
    kinds: dict[int, str] = {at: _kind([row[at] for row in rows]) for at in range(width)}
    pieces = _pieces(data, found) if is_regular else [data]
    body = _parse(pieces, delimiter, found, kinds)
    if doubtful := [at for at, kind in kinds.items() if _belies(body[at], kind)]:
        body[doubtful] = _parse(pieces, delimiter, found, dict.fromkeys(doubtful, "codes"))
    return body


def _belies(column: pd.Series, kind: str) -> bool:
    """Whether a column holds, further down, what must be decided from its text.

    That is a word among numbers, a piece of nothing but numbers among words, or a 1.234 below whole
    numbers, which may be a thousand and more.
    """
    if kind == "words":
        return column.dtype != "category"
    if kind not in ("whole", "decimal") or column.dtype.kind == "i":
        return False
    return column.dtype.kind != "f" or (kind == "whole" and bool((column % 1 > 0).any()))


def _pieces(data: bytes, found: Layout) -> list[bytes]:
    """Runs of whole lines. The first has the header, and all that is above the patients."""
    count = max(min(os.cpu_count() or 1, 8, len(data) // _PIECE), 1)
    cuts = [data.find(b"\n", len(data) * at // count) + 1 for at in range(1, count)]
    cuts = sorted({cut for cut in cuts if 0 < cut < len(data)})
    if not cuts or data.count(b"\n", 0, min(cuts[0], _PIECE)) <= found.first + SAMPLE_ROWS:
        return [data]
    return [data[start:end] for start, end in pairwise([0, *cuts, len(data)])]


def _parse(pieces: list[bytes], delimiter: str, found: Layout, kinds: dict[int, str]) -> pd.DataFrame:
    dtypes: dict[str, Any] = {"words": "category", "codes": object, "prose": object}
    as_text: Any = {at: dtypes[kind] for at, kind in kinds.items() if kind in dtypes}
    blanks: Any = {at: [""] for at in kinds if at not in as_text}

    def parse(piece: bytes, is_first: bool) -> pd.DataFrame:
        # The header row is read, though renamed, so that pandas expects that many cells in a row.
        return pd.read_csv(
            io.BytesIO(piece),
            sep=delimiter,
            header=0 if is_first else None,
            skiprows=[at for at in range(found.first) if at != found.header and is_first],
            names=list(range(len(found.names))),
            usecols=list(kinds),
            index_col=False,
            dtype=as_text,
            keep_default_na=False,
            na_values=blanks,
            skip_blank_lines=False,
            skipinitialspace=b" " in piece,
        )

    with warnings.catch_warnings(), ThreadPoolExecutor(len(pieces)) as pool:
        # A column of numbers with text far down is parsed again.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        later = [pool.submit(parse, piece, False) for piece in pieces[1:]]
        parts = [parse(pieces[0], True), *(each.result() for each in later)]
    return pd.DataFrame(
        {at: _joined([part[at] for part in parts], kind) for at, kind in kinds.items()}, copy=False
    )


def _joined(parts: list[pd.Series], kind: str) -> Any:
    if kind == "words" and len({part.cat.categories.dtype for part in parts}) == 1:
        return union_categoricals(parts)
    # Joined to numbers as it is, a piece of nothing but TRUE would become ones.
    column = pd.concat(
        [part.astype(object) if part.dtype == bool else part for part in parts], ignore_index=True
    )
    if kind != "codes":
        return column
    # Asked to make categories of codes, pandas would read 007 as 7 and 1.230 as 1.23.
    codes, texts = pd.factorize(column.to_numpy())
    return pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object), validate=False)
