"""From a path, bytes, a file object or a DataFrame to a table of uninterpreted cells."""

import os
from pathlib import Path
from typing import IO, Any

import pandas as pd

from explorer.cohorts.io import layout, limits
from explorer.cohorts.io.delimited import read_delimited
from explorer.cohorts.io.spss_stata import SPSS_MARKS, STATA_MARKS, read_spss_or_stata
from explorer.cohorts.io.table import Table
from explorer.cohorts.io.workbooks import read_workbook
from explorer.cohorts.values import cells
from explorer.errors import InputError

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any] | pd.DataFrame

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(source: Source, sheet: str | int | None = None, name: str | None = None) -> Table:
    """Find the table in a file, in stages: bytes, a grid of cells, its header, the rows that hold patients.

    Parameters
    ----------
    source
        The kind of file is told from its content, never from its name.
    sheet
        A workbook's sheet, by name or by position from 0.
    name
        What to call the table. By default, the file's name.

    Returns
    -------
    Table
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name or "cohort")
    data = _bytes(source)
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    name = name or (Path(path).name if isinstance(path, str | os.PathLike) else "cohort")
    if data.startswith(_WORKBOOK_MARKS):
        return read_workbook(data, name, sheet)
    if data.startswith(SPSS_MARKS + STATA_MARKS):
        return read_spss_or_stata(data, name)
    return read_delimited(data, name)


def _bytes(source: Any) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                limits.check_bytes(size := os.fstat(file.fileno()).st_size)
                # A pipe has no size to go by.
                return file.read() if size else _bytes(file)
        except OSError as error:
            raise InputError(
                f"{str(source)[:200]} cannot be opened: {error.strerror}. Check the path."
            ) from None
    if hasattr(source, "read"):
        source = source.read(limits.MAX_BYTES + 1)
        source = source.encode() if isinstance(source, str) else source
    if not isinstance(source, bytes | bytearray | memoryview):
        raise InputError(f"Give a path, bytes, a file object or a DataFrame, not a {type(source).__name__}.")
    limits.check_bytes(len(source))
    return bytes(source)


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    limits.check_frame(frame)
    names = layout.distinct_names([cells.text(column) for column in frame.columns])
    index = frame.index if frame.index.is_unique and frame.index.nlevels == 1 else pd.RangeIndex(len(frame))
    return Table(
        frame.set_axis(names, axis=1).set_axis(index), pd.Series(index, index=index), name, is_file=False
    )
