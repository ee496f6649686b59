"""A report divided by the levels, or thirds, of a column."""

from typing import Any, TypeVar

import pandas as pd

from explorer.analysis.plotted import PlottedTable
from explorer.presentation import Plotted

Part = TypeVar("Part")


class Subgroups(Plotted, dict[str, Part]):
    """A report for each subgroup, by its label."""


def subgroup_table(parts: Subgroups[Any], labelled: bool) -> PlottedTable:
    """The subgroups' tables as one."""
    tables = []
    for label, part in parts.items():
        table = part.table(labelled=labelled)
        about = {"subgroup": label, "patients": part.patients, "events": part.events}
        tables.append(table.assign(**about)[[*about, *table.columns]])
    return PlottedTable(pd.concat(tables, ignore_index=True)).drawn_as(parts)
