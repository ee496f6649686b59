"""What a standard export's own conventions say about its columns, from `catalog/exports`."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

from explorer.scoring.catalog_files import entries, read_entry
from explorer.scoring.provenance import Part

Names = list[str]
"""Alternative names of a column, the best first. Case and punctuation do not count, and * is any text."""


class ColumnConvention(Part):
    label: str = ""
    """What the column holds, in words that the reader knows."""
    unknown: list[float | str] = []
    recode: dict[str, str] = {}
    is_side: bool = False
    """Whether it is one of a tumour's dimensions, of which the largest counts."""


class EndpointConvention(Part):
    name: str | None = None
    time: Names
    event: Names
    event_time: Names = []
    meanings: dict[str, int] = {}
    """0, 1 or 2 for each value of the status."""


class Convention(Part):
    title: str = ""
    signature: list[Names] = []
    """The columns by which the export is known: it has one of each list."""
    dotted: bool = False
    """Whether a name may follow that of its table and a dot."""
    id: Names = []
    repeats_rows: bool = False
    """Whether a patient has several rows as a matter of course."""
    main_row: dict[str, str] = {}
    """A column and the value that marks a patient's main row."""
    parameter: Names = []
    unit: Names = []
    """With a row for each endpoint: the columns that name the endpoint, and the unit of its time."""
    unknown: list[float | str] = []
    bookkeeping: Names = []
    """Dates that are about the record, not the patient."""
    inputs: dict[str, Names] = {}
    columns: dict[str, ColumnConvention] = {}
    endpoints: list[EndpointConvention] = []

    def matching(self, names: Names, columns: Sequence[str]) -> list[str]:
        """The columns with one of these names, in the order of the names."""
        found = (column for name in names for column in columns if self._answers_to(column, name))
        return list(dict.fromkeys(found))

    def first(self, names: Names, columns: Sequence[str]) -> str | None:
        return next(iter(self.matching(names, columns)), None)

    def about(self, column: str) -> ColumnConvention:
        known = (about for name, about in self.columns.items() if self._answers_to(column, name))
        return next(known, ColumnConvention())

    def short_name(self, column: str) -> str:
        return re.sub(r"^(\w+\.)+(?=[^\W\d])", "", column) if self.dotted else column

    def _answers_to(self, column: str, name: str) -> bool:
        return any(fnmatchcase(_bare(each), _bare(name)) for each in {column, self.short_name(column)})


def _bare(name: str) -> str:
    return re.sub(r"[^a-z0-9*]", "", name[:200].casefold())


@cache
def _catalog() -> list[Convention]:
    return [Convention(**read_entry("exports", id)) for id in entries("exports")]


def convention_of(columns: Sequence[str]) -> Convention:
    """The export that has these columns, or else a convention that says nothing."""
    for convention in _catalog():
        if all(convention.matching(names, columns) for names in convention.signature):
            return convention
    return Convention()
