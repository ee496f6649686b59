"""The rows below a header: which hold patients, and which are empty, totals, footnotes or names again."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.io import limits
from explorer.cohorts.io.layout import Layout, distinct_names, filled_cells
from explorer.cohorts.io.table import Table
from explorer.cohorts.values import cells
from explorer.errors import InputError

_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|median|average|sd|min|max|count)\b[ :(]*(n ?= ?\d+\)?)?")
_FOOTER_ROWS = 20


def _blank(column: pd.Series) -> NDArray[np.bool_]:
    if column.dtype.kind in "biufmM":
        return column.isna().to_numpy()
    distinct = cells.Distinct.of(column)
    return distinct.spread(map(cells.is_blank, distinct.values), bool)


def _empty_rows(body: pd.DataFrame) -> NDArray[np.intp]:
    """Cheap columns go first, and each is asked only about the rows still in doubt."""
    empty = np.arange(len(body))
    for _, column in sorted(body.items(), key=lambda item: item[1].dtype == object):
        empty = empty[_blank(column if len(empty) == len(body) else column.iloc[empty])]
        if not len(empty):
            break
    return empty


def _repeated_headers(body: pd.DataFrame, layout: Layout) -> dict[int, str]:
    if any(name and dtype.kind in "iuf" for name, dtype in zip(layout.names, body.dtypes, strict=True)):
        return {}  # A name would have made that column text.
    names = [cells.key(name) for name in layout.names]
    named = [at for at, name in enumerate(names) if name]
    found = {}
    for at in named[:2]:
        for position in np.flatnonzero(body.iloc[:, at].isin(list(filter(None, layout.names)))).tolist():
            found[position] = [cells.key(cell) for cell in body.iloc[position]]
    repeats = {}
    for position, row in found.items():
        if sum(cell in names for cell in row if cell) > max(1, len(named) / 2):
            if any(row[at] != names[at] for at in named if row[at] in names):
                raise InputError(
                    f"A second table, with its columns in another order, starts in row "
                    f"{position + layout.first + 1}. Put all the patients under one row of names."
                )
            repeats[position] = "the column names again"
    return repeats


def _footer(body: pd.DataFrame, in_use: NDArray[np.bool_]) -> dict[int, str]:
    """Totals and footnotes under the last patient."""
    found = {}
    for position in np.flatnonzero(in_use)[::-1][:_FOOTER_ROWS].tolist():
        filled = filled_cells(body.iloc[position].tolist())
        first = cells.tidy(filled[0])
        is_sentence = len(first.split()) > 2 or not first[:1].isalnum()
        if _SUMMARY.fullmatch(first) and all(map(cells.is_measurement, filled[1:])):
            found[position] = "a summary row, not a patient"
        elif len(filled) == 1 < body.shape[1] and (is_sentence or not in_use[position - 1]):
            found[position] = "a footnote, not a patient"
        else:
            break
    return found


def assemble(body: pd.DataFrame, layout: Layout, faults: Mapping[int, str], **origin: Any) -> Table:
    """The table, from the rows below the header. `faults` names rows, by position, that cannot be trusted."""
    in_use = np.ones(len(body), bool)
    in_use[_empty_rows(body)] = False
    skipped = {**faults, **_repeated_headers(body, layout), **_footer(body, in_use)}
    skipped = {position: reason for position, reason in sorted(skipped.items()) if in_use[position]}
    in_use[list(skipped)] = False
    if not in_use.any():
        cause = f": row {min(skipped) + layout.first + 1} is {skipped[min(skipped)]}" if skipped else ""
        raise InputError(f"The table has column names but no patients{cause}. Add a row for each patient.")
    limits.check_shape(rows=int(in_use.sum()))
    body = body.set_axis(distinct_names(layout.names), axis=1)
    skipped_cells = body.iloc[list(skipped)].set_axis([at + layout.first + 1 for at in skipped])
    body = body if in_use.all() else body[in_use].reset_index(drop=True)
    unused = [
        name for name, given in zip(body, layout.names, strict=True) if not given and _blank(body[name]).all()
    ]
    return Table(
        cells=body.drop(columns=unused),
        rows=pd.Series(np.flatnonzero(in_use) + layout.first + 1),
        skipped=tuple((position + layout.first + 1, reason) for position, reason in skipped.items()),
        skipped_cells=skipped_cells.drop(columns=unused),
        header_rows=(layout.header + 1, layout.first),
        **origin,
    )
