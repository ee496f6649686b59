"""A Cox model on covariates of the user's choice."""

from dataclasses import dataclass, replace

from explorer.analysis.building.regression import fit_cox
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.building import cox
from explorer.widgets.build import suggestions
from explorer.widgets.build.covariate_rows import CovariateRow, covariate_fields, read_covariates
from explorer.widgets.build.route import Built, Context, Job, Route, default_name, optimism_view, views
from explorer.widgets.core.jobs import Progress

REPEATED = "The fit, with any selection and search for cut-points, was repeated"


@dataclass(frozen=True)
class CoxForm:
    covariates: dict[str, CovariateRow]
    select: bool = False


class CoxRoute(Route[CoxForm]):
    id = "cox"
    title = "Cox model"
    about = "Choose what may predict the outcome, and let the data weigh each."

    def suggest(self, context: Context) -> CoxForm:
        return CoxForm(dict.fromkeys(suggestions.covariates(context.cohort, context.usable), CovariateRow()))

    def carries_over(self, form: CoxForm, context: Context) -> bool:
        return bool(form.covariates) and all(map(context.has, form.covariates))

    def columns(self, form: CoxForm) -> list[str]:
        return list(form.covariates)

    def add_row(self, form: CoxForm, rows: str, column: str) -> CoxForm:
        return replace(
            form, covariates=form.covariates | {column: form.covariates.get(column, CovariateRow())}
        )

    def fields(self, form: CoxForm, context: Context) -> list[Block]:
        selection = build_page.tick("Remove the weak ones (backward selection)", ("select",), form.select)
        return [*covariate_fields(form.covariates, context), selection]

    def job(self, form: CoxForm, context: Context) -> Job:
        covariates = read_covariates(form.covariates, context)

        def work(progress: Progress) -> Built:
            fit = fit_cox(context.cohort, covariates, context.horizon, form.select, progress=progress)
            shown = views(fit, cox.VIEWS) | optimism_view(fit, REPEATED)
            return Built(fit.to_model, default_name("My Cox model", context.cohort), cox.headline(fit), shown)

        return work
