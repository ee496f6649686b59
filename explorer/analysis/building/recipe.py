"""A regression as the user asked for it, which can be repeated on other patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.analysis.building.covariates import Covariate, Covariates, covariates_from
from explorer.analysis.building.effects import Effect, effect_of
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.interactions import interaction
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.selection import Selection, backward
from explorer.analysis.building.strata import checked_strata, levels_effect, stratified
from explorer.analysis.building.to_sample import MOST_COVARIATES, read_columns
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.stats.bootstrap import Progress

Predictors = Sequence[str | Covariate | tuple[str | Covariate, str | Covariate]] | str | Covariate
"""Columns, each perhaps with a form, and pairs of them that interact."""


class Followed(NamedTuple):
    """What following a recipe gave."""

    fitted: Fitted
    candidates: Sequence[Effect]
    selection: Selection | None


@dataclass(frozen=True)
class Recipe:
    """The whole procedure of a fit. Columns have the cohort's own names."""

    main_effects: Sequence[Covariate]
    interactions: Sequence[tuple[str, str]] = ()
    horizon: float | None = None
    select: bool = False
    strata: Sequence[Covariate] = ()
    subdistribution: bool = False
    """Whether the final fit is Fine and Gray's. Selection is by the Cox likelihood all the same."""
    shrinkage: float = 1

    @property
    def covariates(self) -> list[Covariate | tuple[str, str]]:
        """As a fit function takes them."""
        return [*self.main_effects, *self.interactions]

    @property
    def columns(self) -> list[str]:
        """All that must be known of a patient."""
        return [each.name for each in (*self.main_effects, *self.strata)]

    @property
    def is_fixed(self) -> bool:
        """Whether the patients decide nothing but the coefficients."""
        return not self.select and not any(covariate.adapts for covariate in self.main_effects)

    def sample(self, cohort: Cohort) -> Sample:
        """The patients for whom every column is known, in their strata."""
        sample = read_columns(cohort, self.columns, self.horizon).complete_cases(self.columns)
        return stratified(sample, self.strata) if self.strata else sample

    def effects(self, sample: Sample, earlier: Sequence[Effect] = ()) -> list[Effect]:
        """Every candidate. A resample keeps those of the `earlier` that its patients have no say in."""
        if earlier and not any(covariate.adapts for covariate in self.main_effects):
            return list(earlier)
        kept = {effect.name: effect for effect in earlier}
        main = {
            each.name: kept[each.name] if kept and not each.adapts else effect_of(each, sample)
            for each in self.main_effects
        }
        stratifying = {each.name: each for each in self.strata}

        def parent(name: str) -> Effect:
            return main[name] if name in main else levels_effect(stratifying[name], sample)

        return [*main.values(), *(interaction(*map(parent, pair)) for pair in self.interactions)]

    def follow(
        self, sample: Sample, earlier: Sequence[Effect] = (), progress: Progress | None = None
    ) -> Followed:
        """Fit, select and shrink. Selection may leave no covariate."""
        candidates, selection = self.effects(sample, earlier), None
        if self.select and sample.events:
            selection = backward(fit_effects(sample, candidates), progress=progress)
        if selection and not self.subdistribution:
            fitted = selection.fitted
        else:
            fitted = fit_effects(
                sample, selection.fitted.effects if selection else candidates, self.subdistribution
            )
        return Followed(fitted.shrunk(self.shrinkage), candidates, selection)


def recipe_for(
    cohort: Cohort,
    covariates: Predictors,
    horizon: float | None = None,
    select: bool = False,
    strata: Covariates | None = None,
) -> Recipe:
    """Check a fit function's arguments. A column named only in an interaction gets its own effect too."""
    listed = [covariates] if isinstance(covariates, str | Covariate) else list(covariates)
    main = covariates_from([each for each in listed if not isinstance(each, tuple)], cohort)
    stratifying = checked_strata(strata, cohort, main)
    pairs: list[tuple[str, str]] = []
    for given in (each for each in listed if isinstance(each, tuple)):
        members = covariates_from(given, cohort)
        names = [member.name for member in members]
        if len(names) != 2 or names[0] == names[1]:
            raise InputError(f"An interaction is between two different columns, not {' and '.join(names)}.")
        if any(set(pair) == set(names) for pair in pairs):
            raise InputError(f"The interaction of {' and '.join(names)} is given twice. Give it once.")
        for member in members:
            same = next((each for each in (*main, *stratifying) if each.name == member.name), None)
            if same is None:
                main.append(member)
            elif member not in (same, Covariate(member.name)):
                raise InputError(
                    f"{member.name} has two forms. Give it one, and only its name in the interaction."
                )
        pairs.append((names[0], names[1]))
    if not main:
        raise InputError(f"Choose from 1 to {MOST_COVARIATES} covariates, not 0.")
    return Recipe(main, pairs, horizon, bool(select), stratifying)
