"""Checks of a Cox model: that hazards are proportional, and that a number has the form it was given."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.effects import Effect, effect_of, wording
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.places import round_cut
from explorer.analysis.building.sample import Sample
from explorer.cohorts.privacy import SMALLEST_GROUP
from explorer.errors import InputError
from explorer.presentation import Plotted
from explorer.scoring.conditions import holds
from explorer.stats.calibration import equal_groups
from explorer.stats.estimates import NotEstimable, Z
from explorer.stats.followup import Floats
from explorer.stats.kaplan_meier import StepCurve, kaplan_meier
from explorer.stats.logrank import ChiSquare
from explorer.stats.pooling import mean_counts, pool, pool_tests, typical_values
from explorer.stats.proportional import proportional_hazards

TOGETHER = "all together"


def proportional_hazards_table(fitted: Fitted) -> pd.DataFrame:
    names = [effect.name for effect in fitted.effects] + [TOGETHER]
    try:
        blocks = [*fitted.blocks, range(len(fitted.terms))]
        found = [proportional_hazards(each.cox, blocks) for each in fitted.completed]
        tests = [*map(pool_tests, zip(*found, strict=True))] if fitted.sample.imputed else found[0]
        rows = [(name, test.statistic, test.df, test.p, "") for name, test in zip(names, tests, strict=True)]
    except NotEstimable as reason:
        rows = [(name, math.nan, 0, math.nan, str(reason)) for name in names]
    return pd.DataFrame(rows, columns=["covariate", "statistic", "df", "p", "note"])


def curves_by_level(sample: Sample, effect: Effect) -> dict[str, StepCurve]:
    """Of the patients whose value was recorded."""
    if sample.imputed and effect.name in sample.imputed.gaps:
        sample = sample.take(~sample.imputed.gaps[effect.name])
    if effect.reference is None:
        x = sample.codes[effect.name]
        group = equal_groups(x, 3)
        cuts = [round_cut(x, x[group == at].max()) for at in range(max(group.max(), 1))]
        effect = effect_of(Covariate(effect.name, "threshold", cuts=cuts), sample)
    assert effect.reference
    levels = [effect.reference, *(term.when for term in effect.terms)]
    members = {wording(level, sample.inputs): holds(level, sample.codes, sample.inputs) for level in levels}
    return {label: kaplan_meier(sample.outcomes.take(who)) for label, who in members.items() if who.any()}


@dataclass(frozen=True, eq=False, repr=False)
class Linearity(Plotted):
    """A number's deciles, each with a ratio of its own, against the form that it was given."""

    deciles: pd.DataFrame
    """median, patients, events, and the log ratio against their average, adjusted for the
    other covariates: coefficient, low and high from the deciles, and `fitted` from the model's form."""
    p: float
    """The likelihood-ratio test of what the deciles add to the form. A small P says the form is wrong."""


def linearity(fitted: Fitted, effect: Effect) -> Linearity:
    """Tied values stay together, so there may be fewer than ten deciles."""
    sample = fitted.sample
    if sample.inputs[effect.name].kind != "number":
        raise InputError(f"{effect.name} does not hold numbers, so it has no form to check.")
    fitted.require_estimates()
    values = sample.in_each_imputation(effect.name)
    x = typical_values(values)
    decile = equal_groups(x, min(10, max(len(x) // SMALLEST_GROUP, 2)))
    edges = np.array([x[decile == at].max() for at in range(decile.max())])
    deciles_in_each, count = np.searchsorted(edges, values), len(edges) + 1
    patients = mean_counts([np.bincount(own, minlength=count) for own in deciles_in_each])
    events = mean_counts([np.bincount(own, sample.outcomes.event, count) for own in deciles_in_each])
    found = [_decile_fit(each, effect, edges, int(events.argmax())) for each in fitted.completed]
    coefficients, covariance, shape, added = found[0]
    if sample.imputed:
        pooled = pool([each.coefficients for each in found], [each.covariance for each in found])
        coefficients, covariance = pooled.estimates, pooled.covariance
        shape = np.nanmean([each.shape for each in found], axis=0)
        added = pool_tests([each.added for each in found])

    # Against one decile, that decile's own chance error would shift every dot away from the line.
    estimated = np.insert(np.isfinite(coefficients), events.argmax(), True)
    weights = estimated * events / (estimated @ events)
    contrast = np.delete(np.eye(len(patients)) - weights, events.argmax(), axis=1)
    centred = np.where(estimated, contrast @ np.nan_to_num(coefficients), np.nan)
    margin = Z * np.sqrt(np.diag(contrast @ np.nan_to_num(covariance) @ contrast.T))
    deciles = {
        "median": [np.median(x[decile == at]) for at in range(len(patients))],
        "patients": patients,
        "events": events,
        "coefficient": centred,
        "low": centred - margin,
        "high": centred + margin,
        "fitted": shape - weights @ shape,
    }
    return Linearity(pd.DataFrame(deciles), added.p if added.df else math.nan)


class _DecileFit(NamedTuple):
    coefficients: Floats
    """Of each decile but the reference."""
    covariance: Floats
    shape: Floats
    """Each decile's mean log ratio by the model's own form."""
    added: ChiSquare


def _decile_fit(fitted: Fitted, effect: Effect, edges: Floats, reference: int) -> _DecileFit:
    """`edges` are the highest values of all deciles but the last."""
    sample, count = fitted.sample, len(edges)
    members = np.searchsorted(edges, sample.codes[effect.name])[:, None] == np.arange(count + 1)
    marks = np.delete(members, reference, axis=1)
    design, own = fitted.design, fitted.blocks[list(fitted.effects).index(effect)]
    coefficients, subdistribution = fitted.fit.coefficients, fitted.subdistribution
    with np.errstate(invalid="ignore"):
        shape = design[:, own] @ coefficients[own] @ members / members.sum(axis=0)
    # Both fits start from the model's own, which saves steps.
    start = np.r_[np.delete(shape - shape[reference], reference), np.delete(coefficients, own)]
    free = sample.fit(np.c_[marks, np.delete(design, own, axis=1)], subdistribution, start)
    start = np.r_[coefficients, np.zeros(count)]
    added = sample.fit(np.c_[design, marks], subdistribution, start).against(fitted.fit)
    return _DecileFit(free.coefficients[:count], free.covariance[:count, :count], shape, added)
