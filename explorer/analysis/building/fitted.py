"""Terms fitted to a sample, and the reasons why a coefficient is missing or not to be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.building.covariates import Effect, wording
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.conditions import Condition, holds
from explorer.scoring.inputs import Floats
from explorer.scoring.terms import Term
from explorer.stats.cox import COLLINEAR, SEPARATED, CoxFit, fit_sets
from explorer.stats.fine_gray import fine_gray

MOST_TERMS = 100
ENOUGH_EVENTS_PER_PARAMETER = 10
REMOVAL_P = 0.1
_FEW_EVENTS = 5
_ENTANGLED = 0.9
"""The share of a term's variance that the other covariates explain, above which it is nearly collinear."""


@dataclass(frozen=True, eq=False)
class Fitted:
    sample: Sample
    effects: Sequence[Effect]
    fit: CoxFit

    @cached_property
    def terms(self) -> list[Term]:
        return [term for effect in self.effects for term in effect.terms]

    @cached_property
    def blocks(self) -> list[range]:
        """Each effect's columns."""
        ends = np.cumsum([len(effect.terms) for effect in self.effects]).tolist()
        return [range(end - len(effect.terms), end) for effect, end in zip(self.effects, ends, strict=True)]

    def index(self, sample: Sample) -> Floats:
        """The centred prognostic index of any patients. A term without an estimate adds nothing."""
        return ((sample.design(self.terms) - self.fit.means) @ np.nan_to_num(self.fit.coefficients)).round(10)

    def dropping(self, effect: Effect) -> "Fitted":
        return fit_effects(self.sample, [other for other in self.effects if other is not effect])

    def require_estimates(self) -> None:
        """A model needs every coefficient."""
        for term, problem, note in zip(self.terms, self.fit.problems, self.notes, strict=True):
            if problem:
                raise InputError(f"No model can be made. {term.label}: {note}")

    @property
    def events_per_parameter(self) -> float:
        return self.fit.events / max(len(self.terms), 1)

    @property
    def too_few_events(self) -> str:
        if self.events_per_parameter >= ENOUGH_EVENTS_PER_PARAMETER or not self.fit.events:
            return ""
        return (
            f"Too few events: {self.fit.events} for {counted(len(self.terms), 'parameter')}, where "
            f"{ENOUGH_EVENTS_PER_PARAMETER} for each is the usual minimum. Expect exaggerated ratios."
        )

    @cached_property
    def notes(self) -> list[str]:
        """For each term, why it has no estimate or should be read with care."""
        return [
            self._note(effect, block, at)
            for effect, block in zip(self.effects, self.blocks, strict=True)
            for at in block
        ]

    def table(self) -> pd.DataFrame:
        """`low` and `high` are the 95% limits of `ratio`."""
        fit = self.fit
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp([fit.coefficients, fit.low, fit.high])
        notes = [" ".join(filter(None, [note, self.too_few_events])) for note in self.notes]
        keys = [key for effect in self.effects for key in effect.keys]
        numbers = {"coefficient": fit.coefficients, "se": fit.se, "ratio": ratio, "low": low, "high": high}
        return pd.DataFrame({"term": keys, **numbers, "p": fit.p, "note": notes})

    def _note(self, effect: Effect, block: range, at: int) -> str:
        term, problem = self.terms[at], self.fit.problems[at]
        sides = [term.when, effect.reference] if effect.reference else []
        rarest = min(
            ((self._events_among(side), wording(side, self.sample.inputs)) for side in sides), default=None
        )
        if problem == SEPARATED and rarest and not rarest[0]:
            return (
                f"No finite estimate: no patient in the level “{rarest[1]}” had the event, so the ratio "
                "runs to zero or infinity. Merge that level with another, or leave the covariate out."
            )
        if problem == COLLINEAR:
            return (
                f"{problem} It is fixed by {self._partners(at, range(at)) or 'them'}. Leave one of them out."
            )
        if problem:
            return f"{problem} Leave it out, or give it another form." if self.fit.events else problem
        notes = []
        if rarest and rarest[0] < _FEW_EVENTS:
            notes.append(f"Unsteady: the level “{rarest[1]}” has only {counted(rarest[0], 'event')}.")
        others = [k for k in range(len(self.terms)) if k not in block and not self.fit.problems[k]]
        if partners := self._partners(at, others):
            notes.append(f"Nearly collinear with {partners}: the data cannot tell their effects apart.")
        if effect.searched:
            notes.append("The cut-point was chosen on these outcomes, which flatters the ratio and its P.")
        if any(each.form == "spline" for each in effect.terms):
            notes.append("Part of a curve: this ratio means nothing alone.")
        elif term.input and (span := np.ptp(self.fit.centred[at])) < 1:
            notes.append(f"The ratio is for a change of 1, though the patients differ by {span:.2g} at most.")
        elif abs(self.fit.coefficients[at]) > np.log(100):
            notes.append("An extreme ratio: this term almost separates those with the event from the rest.")
        return " ".join(notes)

    def _events_among(self, level: Condition) -> int:
        return int(
            np.count_nonzero(holds(level, self.sample.codes, self.sample.inputs) & self.sample.outcomes.event)
        )

    @cached_property
    def _correlation(self) -> Floats:
        products = self.fit.centred @ self.fit.centred.T
        size = np.sqrt(np.diag(products))
        return products / np.maximum(np.outer(size, size), np.finfo(float).tiny)

    def _partners(self, at: int, among: Sequence[int]) -> str:
        """The terms that together all but determine term `at`, if any do."""
        own = self._correlation[at, list(among)]
        weights = np.linalg.lstsq(self._correlation[np.ix_(among, among)], own)[0]
        if weights @ own < _ENTANGLED:
            return ""
        strong = np.asarray(among)[np.abs(weights) >= 0.2 * np.abs(weights).max()]
        return " and ".join(f"“{self.terms[k].label}”" for k in strong)


