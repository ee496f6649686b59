"""Finding the header in a grid, and naming the columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.values import cells, headers, words
from explorer.errors import InputError

Row = Sequence[Any]
HEAD_ROWS = 100
_MOST_HEADER_ROWS = 6
_CELLS_JUDGED = 200
_CONVINCING_NAMES = 2
_NO_HEADER = "No row of column names was found. Put a name above each column, and one patient in each row."


class NoTableError(InputError):
    """The grid has no row of column names."""


class Layout(NamedTuple):
    names: list[str]
    """One for each column of the grid, "" where there is none."""
    header: int
    first: int
    """The positions of the header and of the first patient."""

    @property
    def roles(self) -> set[str]:
        return _roles(self.names)


def filled_cells(row: Row) -> list[Any]:
    return [cell for cell in row if not cells.is_blank(cell)]


def _roles(row: Row) -> set[str]:
    return {role for cell in filled_cells(row)[:_CELLS_JUDGED] if (role := headers.role(cells.text(cell)))}


def find_layout(head: Sequence[Row]) -> Layout:
    """The header among a grid's first rows, below any titles and above any further header rows."""
    counts = [len(filled_cells(row)) for row in head]
    if not any(counts):
        raise NoTableError(
            "The file is empty. Choose one with a row of column names and a row for each patient."
        )
    header = _header_row(head, counts)
    width = max(map(len, head))
    grid = [[*row, *[None] * (width - len(row))] for row in head]
    first = header + 1
    while first < min(header + _MOST_HEADER_ROWS, len(grid)):
        if not _continues_header(grid[first], grid[first + 1 :]):
            break
        first += 1
    above = grid[header - 1] if header and counts[header - 1] > 1 else [None] * width
    return Layout([_name(*column) for column in zip(above, *grid[header:first], strict=True)], header, first)


class _Candidate(NamedTuple):
    """A row that may be the header. The fields are in order of weight, and more is better."""

    known_names: int
    """How many of its names we know, up to `_CONVINCING_NAMES`."""
    is_no_comment: bool
    width: int

    @property
    def is_convincing(self) -> bool:
        return self.known_names == _CONVINCING_NAMES and self.is_no_comment


def _header_row(head: Sequence[Row], counts: list[int]) -> int:
    usual_width = np.percentile([count for count in counts if count], 75)
    wide_rows = [at for at, count in enumerate(counts) if count > usual_width / 2]
    candidates: dict[int, _Candidate] = {}
    for at in wide_rows[:15]:
        row = filled_cells(head[at])[:_CELLS_JUDGED]
        numeric_share = sum(map(cells.is_measurement, row)) / len(row)
        known_names = min(len(_roles(row)), _CONVINCING_NAMES) if numeric_share < 0.5 else 0
        is_long_top_row = at == wide_rows[0] and len(row) > 8 and numeric_share < 0.5
        if numeric_share == 0 or known_names == _CONVINCING_NAMES or is_long_top_row:
            start = cells.text(row[0])
            candidates[at] = _Candidate(known_names, start == "#" or not start.startswith("#"), counts[at])
        elif any(candidate.is_convincing for candidate in candidates.values()):
            break
    if not candidates:
        raise NoTableError(_NO_HEADER)
    best = max(candidates, key=candidates.__getitem__)
    has_numbers = any(map(cells.is_measurement, filled_cells(head[best])))
    is_doubtful = has_numbers or candidates[best].known_names < _CONVINCING_NAMES
    if is_doubtful and _is_a_patient(head[best], head[best + 1 :]):
        return min(candidates, key=lambda at: (not candidates[at].is_no_comment, at))
    return best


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
    filled = [cell for cell in filled_cells(row) if cells.tidy(cell) != "-"]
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


def _with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and headers.parse(name).unit is None else name


def _name(above: Any, name: Any, *below: Any) -> str:
    """A cell merged downwards leaves its name in the row above; a unit or a key may stand in a row below."""
    is_its_unit = _unit(name) and headers.role(cells.text(above)) not in (None, "id", "event")
    if not cells.is_blank(above) and (cells.is_blank(name) or is_its_unit):
        name, below = above, (name, *below)
    written = cells.text(name).lstrip("\ufeff")
    for cell in below:
        has_key = headers.parse(cells.text(cell)).legend
        written = f"{written} ({cells.text(cell)})" if has_key else _with_unit(written, _unit(cell))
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
    return np.array([cells.is_blank(value) for value in column], dtype=bool)
