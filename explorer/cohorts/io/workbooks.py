"""Excel and OpenDocument workbooks: choosing the sheet, and reading it."""

import io
import re
import zipfile
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from explorer.cohorts.io import layout, limits
from explorer.cohorts.io.layout import Layout
from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.choices import Question
from explorer.cohorts.values import cells, headers
from explorer.errors import InputError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_BLOCK_ROWS = 20_000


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
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)))
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            chosen = _find(book) if sheet is None else _open(book, _named(book.sheet_names, sheet))
            return _table(chosen, name=name, sheets=tuple(book.sheet_names))
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            "The file cannot be opened as a workbook: it is damaged, cut off, protected by a password, or "
            "something else. Save it again as xlsx or CSV."
        ) from None


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse before unpacking. One stray cell far from the table makes a small file fill the memory."""
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            "The workbook unpacks to more than the limit of "
            f"{limits.MAX_UNPACKED_BYTES // limits.MEGABYTE} MB. "
            "Save the sheet of patients as CSV."
        )
    for member in archive.infolist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename) and not member.flag_bits & 1:
            with archive.open(member) as part:
                start = part.read(4096)
                declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start)
                if declared is None or _area(*declared.groups()) > limits.MAX_SHEET_CELLS:
                    _check_filled_area(start, part)


def _area(letters: bytes, rows: bytes) -> int:
    return int(rows) * sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))


def _check_filled_area(block: bytes, part: Any) -> None:
    """The declared area includes cells that are only formatted, so look at those with values."""
    widest = b"A"
    while block:
        if filled := _FILLED_CELL.findall(block):
            widest = max({widest, *(letters for letters, _ in filled)}, key=lambda each: (len(each), each))
            if _area(widest, filled[-1][1]) > limits.MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet reaches column {widest.decode()} and row {int(filled[-1][1]):,}, past "
                    "the limit of "
                    f"{limits.MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save the patients as CSV."
                )
        more = part.read(limits.MEGABYTE)
        block = more and block[-200:] + more


def _named(names: list[str], sheet: str | int) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if sheet not in names:
        raise InputError(f"There is no sheet {sheet!r}. Choose from: {cells.quoted(names, 20)}.")
    return str(sheet)


def _open(book: CalamineWorkbook, name: str) -> _Sheet:
    contents = book.get_sheet_by_name(name, load_merged_cells=False)
    head = contents.to_python(skip_empty_area=False, nrows=layout.HEAD_ROWS) if contents.height else []
    limits.check_shape(contents.height - limits.ROWS_AROUND, contents.width)
    return _Sheet(name, layout.find_layout(head), contents)


def _find(book: CalamineWorkbook) -> _Sheet:
    """The sheet with the most columns that we know. A rival that holds other patients is asked about."""
    sheets, problems = [], []
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            try:
                sheets.append(_open(book, about.name))
            except InputError as problem:
                if "limit" in str(problem):
                    raise
                problems.append(problem)
    if not sheets:
        raise problems[0] if problems else InputError("The workbook has no visible sheet. Unhide one.")
    most = max(len(sheet.layout.roles) for sheet in sheets)
    rivals = [sheet for sheet in sheets if len(sheet.layout.roles) >= 0.8 * most]
    best = max(rivals, key=lambda sheet: sheet.contents.height)
    if most and not all(sheet is best or _is_part_of(sheet, best) for sheet in rivals):
        raise SheetQuestion([sheet.name for sheet in rivals])
    return best


def _is_part_of(part: _Sheet, whole: _Sheet) -> bool:
    """Whether a sheet is empty, or an extract of the other, going by the columns that we know."""
    if part.contents.end[0] < part.layout.first:
        return True
    shared = [name for name in part.layout.names if headers.role(name)]
    if not set(shared) <= set(whole.layout.names):
        return False
    rows = [
        set(_table(sheet).cells[shared].map(cells.text).itertuples(index=False)) for sheet in (part, whole)
    ]
    return rows[0] <= rows[1]


def _table(sheet: _Sheet, **origin: Any) -> Table:
    # `iter_rows` starts at the sheet's top, but at the first column in use.
    found = sheet.layout._replace(names=sheet.layout.names[sheet.contents.start[1] :])
    rows = islice(sheet.contents.iter_rows(), found.first, None)
    blocks = [pd.DataFrame(columns=range(len(found.names)))]
    while block := list(islice(rows, _BLOCK_ROWS)):
        grid = np.array(block, dtype=object)
        blocks.append(pd.DataFrame({at: _compact(column) for at, column in enumerate(grid.T)}))
    body = pd.concat(blocks[1:] or blocks, ignore_index=True)
    return layout.assemble(body, found, {}, sheet=sheet.name, **origin)


def _compact(column: Any) -> pd.Series:
    """Numbers as an array and each text once, so that a long sheet is not held as millions of objects."""
    column[column == ""] = None
    if pd.api.types.infer_dtype(column) in ("floating", "integer", "mixed-integer-float"):
        return pd.Series(column.astype(float))
    texts: dict[str, str] = {}
    return pd.Series(
        [texts.setdefault(cell, cell) if type(cell) is str else cell for cell in column], dtype=object
    )
