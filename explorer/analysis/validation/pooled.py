"""Validation's results on each imputation, made one by Rubin's rules (Marshall et al., BMC Med Res
Methodol 2009;9:57)."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.stats.estimates import Estimate
from explorer.stats.logrank import ChiSquare
from explorer.stats.pooling import LOGIT, PLAIN, pool_intervals, pool_tests

FEWEST_RESAMPLES = 200
"""For one imputation. Fewer would give percentile intervals that are too short."""
_LIMITS = ["observed", "low", "high"]


def resamples_each(resamples: int, imputations: int) -> int:
    """The resamples are shared among the imputations, as far as that leaves each enough."""
    return min(resamples, max(math.ceil(resamples / imputations), FEWEST_RESAMPLES))


def estimate(row: MeasureKey, each: Sequence[Estimate]) -> Estimate:
    """A measure is pooled on its own scale, and a difference as it stands."""
    if failed := [one for one in each if math.isnan(one.value)]:
        where = "" if len(failed) == len(each) else f"In {len(failed)} of {len(each)} imputations: "
        return replace(failed[0], note=where + failed[0].note)
    if len({(one.value, one.low, one.high) for one in each}) == 1:
        return each[0]
    measure, is_own = MEASURES[row.measure], row.against is None
    found = pool_intervals(each, measure.pooled_on if is_own else PLAIN)
    if is_own and measure.interval != "none" and not math.isnan(found.low):
        lowest, highest = measure.limits
        found = replace(found, low=max(found.low, lowest), high=min(found.high, highest))
    return replace(found, note=each[0].note, apparent=any(one.apparent for one in each))


def test(each: Sequence[ChiSquare | None]) -> ChiSquare | None:
    found = [one for one in each if one]
    return pool_tests(found) if len(found) == len(each) else None


def groups(each: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Calibration groups that match by rank. Their counts are means, rounded."""
    means = pd.concat(each).groupby(level=0)[["patients", "events", "predicted"]].mean()
    pooled = means.round({"patients": 0, "events": 0}).astype({"patients": int, "events": int})
    pooled[_LIMITS] = _observed(np.array([one[_LIMITS] for one in each]))
    notes = zip(*(one["note"] for one in each), strict=True)
    return pooled.assign(note=[next(filter(None, own), "") for own in notes])


def smooth(each: Sequence[pd.DataFrame | None]) -> pd.DataFrame | None:
    """Smooth calibration curves, over the predicted risks that they all reach."""
    curves = [one for one in each if one is not None]
    if len(curves) < len(each):
        return None
    lowest, highest = (
        max(one["predicted"].min() for one in curves),
        min(one["predicted"].max() for one in curves),
    )
    if lowest > highest:
        return None
    grid = np.unique(np.linspace(lowest, highest, len(curves[0])))
    at_grid = [[np.interp(grid, one["predicted"], one[name]) for name in _LIMITS] for one in curves]
    return pd.DataFrame(np.c_[grid, _observed(np.array(at_grid).mT)], columns=["predicted", *_LIMITS])


def _observed(risks: np.ndarray) -> np.ndarray:
    """From imputations by points by (risk, low, high), to points by the same."""
    pooled = (pool_intervals([Estimate(*one) for one in point], LOGIT) for point in risks.swapaxes(0, 1))
    return np.clip([(one.value, one.low, one.high) for one in pooled], 0, 1)
