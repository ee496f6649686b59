"""What the table allows us to conclude, as records. `summary.py` puts them into words."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.analysis.validation.predictions import Prediction
from explorer.stats.calibration import observed_risk
from explorer.stats.estimates import Estimate

Table = Callable[[MeasureKey], Estimate]
"""Gives one row, so that only the rows that decide a verdict need be worked out."""
Finding = Literal["can tell", "cannot tell", "equal", "no interval", "apparent", "not estimable"]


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
    if math.isnan(oe.low):
        # Without the bootstrap, the observed risk's own interval serves. It is a little wider.
        observed, expected = observed_risk(comparison.with_risks.outcomes), comparison.risk(model.name).mean()
        if comparison.imputations:
            expected = np.mean([each.risk(model.name).mean() for each in comparison.imputations])
        oe = Estimate(oe.value, float(observed.low / expected), float(observed.high / expected))
    faults = []
    if oe.high < 1:
        faults.append("too high")
    elif oe.low > 1:
        faults.append("too low")
    if slope.high < 0:
        faults.append("in the wrong order")
    elif slope.high < 1:
        faults.append("too extreme")
    elif slope.low > 1:
        faults.append("too alike")
    if not faults and math.isnan(oe.low):
        unjudged = Estimate(note="The events are too few, or too many, for an interval.")
        return CalibrationVerdict(model, "not estimable", (), unjudged, slope, ici)
    return CalibrationVerdict(model, "faults" if faults else "no clear fault", tuple(faults), oe, slope, ici)
