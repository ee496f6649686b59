"""Each risk group's mean predicted curve against its observed one, with the liver paper's check."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.validation.caveats import texts
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.development import predicted_risk
from explorer.analysis.validation.groups import group_notes, members_of
from explorer.presentation import Plotted
from explorer.scoring.model import Model
from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Floats
from explorer.stats.kaplan_meier import StepCurve, survival_curve

TOLERANCE = 0.10
"""The liver paper's limit on the gap between predicted and observed survival."""
_MOST_TIMES = 200
_PATIENTS_AT_ONCE = 10_000


class GroupCurves(NamedTuple):
    name: str
    patients: int
    observed: StepCurve
    predicted: Floats
    """The mean of the patients' predicted survival, at `times`."""


@dataclass(frozen=True, eq=False, repr=False)
class PredictedObserved(Plotted):
    times: Floats
    groups: list[GroupCurves]
    checks: pd.DataFrame
    """group, year, at_risk, predicted, observed, difference (predicted less observed), within."""
    notes: list[str]

    @property
    def within(self) -> bool | None:
        """Whether every check is within TOLERANCE. None if follow-up is too short for any."""
        return bool(self.checks["within"].all()) if len(self.checks) else None


def predicted_observed(comparison: Comparison, name: str) -> PredictedObserved:
    """Checked each year from the second, or from the curve's first anchor, while a group is followed."""
    comparison.require_time()
    prediction = comparison[name]
    model, horizon = prediction.model, comparison.outcomes.horizon
    if model is None or model.spec.curve is None:
        raise NotEstimable(f"{prediction.title} has no survival curve to set against the observed one.")
    curve, times = model.spec.curve, model.curve_times()
    predictions = [each[name] for each in comparison.completed]
    inputs = [each.inputs[comparison.included] for each in predictions]
    end = min(horizon or curve.end, *(model.scored(own).end().years for own in inputs))
    years = np.arange(max(2, math.ceil(curve.anchored_from)), math.floor(end) + 1)
    times = times[times < end]
    times = np.union1d(np.append(times[:: len(times) // _MOST_TIMES + 1], end), years)
    with_curves = [
        classes._replace(position=np.where(each.withheld, -1, classes.position))
        for each, classes in zip(predictions, comparison.classes(name), strict=True)
    ]
    groups, checks = [], []
    for group in members_of(with_curves):
        risks = [
            _mean_risk(each.model or model, patients[own], times, each.any_cause)
            for each, patients, own in zip(predictions, inputs, group.in_each, strict=True)
            if own.any()
        ]
        predicted, observed = 1 - np.mean(risks, axis=0), group.curve(comparison.outcomes, survival_curve)
        groups.append(GroupCurves(group.name, group.patients, observed, predicted))
        for year in years.tolist():
            if not math.isnan(seen := observed.at(year).value):
                at_risk = int(observed.at_risk_at(year))
                checks.append((group.name, year, at_risk, predicted[times == year][0], seen))
    table = pd.DataFrame(checks, columns=["group", "year", "at_risk", "predicted", "observed"])
    table["difference"] = table["predicted"] - table["observed"]
    table["within"] = table["difference"].abs() <= TOLERANCE
    notes = [*texts(prediction.cautions), *group_notes(comparison, name)]
    return PredictedObserved(times, groups, table, notes)


def _mean_risk(model: Model, patients: pd.DataFrame, times: Floats, any_cause: bool) -> Floats:
    if any_cause:
        scored = model.scored(patients)
        return np.array([predicted_risk(scored, time, any_cause).mean() for time in times.tolist()])
    pieces = (patients.iloc[at : at + _PATIENTS_AT_ONCE] for at in range(0, len(patients), _PATIENTS_AT_ONCE))
    return np.sum([model.risk_over_time(piece, times).sum(axis=0) for piece in pieces], axis=0) / len(
        patients
    )
