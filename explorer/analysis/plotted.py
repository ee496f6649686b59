"""Results that are plain tables or dictionaries, and whose `plot()` is their chart on a page.

Whatever is derived from one, or pickled, is of the plain type, and so holds nothing of the fit or report.
"""

from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from pandas.plotting import PlotAccessor

from explorer.presentation import Plotted
from explorer.stats.kaplan_meier import StepCurve

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class _Plot(PlotAccessor):
    """pandas' own `plot`, except when it is asked for nothing in particular."""

    def __init__(self, data: Any, view: Plotted) -> None:
        super().__init__(data)
        self._view = view

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if arguments or keywords:
            return super().__call__(*arguments, **keywords)
        return self._view.plot()


class _PandasResult:
    _view: Plotted

    def drawn_as(self, view: Plotted) -> Self:
        object.__setattr__(self, "_view", view)
        return self

    @property
    def plot(self) -> Any:
        """`plot()` is the chart that the pages show, as a plotly Figure. With arguments it is pandas' own."""
        return _Plot(self, self._view)


class PlottedTable(_PandasResult, pd.DataFrame):
    """A DataFrame whose `plot()` is its chart on a page."""

    def __reduce__(self) -> tuple[Any, ...]:
        return pd.DataFrame, (self.copy(),)


class PlottedSeries(_PandasResult, pd.Series):
    """A Series whose `plot()` is its chart on a page."""

    def __reduce__(self) -> tuple[Any, ...]:
        return pd.Series, (self.copy(),)


class PlottedCurves(dict[str, StepCurve]):
    """Kaplan-Meier curves, by the labels of their groups."""

    def __init__(self, curves: dict[str, StepCurve], view: Plotted) -> None:
        super().__init__(curves)
        self._view = view

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def plot(self) -> "Figure":
        """The chart that the pages show of these curves, as a `plotly.graph_objects.Figure`."""
        return self._view.plot()
