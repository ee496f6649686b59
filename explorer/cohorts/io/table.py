"""A user's table as it was given: named columns of uninterpreted cells."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    cells: pd.DataFrame
    """One row a patient, under distinct names."""
    rows: pd.Series
    """Each row's number in the file, indexed like `cells`. A DataFrame's rows go by its index."""
    name: str = "cohort"
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    delimiter: str | None = None
    skipped: tuple[tuple[int, str], ...] = ()
    """Rows below the header that hold no patient, each with the reason."""
    skipped_cells: pd.DataFrame | None = None
    """Those rows, indexed by their numbers in the file."""
    header_rows: tuple[int, int] = (1, 1)
    """The first and last row of the header."""
    is_file: bool = True
