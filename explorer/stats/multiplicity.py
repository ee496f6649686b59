"""Several tests that share one chance of a false alarm."""

import math
from collections.abc import Mapping

LEVEL = 0.05


def holm(p_values: Mapping[str, float], weights: Mapping[str, float] | None = None) -> set[str]:
    """The tests that Holm's procedure rejects at `LEVEL` (Scand J Stat 1979;6:65).

    The tests share the level in proportion to their `weights`, or else equally. One that is rejected, or
    whose P is NaN, passes its share on to the rest.

    Examples
    --------
    >>> sorted(holm({"a": 0.01, "b": 0.02, "c": 0.06}))
    ['a', 'b']
    """
    standing = {test: weights[test] if weights else 1 for test, p in p_values.items() if not math.isnan(p)}
    rejected: set[str] = set()
    while found := {
        test for test, weight in standing.items() if p_values[test] < LEVEL * weight / sum(standing.values())
    }:
        rejected |= found
        standing = {test: weight for test, weight in standing.items() if test not in found}
    return rejected
