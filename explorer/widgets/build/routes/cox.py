"""A Cox model on covariates of the user's choice."""

from explorer.analysis.building.recipe import Predictors
from explorer.analysis.building.regression import CoxModel, fit_cox
from explorer.cohorts.cohort import Cohort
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

    def fit(
        self,
        cohort: Cohort,
        covariates: Predictors,
        form: RegressionForm,
        context: Context,
        progress: Progress,
    ) -> CoxModel:
        return fit_cox(cohort, covariates, context.horizon, form.select, progress, strata=form.strata or None)
