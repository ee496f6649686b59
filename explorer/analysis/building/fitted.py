"""Terms fitted to a sample, and the reasons why a coefficient is missing or not to be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, stdtr, stdtrit

from explorer.analysis.building.effects import Effect, wording
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.conditions import Condition, holds
from explorer.scoring.curves import survival_at
from explorer.scoring.inputs import Floats
from explorer.scoring.terms import Term
from explorer.stats.cox import CoxFit
from explorer.stats.fine_gray import robust
from explorer.stats.fit import COLLINEAR, SEPARATED, Fit
from explorer.stats.followup import Flags
from explorer.stats.logistic import LogisticFit
from explorer.stats.pooled_fits import PooledFit, pool_fits

MOST_TERMS = 100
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
    fit: Fit
    subdistribution: bool = False
    """Whether it is a Fine-Gray fit."""
    shrinkage: float = 1
    original: "Fitted | None" = None
    """The fit before it was shrunk."""

    @property
    def problem(self) -> str:
        return self.fit.problem

    @property
    def parameters(self) -> int:
        return sum(effect.parameters for effect in self.effects)

    @property
    def cox(self) -> CoxFit:
        """The fit, where the outcome is known to have times."""
        assert isinstance(self.fit, CoxFit)
        return self.fit

    @property
    def unshrunk(self) -> "Fitted":
        """The maximum-likelihood fit, on which tests rest."""
        return self.original or self

    @property
    def completed(self) -> "list[Fitted]":
        """The fit on each imputation, or else this one alone."""
        if not isinstance(self.fit, PooledFit):
            return [self]
        return [
            Fitted(each, self.effects, each.design(self.terms), fit, self.subdistribution, self.shrinkage)
            for each, fit in zip(self.sample.completed, self.fit.parts, strict=True)
        ]

    def shrunk(self, factor: float) -> "Fitted":
        """The maximum-likelihood coefficients times `factor`, with their own baseline or intercept."""
        whole = self.unshrunk
        if factor == 1:
            return whole
        whole.require_estimates()
        fit = whole.fit.with_coefficients(whole.fit.coefficients * factor, whole.fit.covariance * factor**2)
        return replace(whole, fit=fit, shrinkage=factor, original=whole)

    def as_one_of_two_causes(self) -> "Fitted":
        """With the baseline that, joined with the other cause's, gives real-world risks."""
        return replace(self, fit=self.cox.as_one_of_two_causes())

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

    def hazards_by_stratum(self, times: Floats) -> Floats:
        """Strata by times: the cumulative hazard at the mean index."""
        nothing = np.zeros(len(times))
        return np.array(
            [each.baseline(times).hazard if len(each.sets.failed) else nothing for each in self.cox.strata]
        )

    def risk(self, sample: Sample, horizon: float | None) -> Floats:
        """The predicted risk of any patients. A binary outcome has no horizon."""
        if isinstance(self.fit, LogisticFit):
            return expit(self.fit.level + self.index(sample))
        hazards = self.hazards_by_stratum(np.array([horizon]))[:, 0]
        return 1 - survival_at(
            hazards if sample.stratum is None else hazards[sample.stratum], self.index(sample)
        )

    def dropping(self, position: int) -> "Fitted":
        """The fit without one effect, started from where this fit's curvature puts it."""
        effects = [effect for at, effect in enumerate(self.effects) if at != position]
        if self.sample.imputed:
            return fit_effects(self.sample, effects)
        block, fit, start = list(self.blocks[position]), self.fit, None
        if not fit.problem:
            pull = np.linalg.solve(fit.inverse[np.ix_(block, block)], fit.coefficients[block])
            start = np.delete(fit.coefficients - fit.inverse[:, block] @ pull, block)
        design = np.delete(self.design, block, axis=1)
        return Fitted(self.sample, effects, design, self.sample.fit(design, start=start))

    def require_estimates(self) -> None:
        """A model needs every coefficient."""
        for term, problem, note in zip(self.terms, self.fit.problems, self.notes, strict=True):
            if problem:
                raise InputError(f"No model can be made. {term.label}: {note}")

    @cached_property
    def notes(self) -> list[str]:
        """For each term, why it has no estimate or should be read with care."""
        return [
            self._note(effect, at)
            for effect, block in zip(self.effects, self.blocks, strict=True)
            for at in block
        ]

    def table(self) -> pd.DataFrame:
        """`low` and `high` are the 95% limits of `ratio`."""
        notes = [" ".join(filter(None, [note, *self.sample.warnings])) for note in self.notes]
        keys = [key for effect in self.effects for key in effect.keys]
        return ratio_table(keys, self.fit.coefficients, self.fit.se, notes, self.fit.df)

    def _note(self, effect: Effect, at: int) -> str:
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
        if problem == SEPARATED and self.sample.is_binary and (level := self._only_events(sides)):
            return (
                f"No finite estimate: every patient in the level “{level}” had the event, so the ratio "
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
        # A product goes with its own covariates by construction, which harms no prediction.
        apart = [
            own
            for other, own in zip(self.effects, self.blocks, strict=True)
            if not {*other.columns} & {*effect.columns}
        ]
        if partners := self._partners(at, [k for own in apart for k in own if not self.fit.problems[k]]):
            notes.append(f"Nearly collinear with {partners}: the data cannot tell their effects apart.")
        if effect.searched:
            notes.append("The cut-point was chosen on these outcomes, which flatters the ratio and its P.")
        if any(factor.form == "spline" for each in effect.terms for factor in each.factors):
            notes.append("Part of a curve: this ratio means nothing alone.")
        elif any(effect.name in other.parents for other in self.effects):
            notes.append("With its interaction, this ratio holds only where the other is 0 or the reference.")
        elif effect.parents:
            return " ".join(notes)
        elif term.input and (span := np.ptp(self.fit.centred[at])) < 1:
            notes.append(f"The ratio is for a change of 1, though the patients differ by {span:.2g} at most.")
        elif abs(self.fit.coefficients[at]) > np.log(100):
            notes.append("An extreme ratio: this term almost separates those with the event from the rest.")
        return " ".join(notes)

    def _events_among(self, level: Condition) -> int:
        return int(np.count_nonzero(self._holds(level) & self.sample.outcomes.event))

    def _only_events(self, levels: Sequence[Condition]) -> str:
        full = (level for level in levels if self.sample.outcomes.event[self._holds(level)].all())
        return next((wording(level, self.sample.inputs) for level in full), "")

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
    """A Cox fit, or with `subdistribution` a Fine-Gray fit. On a binary outcome, a logistic fit.

    On a sample with imputed values, it is made on each imputation and pooled.
    """
    if sample.imputed:
        fits = [fit_effects(each, effects, subdistribution) for each in sample.completed]
        return replace(fits[0], sample=sample, fit=pool_fits([each.fit for each in fits]))
    terms = [term for effect in effects for term in effect.terms]
    if len(terms) > MOST_TERMS:
        raise InputError(f"That makes {len(terms)} terms, and a model can have {MOST_TERMS}. Use fewer.")
    design = sample.design(terms)
    fit = sample.fit(design, subdistribution)
    if subdistribution and isinstance(fit, CoxFit):
        fit = robust(fit)
    return Fitted(sample, effects, design, fit, subdistribution)


def ratio_table(
    keys: Sequence[str], coefficients: Floats, se: Floats, notes: Sequence[str], df: Floats | float = np.inf
) -> pd.DataFrame:
    """Coefficients with their ratios, 95% limits and Wald tests."""
    margin, p = stdtrit(df, 0.975) * se, 2 * stdtr(df, -np.abs(coefficients / se))
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([coefficients, coefficients - margin, coefficients + margin])
    numbers = {"coefficient": coefficients, "se": se, "ratio": ratio, "low": low, "high": high}
    return pd.DataFrame({"term": keys, **numbers, "p": p, "note": notes})
