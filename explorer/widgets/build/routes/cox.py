"""A Cox model on covariates of the user's choice."""

from collections.abc import Callable, Mapping
from typing import Any

from explorer.analysis.building.recipe import Predictors
from explorer.analysis.building.regression import CoxModel, fit_cox
from explorer.cohorts.cohort import Cohort
from explorer.figures.blocks import Block
from explorer.figures.building import cox
from explorer.widgets.build.route import Context
from explorer.widgets.build.routes.regression import RegressionForm, RegressionRoute
from explorer.widgets.core.jobs import Progress


class CoxRoute(RegressionRoute):
    id = "cox"
    title = "Cox model"
    about = "Choose what may predict the outcome, and let the data weigh each."
    figures = cox
    model_name = "My Cox model"

    def own_views(self, context: Context) -> Mapping[str, Callable[[Any], list[Block]]]:
        competes = context.cohort.has_competing
        return {title: view for title, view in cox.VIEWS.items() if competes or view is not cox.fine_gray}

    def fit(
        self,
        cohort: Cohort,
        covariates: Predictors,
        form: RegressionForm,
        context: Context,
        progress: Progress,
    ) -> CoxModel:
        return fit_cox(
            cohort, covariates, context.horizon, form.select, progress, strata=list(form.strata) or None
        )
