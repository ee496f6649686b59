"""Numbers and lists as a reader sees them. Every sentence, table and chart rounds here."""

import math
from collections.abc import Sequence

MISSING = "–"


def is_missing(value: float | None) -> bool:
    return value is None or math.isnan(value)


def whole(probability: float) -> int:
    """A probability as a whole number out of 100. Every view rounds here, so that all agree."""
    return math.floor(probability * 100 + 0.5)


def percent(probability: float | None) -> str:
    """A whole percentage that never claims a certainty that the model does not have."""
    if probability is None or math.isnan(probability):
        return MISSING
    count = whole(probability)
    if 0 < probability < 1 and count in (0, 100):
        return ">99%" if count else "<1%"
    return f"{count}%"


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def interval(estimate: float | None, low: float | None, high: float | None, digits: int = 2) -> str:
    if is_missing(estimate) or is_missing(low) or is_missing(high):
        return number(estimate, digits)
    return f"{number(estimate, digits)} ({number(low, digits)} to {number(high, digits)})"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, 3)


def years(time: float) -> str:
    return f"{time:.3g} year{'' if time == 1 else 's'}"


def shortened(label: str, most: int) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """As in "1 patient", "1,200 patients"."""
    plural = "" if count == 1 else "s"
    return f"{count:,} {noun}{plural}"
