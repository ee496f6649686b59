"""Bounds on likelihood-ratio tests that need no refit.

The Cox likelihood is generalised self-concordant (Bach, Electron J Stat 2010;4:384): along a step that
spreads the patients' indices by r, its curvature falls by no more than exp(-r). So a Wald statistic W
sets a floor under the likelihood-ratio statistic, W * 2 (exp(-r) + r - 1) / r², where r is at most
2 sqrt(W) times the largest standard error of any patient's centred index.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from explorer.stats.cox import CoxFit
from explorer.stats.followup import Floats


def highest_p(fit: CoxFit, blocks: Sequence[range]) -> Floats:
    """For each block of columns, a ceiling on the likelihood-ratio P of leaving it out."""
    if fit.problem:
        return np.ones(len(blocks))
    alone = fit.coefficients**2 / fit.inverse.diagonal()
    wald = np.array([alone[block[0]] if len(block) == 1 else _wald(fit, block) for block in blocks])
    leverage = np.vecdot(fit.centred, fit.inverse @ fit.centred, axis=0).max()
    spread = np.maximum(2 * np.sqrt(wald * leverage), 1e-4)
    floor = wald * 2 * (np.expm1(-spread) + spread) / spread**2
    return chdtrc([len(block) for block in blocks], floor)


def _wald(fit: CoxFit, block: range) -> float:
    own = slice(block.start, block.stop)
    return float(fit.coefficients[own] @ np.linalg.solve(fit.inverse[own, own], fit.coefficients[own]))
