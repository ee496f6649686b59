"""Newton's method for a Cox or logistic likelihood, on a batch of fits. A batch may be of one.

With a few hundred patients a single fit spends its time calling numpy, so a bootstrap fits many resamples
in each call. Covariates are columns by fits by patients; the middle axis may be 1, for all the fits.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from explorer.stats.followup import Flags, Floats, Integers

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


class Point(NamedTuple):
    """The likelihood and its first two derivatives, a row for each fit."""

    log_likelihood: Floats
    score: Floats
    information: Floats


class Outcomes(Protocol):
    """What the solver needs to know of the patients."""

    @property
    def counts(self) -> Floats | None: ...
    @property
    def failed(self) -> Integers: ...
    def resampled(self, counts: Floats) -> Self: ...


Data = TypeVar("Data", bound=Outcomes)
Evaluate = Callable[[Data, Floats, Floats], Point]


def solve(evaluate: Evaluate[Data], data: Data, x: Floats, start: Floats, tolerance: float) -> Solution:
    """Maximise each fit's likelihood, until its next step is below `tolerance`.

    Each column of `x` spans 1. At a maximum the next step is nil, whereas a diverging column keeps
    stepping by 1 or so, however flat the likelihood has become.
    """
    beta = start.copy()
    point = _evaluate(evaluate, data, x, beta)
    inverse, invertible = _invert(point.information)
    states = _redundant(
        point.information, inverse, invertible, np.vecdot(x, x).T / x.shape[2] * len(data.failed)
    )
    dropped = states != ESTIMATED
    if dropped.any():
        beta[dropped.any(axis=1)] = 0
        point = _without(_evaluate(evaluate, data, x, beta), dropped)
        inverse, invertible = _invert(point.information)
    likelihood, step = point.log_likelihood, _times(inverse, point.score)

    stride = np.ones(len(beta))
    moving = np.abs(step).max(axis=1, initial=0) >= tolerance
    rows, own_data, own_x = np.arange(len(beta)), data, x
    for _ in range(_MOST_STEPS):
        if not moving.any():
            break
        if np.count_nonzero(moving) < len(rows) / 2:
            rows = np.flatnonzero(moving)
            own_data = data if data.counts is None else data.resampled(data.counts[rows])
            own_x = x if x.shape[1] == 1 else x[:, rows]
        tried = beta[rows] + (stride * moving)[rows, None] * step[rows]
        trial = _without(_evaluate(evaluate, own_data, own_x, tried), dropped[rows])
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


def _evaluate(evaluate: Evaluate[Data], data: Data, x: Floats, beta: Floats) -> Point:
    """A diverging fit can have no finite likelihood. Its step is then halved."""
    with np.errstate(all="ignore"):
        likelihood, score, information = evaluate(data, x, beta)
    unusable = ~(np.isfinite(likelihood) & np.isfinite(information).all(axis=(1, 2)))
    likelihood[unusable], information[unusable], score[unusable] = -np.finfo(float).max / 4, 0, 0
    return Point(likelihood, score, information)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.vecdot(matrices, vectors[:, None])


def _invert(information: Floats) -> tuple[Floats, Flags]:
    """Each inverse, and whether it is one: rounding can leave an information matrix singular."""
    regular = np.linalg.slogdet(information).sign > 0
    inverse = np.linalg.inv(np.where(regular[:, None, None], information, np.eye(information.shape[1])))
    return inverse, regular & (inverse.diagonal(axis1=1, axis2=2) > 0).all(axis=1)


def _without(point: Point, dropped: Flags) -> Point:
    """The point with no slope along the `dropped` columns, so that they never move."""
    if not dropped.any():
        return point
    crossed = dropped[:, :, None] | dropped[:, None, :]
    information = np.where(crossed, np.eye(dropped.shape[1]), point.information)
    return Point(point.log_likelihood, point.score * ~dropped, information)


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
