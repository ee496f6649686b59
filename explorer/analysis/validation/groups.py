"""What became of each of a model's risk groups."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.validation.caveats import texts
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.development import predicted_risk
from explorer.analysis.validation.variables import Classes
from explorer.presentation import Plotted
from explorer.scoring.model import Model
from explorer.stats.calibration import observed_risk
from explorer.stats.estimates import Estimate, NotEstimable, attempt
from explorer.stats.fit import Fit
from explorer.stats.followup import Floats
from explorer.stats.kaplan_meier import StepCurve, aalen_johansen, kaplan_meier, survival_curve
from explorer.stats.logrank import ChiSquare
from explorer.stats.regression import compare_groups

TOLERANCE = 0.10
"""The liver paper's limit on the gap between predicted and observed survival."""
_MOST_TIMES = 200
_PATIENTS_AT_ONCE = 10_000


class Group(NamedTuple):
    name: str
    patients: int
    events: int
    curve: StepCurve
    hazard_ratio: Estimate
    """Against the best group that has an event."""
    is_reference: bool = False


@dataclass(frozen=True, repr=False)
class GroupSurvival(Plotted):
    groups: list[Group]
    """Those with patients, best first."""
    horizon: float | None
    notes: list[str]
    log_rank: ChiSquare | None = None
    """Where competing events are counted, the Wald test of the Fine-Gray fit on the groups."""
    aic: float = math.nan
    bic: float = math.nan
    """Of the regression on the groups."""
    note: str = ""
    """Why there is no test."""

    def table(self) -> pd.DataFrame:
        """A row for each group. `survival` is at the horizon, or else at the group's last follow-up."""
        rows = []
        for name, patients, events, curve, ratio, is_reference in self.groups:
            end = curve.at(self.horizon or curve.end)
            survival = {"survival": end.value, "survival_low": end.low, "survival_high": end.high}
            rows.append(
                {"group": name, "patients": patients, "events": events, "median": curve.median}
                | survival
                | {"hazard_ratio": ratio.value, "low": ratio.low, "high": ratio.high, "p": ratio.p}
                | {
                    "note": " ".join(
                        filter(None, ["Reference." if is_reference else ratio.note, end.note, *self.notes])
                    )
                }
            )
        return pd.DataFrame(rows)


def survival(comparison: Comparison, classes: Classes, notes: list[str]) -> GroupSurvival:
    comparison.require_time()
    outcomes, groups = comparison.outcomes, []
    notes = [*notes, *comparison.observation.notes]
    for name, members in classes.members():
        own = outcomes.take(members)
        groups.append(Group(name, len(own), own.event_count, survival_curve(own), Estimate()))
    try:
        fit = comparison.regress(comparison.indicators(classes))
        test = compare_groups(outcomes, classes.position, fit)
    except NotEstimable as reason:
        return GroupSurvival(groups, outcomes.horizon, notes, note=str(reason))
    ratios = iter(_ratios(fit))
    baseline = classes.labels[comparison.baseline_class(classes)]
    groups = [
        group._replace(hazard_ratio=Estimate(1.0), is_reference=True)
        if group.name == baseline
        else group._replace(hazard_ratio=next(ratios))
        for group in groups
    ]
    return GroupSurvival(groups, outcomes.horizon, notes, test, fit.aic, fit.bic)


def _ratios(fit: Fit) -> list[Estimate]:
    limits = np.exp(np.minimum([fit.coefficients, fit.low, fit.high], 700)).T.tolist()
    return [
        Estimate(ratio, low, high, float(p), note)
        for (ratio, low, high), p, note in zip(limits, fit.p, fit.problems, strict=True)
    ]


def risks(comparison: Comparison, name: str) -> pd.DataFrame:
    """A row for each group: its observed and mean predicted risk, and its ratio to the reference group."""
    prediction, rows = comparison[name], []
    classes = prediction.classes
    ratios: Iterator[Estimate]
    try:
        ratios = iter(_ratios(comparison.regress(comparison.indicators(classes))))
        reference = classes.labels[comparison.baseline_class(classes)]
    except NotEstimable as reason:
        ratios, reference = repeat(Estimate(note=str(reason))), None
    for label, members in classes.members():
        own = comparison.outcomes.take(members)
        seen = attempt(partial(observed_risk, own))
        ratio = Estimate(1.0) if label == reference else next(ratios)
        rows.append(
            {"group": label, "patients": len(own), "events": own.event_count}
            | {"predicted": math.nan if prediction.risk is None else prediction.risk[members].mean()}
            | {"observed": seen.value, "observed_low": seen.low, "observed_high": seen.high}
            | {"is_reference": label == reference, "ratio": ratio.value, "low": ratio.low, "high": ratio.high}
            | {"p": ratio.p, "note": f"{seen.note} {ratio.note}".strip()}
        )
    return pd.DataFrame(rows)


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
    inputs = prediction.inputs[comparison.included]
    end = min(horizon or curve.end, model.scored(inputs).end().years)
    years = np.arange(max(2, math.ceil(curve.anchored_from)), math.floor(end) + 1)
    times = times[times < end]
    times = np.union1d(np.append(times[:: len(times) // _MOST_TIMES + 1], end), years)
    groups, checks = [], []
    for label, members in prediction.classes.members():
        members = members & ~prediction.withheld
        if not members.any():
            continue
        predicted = 1 - _mean_risk(model, inputs[members], times, prediction.any_cause)
        observed = survival_curve(comparison.outcomes.take(members))
        groups.append(GroupCurves(label, int(members.sum()), observed, predicted))
        for year in years.tolist():
            if not math.isnan(seen := observed.at(year).value):
                at_risk = int(observed.at_risk_at(year))
                checks.append((label, year, at_risk, predicted[times == year][0], seen))
    table = pd.DataFrame(checks, columns=["group", "year", "at_risk", "predicted", "observed"])
    table["difference"] = table["predicted"] - table["observed"]
    table["within"] = table["difference"].abs() <= TOLERANCE
    notes = [*texts([*prediction.cautions, *prediction.group_caveats]), *comparison.observation.notes]
    return PredictedObserved(times, groups, table, notes)


def _mean_risk(model: Model, patients: pd.DataFrame, times: Floats, any_cause: bool) -> Floats:
    if any_cause:
        scored = model.scored(patients)
        return np.array([predicted_risk(scored, time, any_cause).mean() for time in times.tolist()])
    pieces = (patients.iloc[at : at + _PATIENTS_AT_ONCE] for at in range(0, len(patients), _PATIENTS_AT_ONCE))
    return np.sum([model.risk_over_time(piece, times).sum(axis=0) for piece in pieces], axis=0) / len(
        patients
    )


class Incidence(NamedTuple):
    name: str
    patients: int
    incidence: StepCurve
    """Aalen-Johansen: the share who have the event, when some first meet a competing one."""
    one_minus_km: StepCurve
    """The share who would, if no one did."""


class Incidences(Plotted, list[Incidence]):
    """One for each group with patients, best first."""


def incidence(comparison: Comparison, classes: Classes) -> Incidences:
    found = Incidences()
    for name, members in classes.members():
        own = comparison.with_competing.take(members)
        found.append(Incidence(name, len(own), aalen_johansen(own), kaplan_meier(own).complement()))
    return found
