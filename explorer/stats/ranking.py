"""Scores as ranks, sorted once for all the measures of discrimination."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.followup import Floats, Integers


class Ranking(NamedTuple):
    values: Floats
    """The distinct scores, increasing. Higher is worse."""
    rank: Integers
    """Each patient's position in `values`."""


def ranking(score: ArrayLike) -> Ranking:
    return Ranking(*np.unique(np.asarray(score, float), return_inverse=True))
