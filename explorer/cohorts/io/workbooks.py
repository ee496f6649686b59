"""Excel and OpenDocument workbooks: checking the file, choosing the sheet, and reading it."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_col_to_name

from explorer.cohorts.io import layout, limits
from explorer.cohorts.io.extents import Extent, xls_extents, zip_extents
from explorer.cohorts.io.layout import Layout
from explorer.cohorts.io.patient_rows import assemble
from explorer.cohorts.io.table import Table
from explorer.cohorts.records import Note
from explorer.cohorts.values import cells, headers
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError
from explorer.formats import counted

_BLOCK_ROWS = 20_000
_RIVAL_SHARE = 0.8
"""A sheet with this share of the best one's known columns might be the one that is meant."""


class SheetQuestion(Question):
    def __init__(self, sheets: list[str]) -> None:
        super().__init__(
            f"Several sheets hold patients: {cells.quoted(sheets)}. Which one?", "sheet", repr(sheets[0])
        )
        self.sheets = sheets


class _Sheet(NamedTuple):
    name: str
    layout: Layout
    contents: Any


def read_workbook(data: bytes, name: str, sheet: str | int | None) -> Table:
    """The patients of the sheet named or numbered, or else of the one that evidently holds them."""
    with _reporting_damage():
        extents = _checked_zip_extents(data) if data.startswith(b"PK") else xls_extents(data)
        _check_cells(extents)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    with book:
        names = book.sheet_names
        chosen = _find(book) if sheet is None else _open(book, _named(names, sheet))
        table = _table(chosen, name=name, sheets=tuple(names))
    extent = dict(zip(names, extents, strict=False)).get(chosen.name, Extent())
    return replace(table, notes=_hidden_rows(table, extent))


@contextmanager
def _reporting_damage() -> Iterator[None]:
    """For calls that decode the file. They fail in many ways on damage, and a Rust panic is no Exception."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:
        raise InputError(
            "The file cannot be opened as a workbook: it is damaged, cut off, protected by a password, or "
            "something else. Save it again as xlsx or CSV."
        ) from error


def _checked_zip_extents(data: bytes) -> list[Extent]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            megabytes = limits.MAX_UNPACKED_BYTES // limits.MEGABYTE
            raise InputError(
                f"The workbook unpacks to more than the limit of {megabytes} MB. "
                "Save the sheet of patients as CSV."
            )
        if archive.testzip() is not None:
            raise InputError(
                "The workbook is damaged: it fails its checksum, so its values cannot be trusted. "
                "Copy it again, or save it again from the original."
            )
        return zip_extents(archive)


def _check_cells(extents: list[Extent]) -> None:
    """Refuse too many cells in all the sheets together, or a great many that are nearly all empty."""
    area, filled = sum(each.area for each in extents), sum(each.filled for each in extents)
    if area > limits.MAX_CELLS:
        limit = f"{limits.MAX_CELLS:,} cells in a workbook"
    elif area - filled > limits.MAX_EMPTY_CELLS and filled < area * limits.LEAST_FILLED_SHARE:
        limit = f"{limits.MAX_EMPTY_CELLS:,} empty cells around its values"
    else:
        return
    largest = max(extents, key=lambda extent: extent.area)
    raise InputError(
        f"The workbook is past the limit of {limit}: sheet {extents.index(largest) + 1} reaches column "
        f"{xl_col_to_name(largest.last_column - 1)} and row {largest.last_row:,}. Delete any stray cells "
        "and other sheets, or save the patients as CSV."
    )


def _hidden_rows(table: Table, extent: Extent) -> tuple[Note, ...]:
    ends = np.searchsorted(table.rows.to_numpy(), [(run.start, run.stop) for run in extent.hidden])
    if not extent.hidden or not (hidden := int(np.diff(ends).sum())):
        return ()
    text = (
        f"The sheet hides {counted(hidden, 'row')}, as a filter does. Hidden rows are read like the rest: "
        "delete them, or restrict the cohort, to leave them out."
    )
    return (Note("hidden_rows", text),)


def _named(names: list[str], sheet: str | int) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if sheet not in names:
        raise InputError(f"There is no sheet {sheet!r}. Choose from: {cells.quoted(names, 20)}.")
    return str(sheet)


def _open(book: CalamineWorkbook, name: str) -> _Sheet:
    with _reporting_damage():
        contents = book.get_sheet_by_name(name, load_merged_cells=False)
        limits.check_shape(contents.height - limits.ROWS_AROUND, contents.width)
        head = contents.to_python(skip_empty_area=False, nrows=layout.HEAD_ROWS) if contents.height else []
    return _Sheet(name, layout.find_layout(head), contents)


def _find(book: CalamineWorkbook) -> _Sheet:
    """The sheet with the most columns that we know. A rival that holds other patients is asked about."""
    sheets, problems = [], []
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            try:
                sheets.append(_open(book, about.name))
            except layout.NoTableError as problem:
                problems.append(problem)
    if not sheets:
        raise problems[0] if problems else InputError("The workbook has no visible sheet. Unhide one.")
    most_known = max(len(sheet.layout.roles) for sheet in sheets)
    rivals = [sheet for sheet in sheets if len(sheet.layout.roles) >= _RIVAL_SHARE * most_known]
    best = max(rivals, key=lambda sheet: sheet.contents.height)
    if most_known and not all(sheet is best or _is_part_of(sheet, best) for sheet in rivals):
        raise SheetQuestion([sheet.name for sheet in rivals])
    return best


def _is_part_of(part: _Sheet, whole: _Sheet) -> bool:
    """Whether a sheet is empty, or an extract of the other, going by the columns that we know."""
    if part.contents.end[0] < part.layout.first:
        return True
    shared = [name for name in part.layout.names if headers.role(name)]
    if not set(shared) <= set(whole.layout.names):
        return False
    rows_of_part, rows_of_whole = (
        set(_table(sheet).cells[shared].map(cells.text).itertuples(index=False)) for sheet in (part, whole)
    )
    return rows_of_part <= rows_of_whole


def _table(sheet: _Sheet, **origin: Any) -> Table:
    # `iter_rows` starts at the sheet's top, but at the first column in use.
    found = sheet.layout._replace(names=sheet.layout.names[sheet.contents.start[1] :])
    blocks = [
        pd.DataFrame({at: _compact(column) for at, column in enumerate(grid.T)})
        for grid in _grids(sheet.contents, found.first)
    ]
    body = pd.concat(blocks or [pd.DataFrame(columns=range(len(found.names)))], ignore_index=True)
    return assemble(body, found, {}, sheet=sheet.name, **origin)


def _grids(contents: Any, first_row: int) -> Iterator[Any]:
    rows = islice(contents.iter_rows(), first_row, None)
    while True:
        with _reporting_damage():
            block = list(islice(rows, _BLOCK_ROWS))
        if not block:
            return
        yield np.array(block, dtype=object)


def _compact(column: Any) -> pd.Series:
    """Numbers as an array and each text once, so that a long sheet is not held as millions of objects."""
    column[column == ""] = None
    if pd.api.types.infer_dtype(column) in ("floating", "integer", "mixed-integer-float"):
        return pd.Series(column.astype(float))
    texts: dict[str, str] = {}
    return pd.Series(
        [texts.setdefault(cell, cell) if type(cell) is str else cell for cell in column], dtype=object
    )
