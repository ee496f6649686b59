"""What became of each of a model's risk groups. With imputation, every result is pooled."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.validation.caveats import MEAN_COUNTS, texts
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.variables import Classes
from explorer.presentation import Plotted
from explorer.stats.calibration import observed_risk
from explorer.stats.estimates import Estimate, NotEstimable, attempt
from explorer.stats.fit import Fit
from explorer.stats.followup import Flags, FollowUp
from explorer.stats.kaplan_meier import StepCurve, aalen_johansen, kaplan_meier, risk_curve, survival_curve
from explorer.stats.logrank import ChiSquare
from explorer.stats.pooled_curves import pool_curves
from explorer.stats.pooled_fits import pool_fits
from explorer.stats.pooling import pool_intervals, pool_tests
from explorer.stats.regression import Regression, compare_groups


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


class Members(NamedTuple):
    """Who is in one group."""

    name: str
    in_each: list[Flags]
    """In each imputation, or else just once."""

    @property
    def patients(self) -> int:
        return self.count(np.True_)

    def count(self, among: Flags | np.bool_) -> int:
        """With imputation it is the mean, rounded."""
        return round(float(np.mean([np.count_nonzero(own & among) for own in self.in_each])))

    def outcomes(self, everyone: FollowUp) -> list[FollowUp]:
        """Theirs, in each imputation that has any of them."""
        return [everyone.take(own) for own in self.in_each if own.any()]

    def curve(self, everyone: FollowUp, estimator: Callable[[FollowUp], StepCurve]) -> StepCurve:
        is_fixed = all(np.array_equal(own, self.in_each[0]) for own in self.in_each)
        if is_fixed:
            return estimator(everyone.take(self.in_each[0]))
        return pool_curves([estimator(own) for own in self.outcomes(everyone)])


def members_of(classes: Sequence[Classes]) -> list[Members]:
    """Each group that has patients, best first, from the classes in each imputation."""
    labels = classes[0].labels
    found = [Members(label, [each.position == at for each in classes]) for at, label in enumerate(labels)]
    return [group for group in found if group.patients]


def group_notes(comparison: Comparison, name: str | None) -> list[str]:
    """What a result by the model's groups must say."""
    notes = [] if name is None else texts(comparison[name].group_caveats)
    if name is not None and comparison.imputations:
        notes.append(MEAN_COUNTS)
    return [*notes, *comparison.observation.notes]


class _Contrast(NamedTuple):
    """The regression on the groups."""

    fits: list[Regression]
    """One for each imputation."""
    pooled: Fit
    reference: str
    ratios: dict[str, Estimate]


def _contrast(comparison: Comparison, classes: Sequence[Classes]) -> _Contrast:
    fits = [comparison.regress(columns) for columns in comparison.indicators(classes)]
    fit = pool_fits(fits) if len(fits) > 1 else fits[0]
    labels, baseline = classes[0].labels, comparison.baseline_class(classes)
    others = [labels[at] for at in comparison.other_classes(classes)]
    ratios = dict(zip(others, _ratios(fit), strict=True)) | {labels[baseline]: Estimate(1.0)}
    return _Contrast(fits, fit, labels[baseline], ratios)


def survival(comparison: Comparison, name: str | None) -> GroupSurvival:
    comparison.require_time()
    outcomes, classes, notes = comparison.outcomes, comparison.classes(name), group_notes(comparison, name)
    groups = [
        Group(
            own.name, own.patients, own.count(outcomes.event), own.curve(outcomes, survival_curve), Estimate()
        )
        for own in members_of(classes)
    ]
    try:
        fits, fit, reference, ratios = _contrast(comparison, classes)
        tests = [
            compare_groups(outcomes, each.position, own) for each, own in zip(classes, fits, strict=True)
        ]
    except NotEstimable as reason:
        return GroupSurvival(groups, outcomes.horizon, notes, note=str(reason))
    groups = [
        group._replace(hazard_ratio=ratios[group.name], is_reference=group.name == reference)
        for group in groups
    ]
    test = pool_tests(tests) if len(tests) > 1 else tests[0]
    return GroupSurvival(groups, outcomes.horizon, notes, test, fit.aic, fit.bic)


def _ratios(fit: Fit) -> list[Estimate]:
    limits = np.exp(np.minimum([fit.coefficients, fit.low, fit.high], 700)).T.tolist()
    return [
        Estimate(ratio, low, high, float(p), note)
        for (ratio, low, high), p, note in zip(limits, fit.p, fit.problems, strict=True)
    ]


def risks(comparison: Comparison, name: str) -> pd.DataFrame:
    """A row for each group: its observed and mean predicted risk, and its ratio to the reference group."""
    outcomes, classes, rows = comparison.outcomes, comparison.classes(name), []
    try:
        _, _, reference, ratios = _contrast(comparison, classes)
    except NotEstimable as reason:
        reference, ratios = "", dict.fromkeys(classes[0].labels, Estimate(note=str(reason)))
    for group in members_of(classes):
        seen, ratio = attempt(partial(_observed_risk, outcomes, group)), ratios[group.name]
        predicted = [
            risk[own]
            for each, own in zip(comparison.completed, group.in_each, strict=True)
            if (risk := each[name].risk) is not None
        ]
        rows.append(
            {"group": group.name, "patients": group.patients, "events": group.count(outcomes.event)}
            | {"predicted": np.concatenate(predicted).mean() if predicted else math.nan}
            | {"observed": seen.value, "observed_low": seen.low, "observed_high": seen.high}
            | {"is_reference": group.name == reference}
            | {"ratio": ratio.value, "low": ratio.low, "high": ratio.high}
            | {"p": ratio.p, "note": f"{seen.note} {ratio.note}".strip()}
        )
    return pd.DataFrame(rows)


def _observed_risk(outcomes: FollowUp, group: Members) -> Estimate:
    each = [observed_risk(own) for own in group.outcomes(outcomes)]
    if len(each) == 1:
        return each[0]
    if outcomes.has_time:
        return group.curve(outcomes, risk_curve).at(outcomes.horizon or outcomes.times[-1])
    found = pool_intervals(each)
    return Estimate(found.value, max(found.low, 0), min(found.high, 1))


class Incidence(NamedTuple):
    name: str
    patients: int
    incidence: StepCurve
    """Aalen-Johansen: the share who have the event, when some first meet a competing one."""
    one_minus_km: StepCurve
    """The share who would, if no one did."""


class Incidences(Plotted, list[Incidence]):
    """One for each group with patients, best first."""


def incidence(comparison: Comparison, name: str | None) -> Incidences:
    outcomes, found = comparison.with_competing, Incidences()
    for group in members_of(comparison.classes(name)):
        counted, censored = group.curve(outcomes, aalen_johansen), group.curve(outcomes, kaplan_meier)
        found.append(Incidence(group.name, group.patients, counted, censored.complement()))
    return found
