"""Two models' classes on a disease's simulated cohort, and one patient's place among them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from explorer.analysis.class_labels import risk_labels
from explorer.cohorts.examples.catalog import Example, examples
from explorer.cohorts.examples.simulate import simulate
from explorer.errors import InputError
from explorer.scoring.diseases import Disease
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model, Patient
from explorer.stats.crosstab import Crosstab, crosstab, risk_classes


@dataclass(frozen=True)
class ExampleTable:
    example: Example
    drawn_from: str
    """The id of the model that gave the simulated patients their outcomes."""
    counts: Crosstab
    rows: list[str]
    columns: list[str]
    horizon: float
    left_out: int
    cell: tuple[int, int] | None
    """The patient's, unless a model leaves their class open."""


_cohort = cache(simulate)


def example_table(
    disease: Disease, first: Model, second: Model, by_risk: bool, patient: Patient
) -> ExampleTable:
    """Count the cohort by both models' groups, or by their risks at the disease's cut-offs."""
    example_id = disease.example or ""
    example = examples().get(example_id)
    if example is None or example.simulation is None:
        raise InputError(f"{disease.name} has no simulated cohort to count.")
    if by_risk and disease.cuts is None:
        raise InputError(f"{disease.name} has no cut-offs of risk. Compare by group.")
    cuts = tuple(disease.cuts.risks) if by_risk and disease.cuts else ()
    horizon = disease.cuts.horizon if disease.cuts else first.spec.horizon
    for model in (first, second):
        if by_risk and not model.spec.curve:
            raise InputError(f"{model.title} has no curve, so it gives no risk. Compare by group.")
        if not by_risk and not model.spec.groups:
            raise InputError(f"{model.title} has no groups. Compare by risk.")
    if by_risk and not first.spec.comparable_with(second.spec):
        raise InputError(
            "These models predict different things, so their risks differ in kind. Compare by group."
        )
    rows, columns = (risk_labels(cuts) if by_risk else model.spec.group_names for model in (first, second))
    cohort = _cohort(example_id)
    down, across = (_cohort_classes(model, example_id, cuts, horizon) for model in (first, second))
    placed = np.isfinite(down + across)
    outcomes = cohort["time"][placed], cohort["event"][placed]
    counts = crosstab(down[placed], across[placed], (len(rows), len(columns)), *outcomes, horizon)
    row, column = (_classes(model, patient, cuts, horizon)[0] for model in (first, second))
    cell = None if np.isnan(row + column) else (int(row), int(column))
    left_out = int((~placed).sum())
    return ExampleTable(example, example.simulation.model, counts, rows, columns, horizon, left_out, cell)


@lru_cache(maxsize=32)
def _cohort_classes(model: Model, example: str, cuts: tuple[float, ...], horizon: float) -> Floats:
    cohort = _cohort(example)
    return np.broadcast_to(_classes(model, cohort, cuts, horizon), len(cohort["time"]))


def _classes(model: Model, patients: Any, cuts: tuple[float, ...], horizon: float) -> Floats:
    if not cuts:
        return model.assess(patients).rank
    risk = model.assess(patients, horizon).risk
    return np.where(np.isnan(risk), np.nan, risk_classes(risk, cuts))
