"""Where each route starts on a cohort, before the user has chosen anything."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from explorer.analysis.building.logistic import fit_logistic
from explorer.analysis.building.regression import fit_cox
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.catalog_files import entries, read_entry
from explorer.scoring.conditions import Bounds
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.scoring.provenance import Part

_MOST_COVARIATES = 6
_PATIENTS_TO_TRY_ON = 5000
_LEAST_SHARE_KNOWN = 0.7
_SIGNS = {"above": ">", "at_least": "≥", "below": "<", "at_most": "≤"}


class Recipe(Part):
    """One file of `catalog/recipes`: how a paper built its model, for the page to start from."""

    example: str
    """The patients to build on."""
    method: str | None = None
    """The id of the route that these patients show best."""
    test_on: str | None = None
    """An example of other patients, for the third step."""
    odds_ratios: str | None = None
    """A model that is a sum of odds ratios, with one input a term. They fill the form for its disease."""


class OddsRatio(NamedTuple):
    """A row of a paper's table, as it would be typed."""

    column: str
    finding: str | list[Any]
    """A cut such as "> 2", or levels."""
    ratio: str


def recipes() -> list[Recipe]:
    """The catalog's recipes."""
    found = []
    for id, path in entries("recipes").items():
        try:
            found.append(Recipe(**read_entry("recipes", id)))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"In the recipe {path.name}, {problem['loc'][0]}: {problem['msg']}.") from None
    return found


def example_for(method: str) -> str | None:
    """The id of the example that shows a route best."""
    return next((recipe.example for recipe in recipes() if recipe.method == method), None)


def set_aside(cohort: Cohort) -> list[str]:
    """The findings for which one of the disease's models gives no curve."""
    findings: list[str] = []
    for model in _disease_models(cohort):
        for group in model.spec.groups:
            if group.withholds:
                findings.extend(name for condition in group.when for name in condition)
    return [name for name in dict.fromkeys(findings) if name in cohort.inputs]


def covariates(cohort: Cohort, usable: Mapping[str, Input]) -> list[str]:
    """The disease's own inputs that can be fitted. Another column of a user's file might be an outcome."""
    if models := _disease_models(cohort):
        candidates = [*models[0].spec.inputs, *cohort.inputs]
    else:
        candidates = list(usable) if cohort.example else []
    if len(cohort.data) > _PATIENTS_TO_TRY_ON:
        cohort = cohort.take(np.linspace(0, len(cohort.data) - 1, _PATIENTS_TO_TRY_ON).astype(int))
    withheld = set_aside(cohort)
    found: list[str] = []
    for name in dict.fromkeys(candidates):
        has_room = len(found) < _MOST_COVARIATES
        if has_room and name in usable and name not in withheld and _can_be_fitted(cohort, name):
            found.append(name)
    return found


def odds_ratios(cohort: Cohort, usable: Mapping[str, Input]) -> list[OddsRatio]:
    """The published table for the cohort's disease, if there is one, without its reference levels."""
    models = (load_model(recipe.odds_ratios) for recipe in recipes() if recipe.odds_ratios)
    model = next((each for each in models if each.spec.disease == cohort.disease), None)
    rows = []
    for term in model.spec.sums["score"] if model else []:
        ((column, test),) = term.when.items()
        if term.weight != 1 and column in usable:
            rows.append(OddsRatio(column, _finding(test), f"{term.weight:g}"))
    return rows


def cohort_to_test_on(model: Model, cohort: Cohort) -> Cohort | str:
    """The user's own patients, or the id of an example for the model: a second one, if there is one."""
    if not cohort.example:
        return cohort
    disease = model.spec.disease
    if disease != cohort.disease and disease in disease_ids():
        return load_disease(disease).example or cohort
    second = (recipe.test_on for recipe in recipes() if recipe.example == cohort.example and recipe.test_on)
    return next(second, cohort)


def _disease_models(cohort: Cohort) -> list[Model]:
    return [load_model(id) for id in load_disease(cohort.disease).models] if cohort.disease else []


def _can_be_fitted(cohort: Cohort, name: str) -> bool:
    try:
        fitted = (fit_cox(cohort, [name]) if cohort.has_time else fit_logistic(cohort, [name])).fitted
    except InputError:
        return False
    return len(fitted.sample) >= _LEAST_SHARE_KNOWN * len(cohort.data) and not any(fitted.notes)


def _finding(test: Any) -> str | list[Any]:
    if not isinstance(test, Bounds):
        return test if isinstance(test, list) else [test]
    side = next(side for side in _SIGNS if getattr(test, side) is not None)
    return f"{_SIGNS[side]} {getattr(test, side):g}"
