"""Which of a cohort's patients a model was fitted on, and their cross-validated predictions."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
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


def overlap(model: Model, cohort: Cohort) -> Overlap:
    """Patients are known by the cohort's identity, never by its name."""
    development, nobody = model.spec.development, np.zeros(len(cohort.data), bool)
    if model.origin is not None:
        seen = cohort.shared_with(model.origin.cohort)
    elif development is None:
        seen = None
    else:
        seen = cohort.seen_by(development.identity) if development.identity else None
        if seen is None and development.example and development.example == cohort.example:
            seen = ~nobody
    patients = nobody if seen is None else np.asarray(seen, bool)
    if development is None:
        return Overlap(patients, "ranking")
    return Overlap(patients, development.fitted, development.parameters)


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

    def risk(self, own: Floats, horizon: float) -> Floats:
        """A refit's curve can end a little earlier than the model's, and is then level to the horizon."""
        risks = [fold.scored.at(min(horizon, fold.model.formula.curve.end)).risk for fold in self.folds]
        return self._replaced(own, risks)

    def _replaced(self, own: Floats, by_fold: list[Floats]) -> Floats:
        values = own.copy()
        for fold, found in zip(self.folds, by_fold, strict=True):
            values[fold.held_out] = found
        return values


def cross_validate(
    model: Model, cohort: Cohort, inputs: pd.DataFrame, seed: int, progress: Progress | None
) -> CrossValidation:
    """Repeat the whole fit without each tenth of its patients. InputError if one of those fits fails."""
    assert model.origin is not None
    training, folds = model.origin.cohort, []
    fold_of = _assign_folds(training, seed)
    reference = training.data.iloc[:: len(training.data) // _REFERENCE_PATIENTS + 1]
    level = _mean_score(model, reference)
    for fold in range(FOLDS):
        held_out = np.asarray(cohort.shared_with(training.take(fold_of == fold)), bool)
        if held_out.any():
            refit = model.origin.refit(training.take(fold_of != fold))
            # Only differences in a score matter, so each refit's has an arbitrary level of its own.
            shift = level - _mean_score(refit, reference)
            folds.append(_Fold(held_out, refit, refit.scored(inputs[held_out]), shift))
        if progress:
            progress(fold + 1, FOLDS)
    return CrossValidation(folds)


def _assign_folds(training: Cohort, seed: int) -> np.ndarray:
    """At random, with each kind of event spread evenly."""
    shuffled = np.random.default_rng(seed).random(len(training.data))
    order = np.lexsort((shuffled, training.data["event"].to_numpy()))
    return np.argsort(order) % FOLDS


def _mean_score(model: Model, patients: pd.DataFrame) -> float:
    score = model.scored(patients).score
    return float(np.nanmean(score)) if np.isfinite(score).any() else 0.0
