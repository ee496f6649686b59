"""How a result reaches its figures, without the layers below `figures/` importing them.

This is the arrangement of pandas' plotting backend. A result asks for a view by name, as in
`present("write_validation_report", self)`. The package's `__init__` says which function makes each view,
and that function's module is imported on first use.
"""

import copy
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_makers: dict[str, str] = {}


def register(makers: Mapping[str, str]) -> None:
    """Name the function, as "module:function", that makes each view."""
    _makers.update(makers)


def present(view: str, *arguments: Any, **keywords: Any) -> Any:
    """Call the function that makes `view`."""
    return resolve_name(_makers[view])(*arguments, **keywords)


class Shown:
    """A result that shows in a notebook as it does on a page, and prints briefly.

    Its view is the one that figures/notebook/display.py lists for its class. A dataclass needs
    `repr=False`, or it prints all its arrays.
    """

    context: tuple[Any, ...] = ()
    """What its view needs besides the result itself: the report that it came from, say."""

    def with_context(self, *context: Any) -> Self:
        """A copy that knows where it came from."""
        known = copy.copy(self)
        object.__setattr__(known, "context", context)
        return known

    def __repr__(self) -> str:
        return str(present("brief_text", self))

    def _repr_html_(self) -> str:
        return str(present("notebook_html", self))


class Plotted(Shown):
    """A result that has a chart."""

    def plot(self) -> "Figure":
        """The chart that the pages show of this result.

        Returns
        -------
        plotly.graph_objects.Figure
            Yours to restyle, save or combine.
        """
        figure: Figure = present("plotly_figure", self)
        return figure


class View(Plotted):
    """A part of a page. It shows as its tables, and `plot()` gives its chart."""

    def __init__(self, name: str, *context: Any) -> None:
        """`name` is listed in figures/notebook/display.py, with the function that takes `context`."""
        self.name, self.context = name, context
