"""A model's calibration curve, corrected for optimism by the bootstrap, as `rms::calibrate`.

The smoother is validation's: a regression on a three-knot spline of the predicted risk.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from explorer.analysis.building import optimism
from explorer.analysis.building.anchor_times import curve_end
from explorer.analysis.building.optimism import Predictor
from explorer.analysis.building.requirements import require_horizon
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import usual_horizon
from explorer.errors import InputError
from explorer.presentation import Plotted
from explorer.stats.bootstrap import Progress
from explorer.stats.calibration import smooth_calibration
from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Floats, FollowUp, follow_up
from explorer.stats.logistic import logistic
from explorer.stats.splines import restricted_cubic

_POINTS = 50
_ENDS = 0.02, 0.98
"""The centiles of predicted risk between which the curve is drawn."""


@dataclass(frozen=True, eq=False, repr=False)
class CorrectedCalibration(Plotted):
    """Observed against predicted risk: on the model's own patients, and as expected on new ones."""

    sample: Sample
    horizon: float | None
    curve: pd.DataFrame
    """predicted, apparent, corrected."""
    mean_error: float
    """The mean distance between a patient's predicted risk and the corrected curve."""
    resamples: int
    """Those that gave a curve."""

    def __repr__(self) -> str:
        return f"<CorrectedCalibration on {self.sample.summary}: mean error {self.mean_error:.3f}>"

    def table(self) -> pd.DataFrame:
        """predicted, apparent, corrected."""
        return self.curve


def calibrate(
    final: Predictor,
    procedure: Callable[[Sample], Predictor],
    horizon: float | None,
    resamples: int,
    seed: int,
    progress: Progress | None,
    counts_competing: bool = False,
) -> CorrectedCalibration:
    """Take from the apparent curve what a refit's curve gains on its own resample."""
    optimism.require_resamples(resamples)
    final.require_estimates()
    sample = final.sample
    outcomes, horizon = _outcomes(sample, horizon, counts_competing)
    risks = np.array([final.risk(each, horizon) for each in sample.completed])
    lowest, highest = np.quantile(risks, _ENDS)
    grid = np.unique(np.linspace(lowest, highest, _POINTS))
    apparent = pd.DataFrame([_observed_at(grid, outcomes, risk) for risk in risks]).mean().to_numpy()
    drawn = (
        (source, target, patients)
        for source, target, batches in optimism.rounds(sample, resamples, seed)
        for batch in batches
        for patients in batch
    )
    gains = []
    for done, (source, target, patients) in enumerate(drawn, start=1):
        with suppress(InputError):  # counted below
            refit = procedure(source.take(patients))
            again = refit.risk(target, horizon)
            own = again if target is source else refit.risk(source, horizon)
            own_curve = _observed_at(grid, outcomes.take(patients), own[patients])
            gains.append(own_curve - _observed_at(grid, outcomes, again))
        if progress:
            progress(done, resamples)
    corrected = (apparent - pd.DataFrame(gains, columns=grid, dtype=float).mean().to_numpy()).clip(0, 1)
    if len(gains) < resamples / 2 or np.isnan(corrected).all():
        raise NotEstimable(
            "Too many resamples gave no calibration curve. Use fewer covariates, or more patients."
        )
    reached = ~np.isnan(corrected)
    error = np.abs(np.interp(risks, grid[reached], (corrected - grid)[reached])).mean()
    curve = pd.DataFrame({"predicted": grid, "apparent": apparent, "corrected": corrected})
    return CorrectedCalibration(sample, horizon, curve, float(error), len(gains))


def _outcomes(sample: Sample, horizon: float | None, counts_competing: bool) -> tuple[FollowUp, float | None]:
    if sample.is_binary:
        if horizon is not None:
            raise InputError("This outcome has no time axis. Leave the horizon out.")
        return sample.outcomes, None
    require_horizon(horizon)
    horizon = horizon or min(usual_horizon(sample), curve_end(sample))
    return follow_up(sample.outcomes.time, sample.cause, horizon, counts_competing), horizon


def _observed_at(grid: Floats, outcomes: FollowUp, risk: Floats) -> Floats:
    """The smooth curve at each predicted risk of `grid`; NaN beyond the risks that these patients have."""
    risk = risk.clip(1e-12, 1 - 1e-12)
    observed = (
        smooth_calibration(outcomes, risk).observed if outcomes.horizon else _smooth_binary(outcomes, risk)
    )
    order = np.argsort(risk)
    return np.interp(grid, risk[order], observed[order], left=np.nan, right=np.nan)


def _smooth_binary(outcomes: FollowUp, risk: Floats) -> Floats:
    log_odds = logit(risk)
    knots = np.unique(np.quantile(log_odds, [0.1, 0.5, 0.9])).tolist()
    columns = np.c_[log_odds, restricted_cubic(log_odds, knots)] if len(knots) == 3 else log_odds[:, None]
    fit = logistic(outcomes.event, columns)
    if fit.problem:
        raise NotEstimable("The events are too few, or too neatly split by risk, to fit a smooth curve.")
    return fit.probability(columns)
