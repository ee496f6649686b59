"""What became of each of a model's risk groups."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.validation.comparison import Comparison, recorded
from explorer.analysis.validation.variables import Classes
from explorer.stats.estimates import Estimate, NotEstimable
from explorer.stats.followup import Floats, follow_up
from explorer.stats.kaplan_meier import StepCurve, aalen_johansen, kaplan_meier
from explorer.stats.logrank import ChiSquare, log_rank

TOLERANCE = 0.10
"""The liver paper's limit on the gap between predicted and observed survival."""
_MOST_TIMES = 200


class Group(NamedTuple):
    name: str
    patients: int
    events: int
    curve: StepCurve
    hazard_ratio: Estimate
    """Against the best group that has an event."""


@dataclass(frozen=True)
class GroupSurvival:
    groups: list[Group]
    """Those with patients, best first."""
    horizon: float | None
    log_rank: ChiSquare | None = None
    aic: float = math.nan
    bic: float = math.nan
    """Of the Cox fit on the groups."""
    note: str = ""
    """Why there is no test."""

    def table(self) -> pd.DataFrame:
        """A row for each group. `survival` is at the horizon, or else at the group's last follow-up."""
        rows = []
        for name, patients, events, curve, ratio in self.groups:
            end = curve.at(self.horizon if self.horizon and curve.value[-1] else curve.end)
            survival = {"survival": end.value, "survival_low": end.low, "survival_high": end.high}
            rows.append(
                {"group": name, "patients": patients, "events": events, "median": curve.median}
                | survival
                | {"hazard_ratio": ratio.value, "low": ratio.low, "high": ratio.high, "p": ratio.p}
                | {"note": f"{ratio.note} {end.note}".strip()}
            )
        return pd.DataFrame(rows)


def survival(comparison: Comparison, classes: Classes) -> GroupSurvival:
    outcomes, groups = comparison.outcomes, []
    for name, members in classes.members():
        own = outcomes.take(members)
        groups.append(Group(name, len(own), own.event_count, kaplan_meier(own), Estimate()))
    try:
        test, fit = log_rank(outcomes, classes.position), comparison.fit_classes(classes)
    except NotEstimable as reason:
        return GroupSurvival(groups, outcomes.horizon, note=str(reason))
    limits = np.exp(np.minimum([fit.coefficients, fit.low, fit.high], 700)).T.tolist()
    ratios = (
        Estimate(ratio, low, high, float(p), note)
        for (ratio, low, high), p, note in zip(limits, fit.p, fit.problems, strict=True)
    )
    baseline = classes.labels[comparison.baseline_class(classes)]
    groups = [
        group._replace(
            hazard_ratio=Estimate(1.0, note="Reference.") if group.name == baseline else next(ratios)
        )
        for group in groups
    ]
    return GroupSurvival(groups, outcomes.horizon, test, fit.aic, fit.bic)


class GroupCurves(NamedTuple):
    name: str
    patients: int
    observed: StepCurve
    predicted: Floats
    """The mean of the patients' predicted survival, at `times`."""


@dataclass(frozen=True, eq=False)
class PredictedObserved:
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
    prediction = comparison[name]
    curve = prediction.model.spec.curve if prediction.model else None
    if curve is None or prediction.survival is None or prediction.model is None:
        raise NotEstimable(f"{prediction.title} has no survival curve to set against the observed one.")
    end, times = prediction.survival_at, prediction.model.curve_times()
    years = np.arange(max(2, math.ceil(curve.anchored_from)), math.floor(end) + 1)
    times = times[times < end]
    times = np.union1d(np.append(times[:: len(times) // _MOST_TIMES + 1], end), years)
    # Hazards are proportional, so survival at any time is a power of survival at the end.
    powers = curve.hazard(times) / (curve.hazard(np.array(end)) or 1)
    groups, checks = [], []
    for label, members in prediction.classes.members():
        members = members & ~np.isnan(prediction.survival)
        if not members.any():
            continue
        values, counts = np.unique(prediction.survival[members], return_counts=True)
        predicted = np.array([np.average(values**power, weights=counts) for power in powers])
        observed = kaplan_meier(comparison.outcomes.take(members))
        groups.append(GroupCurves(label, int(members.sum()), observed, predicted))
        for year in years[(years <= observed.end) | (observed.value[-1] == 0)].tolist():
            seen = observed.at(min(year, observed.end)).value
            checks.append((label, year, int(observed.at_risk_at(year)), predicted[times == year][0], seen))
    table = pd.DataFrame(checks, columns=["group", "year", "at_risk", "predicted", "observed"])
    table["difference"] = table["predicted"] - table["observed"]
    table["within"] = table["difference"].abs() <= TOLERANCE
    return PredictedObserved(times, groups, table, list(prediction.cautions))


class Incidence(NamedTuple):
    name: str
    patients: int
    incidence: StepCurve
    """Aalen-Johansen: the share who have the event, when some first meet a competing one."""
    one_minus_km: StepCurve
    """The share who would, if no one did."""


def incidence(comparison: Comparison, classes: Classes) -> list[Incidence]:
    time, event = recorded(comparison.cohort, comparison.included)
    competing, found = follow_up(time, event == 2, comparison.outcomes.horizon).event, []
    for name, members in classes.members():
        own = comparison.outcomes.take(members)
        found.append(
            Incidence(name, len(own), aalen_johansen(own, competing[members]), kaplan_meier(own).complement())
        )
    return found
