"""Explore, compare and teach cancer prognostic models.

Each public name is imported on first use, so that a dashboard loads only what it shows. Editors read the
imports below, and Python reads `_HOMES`; a test holds the two together.
"""

from typing import TYPE_CHECKING

from explorer import presentation
from explorer.lazy import lazy_names

if TYPE_CHECKING:
    from explorer.analysis.building.anchor import anchor as anchor
    from explorer.analysis.building.cause_specific import fit_cause_specific as fit_cause_specific
    from explorer.analysis.building.covariates import Covariate as Covariate
    from explorer.analysis.building.editing import edit_model as edit_model
    from explorer.analysis.building.grades import fit_grades as fit_grades
    from explorer.analysis.building.literature import literature_score as literature_score
    from explorer.analysis.building.logistic import fit_logistic as fit_logistic
    from explorer.analysis.building.model_figures import model_figures as model_figures
    from explorer.analysis.building.regression import fit_cox as fit_cox
    from explorer.analysis.building.regression import fit_fine_gray as fit_fine_gray
    from explorer.analysis.importing.import_model import import_model as import_model
    from explorer.analysis.observed import cumulative_incidence as cumulative_incidence
    from explorer.analysis.observed import kaplan_meier as kaplan_meier
    from explorer.analysis.published.meanings import Meaning as Meaning
    from explorer.analysis.published.model import CoxBaseline as CoxBaseline
    from explorer.analysis.published.model import Logistic as Logistic
    from explorer.analysis.published.model import RiskGroup as RiskGroup
    from explorer.analysis.published.model import published_model as published_model
    from explorer.analysis.published.table import read_published_table as read_published_table
    from explorer.analysis.published.terms import Variable as Variable
    from explorer.analysis.recalibration import recalibrate as recalibrate
    from explorer.analysis.sample_size import sample_size as sample_size
    from explorer.analysis.validation.predictions import Column as Column
    from explorer.analysis.validation.report import Report as Report
    from explorer.analysis.validation.validate import validate as validate
    from explorer.cohorts.cohort import Cohort as Cohort
    from explorer.cohorts.examples.loading import list_examples as list_examples
    from explorer.cohorts.examples.loading import load_example as load_example
    from explorer.cohorts.recognition.read_cohort import read_cohort as read_cohort
    from explorer.cohorts.scored import score_cohort as score_cohort
    from explorer.cohorts.templates import cohort_template as cohort_template
    from explorer.errors import InputError as InputError
    from explorer.publish.page import web_page as web_page
    from explorer.scoring.catalog import list_models as list_models
    from explorer.scoring.catalog import load_model as load_model
    from explorer.scoring.model import Model as Model
    from explorer.widgets.pages import dashboard as dashboard

_HOMES = {
    "Cohort": "explorer.cohorts.cohort",
    "Column": "explorer.analysis.validation.predictions",
    "Covariate": "explorer.analysis.building.covariates",
    "CoxBaseline": "explorer.analysis.published.model",
    "InputError": "explorer.errors",
    "Logistic": "explorer.analysis.published.model",
    "Meaning": "explorer.analysis.published.meanings",
    "Model": "explorer.scoring.model",
    "Report": "explorer.analysis.validation.report",
    "RiskGroup": "explorer.analysis.published.model",
    "Variable": "explorer.analysis.published.terms",
    "anchor": "explorer.analysis.building.anchor",
    "cohort_template": "explorer.cohorts.templates",
    "cumulative_incidence": "explorer.analysis.observed",
    "dashboard": "explorer.widgets.pages",
    "edit_model": "explorer.analysis.building.editing",
    "fit_cause_specific": "explorer.analysis.building.cause_specific",
    "fit_cox": "explorer.analysis.building.regression",
    "fit_fine_gray": "explorer.analysis.building.regression",
    "fit_grades": "explorer.analysis.building.grades",
    "fit_logistic": "explorer.analysis.building.logistic",
    "import_model": "explorer.analysis.importing.import_model",
    "kaplan_meier": "explorer.analysis.observed",
    "list_examples": "explorer.cohorts.examples.loading",
    "list_models": "explorer.scoring.catalog",
    "literature_score": "explorer.analysis.building.literature",
    "load_example": "explorer.cohorts.examples.loading",
    "load_model": "explorer.scoring.catalog",
    "model_figures": "explorer.analysis.building.model_figures",
    "published_model": "explorer.analysis.published.model",
    "read_cohort": "explorer.cohorts.recognition.read_cohort",
    "read_published_table": "explorer.analysis.published.table",
    "recalibrate": "explorer.analysis.recalibration",
    "sample_size": "explorer.analysis.sample_size",
    "score_cohort": "explorer.cohorts.scored",
    "validate": "explorer.analysis.validation.validate",
    "web_page": "explorer.publish.page",
}

__all__ = list(_HOMES)

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name
    __getattr__, __dir__ = lazy_names(__name__, _HOMES)

presentation.register(
    {
        "brief_text": "explorer.figures.notebook.display:brief_text",
        "notebook_html": "explorer.figures.notebook.display:notebook_html",
        "plotly_figure": "explorer.figures.notebook.display:plotly_figure",
        "write_development_report": "explorer.figures.development.report:write",
        "observed_figure": "explorer.figures.notebook.observed:observed_figure",
        "web_page": "explorer.publish.page:web_page",
        "write_validation_report": "explorer.figures.report:write",
    }
)
