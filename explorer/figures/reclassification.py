"""The reclassification table, for a validation, a disease page and a paper's own counts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from explorer.figures import html
from explorer.scoring.diseases import PublishedTable
from explorer.stats.crosstab import Crosstab


class _Fate(NamedTuple):
    label: str
    patients: int
    moved_rightly: bool | None
    """None where the move cannot be judged, or there was none."""


class _Cell(NamedTuple):
    row: int
    column: int
    total: int
    fates: list[_Fate]
    is_marked: bool
    is_unmoved: bool


def table(
    counts: Crosstab | Sequence[Sequence[int]],
    row_title: str,
    rows: Sequence[str],
    column_title: str,
    columns: Sequence[str],
    caption: str,
    marked: tuple[Any, Any] | None = None,
    mark: str = "this patient",
    moves: bool = False,
    pick: bool = False,
) -> Markup:
    """Patients by their class under two models, best class first.

    Parameters
    ----------
    counts
        A Crosstab also shows what became of each cell's patients.
    marked, mark
        The row and column of a cell to outline, and the words in it.
    moves
        Whether both models have the same classes. A move to a worse class is then right for those with the
        event, and wrong for those without it.
    pick
        Whether a click on a cell sends the action `cell(row, column)`.
    """

    def cell(row: int, column: int) -> _Cell:
        if isinstance(counts, Crosstab):
            total, fates = int(counts.total[row, column]), _fates(counts, row, column, moves)
        else:
            total, fates = counts[row][column], []
        return _Cell(row, column, total, fates, (row, column) == marked, moves and row == column)

    return html.template(
        "validation/reclassification",
        rows=[
            (label, [cell(row, column) for column in range(len(columns))]) for row, label in enumerate(rows)
        ],
        columns=columns,
        row_title=row_title,
        column_title=column_title,
        caption=caption,
        mark=mark,
        pick=pick,
    )


def _fates(counts: Crosstab, row: int, column: int, moves: bool) -> list[_Fate]:
    moved_up = moved_down = None
    if moves and row != column:
        moved_up, moved_down = column > row, column < row
    fates = [
        _Fate("with event", int(counts.events[row, column]), moved_up),
        _Fate("event-free", int(counts.event_free[row, column]), moved_down),
        _Fate("competing", int(counts.competing[row, column]), moved_down),
        _Fate("censored", int(counts.censored[row, column]), None),
    ]
    return [fate for fate in fates if fate.patients]


def published_table(found: PublishedTable, row_title: str, column_title: str) -> Markup:
    caption = f"{sum(map(sum, found.counts))} real patients, by group ({found.note})"
    return table(found.counts, row_title, found.row_labels, column_title, found.column_labels, caption)
