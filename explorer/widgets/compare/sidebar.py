"""Choosing the models, the reference, the horizon, and how to treat competing events and unknown inputs."""

from collections.abc import Callable

import ipywidgets as w

from explorer.analysis.validation import eligibility
from explorer.analysis.validation.predictions import Column
from explorer.figures.compare_page import model_list
from explorer.formats import years
from explorer.scoring.model import Model
from explorer.widgets.compare.analysis import Analysis
from explorer.widgets.core.binding import Binding, Changes, Options, bind
from explorer.widgets.core.layout import make
from explorer.widgets.core.model_upload import ModelUpload, set_apart
from explorer.widgets.core.panel import Panel

_COLUMN_AS = {"score": "as a score (higher is worse)", "risk": "as the risk by the horizon"}
_TREATED = {"count": "counted", "censor": "censored"}


def dropdown(label: str) -> w.Dropdown:
    return make(w.Dropdown, "pe-choice", description=label)


class Sidebar(w.Box):
    """`ask(column)` puts a column's open question to the user. A page without a cohort bar cannot."""

    def __init__(self, state: Analysis, ask: Callable[[str], None] | None) -> None:
        self._state, self._ask, self.models = state, ask, Panel()
        self._awaited: Column | None = None
        """The column to add once its question has been answered."""
        if ask:
            self.models.on_action("ask", lambda column: ask(column))
        state.on_change(self._add_awaited, ["cohort"])
        self.models.on_action("model", lambda position: state.toggle(state.offers[position].source))
        state.on_change(self._list_models, ["cohort", "models", "favourable"])
        self._list_models({})
        self.upload = ModelUpload(self._add_model)
        self.column = bind(
            dropdown("Add"),
            state,
            options=self._columns,
            read=lambda: None,
            write=self._add,
            visible=lambda: bool(state.columns),
            follows=["cohort"],
        )
        self.reference = bind(
            dropdown("Reference"),
            state,
            options=lambda: [
                (each.title, each.source) for each in state.offers if each.source in state.models
            ],
            read=lambda: state.models[0],
            write=state.lead_with,
            visible=lambda: len(state.models) > 1,
            follows=["cohort", "models"],
        )
        self.horizon = bind(
            dropdown("Horizon"), state, "horizon", options=self._horizons, follows=["cohort", "horizon"]
        )
        self.competing = bind(
            make(w.Dropdown, "pe-choice pe-label-above", description="Competing events"),
            state,
            "competing",
            options=self._treatments,
            visible=lambda: state.cohort.has_competing,
            follows=["cohort", "models", "competing", "problem"],
        )
        self.anchor = self._switch(
            "anchor",
            "Anchor on this cohort the models that predict no risk",
            lambda: eligibility.can_be_anchored(state.models, state.horizon, state.cohort.has_time),
            ["cohort", "models", "horizon"],
        )
        self.favourable = self._switch(
            "favourable",
            "Count unknown as the favourable level (sensitivity analysis)",
            lambda: eligibility.has_unknowns(state.cohort, [each.source for each in state.offers]),
            ["cohort", "models"],
        )
        self.impute = self._switch(
            "impute",
            "Keep the patients with gaps, by multiple imputation",
            self._loses_patients_to_gaps,
            ["cohort", "models", "report"],
        )
        choices = [self.reference, self.horizon, self.competing, self.anchor, self.impute, self.favourable]
        children = [self.models, self.column.control, self.upload, *(each.control for each in choices)]
        super().__init__(children, _dom_classes=["pe-stack"])

    def _switch(self, trait: str, label: str, matters: Callable[[], bool], follows: list[str]) -> Binding:
        """Shown while it is on, or would change something."""
        return bind(
            make(w.Checkbox, description=label, indent=False),
            self._state,
            trait,
            visible=lambda: getattr(self._state, trait) or matters(),
            follows=[trait, *follows],
        )

    def _loses_patients_to_gaps(self) -> bool:
        state = self._state
        if state.report and state.report.patients == len(state.cohort.data):
            return False
        return eligibility.can_be_imputed(state.cohort, state.models)

    def _list_models(self, _: Changes) -> None:
        self.models.show([model_list(self._state.offers, self._state.models, can_ask=bool(self._ask))])

    def _columns(self) -> Options:
        roles = _COLUMN_AS if self._state.cohort.has_time else _COLUMN_AS | {"risk": "as the predicted risk"}
        columns = [(f"{each.name}, {roles[each.kind]}", each) for each in self._state.columns]
        return [("a cohort column…", None), *columns]

    def _horizons(self) -> Options:
        state = self._state
        if state.cohort.has_outcomes:
            offered, without = set(eligibility.horizons(state.cohort)), "all follow-up"
        elif state.cohort.has_events:
            offered, without = {1.0, 2.0, 3.0, 5.0, 10.0}, "not needed"
        else:
            offered, without = {1.0, 2.0, 3.0, 5.0, 10.0}, "each model's own"
        if state.horizon:
            offered.add(state.horizon)
        return [*((years(each), each) for each in sorted(offered)), (without, None)]

    def _treatments(self) -> Options:
        state, automatic = self._state, "as suits the models"
        if state.competing is None and state.report:
            automatic = f"{_TREATED[state.report.competing]}, {automatic}"
        return [(automatic, None), ("counted: real-world risk", "count"), ("censored: net risk", "censor")]

    def _add(self, source: Column | Model | None) -> None:
        if self._ask and isinstance(source, Column) and source.name in self._state.cohort.unclear:
            self._awaited = source
            self._ask(source.name)
        elif source:
            self._state.models = [*self._state.models, source]

    def _add_awaited(self, changes: Changes) -> None:
        awaited, self._awaited, cohort = self._awaited, None, self._state.cohort
        is_same_file = cohort.source is changes["cohort"].source
        if awaited in self._state.columns and is_same_file and awaited.name not in cohort.unclear:
            self._add(awaited)

    def _add_model(self, model: Model) -> None:
        others = [each.source for each in self._state.offers if isinstance(each.source, Model)]
        self._add(set_apart(model, others))
