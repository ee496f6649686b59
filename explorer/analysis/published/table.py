"""A regression table as it is pasted from a paper, or from the output of R, Stata or SPSS."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from explorer.analysis.published.lines import (
    Header,
    Line,
    header_and_body,
    split_line,
    tokens,
    with_intervals,
)
from explorer.errors import InputError

Scale = Literal["ratio", "coefficient"]
MOST_ROWS = 100
_LARGEST_ROUND_RATIO = 20
"""A larger whole number before the estimate is a count of patients."""


@dataclass(frozen=True)
class PastedRow:
    """One row of a table. A reference level has no value."""

    label: str
    value: float | None
    limits: tuple[float, float] | None = None
    se: float | None = None
    heading: str = ""
    """The variable under whose name the row stands, if it does."""

    @property
    def title(self) -> str:
        """Unique in its table."""
        return f"{self.heading}: {self.label}" if self.heading else self.label


@dataclass(frozen=True)
class PastedTable:
    """What `read_published_table` found.

    Attributes
    ----------
    rows : list of PastedRow
    scale : {"ratio", "coefficient", None}
        What the values are, if the table says.
    unread : list of str
        The lines below the header that gave no row.
    """

    rows: list[PastedRow]
    scale: Scale | None
    unread: list[str]


class SeveralEstimates(InputError):
    """The rows have several ratios each, such as a univariable and a multivariable one."""

    def __init__(self, count: int) -> None:
        super().__init__(
            f"The table has {count} sets of estimates side by side. Say which is the model's: "
            "usually the multivariable one."
        )
        self.count = count


def read_published_table(text: str, estimates: int | None = None) -> PastedTable:
    """Read the rows of a regression table.

    Parameters
    ----------
    text : str
        One row a line, with or without a header. Cells are separated by tabs, bars or spaces.
    estimates : int, optional
        Which set to take, counting from 1, if each row has several ratios with intervals.

    Examples
    --------
    >>> table = read_published_table("HR (95% CI)\\nAge, per year 1.03 (1.01-1.05)")
    >>> table.scale, table.rows[0].label, table.rows[0].limits
    ('ratio', 'Age, per year', (1.01, 1.05))
    """
    header, lines = header_and_body(text)
    parts = [split_line(line, header) for line in lines]
    sets = max((len(with_intervals(part.figures)) for part in parts), default=0)
    if sets > 1 and estimates is None:
        raise SeveralEstimates(sets)
    if sets < 2 and max(header.words.count("ratio"), header.words.count("coefficient")) > 1:
        raise InputError("The table has several columns of estimates. Paste only the model's own.")
    if sets > 1 and estimates not in range(1, sets + 1):
        raise InputError(f"The table has sets of estimates 1 to {sets}, and not {estimates}.")
    rows, unread = _rows(lines, parts, header, estimates if sets > 1 else None, has_intervals=sets > 0)
    if not 0 < len(rows) <= MOST_ROWS:
        raise InputError(
            f"The table has {len(rows)} rows with a name and then a number. It needs 1 to {MOST_ROWS}, "
            "one a line, such as: Age, per year  1.03 (1.01–1.05)"
        )
    return PastedTable(_numbered(rows), _scale(header, rows, has_intervals=sets > 0), unread)


def is_reference(row: PastedRow, scale: Scale | None) -> bool:
    """Whether the row adds nothing, and was not estimated."""
    return row.value is None or (
        row.value == (1 if scale == "ratio" else 0) and not row.limits and not row.se
    )


def _rows(
    lines: list[str], parts: list[Line], header: Header, estimates: int | None, has_intervals: bool
) -> tuple[list[PastedRow], list[str]]:
    """The rows, and the lines that gave none. A heading lasts until the next, or until its indent ends."""
    rows: list[PastedRow] = []
    unread: list[str] = []
    heading, heading_indent, is_indented = "", 0, False
    for line, part in zip(lines, parts, strict=True):
        row = _row(part, header, estimates)
        indent = len(line) - len(line.lstrip(" \xa0\u2003"))
        if row is None:
            if part.labels and (part.has_numbers or re.search(r"\d|\bNA\b", line)):
                unread.append(line.strip())
            if not part.has_numbers or not has_intervals:
                heading, heading_indent, is_indented = " ".join(part.labels), indent, False
            continue
        if len(part.labels) > 1:
            heading = part.labels[0]
        elif is_indented and indent <= heading_indent and "|" not in line:
            heading = ""
        is_indented = is_indented or indent > heading_indent
        rows.append(replace(row, heading=heading))
    return rows, unread


def _row(line: Line, header: Header, estimates: int | None) -> PastedRow | None:
    if not line.labels:
        return None
    label = line.labels[-1]
    if found := with_intervals(line.figures):
        position = (estimates or 1) - 1
        return PastedRow(label, *found[position]) if position < len(found) else None
    numbers = [token for token in tokens(line.figures) if not isinstance(token, tuple)]
    while (
        len(numbers) > 1
        and numbers[0] > _LARGEST_ROUND_RATIO
        and numbers[0].is_integer()
        and not header.estimate_cell
    ):
        del numbers[0]
    if line.says_reference:
        return PastedRow(label, None)
    if not numbers or (len(numbers) == 1 and "se" in header.words) or (estimates and numbers[0] != 1):
        return None
    columns = [word for word in header.words if word != "interval"]
    if "se" in columns and columns[0] == "coefficient" and columns.index("se") < len(numbers):
        return PastedRow(label, numbers[0], se=numbers[columns.index("se")])
    pairs = reversed(list(pairwise(numbers[1:]))) if "interval" in header.words else []
    return PastedRow(
        label, numbers[0], next((pair for pair in pairs if pair[0] < numbers[0] < pair[1]), None)
    )


def _numbered(rows: list[PastedRow]) -> list[PastedRow]:
    seen = Counter[str]()
    numbered = []
    for row in rows:
        seen[row.title] += 1
        count = seen[row.title]
        numbered.append(row if count == 1 else replace(row, label=f"{row.label} ({count})"))
    return numbered


def _scale(header: Header, rows: list[PastedRow], has_intervals: bool) -> Scale | None:
    """An interval belongs to the column before it. Otherwise the first column was taken."""
    if any(row.value is not None and min([row.value, *(row.limits or ())]) < 0 for row in rows):
        return "coefficient"
    words = header.words
    if has_intervals and "interval" in words:
        words = words[: words.index("interval")][::-1]
    named = [word for word in words if word in ("ratio", "coefficient")]
    if not named:
        return None
    return "ratio" if named[0] == "ratio" else "coefficient"
