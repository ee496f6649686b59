"""A cohort scored by every model, and the patients whom all of them can judge, ready for any horizon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal

import numpy as np

from explorer.analysis.building.anchor import anchor
from explorer.analysis.validation import development
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.development import Refit
from explorer.analysis.validation.favourable import Filled, fill
from explorer.analysis.validation.observation import Competing, observation_of
from explorer.analysis.validation.predictions import Column, Prediction
from explorer.analysis.validation.predictors import ColumnPredictor, ModelPredictor, Unscored
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.estimates import NotEstimable, require_horizon
from explorer.stats.followup import Flags, Floats, FollowUp
from explorer.stats.regression import fitted_risk

Missing = Literal["exclude", "favourable", "settled"]
Predictor = ModelPredictor | ColumnPredictor


@dataclass(frozen=True)
class Options:
    """The choices of `validate` that decide who is judged, and on what predictions."""

    competing: Competing
    missing: Missing = "exclude"
    anchor: bool = False
    cross_validate: bool = True


class ScoredCohort:
    """An imputed cohort is scored once for each imputation, and judged on the same patients in all."""

    def __init__(
        self,
        cohort: Cohort,
        sources: Sequence[Model | Column],
        options: Options,
        seed: int,
        progress: Progress | None,
        refits: dict[int, list[Refit]] | None = None,
    ) -> None:
        self.cohort, self.options, self._sources, self._seed = cohort, options, sources, seed
        self._observation = observation_of(cohort, options.competing)
        self._filled: dict[Filled, None] = {}
        self._refits = refits or {}
        """By the model's position. They do not depend on which imputation is judged."""
        self._gaps = [_imputed_gaps(cohort, source) for source in sources]
        imputations = cohort.imputation.m if cohort.imputation and any(self._gaps) else 1
        self._predictors = [self._score(which) for which in range(imputations)]
        self._unscored = [each.unscored for predictors in self._predictors for each in predictors]
        self._included = ~np.any([each.patients for each in self._unscored], axis=0)
        if not self._included.any():
            raise InputError(_no_one_left(self._unscored[: len(sources)]))
        if options.cross_validate:
            self._cross_validate(progress)

    @cached_property
    def complete_cases(self) -> "ScoredCohort | None":
        """The same without imputation. None if nothing was imputed, or no one is left."""
        if not any(self._gaps):
            return None
        try:
            plain = self.cohort.without_imputation()
            return ScoredCohort(plain, self._sources, self.options, self._seed, None, self._refits)
        except InputError:
            return None

    def _score(self, which: int) -> list[Predictor]:
        sources, imputation = self._sources, self.cohort.imputation
        models = [source for source in sources if isinstance(source, Model)]
        names = _told_apart([each.id if isinstance(each, Model) else str(each.name) for each in sources])
        titles = _told_apart([each.title if isinstance(each, Model) else str(each.name) for each in sources])
        predictors: list[Predictor] = []
        for source, name, title, gaps in zip(sources, names, titles, self._gaps, strict=True):
            data = self.cohort.data
            if imputation and gaps:
                data = imputation.filled(
                    data, gaps, which, source.spec if isinstance(source, Model) else None
                )
            if isinstance(source, Column):
                predictors.append(ColumnPredictor(source, replace(self.cohort, data=data), name, title))
                continue
            inputs = self.cohort.given_to(source.spec.inputs, data)
            if self.options.missing == "favourable":
                inputs, levels = fill(inputs, source, models)
                self._filled |= dict.fromkeys(levels)
            settled = self.options.missing == "settled"
            predictors.append(ModelPredictor(source, self.cohort, inputs, name, title, settled))
        return predictors

    def _cross_validate(self, progress: Progress | None) -> None:
        for predictors in self._predictors:
            for at, each in enumerate(predictors):
                if isinstance(each, ModelPredictor) and each.can_cross_validate(self._included):
                    if at not in self._refits:
                        self._refits[at] = development.refits(each.model, self.cohort, self._seed, progress)
                    if self._refits[at]:
                        each.cross_validate(self._included, self._refits[at])

    def at(self, horizon: float | None) -> Comparison:
        outcomes = self._observation.outcomes(self.cohort, self._included, horizon)
        each = [self._compared(predictors, outcomes, horizon) for predictors in self._predictors]
        return replace(each[0], imputations=each) if len(each) > 1 else each[0]

    def _compared(self, predictors: list[Predictor], outcomes: FollowUp, horizon: float | None) -> Comparison:
        predictions = [each.at(horizon, self._observation) for each in predictors]
        if not self._included.all():
            predictions = [each.take(self._included) for each in predictions]
        gaps: dict[str, Flags] = {}
        for name, own in chain(*(each.items() for each in self._gaps)):
            gaps[name] = own | gaps.get(name, False)
        comparison = Comparison(
            cohort=self.cohort,
            included=self._included,
            observation=self._observation,
            outcomes=outcomes,
            horizon=horizon,
            predictions=predictions,
            unscored=self._unscored,
            filled=[*self._filled] if self.options.missing == "favourable" else None,
            gaps=gaps,
        )
        if self.options.anchor and comparison.outcomes.horizon:
            return replace(
                comparison,
                predictions=[_anchored(comparison, each, self.options) for each in predictions],
            )
        return comparison


