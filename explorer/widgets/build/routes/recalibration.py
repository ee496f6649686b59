"""A model's own weights with a survival curve that is fitted to the cohort."""

from collections.abc import Hashable
from dataclasses import dataclass

from explorer.analysis.building.anchor import anchor
from explorer.analysis.recalibration import recalibrate
from explorer.analysis.validation.eligibility import offer
from explorer.analysis.validation.validate import validate
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.scored import models_for
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.building import scores
from explorer.scoring.model import Model
from explorer.widgets.build.route import Built, Context, Job, Route, default_name, views
from explorer.widgets.core.jobs import Progress

_REFITS = {"baseline": "the baseline", "slope": "the slope too"}


@dataclass(frozen=True)
class RecalibrationForm:
    refit: str = "baseline"


class RecalibrationRoute(Route[RecalibrationForm]):
    id = "recalibrate"
    title = "Recalibrate a model"
    about = "Keep a published model's weights, and fit its survival curve to these patients."
    starts_from_model = True
    uncut = "cut at the model's horizon"

    def applies(self, cohort: Cohort) -> bool:
        return True

    def built_in_models(self, cohort: Cohort) -> list[Model]:
        return [model for model in models_for(cohort) if offer(model, cohort).usable]

    def subject(self, context: Context) -> Hashable:
        return context.source, context.base_model

    def suggest(self, context: Context) -> RecalibrationForm:
        return RecalibrationForm()

    def carries_over(self, form: RecalibrationForm, context: Context) -> bool:
        return True

    def fields(self, form: RecalibrationForm, context: Context) -> list[Block]:
        if context.base_model is None or not context.base_model.spec.gives_risk:
            return []
        return [build_page.labelled("Refit", build_page.select("Refit", ("refit",), _REFITS, form.refit))]

    def job(self, form: RecalibrationForm, context: Context) -> Job:
        model = context.base_model
        if model is None:
            raise InputError(
                "No built-in model can score these patients. Open a model file, or change the cohort."
            )
        if not model.spec.gives_risk:
            return lambda _: _anchored(model, context)

        def work(_: Progress) -> Built:
            found = recalibrate(model, context.cohort, context.horizon, form.refit == "slope")
            name = default_name(f"{model.name}, recalibrated", context.cohort)
            shown = views(found, {"Before and after": scores.before_and_after})
            return Built(found.to_model, name, scores.recalibration_headline(found), shown, [model])

        return work


def _anchored(model: Model, context: Context) -> Built:
    """A first curve, for a model that has none."""
    anchored = anchor(model, context.cohort, context.horizon)
    report = validate(context.cohort, [anchored], anchored.spec.horizon, resamples=0)
    return Built(
        lambda name: anchor(model, context.cohort, context.horizon, name=name),
        default_name(f"{model.name}, anchored", context.cohort),
        scores.anchored_headline(report, anchored),
        views(report, {"Calibration": scores.anchored}),
    )
