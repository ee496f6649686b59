"""Harrell's and Uno's c, as in R's `survival::concordance`, in O(n log n).

A pair is comparable when one patient's event comes before the other's follow-up ends. An event comes
before a censoring at the same time; two events at one time are not comparable. The pair is concordant
when the earlier event has the higher score, and counts a half when the scores are equal.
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


def concordance(outcomes: FollowUp, scores: Ranking) -> Concordance:
    require_events(outcomes)
    # In this order a patient is comparable with the events of every earlier turn.
    turn = 2 * outcomes.slot + ~outcomes.event
    order = np.argsort(turn * len(scores.values) + scores.rank)
    turn, rank, event = turn[order], scores.rank[order], outcomes.event[order]
    count = len(order)
    weights = np.stack([np.ones(count), event, event / outcomes.uncensored[turn // 2] ** 2])

    first, last = equal_runs(turn)
    pairs_as_event = count - last
    pairs_as_later = _running(weights[1:]).take(first, axis=1)
    totals = (weights[1:] * pairs_as_event).sum(axis=1)
    if not totals[0]:
        raise NotEstimable("No two patients can be compared: no one was followed beyond another's event.")

    by_rank = np.argsort(rank * count + np.arange(count))
    place = np.empty(count, np.intp)
    place[by_rank] = np.arange(count)
    above = earlier_and_higher(place, weights)
    right_as_event, right_as_later = above[0] + place - np.arange(count), above[1:]
    if len(scores.values) < count:
        later, earlier = tied_pairs(rank[by_rank], turn[by_rank], weights[1:].take(by_rank, axis=1))
        right_as_event += later[place] / 2
        right_as_later += earlier.take(place, axis=1) / 2

    results = []
    for weight, total, right, pairs in zip(weights[1:], totals, right_as_later, pairs_as_later, strict=True):
        c = float((weight * right_as_event).sum() / total)
        influence = np.empty(count)
        influence[order] = (weight * (right_as_event - c * pairs_as_event) + right - c * pairs) / total
        results.append(Proportion(c, influence))
    return Concordance(*results)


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


def tied_pairs(rank: Integers, turn: Integers, weights: Floats) -> tuple[Integers, Floats]:
    """Among equal scores, sorted by rank and turn: the number of later turns, and the weight of earlier."""
    rank_first, rank_last = equal_runs(rank)
    turn_first, turn_last = equal_runs(rank * (turn.max() + 1) + turn)
    sums = _running(weights)
    return rank_last - turn_last, sums.take(turn_first, axis=1) - sums.take(rank_first, axis=1)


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
