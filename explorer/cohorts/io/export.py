"""Any table as a CSV or xlsx file in which text stays text."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from explorer.errors import InputError

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"\s*[+-]?[\d.,]*(?:[eE][+-]?\d+)?\s*")
MAX_XLSX_CELLS = 2_000_000
"""A workbook is built in memory, cell by cell."""


def to_csv(table: pd.DataFrame, continues: bool = False) -> bytes:
    """UTF-8 with a mark, which Excel needs. Text that a spreadsheet would run gets a leading apostrophe.

    A piece that `continues` an earlier one has neither the mark nor the header.
    """
    safe = pd.DataFrame({at: _defused(table.iloc[:, at]) for at in range(table.shape[1])})
    buffer = io.BytesIO()
    header: Any = False if continues else [_defuse(str(name)) for name in table.columns]
    encoding = "utf-8" if continues else "utf-8-sig"
    safe.to_csv(buffer, header=header, index=False, encoding=encoding, lineterminator="\r\n")
    return buffer.getvalue()


def _defuse(value: Any) -> Any:
    risky = isinstance(value, str) and _STARTS_A_FORMULA.match(value) and not _HARMLESS.fullmatch(value)
    return f"'{value}" if risky else value


def _defused(column: pd.Series) -> Any:
    if column.dtype.kind in "biufmM":
        return column.array
    codes, values = pd.factorize(column)
    return np.array([*map(_defuse, values), None], dtype=object)[codes]


def check_xlsx_size(rows: int, columns: int) -> None:
    if rows * max(columns, 2) > MAX_XLSX_CELLS:
        raise InputError(f"The table has more than {MAX_XLSX_CELLS:,} cells. Save it as CSV instead.")


def to_xlsx(sheets: pd.DataFrame | Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook of one table, or of several by sheet name. No cell is a formula or a link."""
    import xlsxwriter

    buffer = io.BytesIO()
    options = {
        "in_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with xlsxwriter.Workbook(buffer, options) as book:
        bold = book.add_format({"bold": True})
        for name, table in ({"Table": sheets} if isinstance(sheets, pd.DataFrame) else sheets).items():
            check_xlsx_size(*table.shape)
            _fill(book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", name)[:31]), table, bold)
    return buffer.getvalue()


def _fill(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for at, name in enumerate(map(str, table.columns)):
        sheet.set_column(at, at, min(max(len(name) + 2, 11), 40))
        sheet.write_string(0, at, name, bold)
        column = table.iloc[:, at]
        known = np.flatnonzero(column.notna().to_numpy())
        for row, value in zip((known + 1).tolist(), column.iloc[known].tolist(), strict=True):
            if isinstance(value, bool):
                sheet.write_boolean(row, at, value)
            elif isinstance(value, int | float) and abs(value) != np.inf:
                sheet.write_number(row, at, value)
            elif hasattr(value, "year"):
                sheet.write_datetime(row, at, value)
            elif value != "":
                # Plain `write` would turn {=1+1} into an array formula, whatever the options.
                sheet.write_string(row, at, str(value))
