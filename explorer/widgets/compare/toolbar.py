"""The tabs, and the controls that belong to one of them."""

from itertools import permutations

import ipywidgets as w

from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.compare.cut_offs import CutOffs
from explorer.widgets.compare.sidebar import dropdown
from explorer.widgets.compare.study import VIEWS
from explorer.widgets.core.binding import Changes, Options, bind
from explorer.widgets.core.layout import box, make, show


class Toolbar(w.Box):
    def __init__(self, state: Analysis) -> None:
        self._state = state
        self.tabs = bind(
            make(w.RadioButtons, "pe-tabs", description="View"),
            state,
            "view",
            options=self._views,
            follows=["view", "cohort"],
        )
        self.pair = bind(
            dropdown("From"),
            state,
            "pair",
            options=self._pairs,
            read=lambda: (state.results.moves.against, state.results.moves.model),
            visible=self._crosses,
        )
        self.by = bind(
            make(w.RadioButtons, "pe-choice", description="By"),
            state,
            "by",
            options=lambda: [("risk", "risk"), ("group", "group")],
            visible=lambda: self._crosses() and self._pair_has_risks(),
        )
        self.cut_offs = CutOffs(state)
        self.subgroup = bind(
            dropdown("Divide by"),
            state,
            "subgroup",
            options=lambda: [(label, name) for name, label in state.report.subgroup_columns.items()],
            read=lambda: state.results.subgroup(state),
            visible=lambda: self._shows("subgroups") and len(state.report.subgroup_columns) > 1,
        )
        self.groups_of = bind(
            dropdown("Groups of"),
            state,
            "groups_of",
            options=lambda: [(each.title, name) for name, each in state.report.predictions.items()],
            read=lambda: state.results.groups_of(state),
            visible=lambda: self._shows("patients") and len(state.report.predictions) > 1,
        )
        tools = [
            self.pair.control,
            self.by.control,
            self.cut_offs,
            self.subgroup.control,
            self.groups_of.control,
        ]
        self._tools = box(tools, "pe-tools pe-view-tools")
        super().__init__([self.tabs.control, self._tools], _dom_classes=["pe-stack"])
        state.on_change(self._show_tools, ["view", "results"])
        self._show_tools({})

    def _show_tools(self, _: Changes) -> None:
        show(self._tools, self._crosses() or self._shows("subgroups") or self._shows("patients"))

    def _shows(self, view: str) -> bool:
        return self._state.view == view and self._state.results is not None

    def _crosses(self) -> bool:
        return self._shows("reclassification") and self._state.results.moves is not None

    def _pair_has_risks(self) -> bool:
        moves, predictions = self._state.results.moves, self._state.report.predictions
        return all(predictions[name].risk is not None for name in (moves.against, moves.model))

    def _views(self) -> list[tuple[str, str]]:
        labels = VIEWS if self._state.cohort.has_time else VIEWS | {"survival": "Groups"}
        return [(label, view) for view, label in labels.items()]

    def _pairs(self) -> Options:
        titles = {name: each.title for name, each in self._state.report.predictions.items()}
        return [(f"{titles[old]} to {titles[new]}", (old, new)) for old, new in permutations(titles, 2)]
