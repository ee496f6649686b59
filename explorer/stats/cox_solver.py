"""Newton's method for the Cox partial likelihood, on a batch of fits. A batch may be of one.

With a few hundred patients a single fit spends its time calling numpy, so a bootstrap fits many resamples
in each call. Covariates are columns by fits by patients; the middle axis may be 1, for all the fits.
"""

from typing import NamedTuple

import numpy as np

from explorer.stats.followup import Flags, Floats, Integers
from explorer.stats.risk_sets import RiskSets

ESTIMATED, IS_CONSTANT, IS_COLLINEAR, IS_SEPARATED = range(4)

_MOST_STEPS = 60
_SHORTEST_STRIDE = 2.0**-12
_NO_INFORMATION = 1e-10


class Solution(NamedTuple):
    """A row for each fit."""

    beta: Floats
    log_likelihood: Floats
    inverse: Floats
    """The inverse information."""
    next_step: Floats
    states: Integers
    """For each column, ESTIMATED or why not."""


class _Point(NamedTuple):
    log_likelihood: Floats
    score: Floats
    information: Floats


def solve(sets: RiskSets, x: Floats, start: Floats, tolerance: float) -> Solution:
    """Maximise each fit's likelihood, until its next step is below `tolerance`.

    Each column of `x` spans 1. At a maximum the next step is nil, whereas a diverging column keeps
    stepping by 1 or so, however flat the likelihood has become.
    """
    beta = start.copy()
    point = _evaluate(sets, x, beta)
    inverse, invertible = _invert(point.information)
    states = _redundant(
        point.information, inverse, invertible, np.vecdot(x, x).T / x.shape[2] * len(sets.failed)
    )
    dropped = states != ESTIMATED
    if dropped.any():
        beta[dropped.any(axis=1)] = 0
        point = _without(_evaluate(sets, x, beta), dropped)
        inverse, invertible = _invert(point.information)
    likelihood, step = point.log_likelihood, _times(inverse, point.score)

    stride = np.ones(len(beta))
    moving = np.abs(step).max(axis=1, initial=0) >= tolerance
    rows, own_sets, own_x = np.arange(len(beta)), sets, x
    for _ in range(_MOST_STEPS):
        if not moving.any():
            break
        if np.count_nonzero(moving) < len(rows) / 2:
            rows = np.flatnonzero(moving)
            own_sets = sets if sets.counts is None else sets.resampled(sets.counts[rows])
            own_x = x if x.shape[1] == 1 else x[:, rows]
        tried = beta[rows] + (stride * moving)[rows, None] * step[rows]
        trial = _without(_evaluate(own_sets, own_x, tried), dropped[rows])
        trial_inverse, invertible = _invert(trial.information)
        gain, noise = trial.log_likelihood - likelihood[rows], 1e-10 * (1 + np.abs(likelihood[rows]))
        better = (gain >= -noise) & invertible & moving[rows]

        taken = rows[better]
        beta[taken], likelihood[taken] = tried[better], trial.log_likelihood[better]
        inverse[taken], step[taken] = trial_inverse[better], _times(trial_inverse, trial.score)[better]
        stride[rows] = np.where(better, 1, stride[rows] / 2)
        moving[rows[better & (gain < noise)]] = False
        moving &= (np.abs(step).max(axis=1) >= tolerance) & (stride >= _SHORTEST_STRIDE)

    states[np.abs(step) > max(tolerance, 1e-3)] = IS_SEPARATED
    inverse[dropped[:, :, None] | dropped[:, None, :]] = 0
    return Solution(beta, likelihood, inverse, step, states)


def linear_predictor(x: Floats, beta: Floats) -> Floats:
    """Fits by patients."""
    return beta @ x[:, 0] if x.shape[1] == 1 else np.einsum("fc,cfp->fp", beta, x)


def _evaluate(sets: RiskSets, x: Floats, beta: Floats) -> _Point:
    index = linear_predictor(x, beta)
    index -= index.max(axis=1, keepdims=True)
    # A diverging fit can empty a risk set. The likelihood is then not finite, and the step is halved.
    with np.errstate(all="ignore"):
        risk = np.exp(index)
        events: Floats | Flags = sets.event
        if sets.counts is not None:
            risk, events = risk * sets.counts, events * sets.counts
        hazard, means = sets.shares(x, risk)
        expected = risk * sets.exposure(hazard)
        by_fit, means = x.transpose(1, 0, 2), means.transpose(1, 0, 2)
        information = (by_fit * expected[:, None]) @ by_fit.mT - means @ means.mT
        likelihood = np.vecdot(index, events) + np.log(hazard + (1 - sets.real)).sum(axis=1)
        score = np.vecdot(by_fit, (events - expected)[:, None])
    unusable = ~(np.isfinite(likelihood) & np.isfinite(information).all(axis=(1, 2)))
    likelihood[unusable], information[unusable], score[unusable] = -np.finfo(float).max / 4, 0, 0
    return _Point(likelihood, score, information)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.vecdot(matrices, vectors[:, None])


def _invert(information: Floats) -> tuple[Floats, Flags]:
    """Each inverse, and whether it is one: rounding can leave an information matrix singular."""
    regular = np.linalg.slogdet(information).sign > 0
    inverse = np.linalg.inv(np.where(regular[:, None, None], information, np.eye(information.shape[1])))
    return inverse, regular & (inverse.diagonal(axis1=1, axis2=2) > 0).all(axis=1)


def _without(point: _Point, dropped: Flags) -> _Point:
    """The point with no slope along the `dropped` columns, so that they never move."""
    if not dropped.any():
        return point
    crossed = dropped[:, :, None] | dropped[:, None, :]
    information = np.where(crossed, np.eye(dropped.shape[1]), point.information)
    return _Point(point.log_likelihood, point.score * ~dropped, information)


def _redundant(information: Floats, inverse: Floats, invertible: Flags, sizes: Floats) -> Integers:
    """Name the columns that have no information of their own, given those before them."""
    own = information.diagonal(axis1=1, axis2=2)
    states = np.where(own <= _NO_INFORMATION * sizes, IS_CONSTANT, ESTIMATED)
    inflated = own * inverse.diagonal(axis1=1, axis2=2) > 0.01 / _NO_INFORMATION
    for fit in np.flatnonzero(~invertible | inflated.any(axis=1)):
        left = information[fit].copy()
        for column in np.flatnonzero(states[fit] == ESTIMATED):
            if left[column, column] <= _NO_INFORMATION * own[fit, column]:
                states[fit, column] = IS_COLLINEAR
            else:
                left -= np.outer(left[column], left[column]) / left[column, column]
    return states
