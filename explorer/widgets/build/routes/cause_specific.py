"""A Cox model for each cause, which gives real-world risks when another event can come first."""

from explorer.analysis.building.cause_specific import CauseSpecificModel, fit_cause_specific
from explorer.analysis.building.recipe import Predictors
from explorer.cohorts.cohort import Cohort
from explorer.figures.building import cause_specific
from explorer.widgets.build.route import Context
from explorer.widgets.build.routes.regression import RegressionForm, RegressionRoute
from explorer.widgets.core.jobs import Progress


class CauseSpecificRoute(RegressionRoute):
    id = "cause_specific"
    title = "Cox model for each cause"
    about = (
        "Some of these patients had a competing event first. One Cox model for the event and one for what "
        "competes with it give the risk in the real world. A single Cox model overstates it."
    )
    figures = cause_specific
    model_name = "My two-cause model"

    def applies(self, cohort: Cohort) -> bool:
        return cohort.has_time and cohort.has_competing

    def fit(
        self,
        cohort: Cohort,
        covariates: Predictors,
        form: RegressionForm,
        context: Context,
        progress: Progress,
    ) -> CauseSpecificModel:
        strata = list(form.strata) or None
        return fit_cause_specific(cohort, covariates, context.horizon, form.select, progress, strata=strata)
