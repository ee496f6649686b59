"""What the table allows us to conclude, as records. `summary.py` puts them into words."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.analysis.validation.predictions import Prediction
from explorer.stats.calibration import analytic_oe
from explorer.stats.estimates import Estimate, Z, attempt, wald
from explorer.stats.multiplicity import holm
from explorer.stats.pooling import LOG, PLAIN, Scale, pool_intervals

Table = Callable[[MeasureKey], Estimate]
"""Gives one row, so that only the rows that decide a verdict need be worked out."""
Finding = Literal["can tell", "cannot tell", "equal", "no interval", "apparent", "not estimable"]

_WEIGHTS = {"oe": 4, "slope": 1}
"""How the two tests share a 5% chance of faulting a model whose risks are right. O/E has the most, since
risks that are too high or too low throughout mislead every patient."""


class PairVerdict(NamedTuple):
    """Two models, by one measure."""

    finding: Finding
    ahead: Prediction
    behind: Prediction
    values: tuple[float, float]
    """Of the model ahead, then of the one behind."""
    difference: Estimate
    """The later model's value less the reference's."""


class CalibrationVerdict(NamedTuple):
    """One model's risks, by themselves."""

    model: Prediction
    finding: Literal["faults", "no clear fault", "apparent", "not estimable"]
    faults: tuple[str, ...]
    """Of "too high", "too low", "too extreme", "too alike" and "in the wrong order"."""
    oe: Estimate
    slope: Estimate
    ici: Estimate
    hints: tuple[str, ...] = ()
    """Like `faults`, where a 95% interval excludes 1 but not by enough to allow for making two tests."""


class Verdicts(NamedTuple):
    ranking: list[PairVerdict]
    """Each model against the reference, by Harrell's c, or by the AUC for a binary outcome."""
    risks: list[CalibrationVerdict]
    """Each model by itself. Empty without a horizon."""
    calibration: list[PairVerdict]
    """Each model against the reference, by the ICI, where both have one."""


def verdicts(comparison: Comparison, table: Table) -> Verdicts:
    reference, *others = comparison.predictions
    ranking = [_pair(each, reference, comparison.observation.ranking_measure, table) for each in others]
    if comparison.outcomes.horizon is None:
        return Verdicts(ranking, [], [])
    pairs = [_pair(each, reference, "ici", table) for each in others]
    return Verdicts(
        ranking,
        [_calibration(comparison, each, table) for each in comparison.predictions],
        [pair for pair in pairs if pair.finding != "not estimable"],
    )


def _pair(model: Prediction, reference: Prediction, measure: str, table: Table) -> PairVerdict:
    difference = table(MeasureKey(model.name, reference.name, measure))
    model_is_ahead = (difference.value > 0) == (MEASURES[measure].best == "higher")
    ahead, behind = (model, reference) if model_is_ahead else (reference, model)
    first, second = (table(MeasureKey(each.name, None, measure)).value for each in (ahead, behind))
    return PairVerdict(_finding(difference), ahead, behind, (first, second), difference)


def _finding(difference: Estimate) -> Finding:
    if math.isnan(difference.value):
        return "not estimable"
    if difference.apparent:
        return "apparent"
    if abs(difference.value) < 1e-9:
        return "equal"
    if math.isnan(difference.low):
        return "no interval"
    agrees = (difference.low > 0) == (difference.value > 0)
    return "can tell" if difference.tells_apart and agrees else "cannot tell"


def _calibration(comparison: Comparison, model: Prediction, table: Table) -> CalibrationVerdict:
    oe, slope, ici = (table(MeasureKey(model.name, None, measure)) for measure in ("oe", "slope", "ici"))
    if math.isnan(oe.value):
        return CalibrationVerdict(model, "not estimable", (), oe, slope, ici)
    if oe.apparent:
        return CalibrationVerdict(model, "apparent", (), oe, slope, ici)
    analytic = _analytic_oe(comparison, model.name)
    if math.isnan(oe.low):
        oe = Estimate(oe.value, analytic.low, analytic.high)
    suspected = {"oe": _level_fault(oe), "slope": _spread_fault(slope)}
    # The test of O/E is analytic, so that the verdict does not turn on the bootstrap's seed.
    rejected = holm({"oe": _p_for_one(analytic, LOG), "slope": _p_for_one(slope, PLAIN)}, _WEIGHTS)
    faults = tuple(fault for test, fault in suspected.items() if fault and test in rejected)
    hints = tuple(fault for test, fault in suspected.items() if fault and test not in rejected)
    if not faults and not hints and math.isnan(oe.low):
        unjudged = Estimate(note="The events are too few, or too many, for an interval.")
        return CalibrationVerdict(model, "not estimable", (), unjudged, slope, ici)
    return CalibrationVerdict(model, "faults" if faults else "no clear fault", faults, oe, slope, ici, hints)


def _analytic_oe(comparison: Comparison, name: str) -> Estimate:
    def of(each: Comparison) -> Estimate:
        return attempt(lambda: analytic_oe(each.with_risks.outcomes, each.risk(name)))

    def pooled() -> Estimate:
        each = [of(one) for one in comparison.imputations]
        return pool_intervals(each, LOG) if each else of(comparison)

    return comparison.once(("analytic oe", name), pooled)


def _level_fault(oe: Estimate) -> str:
    if oe.high < 1:
        return "too high"
    return "too low" if oe.low > 1 else ""


def _spread_fault(slope: Estimate) -> str:
    if slope.high < 0:
        return "in the wrong order"
    if slope.high < 1:
        return "too extreme"
    return "too alike" if slope.low > 1 else ""


def _p_for_one(found: Estimate, scale: Scale) -> float:
    """The P for a true value of 1, from the side of the interval that faces it. NaN without an interval."""
    limit = found.high if found.value < 1 else found.low
    if min(found.value, limit) <= 0:
        scale = PLAIN
    value, limit, one = scale.forward(np.array([found.value, limit, 1])).tolist()
    return wald(value - one, abs(limit - value) / Z).p
