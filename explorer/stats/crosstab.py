"""Counting patients by two classifications and by what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.stats.followup import FollowUp, follow_up

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Crosstab:
    events: Counts
    event_free: Counts
    censored: Counts
    """Follow-up ended before the horizon without the event. It includes competing events not counted."""
    competing: Counts
    """Met a competing event by the horizon, where those are counted."""

    @property
    def total(self) -> Counts:
        return self.events + self.non_cases + self.censored

    @property
    def non_cases(self) -> Counts:
        """Known not to have had the event by the horizon."""
        return self.event_free + self.competing


def crosstab(
    rows: NDArray[Any],
    columns: NDArray[Any],
    shape: tuple[int, int],
    time: NDArray[Any],
    event: NDArray[Any],
    horizon: float | None,
    count_competing: bool = False,
) -> Crosstab:
    """`crosstab_of`, for the arguments of `follow_up`."""
    return crosstab_of(rows, columns, shape, follow_up(time, event, horizon, count_competing))


def crosstab_of(
    rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int], outcomes: FollowUp
) -> Crosstab:
    """`rows` and `columns` are class positions. With no horizon, everyone without an event is event-free."""
    event_free = outcomes.event_free if outcomes.horizon else ~outcomes.ended
    fate = np.select([outcomes.event, event_free, outcomes.competing], [0, 1, 3], 2)
    cell = np.ravel_multi_index((fate, rows.astype(np.intp), columns.astype(np.intp)), (4, *shape))
    return Crosstab(*np.bincount(cell, minlength=4 * shape[0] * shape[1]).reshape(4, *shape))


def risk_classes(risk: NDArray[Any], cuts: Sequence[float]) -> NDArray[np.intp]:
    """From 0. A risk equal to a cut-off, but for floating-point noise, is in the class above it."""
    classes = np.zeros(len(risk), np.intp)
    for cut in cuts:
        classes += risk >= cut * (1 - 1e-12)
    return classes
