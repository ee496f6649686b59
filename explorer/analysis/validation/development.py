"""Which of a cohort's patients a model was fitted on, and their cross-validated predictions."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.seen_patients import seen_in_each_fit
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.assessment import Scored
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.followup import Flags, Floats

FOLDS = 10
_REFERENCE_PATIENTS = 2000
"""Enough to find a score's mean."""


class Overlap(NamedTuple):
    """The part of a cohort that a model has seen before."""

    patients: Flags
    fitted: Literal["curve", "ranking"] = "curve"
    """With "ranking", the weights, or the choice of inputs, were fitted too."""
    parameters: int = 0
    can_refit: bool = False
    """Whether the fit is at hand, and can be repeated without any of these patients."""


def overlap(model: Model, cohort: Cohort) -> Overlap:
    """Over every fit that the model has been through. Patients are known by identity, never by a name."""
    fits = seen_in_each_fit(model.spec, cohort)
    refittable = np.zeros(len(cohort.data), bool)
    can_refit = model.origin is not None and model.origin.cohort.has_events
    if model.origin is not None:
        refittable = cohort.shared_with(model.origin.cohort)
        if not fits:
            return Overlap(refittable, "ranking", can_refit=can_refit)
        latest, seen = fits[0]
        # The fit's own patients say more than their digest, unless the cohort has recoded their inputs.
        fits[0] = latest, refittable | seen if latest.identity_inputs else refittable
    patients = np.any([refittable, *(seen for _, seen in fits)], axis=0)
    here = [fit for fit, seen in fits if seen.any()]
    return Overlap(
        patients,
        fitted="ranking" if any(fit.fitted == "ranking" for fit in here) else "curve",
        parameters=max((fit.parameters for fit in here), default=0),
        can_refit=can_refit and bool(patients.any() and refittable[patients].all()),
    )


def predicted_risk(scored: Scored, horizon: float | None, any_cause: bool) -> Floats:
    """Of the event, or with `any_cause` of either event of a model with two causes."""
    found = scored.at(horizon)
    return found.either_risk if any_cause else found.risk


class _Fold(NamedTuple):
    held_out: Flags
    model: Model
    scored: Scored
    """The patients held out."""
    shift: float
    """What moves the refit's score onto the level of the model's own."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Each method takes the model's own values for every patient, and replaces those of the patients seen."""

    folds: list[_Fold]

    def score(self, own: Floats) -> Floats:
        return self._replaced(own, [fold.scored.score + fold.shift for fold in self.folds])

    def group(self, own: Floats) -> Floats:
        return self._replaced(own, [fold.scored.rank for fold in self.folds])

    def risk(self, own: Floats, horizon: float | None, any_cause: bool) -> Floats:
        """A refit's curve can end a little earlier than the model's, and is then level to the horizon."""
        risks = []
        for fold in self.folds:
            time = min(horizon, fold.scored.end(fold.scored.complete).years) if horizon else None
            risks.append(predicted_risk(fold.scored, time if fold.model.spec.curve else None, any_cause))
        return self._replaced(own, risks)

    def _replaced(self, own: Floats, by_fold: list[Floats]) -> Floats:
        values = own.copy()
        for fold, found in zip(self.folds, by_fold, strict=True):
            values[fold.held_out] = found
        return values


class Refit(NamedTuple):
    """The whole fit, repeated without some patients."""

    held_out: Flags
    model: Model
    shift: float
    """What moves its score onto the level of the model's own."""


def refits(model: Model, cohort: Cohort, seed: int, progress: Progress | None) -> list[Refit]:
    """Repeat the whole fit without each tenth of its patients. None at all, if one of those fits fails."""
    assert model.origin is not None
    training, found = model.origin.cohort, []
    fold_of = _assign_folds(training, seed)
    filled = training.completed()[0] if training.imputation else training
    reference = filled.data.iloc[:: len(training.data) // _REFERENCE_PATIENTS + 1]
    level = _mean_score(model, reference)
    for fold in range(FOLDS):
        held_out = np.asarray(cohort.shared_with(training.take(fold_of == fold)), bool)
        if held_out.any():
            try:
                refit = model.origin.refit(training.take(fold_of != fold))
            except InputError:
                return []
            # Only differences in a score matter, so each refit's has an arbitrary level of its own.
            found.append(Refit(held_out, refit, level - _mean_score(refit, reference)))
        if progress:
            progress(fold + 1, FOLDS)
    return found


def cross_validate(made: list[Refit], inputs: pd.DataFrame) -> CrossValidation:
    """Score each refit's own held-out patients."""
    return CrossValidation(
        [_Fold(held_out, refit, refit.scored(inputs[held_out]), shift) for held_out, refit, shift in made]
    )


def _assign_folds(training: Cohort, seed: int) -> np.ndarray:
    """At random, with each kind of event spread evenly."""
    shuffled = np.random.default_rng(seed).random(len(training.data))
    order = np.lexsort((shuffled, training.data["event"].to_numpy()))
    return np.argsort(order) % FOLDS


def _mean_score(model: Model, patients: pd.DataFrame) -> float:
    score = model.scored(patients).score
    return float(np.nanmean(score)) if np.isfinite(score).any() else 0.0
