"""Bounds on likelihood-ratio tests that need no refit.

The Cox and logistic likelihoods are generalised self-concordant (Bach, Electron J Stat 2010;4:384):
along a step that spreads the patients' indices by r, its curvature falls by no more than exp(-r). So a
Wald statistic W sets a floor under the likelihood-ratio statistic, W * 2 (exp(-r) + r - 1) / r², where r is
at most sqrt(W) times the fit's `reach`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from explorer.stats.fit import Fit
from explorer.stats.followup import Floats


def highest_p(fit: Fit, blocks: Sequence[range]) -> Floats:
    """For each block of columns, a ceiling on the likelihood-ratio P of leaving it out."""
    if fit.problem:
        return np.ones(len(blocks))
    alone = fit.coefficients**2 / fit.inverse.diagonal()
    wald = np.array([alone[block[0]] if len(block) == 1 else fit.wald(block).statistic for block in blocks])
    spread = np.maximum(np.sqrt(wald) * fit.reach, 1e-4)
    floor = wald * 2 * (np.expm1(-spread) + spread) / spread**2
    return chdtrc([len(block) for block in blocks], floor)
