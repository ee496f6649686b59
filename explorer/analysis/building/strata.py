"""Strata: each combination of some columns' levels has a baseline of its own, as in R's `strata(a, b)`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from explorer.analysis.building.covariates import Covariate, Covariates, covariates_from
from explorer.analysis.building.effects import Effect, effect_of, wording
from explorer.analysis.building.sample import Sample, Stratum
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import listed
from explorer.scoring.conditions import holds, lower_first
from explorer.scoring.curves import MOST_STRATA
from explorer.stats.followup import Integers


def checked_strata(
    strata: Covariates | None, cohort: Cohort, main: Sequence[Covariate]
) -> tuple[Covariate, ...]:
    """A fit function's `strata`, under the cohort's own names."""
    columns = () if strata is None else tuple(covariates_from(strata, cohort))
    for column in columns:
        if column.adapts or column.form not in (None, "category", "threshold"):
            raise InputError(
                f"Strata are the values of {column.name}, or its bands between cuts that you give."
            )
        if column.name in (each.name for each in main):
            raise InputError(
                f"{column.name} makes the strata, so it has no ratio of its own. "
                "Take it out of the covariates."
            )
    return columns


def levels_effect(column: Covariate, sample: Sample) -> Effect:
    """The terms that a stratifying column would have, and has in an interaction."""
    return effect_of(replace(column, form=column.form or "category"), sample)


def stratified(sample: Sample, columns: Sequence[Covariate]) -> Sample:
    """The sample with a stratum for each combination of levels, whether or not any patient has it."""
    levels = [_levels(column, sample) for column in columns]
    shape = [len(own) for own in levels]
    if math.prod(shape) > MOST_STRATA:
        raise InputError(
            f"{listed([column.name for column in columns])} make {math.prod(shape):,} strata, and a model "
            f"can have {MOST_STRATA}. Use fewer columns, or merge their levels."
        )

    def stratum_of(patients: Sample) -> Integers:
        positions = [
            np.argmax([holds(level.when, patients.codes, patients.inputs) for level in own], axis=0)
            for own in levels
        ]
        return np.ravel_multi_index(positions, shape)

    return sample.stratified([_combined(each) for each in product(*levels)], stratum_of)


def _levels(column: Covariate, sample: Sample) -> list[Stratum]:
    effect = levels_effect(column, sample)
    assert effect.reference
    first = Stratum(effect.reference_label or wording(effect.reference, sample.inputs), effect.reference)
    return [first, *(Stratum(term.label, term.when) for term in effect.terms)]


def _combined(levels: Sequence[Stratum]) -> Stratum:
    label = " and ".join([levels[0].label, *(lower_first(level.label) for level in levels[1:])])
    when = {name: test for level in levels for name, test in level.when.items()}
    return Stratum(label[:1].upper() + label[1:], when)
