"""Where each route starts on a cohort, before the user has chosen anything."""

from dataclasses import replace
from typing import NamedTuple

from explorer.analysis.building.regression import fit_cox
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.loading import EXAMPLES
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.conditions import Bounds
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model

_MOST = 6
_ENOUGH_PATIENTS = 5000
_LEAST_KNOWN = 0.7
_SECOND_COHORT = {"rotterdam": "gbsg", "helsinki_simulated": "lund_simulated"}


def is_example(cohort: Cohort) -> bool:
    return cohort.source is None and cohort.name in EXAMPLES


def set_aside(cohort: Cohort) -> list[str]:
    """The findings for which one of the disease's models gives no curve."""
    specs = [load_model(id).spec for id in load_disease(cohort.disease).models] if cohort.disease else []
    named = (
        name
        for spec in specs
        for group in spec.groups
        if group.withholds
        for when in group.when
        for name in when
    )
    return [name for name in dict.fromkeys(named) if name in cohort.data and name not in cohort.unclear]


def covariates(cohort: Cohort, usable: dict[str, Input]) -> list[str]:
    """The disease's own inputs that can be fitted. Another column of a user's file might be an outcome."""
    known = list(cohort.inputs)
    if cohort.disease:
        known = [*load_model(load_disease(cohort.disease).models[0]).spec.inputs, *known]
    elif is_example(cohort):
        known = list(usable)
    if len(cohort.data) > _ENOUGH_PATIENTS:
        cohort = replace(cohort, data=cohort.data.sample(_ENOUGH_PATIENTS, random_state=0))
    aside = set_aside(cohort)
    found: list[str] = []
    for name in dict.fromkeys(known):
        if len(found) < _MOST and name in usable and name not in aside and _can_be_fitted(cohort, name):
            found.append(name)
    return found


def _can_be_fitted(cohort: Cohort, name: str) -> bool:
    try:
        fitted = fit_cox(cohort, [name]).fitted
    except InputError:
        return False
    return len(fitted.sample) >= _LEAST_KNOWN * len(cohort.data) and not any(fitted.notes)


def cohort_to_test_on(model: Model, cohort: Cohort) -> Cohort | str:
    """The user's own patients, or an example that suits the model: a second one, where there is one."""
    if not is_example(cohort):
        return cohort
    if model.spec.disease != cohort.disease and model.spec.disease in disease_ids():
        return load_disease(model.spec.disease).example
    return _SECOND_COHORT.get(cohort.name, cohort)


class TypedRatio(NamedTuple):
    name: str
    finding: str
    ratio: str


def odds_ratios(cohort: Cohort, usable: dict[str, Input]) -> list[TypedRatio]:
    """For thyroid cancer, the table behind RSS1, as it would be typed."""
    rows = []
    for term in load_model("rss1").spec.sums["score"] if cohort.disease == "thyroid" else []:
        ((name, test),) = term.when.items()
        if term.weight != 1 and name in usable:
            levels = test if isinstance(test, list) else [test]
            finding = (
                f"> {test.above:g}" if isinstance(test, Bounds) else ", ".join(map(usable[name].show, levels))
            )
            rows.append(TypedRatio(name, finding, f"{term.weight:g}"))
    return rows
