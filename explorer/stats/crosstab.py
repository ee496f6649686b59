"""Counting patients by two classifications and by what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Crosstab:
    events: Counts
    event_free: Counts
    censored: Counts
    """Follow-up ended before the horizon without the event, competing deaths included."""

    @property
    def total(self) -> Counts:
        return self.events + self.event_free + self.censored


def crosstab(
    rows: NDArray[Any],
    columns: NDArray[Any],
    shape: tuple[int, int],
    time: NDArray[Any],
    event: NDArray[Any],
    horizon: float | None,
) -> Crosstab:
    """`rows` and `columns` are class positions. `event` is 1 (or True) for the event of interest.

    A patient followed exactly to the horizon without the event is event-free. With no horizon,
    so is everyone without the event.
    """
    had_event, censored = event == 1, np.zeros(len(time), dtype=bool)
    if horizon is not None:
        noise = 1e-9 * horizon
        had_event = had_event & (time <= horizon + noise)
        censored = ~had_event & (time < horizon - noise)
    fate = np.where(had_event, 0, 1 + censored)
    cell = np.ravel_multi_index((fate, rows.astype(np.intp), columns.astype(np.intp)), (3, *shape))
    return Crosstab(*np.bincount(cell, minlength=3 * shape[0] * shape[1]).reshape(3, *shape))


def risk_classes(risk: NDArray[Any], cuts: Sequence[float]) -> NDArray[np.intp]:
    """From 0. A risk equal to a cut-off, but for floating-point noise, is in the class above it."""
    classes = np.zeros(len(risk), np.intp)
    for cut in cuts:
        classes += risk >= cut * (1 - 1e-12)
    return classes
