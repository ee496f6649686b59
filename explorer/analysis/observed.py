"""Observed curves of any times and events, with no model and no cohort."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from explorer.errors import InputError
from explorer.presentation import present
from explorer.stats import kaplan_meier as estimators
from explorer.stats.followup import FollowUp, follow_up
from explorer.stats.kaplan_meier import StepCurve

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ObservedCurve(StepCurve):
    """A share of patients at each `time`: its `value`, with a 95% interval from `low` to `high`."""

    def __repr__(self) -> str:
        kind = "survival" if self.start else "risk"
        return f"<Observed {kind}: {self.at_risk[0]:,} patients, {self.events.sum():,} events>"

    def plot(self, title: str = "", beside: Mapping[str, tuple[ArrayLike, ArrayLike]] = {}) -> "Figure":
        """The curve, with its band and the numbers at risk.

        Parameters
        ----------
        title : str
        beside : dict
            Other curves to draw, dashed: for each name, its times and values.

        Returns
        -------
        plotly.graph_objects.Figure
        """
        figure: Figure = present("observed_figure", self, title, beside)
        return figure


def kaplan_meier(time: ArrayLike, event: ArrayLike, horizon: float | None = None) -> ObservedCurve:
    """Survival by Kaplan and Meier's method, with log-log intervals as in R's `survfit`.

    Parameters
    ----------
    time : array
        Each patient's follow-up, in years.
    event : array
        1 or True for the event, and 0 or False for censored. A competing event, 2, is censored too.
    horizon : float, optional
        Cut follow-up at this many years.

    Returns
    -------
    ObservedCurve
        With `at(time)` (its `value`, `low` and `high`), `at_risk_at(times)`, `median`, `end`,
        `complement()` for 1 - the curve, and `plot()`.

    Examples
    --------
    >>> kaplan_meier([1, 2, 3, 4], [1, 0, 1, 0]).at(3).value
    0.375
    """
    return ObservedCurve(**vars(estimators.kaplan_meier(_checked(time, event, horizon, False))))


def cumulative_incidence(time: ArrayLike, event: ArrayLike, horizon: float | None = None) -> ObservedCurve:
    """The risk of the event when a competing one can rule it out, by Aalen and Johansen's method.

    Parameters
    ----------
    time, horizon
        As for `kaplan_meier`.
    event : array
        1 for the event, 2 for a competing event, and 0 for censored.

    Returns
    -------
    ObservedCurve

    Examples
    --------
    >>> round(cumulative_incidence([1, 2, 2, 3, 4], [2, 1, 2, 1, 0]).at(3).value, 2)
    0.4
    """
    return ObservedCurve(**vars(estimators.aalen_johansen(_checked(time, event, horizon, True))))


def _checked(time: ArrayLike, event: ArrayLike, horizon: float | None, count_competing: bool) -> FollowUp:
    try:
        years, status = np.asarray(time, dtype=float), np.asarray(event, dtype=float)
    except (TypeError, ValueError):
        raise InputError("time and event must be numbers. read_cohort reads dates and words.") from None
    if years.ndim != 1 or years.shape != status.shape or not len(years):
        raise InputError("Give one time and one event for each patient, and at least one patient.")
    if not (np.isfinite(years) & (years >= 0)).all():
        raise InputError("Each time must be known, and 0 or more.")
    if not np.isin(status, (0, 1, 2)).all():
        raise InputError("Each event must be 0 (censored), 1 (the event) or 2 (a competing event).")
    if horizon is not None and not horizon > 0:
        raise InputError(f"The horizon must be above 0, not {horizon}.")
    return follow_up(years, status, horizon, count_competing)
