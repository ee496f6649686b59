"""Numbers that probably stand for "unknown": a spike or a run of codes at or beyond the edge of the rest."""

import numpy as np

from explorer.scoring.inputs import Floats

_HIGH = np.array(
    [
        9,
        77,
        88,
        *range(95, 100),
        99.9,
        99.99,
        777,
        888,
        *range(988, 1000),
        999.9,
        999.99,
        7777,
        8888,
        *range(9990, 10_000),
        99_999,
        999_999,
    ]
)
_LOW = np.array([1, 7, 8, 9, *_HIGH[1:]])
"""The negative codes, without their sign."""
_NEIGHBOURS = 5


def suspected_codes(values: Floats) -> list[float]:
    """The values that look like codes, in order. A real 99 among 96, 97 and 98 is not one."""
    found = []
    if np.fmax.reduce(values, initial=0) in _HIGH:
        found += _beyond_the_rest(values, _HIGH)
    if -np.fmin.reduce(values, initial=0) in _LOW:
        others = values[~np.isin(values, found)]
        found += [-code for code in _beyond_the_rest(-others, _LOW)]
    return sorted(found)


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
    is_spike = counts[at] >= 4 * counts[max(at - _NEIGHBOURS, 0) : at].max()
    return bool(has_gap or is_spike)
