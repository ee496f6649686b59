"""The ranges of a number as a paper's table writes them: "≤2", "2-5", ">5"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from explorer.errors import InputError

_NUMBER = r"(-?\d*\.?\d+)"
_ONE_SIDED = re.compile(rf"([<>≤≥])\s*{_NUMBER}")
_TWO_SIDED = re.compile(rf"([>≥]?)\s*{_NUMBER}\s*(?:[-–]|to)\s*([<≤]?)\s*{_NUMBER}")


class _Band(NamedTuple):
    low: float
    low_sign: str
    high: float
    high_sign: str
    """A sign is empty where the table does not say whether the end belongs to the band."""


def read_bands(variable: str, written: Sequence[str]) -> list[dict[str, float]]:
    """The bounds of each range, as a condition has them.

    An end that a range leaves open is settled by its neighbour: after "≤2", "2-5" starts above 2, and before
    "60-69", "50-59" runs to just below 60. Where two share an end, it belongs to the upper one.
    """
    bands = [_read(variable, text) for text in written]
    order = sorted(range(len(bands)), key=lambda at: bands[at].low)
    for first, second in pairwise(order):
        lower, upper = bands[first], bands[second]
        is_twice = lower.high == upper.low and (lower.high_sign, upper.low_sign) == ("≤", "≥")
        if lower.high > upper.low or is_twice:
            raise InputError(
                f"The ranges {written[first]} and {written[second]} of {variable} overlap. "
                "Give each range both its ends, such as 2–5 and > 5."
            )
        if lower.high == upper.low and lower.high_sign == "≤":
            bands[second] = upper._replace(low_sign=">")
        elif not lower.high_sign and _adjoins(lower.high, upper.low):
            bands[first] = lower._replace(high=upper.low, high_sign="≤" if upper.low_sign == ">" else "<")
    return [_bounds(band) for band in bands]


def _read(variable: str, text: str) -> _Band:
    tidy = re.sub(r"(?<=\d),(?=\d{1,2}\b)", ".", text).replace("<=", "≤").replace(">=", "≥").strip()
    if found := _ONE_SIDED.fullmatch(tidy):
        sign, cut = found[1], float(found[2])
        return _Band(cut, sign, math.inf, "") if sign in ">≥" else _Band(-math.inf, "", cut, sign)
    if (found := _TWO_SIDED.fullmatch(tidy)) and float(found[2]) < float(found[4]):
        return _Band(float(found[2]), found[1], float(found[4]), found[3])
    raise InputError(f"“{text}” is not a range of {variable}. Write it as > 2, ≤ 30 or 2–5.")


def _adjoins(high: float, low: float) -> bool:
    """Whether no value lies between, at the precision to which both are written."""
    decimals = max(len(f"{end:f}".rstrip("0").partition(".")[2]) for end in (high, low))
    return round((low - high) * 10**decimals) <= 1


def _bounds(band: _Band) -> dict[str, float]:
    lower = "above" if band.low_sign == ">" else "at_least"
    upper = "below" if band.high_sign == "<" else "at_most"
    return {side: end for side, end in ((lower, band.low), (upper, band.high)) if math.isfinite(end)}
