"""Explore, compare and teach cancer prognostic models.

Each public name is imported on first use, so that a dashboard loads only what it shows.
"""

from importlib import import_module
from typing import Any

from explorer import presentation

presentation.register({"write_validation_report": "explorer.figures.report:write"})

_HOMES = {
    "Cohort": "cohorts.cohort",
    "Column": "analysis.validation.predictions",
    "Report": "analysis.validation.report",
    "validate": "analysis.validation.report",
    "Covariate": "analysis.building.covariates",
    "anchor": "analysis.building.anchor",
    "fit_cause_specific": "analysis.building.cause_specific",
    "fit_cox": "analysis.building.regression",
    "fit_fine_gray": "analysis.building.regression",
    "edit_model": "analysis.building.editing",
    "fit_grades": "analysis.building.grades",
    "literature_score": "analysis.building.literature",
    "model_figures": "analysis.building.editing",
    "recalibrate": "analysis.building.recalibration",
    "InputError": "errors",
    "Model": "scoring.model",
    "cohort_template": "cohorts.templates",
    "dashboard": "widgets.pages",
    "list_examples": "cohorts.examples.loading",
    "list_models": "scoring.catalog",
    "load_example": "cohorts.examples.loading",
    "load_model": "scoring.catalog",
    "read_cohort": "cohorts.recognition.read_cohort",
    "score_cohort": "cohorts.scored",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'explorer' has no attribute {name!r}")
    return getattr(import_module(f"explorer.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
