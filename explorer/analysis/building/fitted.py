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
from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.fine_gray import robust
from explorer.stats.fit import COLLINEAR, SEPARATED
from explorer.stats.followup import Flags

MOST_TERMS = 100
ENOUGH_EVENTS_PER_PARAMETER = 10
_FEW_EVENTS = 5
_ENTANGLED = 0.9
"""The share of a term's variance that the other covariates explain, above which it is nearly collinear."""


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """Some effects, fitted to a sample."""

    sample: Sample
    effects: Sequence[Effect]
    design: Floats
    """The sample's patients by the effects' terms."""
    fit: CoxFit
    subdistribution: bool = False
    """Whether it is a Fine-Gray fit."""

    @property
    def problem(self) -> str:
        return self.fit.problem

    @property
    def parameters(self) -> int:
        return sum(effect.parameters for effect in self.effects)

    @property
    def warnings(self) -> tuple[str, ...]:
        found = list(self.sample.warnings)
        if self.too_few_events:
            found.append(self.too_few_events)
        return tuple(found)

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

    def dropping(self, position: int) -> "Fitted":
        """The Cox fit without one effect, started from where this fit's curvature puts it."""
        effects = [effect for at, effect in enumerate(self.effects) if at != position]
        block, fit, start = list(self.blocks[position]), self.fit, None
        if not fit.problem:
            pull = np.linalg.solve(fit.inverse[np.ix_(block, block)], fit.coefficients[block])
            start = np.delete(fit.coefficients - fit.inverse[:, block] @ pull, block)
        design = np.delete(self.design, block, axis=1)
        return Fitted(self.sample, effects, design, fit_sets(fit.sets, design, start))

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
        notes = [" ".join(filter(None, [note, *self.warnings])) for note in self.notes]
        keys = [key for effect in self.effects for key in effect.keys]
        numbers = {"coefficient": fit.coefficients, "se": fit.se, "ratio": ratio, "low": low, "high": high}
        return pd.DataFrame({"term": keys, **numbers, "p": fit.p, "note": notes})

    def _note(self, effect: Effect, block: range, at: int) -> str:
        term, problem = self.terms[at], self.fit.problems[at]
        sides = [term.when, effect.reference] if effect.reference else []
        rarest = min(
            ((self._events_among(side), wording(side, self.sample.inputs)) for side in sides), default=None
        )
        if problem and (empty := next((side for side in sides if not self._holds(side).any()), None)):
            nobody = wording(empty, self.sample.inputs)
            return f"No estimate: no patient has {nobody}. Move that cut-off."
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
        return int(np.count_nonzero(self._holds(level) & self.sample.outcomes.event))

    def _holds(self, level: Condition) -> Flags:
        return holds(level, self.sample.codes, self.sample.inputs)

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


def fit_effects(sample: Sample, effects: Sequence[Effect], subdistribution: bool = False) -> Fitted:
    """A Cox fit, or with `subdistribution` a Fine-Gray fit."""
    terms = [term for effect in effects for term in effect.terms]
    if len(terms) > MOST_TERMS:
        raise InputError(f"That makes {len(terms)} terms, and a model can have {MOST_TERMS}. Use fewer.")
    design = sample.design(terms)
    fit = (
        robust(fit_sets(sample.subdistribution_sets, design))
        if subdistribution
        else fit_sets(sample.sets, design)
    )
    return Fitted(sample, effects, design, fit, subdistribution)
