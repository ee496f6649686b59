"""Choosing the models, the reference, the horizon, and what to do about unknown inputs."""

import ipywidgets as w
import traitlets

from explorer.analysis.validation import eligibility
from explorer.analysis.validation.predictions import Column
from explorer.figures.validation.choosing import model_list
from explorer.formats import years
from explorer.scoring.model import Model
from explorer.widgets.compare.selects import Select
from explorer.widgets.compare.study import Study
from explorer.widgets.core.layout import make, show
from explorer.widgets.core.model_upload import ModelUpload, set_apart
from explorer.widgets.core.panel import Panel


class Sidebar(w.Box):
    def __init__(self, study: Study) -> None:
        self.study, self.models = study, Panel()
        self.models.on_pick(lambda value: study.toggle(study.offers[int(value.partition(":")[2])].source))
        self.reference = Select("Reference", study.lead_with)
        self.horizon = Select("Horizon", lambda years: study.set_trait("horizon", years))
        self.column = Select("Add", self._add_column)
        self.upload = ModelUpload(self._add_model)
        self.anchor = self._switch("anchor", "Anchor on this cohort the models that predict no risk")
        self.favourable = self._switch(
            "favourable", "Count unknown as the favourable level (sensitivity analysis)"
        )
        controls = [self.models, self.column.widget, self.upload, self.reference.widget, self.horizon.widget]
        super().__init__([*controls, self.anchor, self.favourable], _dom_classes=["pe-stack"])
        self._columns: list[tuple[str, Column | None]] = []
        self._listed: object = None
        study.observe(lambda _: self._display(), ["cohort", "models", "horizon", "favourable", "anchor"])
        self._display()

    def _switch(self, trait: str, label: str) -> w.Checkbox:
        switch = make(w.Checkbox, description=label, indent=False)
        traitlets.link((self.study, trait), (switch, "value"))
        return switch

    def _add_column(self, column: Column | None) -> None:
        if column:
            self.study.models = list(dict.fromkeys([*self.study.models, column]))
            self._display()

    def _add_model(self, model: Model) -> None:
        others = [each.source for each in self.study.offers if isinstance(each.source, Model)]
        self.study.toggle(set_apart(model, others))

    def _display(self) -> None:
        study, cohort = self.study, self.study.cohort
        self.models.show([model_list(study.offers, study.models)])
        if self._listed is not cohort:
            self._listed, self._columns = cohort, _column_options(eligibility.numeric_columns(cohort))
        self.column.offer(self._columns, None)
        titles = {each.source: each.title for each in study.offers}
        self.reference.offer([(titles[each], each) for each in study.models], next(iter(study.models), None))
        reached = (
            sorted({*eligibility.horizons(cohort), *filter(None, [study.horizon])})
            if cohort.has_outcomes
            else []
        )
        self.horizon.offer(
            [*((years(each), each) for each in reached), ("all follow-up", None)], study.horizon
        )
        show(self.anchor, study.anchor or eligibility.can_be_anchored(study.models, study.horizon))
        show(self.favourable, study.favourable or eligibility.has_unknowns(cohort, list(titles)))


def _column_options(numeric: dict[str, bool]) -> list[tuple[str, Column | None]]:
    options: list[tuple[str, Column | None]] = [("a cohort column…", None)]
    for name, could_be_risk in numeric.items():
        options.append((f"{name}, as a score (higher is worse)", Column(name)))
        options += [(f"{name}, as the risk by the horizon", Column(name, "risk"))] * could_be_risk
    return options
