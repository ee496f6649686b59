"""What may go into a report, a model file or a link: nothing that points to one patient."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.cohorts.values import cells

MOST_LEVELS = 60
"""Text with more different values than this is taken to tell patients apart."""
SMALLEST_GROUP = 5
"""A value that fewer patients share is theirs, and not the cohort's."""


def is_identifying(column: pd.Series) -> bool:
    """Whether a column's values could point to single patients, as names, record numbers and dates do.

    The values decide, whatever the column is called, and a doubt counts as identifying. Measurements are
    not identifying, though their extremes are: see `shareable_range`. For a cohort's column use
    `Cohort.is_identifying`, which looks at all its patients, however few a restriction has left.

    Examples
    --------
    >>> is_identifying(pd.Series(["Aho", "Berg", "Cruz"])), is_identifying(pd.Series(["F", "M", "F"]))
    (True, False)
    """
    known = column.dropna()
    if known.empty or known.dtype.kind == "b":
        return False
    if known.dtype.kind in "iuf":
        return _are_record_numbers(known.to_numpy(dtype=float))
    return cells.holds_dates(known) or tells_patients_apart(known)


def tells_patients_apart(column: pd.Series) -> bool:
    """Whether a column has so many different values that one of them stands for a patient or two."""
    patients, values = int(column.count()), column.nunique()
    if values > MOST_LEVELS or values == patients:
        return True
    if values >= 10:
        return values > patients / SMALLEST_GROUP
    return values > max(2, patients / 2)


def _are_record_numbers(numbers: np.ndarray) -> bool:
    """Whole numbers that are long, or that never repeat where a measurement would."""
    if not np.isfinite(numbers).all() or (numbers % 1 != 0).any():
        return False
    distinct = len(pd.unique(numbers))
    if np.median(numbers) >= 10_000:
        return tells_patients_apart(pd.Series(numbers))
    if distinct == len(numbers):
        is_a_run = np.ptp(numbers) == distinct - 1
        return bool(distinct >= 20 or is_a_run or numbers.min() >= 1000)
    # A few patients may be entered twice. A measurement with so few possible values would repeat far more.
    is_crowded = np.ptp(numbers) <= 2 * distinct
    return bool(distinct >= max(20, 0.9 * len(numbers)) and (is_crowded or numbers.min() >= 1000))


def lone_extremes(values: ArrayLike) -> dict[float, str]:
    """The "lowest" and the "highest" value, where too few patients share it for it to be shown.

    Examples
    --------
    >>> lone_extremes([1, 1, 1, 1, 1, 2, 31])
    {31.0: 'highest'}
    """
    numbers = np.asarray(values, dtype=float)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return {}
    ends = {float(numbers.min()): "lowest", float(numbers.max()): "highest"}
    return {end: name for end, name in ends.items() if end != 0 and (numbers == end).sum() < SMALLEST_GROUP}


def shareable_range(values: ArrayLike) -> tuple[float, float]:
    """Round limits that hold every value, and are no single patient's lowest or highest.

    An end stays at the extreme itself only if that is zero, or a round number that several patients share.

    Examples
    --------
    >>> shareable_range([23, 41, 58, 90])
    (20.0, 100.0)
    """
    numbers = np.asarray(values, dtype=float)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return math.nan, math.nan
    step = _round_step(float(np.ptp(numbers)) or abs(float(numbers[0])) or 1.0)
    return 0.0 - _round_above(-numbers, step), _round_above(numbers, step)


def _round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, such that the span takes about four to ten steps."""
    power = 10.0 ** math.floor(math.log10(span / 10))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= span / 10 * (1 - 1e-9))


def _round_above(numbers: np.ndarray, step: float) -> float:
    highest = float(numbers.max())
    steps = math.ceil(round(highest / step, 9))
    is_revealed = math.isclose(steps * step, highest) and (numbers == highest).sum() < SMALLEST_GROUP
    if is_revealed and highest != 0:
        steps += 1
    return float(f"{steps * step:.12g}")
