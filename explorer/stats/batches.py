"""Cox fits and Harrell's c for many resamples at once.

With a few hundred patients, a single fit spends its time calling numpy and not in it. Here each array
has a row for each resample. A row that is at all awkward is left to `cox`, which can say why.
"""

import numpy as np

from explorer.stats.concordance import earlier_and_higher, equal_runs, tied_pairs
from explorer.stats.followup import Flags, Floats, FollowUp, Integers

_MOST_STEPS = 8


def turns(outcomes: FollowUp) -> Integers:
    """The order in which patients leave. At one time, events (even turns) come before censorings (odd)."""
    return 2 * outcomes.slot + ~outcomes.event


def cox_rows(turn: Integers, x: Floats, start: Floats) -> Floats:
    """Efron coefficients for each row, or NaN where a few Newton steps from `start` do not settle.

    `turn` is rows by patients, each row increasing. `x` is covariates by rows by patients.
    """
    rows, count = turn.shape
    x = x - x.mean(axis=2, keepdims=True)
    spread = np.maximum(np.sqrt(np.vecdot(x, x).mean(axis=1) / count), np.finfo(float).tiny)
    x /= spread[:, None, None]
    by_row, event = x.transpose(1, 0, 2), turn & 1 == 0
    first, after, share, real = _tied_events(turn, event)
    beta = np.tile(start * spread, (rows, 1))
    onwards = np.zeros((len(x) + 1, rows, count + 1))
    flat, ridge = onwards.reshape(len(onwards), -1), 1e-9 * np.eye(len(x))
    with np.errstate(all="ignore"):
        for _ in range(_MOST_STEPS):
            risk = np.exp(beta[:, None] @ by_row)[:, 0]
            np.cumsum(risk[:, ::-1], axis=1, out=onwards[0, :, -2::-1])
            np.cumsum((x * risk)[..., ::-1], axis=2, out=onwards[1:, :, -2::-1])
            sums = (1 - share) * flat.take(first, axis=1) + share * flat.take(after, axis=1)
            hazard = real / sums[0]
            means = (sums[1:] * hazard).transpose(1, 0, 2)
            joining = np.bincount(first.ravel(), ((1 - share) * hazard).ravel(), flat.shape[1])
            joining += np.bincount(after.ravel(), (share * hazard).ravel(), flat.shape[1])
            expected = risk * joining.reshape(rows, -1)[:, :-1].cumsum(axis=1)
            information = (by_row * expected[:, None]) @ by_row.mT - means @ means.mT
            information[~np.isfinite(information).all(axis=(1, 2))] = 0
            step = np.linalg.solve(information + ridge, by_row @ (event - expected)[..., None])[..., 0]
            beta += np.clip(step, -1, 1)
            settled = np.abs(step).max(axis=1) < 1e-3  # what is then left is about its square
            if settled.all():
                break
    settled &= np.linalg.eigvalsh(information)[:, 0] > 1e-4
    return np.where(settled[:, None], beta / spread, np.nan)


def _tied_events(turn: Integers, event: Flags) -> tuple[Integers, Integers, Floats, Floats]:
    """For each event: where its tied events begin and end (in rows of count + 1), and Efron's share.

    Rows with fewer events are padded; the last array is 0 there, and 1 for a real event.
    """
    rows, count = turn.shape
    events = np.count_nonzero(event, axis=1)
    real = np.arange(max(events.max(), 1)) < events[:, None]
    row = np.arange(rows)[:, None]
    position = np.argsort(~event, axis=1, kind="stable")[:, : real.shape[1]] * real + row * count
    keys = (turn + row * (turn.max() + 1)).ravel()
    first, after = (edges[position] for edges in equal_runs(keys))
    return first + row, after + row, (position - first) / (after - first), real * 1.0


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
