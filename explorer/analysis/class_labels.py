"""Names for the classes between cut-offs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from explorer.scoring.inputs import Floats


def risk_labels(cuts: Sequence[float]) -> list[str]:
    """The classes of risk that these cut-offs make, lowest first: "under 20%", "20% or more"."""
    ends = number_labels(100 * np.array(cuts))
    between = [f"{low} to under {high}%" for low, high in pairwise(ends)]
    return [f"under {ends[0]}%", *between, f"{ends[-1]}% or more"]


def brief_risk_labels(cuts: Sequence[float]) -> list[str]:
    """`risk_labels` where there is little room: "<20%", a range, "≥60%"."""
    ends = number_labels(100 * np.array(cuts))
    return [f"<{ends[0]}%", *(f"{low}–{high}%" for low, high in pairwise(ends)), f"≥{ends[-1]}%"]


def number_labels(numbers: Floats) -> list[str]:
    """The numbers with the fewest significant digits, from three, that tell them apart."""
    for digits in range(3, 18):
        labels = [
            np.format_float_positional(number, max(digits, _whole_digits(number)), fractional=False, trim="-")
            for number in numbers
        ]
        if len(set(labels)) == len(set(numbers)):
            break
    return labels


def _whole_digits(number: float) -> int:
    return len(f"{abs(number):.0f}")
