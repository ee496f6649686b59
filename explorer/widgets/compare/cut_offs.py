"""Sliders for the cut-offs between classes of risk."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import ipywidgets as w

from explorer.widgets.core.layout import button, make, show

_MOST = 4
_STEP = 0.5
"""In percentage points."""


class CutOffs(w.Box):
    """Calls `moved` with the new risks, or with None to go back to the usual ones."""

    def __init__(self, moved: Callable[[tuple[float, ...] | None], object]) -> None:
        self._moved, self._quiet = moved, False
        self._risks: list[float] = []
        self.sliders: list[w.FloatSlider] = []
        self.add = button("+", self._add)
        self.remove = button("−", lambda: self._set(sorted(self._risks)[:-1]))
        self.reset = button("Reset", lambda: self._set(None))
        self.add.tooltip, self.remove.tooltip = "Add a cut-off", "Remove the highest cut-off"
        super().__init__(_dom_classes=["pe-tools", "pe-cut-offs"])

    def display(self, risks: Sequence[float], usual: bool) -> None:
        """Handles that were dragged past each other stay where they are."""
        self.reset.disabled = usual
        if set(risks) == set(self._risks):
            return
        self._risks, self._quiet = list(risks), True
        try:
            self.sliders += [self._slider(at) for at in range(len(self.sliders), len(risks))]
            for slider, risk in zip(self.sliders, risks, strict=False):
                slider.value = _snapped(risk)
        finally:
            self._quiet = False
        for at, slider in enumerate(self.sliders):
            show(slider, at < len(risks))
        self.add.disabled, self.remove.disabled = len(risks) >= _MOST, len(risks) < 2
        self.children = [*self.sliders, self.add, self.remove, self.reset]

    def _slider(self, at: int) -> w.FloatSlider:
        limits: dict[str, Any] = {"min": _STEP, "max": 100 - _STEP, "step": _STEP}
        slider = make(w.FloatSlider, description=f"Cut-off {at + 1}, %", readout_format=".1f", **limits)
        slider.observe(partial(self._dragged, at), "value")
        return slider

    def _dragged(self, at: int, change: Any) -> None:
        """On drawing a handle, the browser sends its value back with rounding noise. That is no drag."""
        if not self._quiet and at < len(self._risks) and abs(change.new - change.old) > _STEP / 100:
            self._risks[at] = round(change.new / 100, 6)
            self._moved(tuple(sorted(set(self._risks))))

    def _add(self) -> None:
        """In the middle of the widest class."""
        low, high = max(pairwise([0, *sorted(self._risks), 1]), key=lambda ends: ends[1] - ends[0])
        self._set(sorted([*self._risks, _snapped((low + high) / 2) / 100]))

    def _set(self, risks: list[float] | None) -> None:
        if risks:
            self._risks = []
            self.display(risks, usual=False)
        self._moved(tuple(sorted(set(risks))) if risks else None)


def _snapped(risk: float) -> float:
    """The browser would snap a handle to a step, and send that back as if it had been dragged."""
    return min(max(round(100 * risk / _STEP) * _STEP, _STEP), 100 - _STEP)
