"""The routes that start from a model: recalibrating it, and editing its numbers."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

import ipywidgets as w

from explorer.analysis.building.anchor import anchor
from explorer.analysis.building.editing import Figure, edit_model, model_figures, se_of_ratio
from explorer.analysis.building.recalibration import recalibrate
from explorer.analysis.building.to_model_file import naming
from explorer.analysis.validation.eligibility import offer
from explorer.analysis.validation.report import validate
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.scored import models_for
from explorer.errors import InputError
from explorer.figures.building import scores
from explorer.figures.html import badge, heading
from explorer.scoring.catalog import load_model, model_from_fields, model_ids
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.widgets.build.entries import number, typed_box
from explorer.widgets.build.routes import Built, Job, Route, views
from explorer.widgets.core.jobs import Progress
from explorer.widgets.core.layout import box, button, choice, dispose, make, text


class Revision(Route):
    """`source` chooses among the user's own models and the built-in ones."""

    def __init__(self, changed: Callable[[], None], controls: Sequence[w.Widget]) -> None:
        self.source = make(w.Dropdown, description="Model")
        self.source.observe(lambda _: changed(), "value")
        self._changed = changed
        self._built_in: list[Model] = []
        self._own: list[Model] = []
        super().__init__([self.source, *controls])

    def offer_own(self, models: Sequence[Model]) -> None:
        """The model in use stays on offer, so that no work is lost."""
        current = self.source.value
        self._own = list(dict.fromkeys([*models, *[current] * (current in self._own)]))
        self._list(current)

    def _list(self, chosen: Model | None) -> None:
        models = [*self._own, *self._built_in]
        if models != [model for _, model in self.source.options]:
            self.source.options = [(model.name, model) for model in models]
        self.source.value = chosen if chosen in models else next(iter([*self._built_in, *self._own]), None)


class RecalibrationRoute(Revision):
    title = "Recalibrate a model"
    about = "Keep a published model's weights, and fit its survival curve to these patients."
    example = "gbsg"
    uncut = "cut at the model's horizon"

    def __init__(self, changed: Callable[[], None]) -> None:
        self.slope = choice("Refit", [("the baseline", False), ("the slope too", True)])
        self.slope.observe(lambda _: changed(), "value")
        super().__init__(changed, [self.slope])

    def start(self, cohort: Cohort, usable: dict[str, Input]) -> None:
        self._built_in = [model for model in models_for(cohort) if offer(model, cohort).usable]
        self._list(self.source.value)

    def job(self, cohort: Cohort, horizon: float | None) -> Job:
        model, slope = self.source.value, self.slope.value
        if model is None:
            raise InputError(
                "No built-in model can score these patients. Open a model file, or change the cohort."
            )

        def refit(_: Progress) -> Built:
            found = recalibrate(model, cohort, horizon, slope)
            shown = views(found, {"Before and after": scores.before_and_after})
            return Built(
                found.to_model,
                f"{model.name}, recalibrated",
                scores.recalibration_headline(found),
                shown,
                [model],
            )

        def first_curve(_: Progress) -> Built:
            anchored = anchor(model, cohort, horizon)
            report = validate(cohort, [anchored], anchored.spec.horizon, resamples=0)
            return Built(
                lambda name: model_from_fields(anchored.fields() | naming(name)),
                f"{model.name}, anchored",
                scores.anchored_headline(report, anchored),
                views(report, {"Calibration": scores.anchored}),
            )

        return refit if model.spec.curve else first_curve


class EditingRoute(Revision):
    title = "Edit a model's numbers"
    about = (
        "If you hold a paper's table, type its figures over ours. For a standard error, you can type "
        "the ratio's 95% interval, such as 1.05 to 1.13. The original model stays as it is."
    )
    uses_cohort = False

    def __init__(self, changed: Callable[[], None]) -> None:
        self.fields: dict[str, w.Text] = {}
        self._figures: dict[str, tuple[Figure, w.Box]] = {}
        self._form = box([])
        self._shown: Model | None = None
        super().__init__(changed, [button("Undo all changes", self._undo)])
        self.wide = [self._form]
        self._built_in = [load_model(id) for id in model_ids()]

    def start(self, cohort: Cohort, usable: dict[str, Input]) -> None:
        self._list(self.source.value or next(iter(models_for(cohort)), None))

    def _undo(self) -> None:
        self._shown = None
        self._changed()

    def _fill(self, model: Model) -> None:
        old, rows = self._form.children, []
        self._shown, self.fields, self._figures = model, {}, {}
        for section, within in groupby(model_figures(model), key=lambda figure: figure.section):
            rows.append(text(heading(section, 3)))
            for row, figures in groupby(within, key=lambda figure: figure.row):
                rows.append(box([text(row), *map(self._field, figures)], "pe-figures"))
        self._form.children = rows
        dispose(old)

    def _field(self, figure: Figure) -> w.Box:
        field = typed_box(f"{figure.row}: {figure.quantity}", "", self._changed, value=_shown(figure))
        cell = box([text(figure.quantity + " " + badge(figure.status)), field], "pe-figure")
        self.fields[figure.key], self._figures[figure.key] = field, (figure, cell)
        return cell

    def _read(self, figure: Figure, typed: str) -> float:
        what = f"{figure.row}, {figure.quantity}"
        limits = re.split(r"\s*(?:to|–|(?<=\d)\s*-)\s*", typed.strip("() "))
        if figure.key.endswith(".se") and len(limits) == 2:
            return se_of_ratio(*(number(limit, what) for limit in limits))
        return number(typed, what)

    def job(self, cohort: Cohort, horizon: float | None) -> Job:
        model, changes = self.source.value, {}
        if model is not self._shown:
            self._fill(model)
        for key, (figure, cell) in self._figures.items():
            typed = self.fields[key].value
            (cell.remove_class if typed == _shown(figure) else cell.add_class)("pe-changed")
            if typed != _shown(figure):
                changes[key] = self._read(figure, typed)

        def work(_: Progress) -> Built:
            shown = scores.edited(model, edit_model(model, changes), len(changes))
            return Built(
                lambda name: edit_model(model, changes, name), f"{model.name}, edited", shown, rivals=[model]
            )

        return work


def _shown(figure: Figure) -> str:
    return f"{figure.value:.6g}"
