"""How far each sheet of a workbook reaches, and which rows are hidden, found without expanding it.

A sheet is read into a full rectangle, so one stray cell far from the table would make a file of two
kilobytes fill the memory. The workbook library can tell a sheet's size only after that has happened.
"""

import io
import posixpath
import re
import struct
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from explorer.cohorts.io import limits

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c(?: [^>]*?)? r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^>]* hidden="(?:1|true)")[^>]* r="(\d+)"')

# Record types of the Excel binary format, [MS-XLS] section 2.3.
_SHEET_OFFSET, _ENCRYPTED, _ROW, _RUN_OF_NUMBERS, _DIMENSIONS = 0x85, 0x2F, 0x208, 0xBD, 0x200
_ONE_CELL = frozenset({0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E})
_HIDDEN_FLAG = 0x20
_XLS_ROWS, _XLS_COLUMNS = 65_536, 256


@dataclass
class Extent:
    """One sheet. Rows and columns count from 1."""

    last_row: int = 0
    last_column: int = 0
    filled: int = 0
    hidden: list[range] = field(default_factory=list)
    """Runs of hidden rows."""

    @property
    def area(self) -> int:
        return self.last_row * self.last_column

    def add(self, row: int, column: int, cells: int = 1) -> None:
        self.last_row, self.last_column = max(self.last_row, row), max(self.last_column, column)
        self.filled += cells


def zip_extents(archive: ZipFile) -> list[Extent]:
    """The sheets of an xlsx or ods file, in order."""
    if "content.xml" in archive.namelist():
        with archive.open("content.xml") as content:
            return _OdsSurvey(content).extents
    if "xl/workbook.xml" not in archive.namelist():
        return []
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in relations}
    members = {name.casefold(): name for name in archive.namelist()}
    extents = []
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        target = next((targets.get(id, "") for name, id in sheet.items() if name.endswith("}id")), "")
        path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/").casefold()
        # A sheet of macros may have no part of its own.
        if path not in members:
            extents.append(Extent())
            continue
        with archive.open(members[path]) as part:
            extents.append(_xlsx_extent(part))
    return extents


def _xlsx_extent(part: IO[bytes]) -> Extent:
    """The size that a sheet declares is no guide: it may be wrong, and it counts merely formatted cells."""
    extent, unfinished_tag = Extent(), b""
    while more := part.read(limits.MEGABYTE):
        block, bracket, after = (unfinished_tag + more).rpartition(b"<")
        unfinished_tag = (bracket + after)[:1000]
        if cells := _FILLED_CELL.findall(block):
            columns, rows = (set(each) for each in zip(*cells, strict=True))
            extent.add(max(map(int, rows)), max(map(_column_number, columns)), len(cells))
        if b" hidden=" in block:
            extent.hidden += [range(row, row + 1) for row in map(int, _HIDDEN_ROW.findall(block))]
    return extent


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


class _OdsSurvey:
    """An ods file gives no addresses: it says how often each row and each cell is repeated."""

    def __init__(self, content: IO[bytes]) -> None:
        self.extents: list[Extent] = []
        self._row = self._rows_repeated = self._column = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeated = int(attributes.pop("table:number-columns-repeated", 1))
            self._column += repeated
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self.extents[-1].add(self._row, self._column, repeated * self._rows_repeated)
        elif tag == "table:table-row":
            self._rows_repeated = int(attributes.get("table:number-rows-repeated", 1))
            rows = range(self._row + 1, self._row + 1 + self._rows_repeated)
            self._row, self._column = rows.stop - 1, 0
            if attributes.get("table:visibility", "visible") != "visible":
                self.extents[-1].hidden.append(rows)
        elif tag == "table:table":
            self.extents.append(Extent())
            self._row = 0


def xls_extents(data: bytes) -> list[Extent]:
    """The sheets of an xls file, in order. An encrypted one has none to show."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        name = next((name for name in ("Workbook", "Book") if container.exists(name)), None)
        stream = container.openstream(name).read() if name else b""
    sheets: dict[int, Extent] = {}
    extent, offset = Extent(), 0
    while offset + 4 <= len(stream):
        extent = sheets.get(offset, extent)
        kind, length = struct.unpack_from("<HH", stream, offset)
        record = stream[offset + 4 : offset + 4 + length]
        offset += 4 + length
        if kind == _ENCRYPTED:
            return []
        if kind == _SHEET_OFFSET:
            sheets[struct.unpack_from("<I", record)[0]] = Extent()
        else:
            _survey_xls_record(kind, record, extent)
    return list(sheets.values())


def _survey_xls_record(kind: int, record: bytes, extent: Extent) -> None:
    if kind in _ONE_CELL or kind == _RUN_OF_NUMBERS:
        row, first = struct.unpack_from("<HH", record)
        last = first if kind in _ONE_CELL else struct.unpack("<H", record[-2:])[0]
        extent.add(row + 1, max(first, last) + 1, abs(last - first) + 1)
    elif kind == _ROW and record[12] & _HIDDEN_FLAG:
        row = struct.unpack_from("<H", record)[0] + 1
        extent.hidden.append(range(row, row + 1))
    elif kind == _DIMENSIONS and len(record) == 14:
        first_row, rows, _, columns = struct.unpack_from("<IIHH", record)
        if not first_row <= rows <= _XLS_ROWS + 1 or columns > _XLS_COLUMNS + 1:
            raise ValueError("a sheet declares a size that the format does not allow")
