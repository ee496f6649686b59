"""Restricted cubic splines, scaled as in R's `rms::rcs`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def restricted_cubic(x: NDArray[np.float64], knots: Sequence[float], basis: int = 1) -> NDArray[np.float64]:
    """Non-linear column number `basis`, from 1 to len(knots) - 2. It is linear beyond the outer knots."""

    def cube(knot: float) -> NDArray[np.float64]:
        past = np.maximum(x - knot, 0)
        return past * past * past

    own, before, last = knots[basis - 1], knots[-2], knots[-1]
    tail = (cube(last) * (before - own) - cube(before) * (last - own)) / (last - before)
    return (cube(own) + tail) / (last - knots[0]) ** 2
