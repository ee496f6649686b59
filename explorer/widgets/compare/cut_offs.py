"""The cut-offs between classes of risk, each with a slider and a box to type in."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import ipywidgets as w

from explorer.errors import InputError
from explorer.scoring.inputs import typed_number
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.core.binding import Binding, Changes, bind
from explorer.widgets.core.layout import box, button, make, show, text
from explorer.widgets.core.panel import Panel, failure

_MOST = 4
_STEP = 0.5
"""In percentage points."""
_FOLLOWS = ("results", "view")


class CutOff(NamedTuple):
    """The controls of one cut-off, and the box that holds them."""

    slider: Binding
    typed: Binding
    row: w.Box


class CutOffs(w.Box):
    """Controls for each of the state's `cuts` in turn, so handles may be dragged past each other."""

    def __init__(self, state: Analysis) -> None:
        self._state = state
        self.each: list[CutOff] = []
        self.add = button("+", self._add)
        self.remove = button("−", lambda: state.update(cuts=tuple(sorted(self._risks())[:-1])))
        self.reset = button("Reset", lambda: state.update(cuts=None))
        self.add.tooltip, self.remove.tooltip = "Add a cut-off", "Remove the highest cut-off"
        self.messages, label = Panel(), text("Cut-offs, %", "pe-cut-offs-label")
        # In a box of their own, because ipywidgets draws anew every child after one that is inserted.
        self._rows = box([], "pe-cut-off-rows")
        children = [label, self._rows, self.add, self.remove, self.reset, self.messages]
        super().__init__(children, _dom_classes=["pe-tools", "pe-cut-offs"])
        state.on_change(self._draw, _FOLLOWS)
        self._draw({})

    def _risks(self) -> tuple[float, ...]:
        """In the order of the sliders. None, unless a table by risk is on screen."""
        state = self._state
        moves = state.results.moves if state.results and state.view == "reclassification" else None
        if moves is None or moves.cuts is None:
            return ()
        return tuple(state.cuts or moves.cuts)

    def _draw(self, changes: Changes) -> None:
        count = len(self._risks())
        show(self, count > 0)
        if count > len(self.each):
            self.each += map(self._controls, range(len(self.each), count))
            self._rows.children = [each.row for each in self.each]
        for position, each in enumerate(self.each):
            show(each.row, position < count)
        self.add.disabled, self.remove.disabled = count >= _MOST, count < 2
        self.reset.disabled = self._state.cuts is None
        if self.messages.blocks and changes.keys() - {"results", "report"}:
            self.messages.show([])

    def _controls(self, position: int) -> CutOff:
        def percent() -> float:
            return 100 * self._risks()[position]

        label = f"Cut-off {position + 1}, %"
        limits: dict[str, Any] = {"min": _STEP, "max": 100 - _STEP, "step": _STEP}
        tie = partial(
            bind, state=self._state, visible=lambda: position < len(self._risks()), follows=_FOLLOWS
        )
        slider = tie(
            make(w.FloatSlider, description=label, readout=False, **limits),
            read=lambda: _snapped(percent()),
            write=lambda dragged: self._move(position, _snapped(dragged)),
        )
        typed = tie(
            make(w.Text, description=label, continuous_update=False),
            read=lambda: f"{percent():.4g}",
            write=lambda entry: self._move(position, _typed_percent(entry)),
            refused=lambda error: self.messages.show([failure(error)]),
        )
        return CutOff(slider, typed, box([slider.control, typed.control], "pe-cut-off"))

    def _move(self, position: int, percent: float) -> None:
        risks = list(self._risks())
        if position < len(risks):
            risks[position] = round(percent / 100, 12)
            self._state.cuts = tuple(risks)

    def _add(self) -> None:
        """In the middle of the widest class."""
        low, high = max(pairwise([0, *sorted(self._risks()), 1]), key=lambda ends: ends[1] - ends[0])
        self._state.cuts = tuple(sorted([*self._risks(), _snapped(100 * (low + high) / 2) / 100]))


def _typed_percent(entry: str) -> float:
    percent = typed_number(entry.strip().removesuffix("%"))
    if not 0 < percent < 100:
        raise InputError(f"A cut-off is a risk above 0% and below 100%, so {percent:g}% was not taken.")
    return percent


def _snapped(percent: float) -> float:
    """The browser would snap a handle to a step, and send that back as if it had been dragged."""
    return min(max(round(percent / _STEP) * _STEP, _STEP), 100 - _STEP)
