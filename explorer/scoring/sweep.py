"""A number that must be tried at many points, and whose effect depends on categories at most.

Age is one where it bends a sum, or raises both of two hazards. What each point adds to the sums is then the
same for all who share those categories, so it is tabled once, and most points need not be tried for anyone.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.stats.distinct import Rows, distinct

MOST_CONTEXTS = 256
_BLOCK = 64
"""Cases with neighbouring indices, for whom the same points are ruled out."""
_CHUNK = 16_384


class Sweep:
    """One input at each of its `points`, in each context: a combination of its `partners`' codes.

    Parameters
    ----------
    partners
        The categories that share a term with it, each with its number of codes.
    held
        A possible code for every input.
    """

    def __init__(
        self, formula: Formula, name: str, points: Floats, partners: dict[str, int], held: Mapping[str, float]
    ) -> None:
        self._formula, self.name, self.points = formula, name, points
        self._partners, self._held = partners, held

    @cached_property
    def _shifts(self) -> Values:
        """What each point adds to each sum against the first, as points by contexts."""
        codes = {name: np.array([code]) for name, code in self._held.items()}
        for name, levels in zip(self._partners, np.indices([*self._partners.values()]), strict=True):
            codes[name] = levels.ravel().astype(float)
        values = self._formula.values(codes | {self.name: self.points[:, None]})
        shape = len(self.points), int(np.prod([*self._partners.values()]))
        sums = {name: np.broadcast_to(values[name], shape) for name in self._formula.spec.sums}
        return {name: total - total[0] for name, total in sums.items()}

    @property
    def extremes(self) -> Floats:
        """The points at which some sum is least or greatest, in some context."""
        found = [end(shift, axis=0) for shift in self._shifts.values() for end in (np.argmin, np.argmax)]
        return self.points[np.unique(found)]

    def context(self, codes: Mapping[str, Floats]) -> Floats:
        position: Any = np.zeros(1)
        for name, count in self._partners.items():
            position = position * count + codes[name]
        return position

    def extreme_risk(self, drivers: Values, context: Floats, time: Floats, sign: int) -> Floats:
        """With two causes, each case's highest risk over all the points; with `sign` -1, the lowest.

        `drivers` are at the first point. Cases that differ only in the event's index are put in its order,
        and the risk rises with that index. So a point is no case's extreme if, at the end of a block of
        cases that suits it best, it falls short of what another point gives at the other end.
        """
        own = self._formula.curve.sum
        _, kind = distinct([context, *(drivers[name] for name in drivers if name != own)], len(context))
        order = np.lexsort((sign * drivers[own], kind))
        blocks = np.pad(order, (0, -len(order) % _BLOCK), mode="edge").reshape(-1, _BLOCK)
        contexts = context.astype(np.intp)

        def signed_risk(points: Rows, cases: Rows) -> Floats:
            """For arrays with a row for each trial."""
            found = []
            for rows in _slices(len(cases), _CHUNK // max(cases.shape[1], points.shape[1])):
                moved = {name: values[cases[rows]] for name, values in drivers.items()}
                for name in self._formula.spec.curve_sums:
                    moved[name] = moved[name] + self._shifts[name][points[rows], contexts[cases[rows]]]
                found.append(sign * self._formula.incidences(moved, time)[0])
            return np.concatenate(found)

        every_point = np.tile(np.arange(len(self.points)), (len(blocks), 1))
        at_worst, at_best = signed_risk(every_point, blocks[:, :1]), signed_risk(every_point, blocks[:, -1:])
        is_mixed = kind[blocks[:, :1]] != kind[blocks[:, -1:]]
        is_outdone = (at_best < at_worst.max(axis=1, keepdims=True)) & ~is_mixed
        # Each block keeps one point for certain, whatever rounding does to the order of equal risks.
        is_outdone[np.arange(len(blocks)), at_worst.argmax(axis=1)] = False
        block, point = np.nonzero(~is_outdone)
        tried = signed_risk(point[:, None], blocks[block])
        extreme = np.empty(len(order))
        extreme[blocks] = np.maximum.reduceat(tried, np.searchsorted(block, np.arange(len(blocks))))
        return sign * extreme


def _slices(count: int, step: int) -> Iterator[slice]:
    step = max(step, 1)
    return (slice(start, start + step) for start in range(0, count, step))
