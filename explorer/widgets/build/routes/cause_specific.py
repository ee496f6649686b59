"""A Cox model for each cause, which gives real-world risks when another event can come first."""

from explorer.analysis.building.cause_specific import fit_cause_specific
from explorer.cohorts.cohort import Cohort
from explorer.figures.building import cause_specific
from explorer.widgets.build.covariate_rows import read_covariates
from explorer.widgets.build.route import Built, Context, Job, default_name, optimism_view, views
from explorer.widgets.build.routes.cox import REPEATED, CoxForm, CoxRoute
from explorer.widgets.core.jobs import Progress


class CauseSpecificRoute(CoxRoute):
    id = "cause_specific"
    form_id = CoxRoute.id
    title = "Cox model for each cause"
    about = (
        "Some of these patients had a competing event first. One Cox model for the event and one for what "
        "competes with it give the risk in the real world. A single Cox model overstates it."
    )

    def applies(self, cohort: Cohort) -> bool:
        return cohort.has_competing

    def job(self, form: CoxForm, context: Context) -> Job:
        covariates = read_covariates(form.covariates, context)

        def work(progress: Progress) -> Built:
            fit = fit_cause_specific(
                context.cohort, covariates, context.horizon, form.select, progress=progress
            )
            name = default_name("My two-cause model", context.cohort)
            shown = views(fit, cause_specific.VIEWS) | optimism_view(fit, REPEATED)
            return Built(fit.to_model, name, cause_specific.headline(fit), shown)

        return work