def fit_effects(sample: Sample, effects: Sequence[Effect], competing: bool = False) -> Fitted:
    """A Cox fit, or with `competing` a Fine-Gray fit."""
    terms = [term for effect in effects for term in effect.terms]
    if len(terms) > MOST_TERMS:
        raise InputError(f"That makes {len(terms)} terms, and a model can have {MOST_TERMS}. Use fewer.")
    if competing:
        cause = sample.outcomes.event + 2 * sample.competing
        return Fitted(sample, effects, fine_gray(sample.outcomes.time, cause, sample.design(terms)))
    return Fitted(sample, effects, fit_sets(sample.sets, sample.design(terms)))


@dataclass(frozen=True)
class Selection:
    fitted: Fitted
    removed: dict[str, float]
    """In order of removal, each with its likelihood-ratio P at the time."""
    kept: dict[str, float]
    protective: Sequence[str] = ()
    """Supposed risk factors that were removed for having a ratio below 1, whatever their P."""

    def table(self) -> pd.DataFrame:
        rows = [
            (name, f"removed at step {at + 1}" + ": its ratio fell below 1" * (name in self.protective), p)
            for at, (name, p) in enumerate(self.removed.items())
        ]
        rows += [(name, "kept", p) for name, p in self.kept.items()]
        return pd.DataFrame(rows, columns=["covariate", "outcome", "p"])


def backward(fitted: Fitted, risks_only: bool = False) -> Selection:
    """Remove the covariate with the largest likelihood-ratio P, while that is REMOVAL_P or more.

    With `risks_only`, each covariate is one term, which also goes if it turns out to lower the risk.
    """
    removed: dict[str, float] = {}
    protective: list[str] = []
    while fitted.effects:
        # Reversed, so that of two covariates that say the same the later one goes.
        smaller = {effect.name: fitted.dropping(effect) for effect in reversed(fitted.effects)}
        tests = {name: fitted.fit.against(each.fit) for name, each in smaller.items()}
        p = {name: test.p if test.df else 1.0 for name, test in tests.items()}
        weakest = max(p, key=p.__getitem__)
        if p[weakest] < REMOVAL_P:
            below = np.flatnonzero((fitted.fit.coefficients < 0) & risks_only)
            if not len(below):
                return Selection(fitted, removed, dict(reversed(p.items())), protective)
            weakest = fitted.effects[below[0]].name
            protective.append(weakest)
        removed[weakest], fitted = p[weakest], smaller[weakest]
    return Selection(fitted, removed, {}, protective)
