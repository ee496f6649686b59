"""A copy of any model with some of its numbers typed over."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from explorer.analysis.building.editing import edit_model, se_of_ratio
from explorer.analysis.building.model_figures import Figure, model_figures
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.scored import models_for
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.building import scores
from explorer.scoring.catalog import load_model, model_ids
from explorer.scoring.model import Model
from explorer.widgets.build.forms import read_number
from explorer.widgets.build.route import Built, Context, Job, Route
from explorer.widgets.core.jobs import Progress

_BETWEEN_LIMITS = re.compile(r"\s*(?:to|–|(?<=\d)\s*-)\s*")


@dataclass(frozen=True)
class EditingForm:
    typed: dict[str, str] = field(default_factory=dict)
    """By the key of the figure that was typed over."""


class EditingRoute(Route[EditingForm]):
    id = "edit"
    title = "Edit a model's numbers"
    about = (
        "If you hold a paper's table, type its figures over ours. For a standard error, you can type "
        "the ratio's 95% interval, such as 1.05 to 1.13. The original model stays as it is."
    )
    uses_cohort = False
    starts_from_model = True

    def built_in_models(self, cohort: Cohort) -> list[Model]:
        return list(dict.fromkeys([*models_for(cohort), *map(load_model, model_ids())]))

    def subject(self, context: Context) -> Hashable:
        return context.base_model

    def suggest(self, context: Context) -> EditingForm:
        return EditingForm()

    def fields(self, form: EditingForm, context: Context) -> list[Block]:
        return [build_page.button("Undo all changes", "set", path=["typed"], value={})] if form.typed else []

    def wide_fields(self, form: EditingForm, context: Context) -> list[Block]:
        assert context.base_model
        figures = model_figures(context.base_model)
        return build_page.model_figures(figures, _typed_over(form, figures))

    def job(self, form: EditingForm, context: Context) -> Job:
        model = context.base_model
        assert model
        figures = model_figures(model)
        typed = _typed_over(form, figures)
        changes = {each.key: _read(each, typed[each.key]) for each in figures if each.key in typed}

        def to_model(name: str) -> Model:
            return model if not changes and name == model.name else edit_model(model, changes, name)

        def work(_: Progress) -> Built:
            headline = scores.edited(model, _edited(model, figures, changes), len(changes))
            if not changes:
                return Built(to_model, model.name, headline)
            return Built(to_model, f"{model.name}, edited", headline, rivals=[model])

        return work


def _edited(model: Model, figures: list[Figure], changes: dict[str, float]) -> Model:
    """The edited copy, or an error that names the box at fault: the first without which it would stand."""
    try:
        return edit_model(model, changes)
    except InputError as error:
        reason = str(error)
    changed = [figure for figure in figures if figure.key in changes]
    for figure in changed:
        with suppress(InputError):
            edit_model(model, {key: value for key, value in changes.items() if key != figure.key})
            changed = [figure]
            break
    boxes = "; ".join(f"{figure.row}, {figure.quantity}" for figure in changed)
    raise InputError(f"Check {boxes}. {reason}")


def _typed_over(form: EditingForm, figures: list[Figure]) -> dict[str, str]:
    """A box that is emptied, or given its first text again, holds the model's own number."""
    return {
        figure.key: form.typed[figure.key]
        for figure in figures
        if form.typed.get(figure.key, "").strip() not in ("", build_page.figure_text(figure))
    }


def _read(figure: Figure, typed: str) -> float:
    label = f"{figure.row}, {figure.quantity}"
    limits = _BETWEEN_LIMITS.split(typed.strip("() "))
    if figure.key.endswith(".se") and len(limits) == 2:
        return se_of_ratio(*(read_number(limit, label) for limit in limits))
    return read_number(typed, label)
