"""Harrell's c for many resamples at once: each array has a row for each resample."""

import numpy as np

from explorer.stats.concordance import earlier_and_higher, equal_runs, tied_pairs
from explorer.stats.followup import Floats, Integers


def harrell_rows(turn: Integers, scores: Floats, weights: Floats) -> Floats:
    """c for each row of `scores` under each set of `weights` (sets by rows by patients).

    Weights count patients. `turn` is increasing. The result is NaN where no two patients can be compared.
    """
    rows, count = scores.shape
    size = rows * count
    # Ranks run on from row to row, so that no patient is ever compared with one of an earlier row.
    by_rank = np.argsort(scores, axis=1) + np.arange(rows)[:, None] * count
    rank = (np.diff(scores.ravel()[by_rank], axis=1, prepend=-np.inf) > 0).ravel().cumsum()
    by_rank = np.sort(rank * size + by_rank.ravel()) % size
    turn_by_rank = turn[by_rank % count]
    place = np.sort((by_rank // count * (turn[-1] + 1) + turn_by_rank) * size + np.arange(size)) % size
    order = by_rank[place]

    as_event = weights * (turn & 1 == 0)
    counts, events = weights.reshape(len(weights), -1), as_event.reshape(len(weights), -1)
    right = counts.take(order, axis=1) * _counts_above(place, events.take(order, axis=1))
    if rank[-1] < size:
        tied = tied_pairs(rank, turn_by_rank, events.take(by_rank, axis=1))[1]
        right += counts.take(by_rank, axis=1) * tied / 2
    earlier = (as_event.cumsum(axis=2) - as_event).take(equal_runs(turn)[0], axis=2)
    pairs = (weights * earlier).sum(axis=2)
    return right.reshape(weights.shape).sum(axis=2) / np.where(pairs > 0, pairs, np.nan)


def _counts_above(place: Integers, counts: Floats) -> Floats:
    """`earlier_and_higher` of whole numbers. Where they fit, its rows travel as the digits of one float."""
    base = int(counts.sum(axis=1).max()) + 1
    if base ** len(counts) > 2**53:
        return earlier_and_higher(place, counts)
    digits = base ** np.arange(len(counts))[:, None]
    packed = earlier_and_higher(place, (counts * digits).sum(axis=0, keepdims=True))
    return (packed.astype(np.int64) // digits % base).astype(float)
