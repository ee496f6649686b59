"""The third step: the model beside a rival, on the same patients or on others."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as w

from explorer.analysis.validation.eligibility import offer
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import load_example
from explorer.cohorts.scored import models_for
from explorer.figures import build_page
from explorer.scoring.inputs import plain
from explorer.scoring.model import Model
from explorer.widgets.build.state import BuildState, source_of
from explorer.widgets.build.suggestions import cohort_to_test_on
from explorer.widgets.compare.dashboard import Compare
from explorer.widgets.core.cohort_bar import CohortBar
from explorer.widgets.core.layout import box, dispose
from explorer.widgets.core.model_upload import set_apart
from explorer.widgets.core.panel import Panel


class Comparison(w.Box):
    """Compares on the patients that the user chose for the model's disease, or else on suggested ones."""

    def __init__(self, state: BuildState) -> None:
        self.state = state
        self.compare: Compare | None = None
        self._model: Model | None = None
        self._cohort: Cohort = state.cohort
        self._matched: dict[str, str] = {}
        self._choices: dict[str, Any] = {}
        """Those of the last comparison that still hold for another model on the same patients."""
        self._suggested: tuple[object, Cohort] | None = None
        self.cohorts = CohortBar(state.cohort, "Test on", "Test on other patients…", self._scoring)
        self.tools, self._holder = Panel(), box([])
        super().__init__([self.cohorts, self.tools, self._holder], _dom_classes=["pe-stack"])
        self.cohorts.observe(self._take_choice, "cohort")
        self.tools.tie_to(lambda: source_of(self._cohort))
        self.tools.on_action("column", self._choose_column)
        self.tools.on_action("same_patients", lambda: self._choose(state.cohort))

    def show(self, model: Model, rivals: Sequence[Model]) -> None:
        """Compare the model with `rivals`, or else with the first built-in model that suits the patients."""
        cohort = self.state.test_cohorts.get(model.spec.disease) or self._suggestion(model)
        columns = self._columns(model, cohort)
        if self.compare and (model, cohort, columns) == (self._model, self._cohort, self._matched):
            return
        self._clear()
        choices = self._choices if cohort is self._cohort else {}
        self._model, self._cohort, self._matched = model, cohort, columns
        self.cohorts.cohort = cohort
        can_return = model.origin is not None and cohort is not self.state.cohort
        back = build_page.button("Test on the patients it was built on", "same_patients")
        shown = [back] if can_return else []
        if columns:
            titles = {name: model.spec.inputs[name].title for name in columns}
            offered = {
                name: cohort.inputs[name].title if name in cohort.inputs else name for name in cohort.columns
            }
            shown.append(build_page.column_choices(titles, offered, columns))
        self.tools.show(shown)
        others = list(rivals) or _first_built_in(cohort, model)
        self.compare = Compare(cohort, [*others, set_apart(_reading(model, columns), others)], **choices)
        self._holder.children = [self.compare]

    def _columns(self, model: Model, cohort: Cohort) -> dict[str, str]:
        """For each input with no column of its name: the user's choice, or a column of its label."""
        by_name = {plain(name): name for name in cohort.columns}
        found = {}
        for name in model.spec.scoring_inputs:
            input_spec = model.spec.inputs[name]
            if input_spec.found_in(cohort.data, name) not in [*cohort.data, *cohort.unclear]:
                same_label = by_name.get(plain(input_spec.title), by_name.get(plain(input_spec.label), ""))
                chosen = self.state.test_columns.get((source_of(cohort), name), same_label)
                found[name] = chosen if chosen in cohort.data else ""
        return found

    def _choose_column(self, input: str, value: str) -> None:
        self.state.test_columns = self.state.test_columns | {(source_of(self._cohort), input): value}

    def drop_unless(self, model: Model | None) -> None:
        """If the comparison is of another model than this, drop it and stop its jobs."""
        if model is not self._model:
            self._clear()

    def _clear(self) -> None:
        if self.compare:
            self._choices = {"view": self.compare.view, "cuts": self.compare.cuts}
        old, self._holder.children, self.compare = self._holder.children, [], None
        dispose(old)

    def _suggestion(self, model: Model) -> Cohort:
        occasion = (model.spec.disease, self.state.cohort)
        if self._suggested is None or self._suggested[0] != occasion:
            suggested = cohort_to_test_on(model, self.state.cohort)
            self._suggested = occasion, load_example(suggested) if isinstance(suggested, str) else suggested
        return self._suggested[1]

    def _take_choice(self, change: Any) -> None:
        if change.new is not self._cohort:
            self._choose(change.new)

    def _choose(self, cohort: Cohort) -> None:
        assert self._model
        self.state.test_cohorts = self.state.test_cohorts | {self._model.spec.disease: cohort}

    def _scoring(self) -> tuple[list[Model] | None, float | None]:
        return [self._model] if self._model else None, None


def _reading(model: Model, columns: dict[str, str]) -> Model:
    """The model with inputs that read these columns. Its fit cannot be repeated under other names."""
    if not any(columns.values()):
        return model
    inputs = {
        name: input_spec.model_copy(update={"column": columns.get(name) or input_spec.column})
        for name, input_spec in model.spec.inputs.items()
    }
    return Model(model.spec.model_copy(update={"inputs": inputs}))


def _first_built_in(cohort: Cohort, model: Model) -> list[Model]:
    for rival in models_for(cohort):
        found = offer(rival, cohort)
        if found.usable and not found.lacks and rival is not model:
            return [rival]
    return []
