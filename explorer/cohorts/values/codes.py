"""Numbers that probably stand for "unknown": a spike or a run of codes at or beyond the edge of the rest."""

import numpy as np

from explorer.scoring.inputs import Floats

_ONE_DIGIT = [int(digit * length) for digit in "56789" for length in range(3, 10)]
_NINES = [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(2, 7) for decimals in (1, 2)]
_HIGH = np.array([9, 77, 88, *range(95, 100), *range(988, 1000), *range(9990, 10_000), *_NINES, *_ONE_DIGIT])
_LOW = np.array([1, 7, 8, 9, *_HIGH[1:]])
"""The negative codes, without their sign."""
_NEIGHBOURS = 5
_FEWEST_SHARING = 3
_FEWEST_OTHERS = 10
_MOST_ZEROS = 0.2
"""More zeros than this are more likely real, as the dose of those who were not treated."""


def suspected_codes(values: Floats) -> list[float]:
    """The values that look like codes, in order. A real 99 among 96, 97 and 98 is not one."""
    found = []
    if np.fmax.reduce(values, initial=0) in _HIGH:
        found += _beyond_the_rest(values, _HIGH)
    lowest = np.fmin.reduce(values, initial=1)
    if -lowest in _LOW:
        others = values[~np.isin(values, found)]
        found += [-code for code in _beyond_the_rest(-others, _LOW)]
    elif lowest <= 0 and _is_alone_at_the_bottom(values, lowest, found):
        found.append(float(lowest))
    return sorted(found)


def _is_alone_at_the_bottom(values: Floats, lowest: float, other_codes: list[float]) -> bool:
    """Whether several share the only negative number, or a 0 far below the rest, as with a BMI of 0."""
    sharing = np.count_nonzero(values == lowest)
    if lowest % 1 or sharing < _FEWEST_SHARING or (lowest == 0 and sharing > _MOST_ZEROS * len(values)):
        return False
    rest = values[(values > lowest) & ~np.isin(values, other_codes)]
    if not len(rest):
        return False
    stands_apart = rest.min() >= 0 if lowest < 0 else rest.min() > np.ptp(rest) / 2
    return bool(stands_apart and len(np.unique(rest)) >= _FEWEST_OTHERS)


def _beyond_the_rest(values: Floats, codes: Floats) -> list[float]:
    """Of the possible codes at the top of the values, those from the first that stands apart."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ordinary = np.flatnonzero(~np.isin(distinct, codes))
    if not len(ordinary):
        return []
    for at in range(max(ordinary[-1] + 1, 2), len(distinct)):
        if _stands_apart(distinct, counts, at):
            return distinct[at:].tolist()
    return []


def _stands_apart(distinct: Floats, counts: np.ndarray, at: int) -> bool:
    code, edge = distinct[at], distinct[at - 1]
    if edge <= 0 and at >= 4 and counts[at:].sum() >= 2 and (code > 1 or edge < 0 or at >= 10):
        return True  # Every other value has the opposite sign.
    # The fewer the other values, the wider the gap that chance leaves.
    has_gap = code - edge > (edge - distinct[0]) * (0.5 + 6 / counts[:at].sum())
    if code < 10:
        return bool(has_gap and counts[at:].sum() >= 2)
    nearest = max(at - _NEIGHBOURS, 0)
    times_as_common = counts[at] / counts[nearest:at].max()
    # A lesser spike will do beyond a lesser gap, as with ages that stop at 84 and then have many of 99.
    is_detached = at >= _FEWEST_OTHERS and code - edge > 2 * (edge - distinct[nearest])
    is_lesser_spike = is_detached and counts[at] >= _FEWEST_SHARING and times_as_common > 1
    return bool(has_gap or times_as_common >= 4 or is_lesser_spike)
