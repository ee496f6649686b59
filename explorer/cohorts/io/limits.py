"""How large a cohort file may be."""

from typing import Any

from explorer.errors import InputError

MEGABYTE = 2**20
MAX_BYTES = 100 * MEGABYTE
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_CELLS = 20_000_000
"""In all the sheets of a workbook, each counted as the rectangle from its corner to its last value."""
MAX_EMPTY_CELLS = 1_000_000
LEAST_FILLED_SHARE = 0.01
"""More empty cells are allowed only if this share of the rectangles is filled. A stray cell leaves less."""
ROWS_AROUND = 200
"""Room for titles, headers and footnotes, before the patients have been counted."""

TOO_LARGE = (
    f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB. Remove columns that you do not need."
)


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(TOO_LARGE)


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"The table has more rows than the limit of {MAX_ROWS:,}. Split it, or take a sample."
        )
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has more columns than the limit of {MAX_COLUMNS:,}. Remove some.")


def check_frame(frame: Any) -> None:
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table is empty. Give one row for each patient.")
