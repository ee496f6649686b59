"""A logistic model, for an outcome with no follow-up."""

from explorer.analysis.building.logistic import LogisticModel, fit_logistic
from explorer.analysis.building.recipe import Predictors
from explorer.cohorts.cohort import Cohort
from explorer.figures.building import logistic
from explorer.widgets.build.route import Context, is_binary
from explorer.widgets.build.routes.regression import RegressionForm, RegressionRoute
from explorer.widgets.core.jobs import Progress


class LogisticRoute(RegressionRoute):
    id = "logistic"
    title = "Logistic model"
    about = "This outcome is a yes or a no, with no follow-up. Choose what may predict it."
    figures = logistic
    model_name = "My logistic model"

    def applies(self, cohort: Cohort) -> bool:
        return is_binary(cohort)

    def fit(
        self,
        cohort: Cohort,
        covariates: Predictors,
        form: RegressionForm,
        context: Context,
        progress: Progress,
    ) -> LogisticModel:
        return fit_logistic(cohort, covariates, form.select, progress)