def _imputed_gaps(cohort: Cohort, source: Model | Column) -> dict[str, Flags]:
    """The cohort's imputed values that a model or column rests on."""
    if cohort.imputation is None:
        return {}
    if isinstance(source, Column):
        return cohort.imputation.gaps_in([str(cohort.column(source.name).name)])
    return cohort.imputation.gaps_for(source.spec, cohort.given_to(source.spec.inputs))


def _told_apart(names: list[str]) -> list[str]:
    """A second use of a name, as by an edited copy of a model, becomes "name (2)"."""
    taken: list[str] = []
    for name in names:
        options = [name, *(f"{name} ({count})" for count in range(2, len(names) + 2))]
        taken.append(next(option for option in options if option not in taken))
    return taken


def _no_one_left(unscored: list[Unscored]) -> str:
    commonest = []
    for each in unscored:
        causes, counts = np.unique(each.causes, return_counts=True)
        if len(causes):
            commonest.append(each.worded(int(causes[counts.argmax()]), True))
    return (
        "No patient can be scored by every model, so their performance is not estimable "
        f"({'; '.join(commonest)}). Add or map these columns, or leave that model out."
    )


def _anchored(comparison: Comparison, prediction: Prediction, options: Options) -> Prediction:
    """With risks, if it has none of its own, from a fit on the patients by whom they will be judged."""
    model, judged = prediction.model, comparison.with_risks
    has_time = judged.outcomes.has_time
    if prediction.risk is not None or (model and model.spec.curve and has_time):
        return prediction
    try:
        require_horizon(judged.outcomes)
        if model is None or not has_time:
            risk = _fitted_risk(comparison, prediction)
        else:
            fitted_on = replace(comparison.cohort, data=prediction.inputs, imputation=None).take(
                judged.included
            )
            # The comparison has chosen these patients already, so the fit must keep them all.
            horizon = comparison.horizon
            model = anchor(model, fitted_on, horizon, competing=options.competing, missing="settled")
            risk = model.assess(prediction.inputs[comparison.included], horizon).risk
    except InputError as reason:
        return replace(prediction, no_risk=f"{prediction.title} cannot be anchored on this cohort. {reason}")
    return replace(prediction, model=model, risk=risk, no_risk="", anchored=True)


def _fitted_risk(comparison: Comparison, prediction: Prediction) -> Floats:
    """From the regression on the score or the groups. A group without a score has no risk."""
    has_risk = comparison.with_risks.included[comparison.included] & ~prediction.withheld
    terms = comparison.terms(prediction.name)
    if prediction.withheld.any():
        terms = terms[:, terms[has_risk].any(axis=0)]
    fit = comparison.take(has_risk).regress(terms[has_risk])
    if fit.problem:
        raise NotEstimable(fit.problem)
    return np.where(prediction.withheld, np.nan, fitted_risk(fit, terms))
