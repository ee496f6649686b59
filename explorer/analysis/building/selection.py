"""Backward selection by likelihood ratio, or on imputed data by the pooled Wald test.

For the second, see Wood, White and Royston, Stat Med 2008;27:3227.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.building.fitted import Fitted
from explorer.stats.bootstrap import Progress
from explorer.stats.selection_bounds import highest_p

REMOVAL_P = 0.1


@dataclass(frozen=True)
class Selection:
    """What backward selection kept, and the steps that led there."""

    fitted: Fitted
    removed: dict[str, float]
    """In order of removal, each with its P at the time."""
    protective: Sequence[str] = ()
    """Supposed risk factors that were removed for having a ratio below 1, whatever their P."""

    @property
    def test(self) -> str:
        """The kind of P that decided."""
        return "pooled Wald" if self.fitted.sample.imputed else "likelihood-ratio"

    @cached_property
    def kept(self) -> dict[str, float]:
        """Each covariate that stayed, with its P. One that an interaction holds has none."""
        interacting = {name for effect in self.fitted.effects for name in effect.parents}
        return {
            effect.name: math.nan if effect.name in interacting else _removal(self.fitted, at)[0]
            for at, effect in enumerate(self.fitted.effects)
        }

    def table(self) -> pd.DataFrame:
        """covariate, outcome, p."""
        rows = []
        for step, (name, p) in enumerate(self.removed.items(), start=1):
            why = ": its ratio fell below 1" if name in self.protective else ""
            rows.append((name, f"removed at step {step}{why}", p))
        rows += [
            (name, "kept for its interaction" if math.isnan(p) else "kept", p)
            for name, p in self.kept.items()
        ]
        return pd.DataFrame(rows, columns=["covariate", "outcome", "p"])


def backward(fitted: Fitted, risks_only: bool = False, progress: Progress | None = None) -> Selection:
    """Remove the covariate with the largest P, while that is REMOVAL_P or more.

    With `risks_only`, each covariate is one term, which also goes if it turns out to lower the risk.
    """
    removed: dict[str, float] = {}
    protective: list[str] = []
    candidates = len(fitted.effects)
    while fitted.effects:
        weakest = _weakest(fitted)
        if weakest is None:
            lowering = np.flatnonzero(fitted.fit.coefficients < 0)
            if not risks_only or not len(lowering):
                break
            weakest = (int(lowering[0]), *_removal(fitted, int(lowering[0])))
            protective.append(fitted.effects[weakest[0]].name)
        at, p, smaller = weakest
        removed[fitted.effects[at].name], fitted = p, smaller
        if progress:
            progress(len(removed), candidates)
    return Selection(fitted, removed, protective)


def _removal(fitted: Fitted, at: int) -> tuple[float, Fitted]:
    smaller = fitted.dropping(at)
    test = fitted.fit.against(smaller.fit)
    if fitted.sample.imputed and not fitted.problem:
        test = fitted.fit.wald(fitted.blocks[at])
    return (test.p if test.df else 1.0), smaller


def _weakest(fitted: Fitted) -> tuple[int, float, Fitted] | None:
    """The position, P and remaining fit of the covariate to remove, if there is one.

    A covariate is refitted only while the ceiling on its P leaves it a chance of being the weakest. Of two
    that say the same, the later one goes. One that is part of an interaction stays as long as that does.
    """
    weakest = None
    if fitted.sample.imputed and not fitted.problem:
        ceilings = np.array([fitted.fit.wald(block).p for block in fitted.blocks])
    else:
        ceilings = highest_p(fitted.fit, fitted.blocks)
    interacting = {name for effect in fitted.effects for name in effect.parents}
    ceilings[[effect.name in interacting for effect in fitted.effects]] = 0
    for at in np.argsort(ceilings, kind="stable")[::-1].tolist():
        if ceilings[at] < REMOVAL_P or (weakest and ceilings[at] <= weakest[1]):
            break
        p, smaller = _removal(fitted, at)
        if p >= REMOVAL_P and (weakest is None or p > weakest[1]):
            weakest = at, p, smaller
    return weakest
