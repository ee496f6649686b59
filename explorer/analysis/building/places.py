"""Where the data put a cut-point, a cap or knots: at numbers that are no single patient's extreme."""

import math
from collections.abc import Sequence

import numpy as np

from explorer.errors import InputError
from explorer.scoring.inputs import Floats
from explorer.stats.cut_points import SMALLEST_SIDE, CutSearch, search_cuts

OUTER_KNOTS = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
"""By the number of knots, the centile of the first. The rest are evenly spaced, as in R's `rms::rcs`."""


def searched_cut(scores: Floats, x: Floats) -> tuple[CutSearch, float]:
    """The search for the best cut-point, and that cut as a number that can be shared.

    If `x` has a row for each imputation, they are searched together.
    """
    smallest = max(SMALLEST_SIDE, _inner_rank(scores) / len(scores))
    search = search_cuts(np.broadcast_to(scores, x.shape).ravel(), x.ravel(), smallest)
    return search, round_cut(x.ravel(), search.cut)


def round_cut(x: Floats, cut: float) -> float:
    """A round number that divides `x` as "above `cut`" does, so that it is seldom one patient's value."""
    if cut >= x.max():
        return float(cut)
    following = x[x > cut].min()
    coarsest = 1 - math.floor(math.log10(np.ptp(x)))
    for digits in range(coarsest, coarsest + 12):
        rounded = round(math.ceil(round(cut * 10.0**digits, 6)) / 10.0**digits, digits)
        if cut <= rounded < following:
            return float(rounded)
    return float(cut)


def _inner_rank(x: Floats) -> int:
    """How many patients from either end a value must be, to be nobody's extreme."""
    return min(3, (len(x) + 1) // 2)


def inner_centiles(x: Floats, shares: Sequence[float], digits: int) -> list[float]:
    """In a small cohort they are held back from the last patients at either end."""
    ordered, rank = np.sort(x), _inner_rank(x)
    centiles = np.quantile(ordered, shares).clip(ordered[rank - 1], ordered[-rank])
    return [float(f"{value:.{digits}g}") for value in centiles]


def default_knots(name: str, x: Floats, count: int, digits: int) -> list[float]:
    """Where many share the lowest value, as with no positive nodes, the rest place the upper knots."""
    shares = np.linspace(OUTER_KNOTS[count], 1 - OUTER_KNOTS[count], count).tolist()
    knots = inner_centiles(x, shares, digits)
    if len(set(knots)) < count and x.max() > knots[0]:
        knots = [knots[0], *inner_centiles(x[x > knots[0]], shares[1:], digits)]
    if len(set(knots)) < count or len(np.unique(x)) < count:
        remedy = "Make it linear or a category" if count == 3 else "Use fewer"
        raise InputError(f"{name} has too few different values for a spline with {count} knots. {remedy}.")
    return knots
