"""Harrell's and Uno's c, as in R's `survival::concordance`, in O(n log n).

A pair is comparable when one patient's event comes before the other's follow-up ends. An event comes
before a censoring at the same time; two events at one time are not comparable. The pair is concordant
when the earlier event has the higher score, and counts a half when the scores are equal.

A patient with a counted competing event never has the event, and so is comparable with every event,
earlier or later (Wolbers et al. 2009, 2014).
"""

from typing import NamedTuple

import numpy as np

from explorer.stats.estimates import NotEstimable, Proportion, require_events
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.ranking import Ranking


class Concordance(NamedTuple):
    harrell: Proportion
    uno: Proportion
    """Each pair is weighted by 1 / G(t-)², G being the chance of staying uncensored (Uno et al. 2011)."""


class _Pairs(NamedTuple):
    """For each patient, the weight of the comparable pairs that they are in: Harrell's row, then Uno's."""

    concordant: Floats
    comparable: Floats


def concordance(outcomes: FollowUp, scores: Ranking) -> Concordance:
    """Both forms of c, each with its influence values."""
    require_events(outcomes)
    pairs = _pairs_with_later_patients(outcomes, scores)
    if outcomes.has_competing:
        more = _pairs_with_earlier_competing(outcomes, scores)
        pairs = _Pairs(pairs.concordant + more.concordant, pairs.comparable + more.comparable)
    if not pairs.comparable.any():
        raise NotEstimable("No two patients can be compared: no one was followed beyond another's event.")
    results = []
    for concordant, comparable in zip(*pairs, strict=True):
        c = float(concordant.sum() / comparable.sum())
        total = comparable.sum() / 2  # each pair is credited to both of its patients
        results.append(Proportion(c, (concordant - c * comparable) / total))
    return Concordance(*results)


def _pairs_with_later_patients(outcomes: FollowUp, scores: Ranking) -> _Pairs:
    # In this order a patient is comparable with the events of every earlier exit.
    order = np.argsort(outcomes.exit_order * len(scores.values) + scores.rank)
    exits, rank, event = outcomes.exit_order[order], scores.rank[order], outcomes.event[order]
    count = len(order)
    weights = np.stack([np.ones(count), event, event / outcomes.uncensored[exits // 2] ** 2])

    first, last = equal_runs(exits)
    comparable = weights[1:] * (count - last) + _running(weights[1:]).take(first, axis=1)

    by_rank = np.argsort(rank * count + np.arange(count))
    place = np.empty(count, np.intp)
    place[by_rank] = np.arange(count)
    above = earlier_and_higher(place, weights)
    right_as_event, right_as_later = above[0] + place - np.arange(count), above[1:]
    if len(scores.values) < count:
        later, earlier = tied_pairs(rank[by_rank], exits[by_rank], weights[1:].take(by_rank, axis=1))
        right_as_event += later[place] / 2
        right_as_later += earlier.take(place, axis=1) / 2

    pairs = _Pairs(np.empty((2, count)), np.empty((2, count)))
    pairs.concordant[:, order] = weights[1:] * right_as_event + right_as_later
    pairs.comparable[:, order] = comparable
    return pairs


def _pairs_with_earlier_competing(outcomes: FollowUp, scores: Ranking) -> _Pairs:
    """Uno's weight of such a pair is 1 / G(t-) at each of its two times."""
    weights = np.stack([np.ones(len(outcomes)), 1 / outcomes.uncensored[outcomes.slot]])
    cases, competing = weights * outcomes.event, weights * outcomes.competing
    slot, rank = outcomes.slot, scores.rank
    as_case = _earlier_weight(slot, rank.max() - rank, competing)
    as_competing = _earlier_weight(slot.max() - slot, rank, cases)
    return _Pairs(
        cases * as_case.concordant + competing * as_competing.concordant,
        cases * as_case.comparable + competing * as_competing.comparable,
    )


def _earlier_weight(slot: Integers, rank: Integers, weights: Floats) -> _Pairs:
    """For each patient, the weight of those in earlier slots: with a higher rank (ties half), and in all."""
    order = np.lexsort((rank, slot))
    slot, rank, weights = slot[order], rank[order], weights.take(order, axis=1)
    by_rank = np.argsort(rank, kind="stable")
    place = np.argsort(by_rank)
    tied = tied_pairs(rank[by_rank], slot[by_rank], weights.take(by_rank, axis=1))[1].take(place, axis=1)
    higher = earlier_and_higher(place, weights) + tied / 2
    earlier = _running(weights).take(equal_runs(slot)[0], axis=1)
    as_given = np.argsort(order)
    return _Pairs(higher.take(as_given, axis=1), earlier.take(as_given, axis=1))


def equal_runs(ordered: Integers) -> tuple[Integers, Integers]:
    """For each element, where its run of equal values starts, and where the next one does."""
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    lengths = edges[1:] - edges[:-1]
    return edges[:-1].repeat(lengths), edges[1:].repeat(lengths)


def _running(weights: Floats) -> Floats:
    """Column k is the sum of the columns before k."""
    sums = np.zeros((len(weights), weights.shape[1] + 1))
    weights.cumsum(axis=1, out=sums[:, 1:])
    return sums


def tied_pairs(rank: Integers, exits: Integers, weights: Floats) -> tuple[Integers, Floats]:
    """Among equal scores, sorted by rank and exit: the number of later exits, and the weight of earlier."""
    rank_first, rank_last = equal_runs(rank)
    exit_first, exit_last = equal_runs(rank * (exits.max() + 1) + exits)
    sums = _running(weights)
    return rank_last - exit_last, sums.take(exit_first, axis=1) - sums.take(rank_first, axis=1)


def earlier_and_higher(place: Integers, weights: Floats) -> Floats:
    """For each element of the permutation `place`, the weight of the earlier elements that exceed it.

    This is a radix sort from the top bit. Each pass splits every block, in order, into its lower and its
    upper half, and credits each element of the lower half with the upper ones that came before it.
    """
    count = len(place)
    position, current = np.arange(count), place
    found = np.zeros_like(weights)
    for bit in reversed(range((count - 1).bit_length())):
        half = 1 << bit
        upper = (current & half).astype(bool)
        lows, highs = np.flatnonzero(~upper), np.flatnonzero(upper)
        # Every block before the last is full, so the k-th lower element has a known block and new position.
        skipped = position[: len(lows)] & -half
        source = np.empty(count, np.intp)
        source[position[: len(lows)] + skipped] = lows
        source[position[: len(highs)] + skipped[: len(highs)] + half] = highs
        sums = _running(weights.take(highs, axis=1))
        credit = sums.take(lows - position[: len(lows)], axis=1) - sums.take(skipped, axis=1)
        for row, gained in zip(found, credit, strict=True):
            row[current[lows]] += gained
        current, weights = current[source], weights.take(source, axis=1)
    return found.take(place, axis=1)
