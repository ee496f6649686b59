"""A report divided by the levels, or thirds, of a column."""

from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from explorer.presentation import Plotted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Part = TypeVar("Part")


class Subgroups(Plotted, dict[str, Part]):
    """A report for each subgroup, by its label."""


class SubgroupTable(pd.DataFrame):
    """The subgroups' tables as one. Whatever is derived from it is a plain DataFrame."""

    _metadata = ["_parts"]
    _parts: Subgroups[Any]

    @classmethod
    def of(cls, parts: Subgroups[Any], labelled: bool) -> "SubgroupTable":
        tables = []
        for label, part in parts.items():
            table = part.table(labelled=labelled)
            about = {"subgroup": label, "patients": part.patients, "events": part.events}
            tables.append(table.assign(**about)[[*about, *table.columns]])
        joined = cls(pd.concat(tables, ignore_index=True))
        joined._parts = parts
        return joined

    def plot(self) -> "Figure":  # type: ignore[override]
        """The forest plot of each model's c, by subgroup."""
        return self._parts.plot()
