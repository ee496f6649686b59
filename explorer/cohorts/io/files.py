"""From a path, bytes, a file object or a DataFrame to a table of uninterpreted cells."""

import io
import os
from pathlib import Path
from typing import IO, Any

import pandas as pd

from explorer.cohorts.io import layout, limits
from explorer.cohorts.io.delimited import read_delimited
from explorer.cohorts.io.table import Table
from explorer.cohorts.io.workbooks import read_workbook
from explorer.cohorts.values import cells, headers
from explorer.errors import InputError

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any] | pd.DataFrame

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
_STATA = (b"<stata_dta>", *(bytes([version, order, 1]) for version in range(104, 116) for order in (1, 2)))


def read_table(source: Source, sheet: str | int | None = None, name: str | None = None) -> Table:
    """The kind of file is told from its content, never from its name."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    data = _bytes(source)
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    name = name or (Path(path).name if isinstance(path, str | os.PathLike) else "cohort")
    if data.startswith(_WORKBOOK):
        return read_workbook(data, name, sheet)
    if data.startswith(_SPSS + _STATA):
        return _from_statistics(data, name)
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


def _from_frame(frame: pd.DataFrame) -> Table:
    _check(frame)
    names = layout.distinct_names([cells.text(name) for name in frame.columns])
    index = frame.index if frame.index.is_unique and frame.index.nlevels == 1 else pd.RangeIndex(len(frame))
    return Table(frame.set_axis(names, axis=1).set_axis(index), pd.Series(index, index=index), is_file=False)


def _check(frame: pd.DataFrame) -> None:
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table is empty. Give one row for each patient.")


def _from_statistics(data: bytes, name: str) -> Table:
    """SPSS or Stata. Coded values are read by their labels, and a variable's label can give its unit."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if data.startswith(_SPSS) else pyreadstat.read_dta
    try:
        about = read(io.BytesIO(data), metadataonly=True)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(data), apply_value_formats=True, row_limit=limits.MAX_ROWS + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError):
        raise InputError("The SPSS or Stata file is damaged or cut off. Save it again, or as CSV.") from None
    _check(frame)
    labels = about.column_names_to_labels
    names = [layout.with_unit(name, headers.parse(labels.get(name) or "").unit) for name in frame.columns]
    return Table(frame.set_axis(layout.distinct_names(names), axis=1), pd.Series(frame.index + 1), name)
