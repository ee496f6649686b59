"""Units of time, and how closely two columns of times can be expected to agree."""

import numpy as np

from explorer.cohorts.recognition.profiles import Profile
from explorer.cohorts.values import words
from explorer.cohorts.values.questions import Question
from explorer.scoring.inputs import Floats

_DAYS_A_YEAR = words.TIME_UNITS["years"]
A_YEAR = {"days": _DAYS_A_YEAR, "weeks": _DAYS_A_YEAR / 7, "months": 12, "years": 1}
ROUNDING_YEARS = {"days": 0.005, "weeks": 0.02, "months": 0.09, "years": 1.0}
"""How far a whole number in each unit may be from the time worked out from dates."""
DRIFT = 0.015
"""A month of 30 days is this much too short."""


def rounding(years: Floats, unit: str) -> float:
    """By how many years these times may be out, for having been written in this unit."""
    is_fractional = unit == "years" and bool((years % 1 > 0).any())
    return ROUNDING_YEARS["months" if is_fractional else unit]


def restates(coarse: Profile, fine: Profile) -> bool:
    """Whether a column holds another's times again, in a longer unit."""
    coarse_unit, fine_unit = coarse.header.unit, fine.header.unit
    if coarse_unit not in A_YEAR or fine_unit not in A_YEAR or A_YEAR[coarse_unit] >= A_YEAR[fine_unit]:
        return False
    try:
        rough, exact = coarse.numbers.values / A_YEAR[coarse_unit], fine.numbers.values / A_YEAR[fine_unit]
    except Question:
        return False
    return bool(np.allclose(rough, exact, rtol=DRIFT, atol=rounding(rough, coarse_unit), equal_nan=True))
