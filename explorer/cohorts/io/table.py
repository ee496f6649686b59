"""A user's table as it was given: named columns of uninterpreted cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from explorer.cohorts.records import Note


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
    labels: Mapping[str, str] = field(default_factory=dict)
    """What an SPSS or Stata file says each column is."""
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    """What such a file says each code means. `cells` keeps the codes, which need not all have a label."""
    notes: tuple[Note, ...] = ()
    """What the reader should know about the file itself, such as that some rows are hidden."""
