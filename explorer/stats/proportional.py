"""The score test of proportional hazards, as R's `cox.zph` with its default Kaplan-Meier time scale."""

from collections.abc import Sequence

import numpy as np

from explorer.stats.cox import CoxFit
from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Floats, follow_up
from explorer.stats.logrank import ChiSquare


def proportional_hazards(fit: CoxFit, blocks: Sequence[Sequence[int]]) -> list[ChiSquare]:
    """For each block of columns, whether their coefficients drift with time."""
    if fit.problem:
        raise NotEstimable("The test needs an estimate for every term.")
    sets, risk = fit.sets, fit.risk
    x = fit.centred / np.ptp(fit.centred, axis=1, keepdims=True)
    outcomes = follow_up(sets.time, sets.event)
    clock = -np.r_[1, outcomes.survival[:-1]][outcomes.slot[sets.failed]]
    clock -= clock.mean()
    hazard, means = sets.shares(x, risk)

    def information(weight: Floats) -> Floats:
        return (x * risk * sets.exposure(hazard * weight)) @ x.T - (means * weight) @ means.T

    score = (x[:, sets.failed] - means) @ clock
    plain, mixed = information(np.ones_like(clock)), information(clock)
    variance = information(clock**2) - mixed @ np.linalg.solve(plain, mixed)
    tests = []
    for block in map(list, blocks):
        own = variance[np.ix_(block, block)]
        if np.linalg.eigvalsh(own)[0] <= 1e-10 * np.diag(plain)[block].min():
            raise NotEstimable("The events fall at too few different times to show a trend.")
        tests.append(ChiSquare(float(score[block] @ np.linalg.solve(own, score[block])), len(block)))
    return tests
