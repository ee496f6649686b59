"""Discrimination, calibration and usefulness in the detail that charts need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import mode
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from explorer.analysis.validation import pooled
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.variables import Classes
from explorer.errors import InputError
from explorer.presentation import Plotted
from explorer.stats import calibration as stats
from explorer.stats.accuracy import net_benefit
from explorer.stats.estimates import NotEstimable, attempt, require_horizon
from explorer.stats.followup import Floats
from explorer.stats.logrank import ChiSquare
from explorer.stats.ranking import ranking
from explorer.stats.roc import Roc, binary_roc, censored_roc

Result = TypeVar("Result")


def roc(comparison: Comparison, name: str, censored: bool) -> Roc:
    """With imputation, the mean sensitivity and specificity at each threshold."""
    if comparison.imputations:
        scores = ranking([each[name].severity for each in comparison.imputations])
    else:
        scores = comparison.ranking(name)
    outcomes = comparison.outcomes
    return censored_roc(outcomes, scores) if censored else binary_roc(outcomes.event, scores)


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Plotted):
    """Predicted and observed risks by the horizon. A part that is None has its reason in `notes`."""

    groups: pd.DataFrame
    """Up to ten, of equal size: patients, events, predicted, observed, low, high, note."""
    smooth: pd.DataFrame | None
    """predicted, observed, low, high."""
    greenwood_nam_dagostino: ChiSquare | None
    hosmer_lemeshow: ChiSquare | None
    """The papers' form, which counts censored patients as survivors."""
    notes: list[str]


def calibration(comparison: Comparison, name: str) -> Calibration:
    if comparison.imputations:
        return _pooled_calibration([calibration(each, name) for each in comparison.imputations])
    risk, outcomes = comparison.risk(name), comparison.with_risks.outcomes
    notes = [*comparison.risk_notes(name), *comparison.observation.notes]
    require_horizon(outcomes)

    def part(label: str, work: Callable[..., Result], *arguments: Any) -> Result | None:
        try:
            return work(outcomes, *arguments)
        except NotEstimable as reason:
            notes.append(f"No {label}. {reason}")
            return None

    rows = []
    for _, members in Classes([""] * 10, stats.equal_groups(risk)).members():
        own = outcomes.take(members)
        seen = attempt(partial(stats.observed_risk, own))
        rows.append(
            (len(own), own.event_count, risk[members].mean(), seen.value, seen.low, seen.high, seen.note)
        )
    smooth = part("smooth curve", stats.smooth_calibration, risk)
    return Calibration(
        pd.DataFrame(rows, columns=["patients", "events", "predicted", "observed", "low", "high", "note"]),
        pd.DataFrame(smooth.curve()) if smooth else None,
        part("Greenwood-Nam-D'Agostino test", stats.greenwood_nam_dagostino, risk)
        if outcomes.has_time
        else None,
        part("Hosmer-Lemeshow test", stats.hosmer_lemeshow, risk),
        notes,
    )


def _pooled_calibration(each: list[Calibration]) -> Calibration:
    """Tied risks can give the imputations different numbers of groups. The commonest is pooled."""
    notes = list(dict.fromkeys(note for one in each for note in one.notes))
    count = mode(len(one.groups) for one in each)
    alike = [one.groups for one in each if len(one.groups) == count]
    if len(alike) < len(each):
        notes.append(f"The groups are from the {len(alike)} of {len(each)} imputations that have {count}.")
    return Calibration(
        pooled.groups(alike) if len(alike) > 1 else alike[0],
        pooled.smooth([one.smooth for one in each]),
        pooled.test([one.greenwood_nam_dagostino for one in each]),
        pooled.test([one.hosmer_lemeshow for one in each]),
        notes,
    )


@dataclass(frozen=True, eq=False, repr=False)
class DecisionCurves(Plotted):
    """Net benefit at each threshold. Treating no one has none."""

    thresholds: Floats
    treat_all: Floats
    models: dict[str, Floats]
    """For each model that predicts a risk. NaN where none of those treated was followed to the horizon."""
    notes: list[str]

    def table(self) -> pd.DataFrame:
        columns = [self.thresholds, self.treat_all, np.zeros(len(self.thresholds)), *self.models.values()]
        return pd.DataFrame(
            np.transpose(columns), columns=["threshold", "treat all", "treat none", *self.models]
        )


def decision_curves(comparison: Comparison, thresholds: Any) -> DecisionCurves:
    if comparison.imputations:
        each = [decision_curves(one, thresholds) for one in comparison.imputations]
        means = {name: np.mean([one.models[name] for one in each], axis=0) for name in each[0].models}
        return replace(each[0], models=means, treat_all=np.mean([one.treat_all for one in each], axis=0))
    thresholds = np.arange(1, 100) / 100 if thresholds is None else _checked(thresholds)
    names = [each.name for each in comparison.predictions if each.risk is not None]
    lacking = list(dict.fromkeys(each.no_risk for each in comparison.predictions if each.risk is None))
    if not names:
        raise NotEstimable(" ".join(lacking))
    outcomes = comparison.with_risks.outcomes
    models = {name: net_benefit(outcomes, comparison.risk(name), thresholds) for name in names}
    treat_all = net_benefit(outcomes, np.ones(len(outcomes)), thresholds)
    return DecisionCurves(
        thresholds,
        treat_all,
        models,
        [*comparison.risk_notes(*names), *comparison.observation.notes, *lacking],
    )


def _checked(thresholds: Any) -> Floats:
    try:
        risks = np.asarray(thresholds, dtype=float).ravel()
    except (TypeError, ValueError):
        risks = np.array([np.nan])
    if not ((risks >= 0) & (risks < 1)).all():
        raise InputError("thresholds must be risks from 0 to below 1, such as [0.1, 0.2].")
    return risks
