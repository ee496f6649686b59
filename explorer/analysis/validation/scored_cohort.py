"""A cohort scored by every model, and the patients whom all of them can judge, ready for any horizon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explorer.analysis.building.anchor import anchor
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.favourable import Filled, fill
from explorer.analysis.validation.observation import Competing, observation_of
from explorer.analysis.validation.predictions import Column, Prediction
from explorer.analysis.validation.predictors import ColumnPredictor, ModelPredictor, Unscored
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.estimates import NotEstimable, require_horizon
from explorer.stats.followup import Floats
from explorer.stats.regression import fitted_risk

Missing = Literal["exclude", "favourable", "settled"]


@dataclass(frozen=True)
class Options:
    """The choices of `validate` that decide who is judged, and on what predictions."""

    competing: Competing
    missing: Missing = "exclude"
    anchor: bool = False
    cross_validate: bool = True


class ScoredCohort:
    def __init__(
        self,
        cohort: Cohort,
        sources: Sequence[Model | Column],
        options: Options,
        seed: int,
        progress: Progress | None,
    ) -> None:
        self.cohort, self.options = cohort, options
        self._observation = observation_of(cohort, options.competing)
        self._filled: dict[Filled, None] = {}
        self._predictors = self._score(sources)
        self._unscored = [each.unscored for each in self._predictors]
        self._included = ~np.any([each.patients for each in self._unscored], axis=0)
        if not self._included.any():
            raise InputError(_no_one_left(self._unscored))
        for predictor in self._predictors:
            if options.cross_validate and isinstance(predictor, ModelPredictor):
                predictor.cross_validate(self._included, seed, progress)

    def _score(self, sources: Sequence[Model | Column]) -> list[ModelPredictor | ColumnPredictor]:
        models = [source for source in sources if isinstance(source, Model)]
        names = _told_apart([each.id if isinstance(each, Model) else str(each.name) for each in sources])
        titles = _told_apart([each.title if isinstance(each, Model) else str(each.name) for each in sources])
        predictors: list[ModelPredictor | ColumnPredictor] = []
        for source, name, title in zip(sources, names, titles, strict=True):
            if isinstance(source, Column):
                predictors.append(ColumnPredictor(source, self.cohort, name, title))
                continue
            inputs = self.cohort.data.drop(columns=list(self.cohort.withheld_from(source.spec.inputs)))
            if self.options.missing == "favourable":
                inputs, levels = fill(inputs, source, models)
                self._filled |= dict.fromkeys(levels)
            settled = self.options.missing == "settled"
            predictors.append(ModelPredictor(source, self.cohort, inputs, name, title, settled))
        return predictors

    def at(self, horizon: float | None) -> Comparison:
        predictions = [each.at(horizon, self._observation) for each in self._predictors]
        if not self._included.all():
            predictions = [each.take(self._included) for each in predictions]
        comparison = Comparison(
            cohort=self.cohort,
            included=self._included,
            observation=self._observation,
            outcomes=self._observation.outcomes(self.cohort, self._included, horizon),
            horizon=horizon,
            predictions=predictions,
            unscored=self._unscored,
            filled=[*self._filled] if self.options.missing == "favourable" else None,
        )
        if self.options.anchor and comparison.outcomes.horizon:
            return replace(
                comparison,
                predictions=[_anchored(comparison, each, self.options) for each in predictions],
            )
        return comparison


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
            fitted_on = replace(comparison.cohort, data=prediction.inputs).take(judged.included)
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
