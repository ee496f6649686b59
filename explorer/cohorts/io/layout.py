"""Finding the table in a grid: its header, and the rows that hold no patient."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.io import limits
from explorer.cohorts.io.table import Table
from explorer.cohorts.values import cells, headers, words
from explorer.errors import InputError

Row = Sequence[Any]
HEAD_ROWS = 100
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|median|average|sd|min|max|count)\b[ :(]*(n ?= ?\d+\)?)?")
_NO_HEADER = "No row of column names was found. Put a name above each column, and one patient in each row."


class Layout(NamedTuple):
    names: list[str]
    """One for each column of the grid, "" where there is none."""
    header: int
    first: int
    """The positions of the header and of the first patient."""

    @property
    def roles(self) -> set[str]:
        return _roles(self.names)


def _filled(row: Row) -> list[Any]:
    return [cell for cell in row if not cells.is_blank(cell)]


def _roles(row: Row) -> set[str]:
    return {role for cell in _filled(row)[:200] if (role := headers.role(cells.text(cell)))}


def find_layout(head: Sequence[Row]) -> Layout:
    """The header among a grid's first rows, below any titles and above any further header rows."""
    counts = [len(_filled(row)) for row in head]
    if not any(counts):
        raise InputError(
            "The file is empty. Choose one with a row of column names and a row for each patient."
        )
    usual = np.percentile([count for count in counts if count], 75)
    wide = [at for at, count in enumerate(counts) if count > usual / 2]
    ranks = {}
    for at in wide[:15]:
        row = _filled(head[at])
        measured = sum(map(cells.is_measurement, row[:200])) / len(row[:200])
        roles = len(_roles(row)) if measured < 0.5 else 0
        if measured == 0 or roles >= 2 or (measured < 0.5 and at == wide[0] and len(row) > 8):
            comment = cells.text(row[0]).startswith("#")
            ranks[at] = (min(roles, 2), not comment or len(cells.text(row[0])) == 1, counts[at], -at)
        elif ranks and max(ranks.values())[:2] == (2, True):
            break
    if not ranks:
        raise InputError(_NO_HEADER)
    header = max(ranks, key=ranks.__getitem__)
    if ranks[header][0] < 2 and _is_a_patient(head[header], head[header + 1 :]):
        header = min(ranks, key=lambda at: (not ranks[at][1], at))
    width = max(map(len, head))
    grid = [[*row, *[None] * (width - len(row))] for row in head]
    first = header + 1
    while first < min(header + 6, len(grid)) and _continues_header(grid[first], grid[first + 1 :]):
        first += 1
    above = grid[header - 1] if header and counts[header - 1] > 1 else [None] * width
    return Layout([_name(*column) for column in zip(above, *grid[header:first], strict=True)], header, first)


def _is_a_patient(row: Row, below: Sequence[Row]) -> bool:
    """A header's cells do not come again in their columns."""
    return any(
        cell == other and not cells.means_unknown(cell)
        for later in below
        if list(later) != list(row)
        for cell, other in zip(row, later, strict=False)
    )


def _continues_header(row: Row, below: Sequence[Row]) -> bool:
    """A row of units, keys or further names. One in doubt counts as a patient, and so cannot vanish."""
    filled = [cell for cell in _filled(row) if cells.tidy(cell) != "-"]
    if not filled or not below or any(map(cells.is_measurement, filled)):
        return False
    if all(_unit(cell) or headers.parse(cells.text(cell)).legend for cell in filled):
        return not _is_a_patient(row, below) and not any(":" in cells.text(cell)[:2] for cell in filled)
    numeric = [at for at in range(len(row)) if _is_mostly_numbers([later[at] for later in below[:12]])]
    worded = sum(not cells.means_unknown(row[at]) for at in numeric)
    is_like_names = len(_roles(row)) >= 2 or len({cells.text(cell)[:4] for cell in filled}) == 1
    if worded <= len(numeric) / 2 or (worded < 4 and not (is_like_names and len(filled) > 1)):
        return False
    return not _is_a_patient(row, below[4:] or below)


def _is_mostly_numbers(column: Row) -> bool:
    return sum(cells.quantity(cell) is not None for cell in column) > len(column) / 2


def _unit(cell: Any) -> str | None:
    return words.UNITS.get(cells.tidy(cell).strip("()[] ").removeprefix("in "))


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and headers.parse(name).unit is None else name


def _name(above: Any, name: Any, *below: Any) -> str:
    """A cell merged downwards leaves its name in the row above; a unit or a key may stand in a row below."""
    is_its_unit = _unit(name) and headers.role(cells.text(above)) not in (None, "id", "event")
    if not cells.is_blank(above) and (cells.is_blank(name) or is_its_unit):
        name, below = above, (name, *below)
    written = cells.text(name).lstrip("\ufeff")
    for cell in below:
        has_key = headers.parse(cells.text(cell)).legend
        written = f"{written} ({cells.text(cell)})" if has_key else with_unit(written, _unit(cell))
    return written


def distinct_names(names: Sequence[str]) -> list[str]:
    """A repeated name gets .1, .2 and so on; a missing one, its column's number."""
    taken: dict[str, None] = {}
    for at, name in enumerate(names):
        candidate, repeats = name or f"column {at + 1}", 0
        while candidate in taken or (repeats and candidate in names):
            repeats += 1
            candidate = f"{name}.{repeats}"
        taken[candidate] = None
    return list(taken)


def blank(column: pd.Series) -> NDArray[np.bool_]:
    if column.dtype.kind in "biufmM":
        return column.isna().to_numpy()
    distinct = cells.Distinct.of(column)
    return distinct.spread(map(cells.is_blank, distinct.values), bool)


def _empty_rows(body: pd.DataFrame) -> NDArray[np.intp]:
    """Cheap columns go first, and each is asked only about the rows still in doubt."""
    empty = np.arange(len(body))
    for _, column in sorted(body.items(), key=lambda item: item[1].dtype == object):
        empty = empty[blank(column if len(empty) == len(body) else column.iloc[empty])]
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
    for position in np.flatnonzero(in_use)[:-21:-1].tolist():
        filled = _filled(body.iloc[position].tolist())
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
        name for name, given in zip(body, layout.names, strict=True) if not given and blank(body[name]).all()
    ]
    return Table(
        cells=body.drop(columns=unused),
        rows=pd.Series(np.flatnonzero(in_use) + layout.first + 1),
        skipped=tuple((position + layout.first + 1, reason) for position, reason in skipped.items()),
        skipped_cells=skipped_cells.drop(columns=unused),
        header_rows=(layout.header + 1, layout.first),
        **origin,
    )
