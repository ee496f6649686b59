"""Scoring a cohort with each model, and keeping the patients whom all of them can score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor import anchor
from explorer.analysis.validation.comparison import Comparison, recorded
from explorer.analysis.validation.favourable import Filled, fill
from explorer.analysis.validation.predictions import (
    Column,
    Prediction,
    Unscored,
    flattered,
    from_column,
    from_model,
)
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.curves import survival_at
from explorer.scoring.model import Model
from explorer.stats.cox import CoxFit
from explorer.stats.estimates import NotEstimable, require_horizon
from explorer.stats.followup import Floats, follow_up


def compare(
    cohort: Cohort, sources: Sequence[Model | Column], horizon: float | None, favourable: bool, anchored: bool
) -> Comparison:
    models = [source for source in sources if isinstance(source, Model)]
    predictions: list[Prediction] = []
    filled: dict[Filled, None] = {}
    views, unscored = [], []
    for source in sources:
        view = cohort
        if isinstance(source, Column):
            prediction, lost = from_column(source, cohort, horizon)
        else:
            if favourable:
                patients, levels = fill(cohort.data, source, models)
                view = replace(cohort, data=patients)
                filled |= dict.fromkeys(levels)
            prediction, lost = from_model(source, view, horizon)
        predictions.append(_named_apart(prediction, predictions))
        views.append(view)
        unscored.append(lost)
    included = ~np.any([lost.patients for lost in unscored], axis=0)
    if not included.any():
        raise InputError(_no_one_left(unscored))
    if not included.all():
        predictions = [each.take(included) for each in predictions]
    outcomes = follow_up(*recorded(cohort, included), horizon)
    found = Comparison(cohort, included, outcomes, predictions, unscored, [*filled] if favourable else None)
    if anchored and horizon:
        predictions = [_anchored(found, *each) for each in zip(predictions, views, strict=True)]
        return replace(found, predictions=predictions)
    return found


def _named_apart(prediction: Prediction, earlier: list[Prediction]) -> Prediction:
    """A second use of a name, as by an edited copy of a model, becomes "name (2)"."""

    def apart(text: str, taken: set[str]) -> str:
        options = [text, *(f"{text} ({count})" for count in range(2, len(taken) + 2))]
        return next(option for option in options if option not in taken)

    name = apart(prediction.name, {each.name for each in earlier})
    return replace(prediction, name=name, title=apart(prediction.title, {each.title for each in earlier}))


def _no_one_left(unscored: list[Unscored]) -> str:
    commonest = [pd.Series(lost.reasons).mode()[0] for lost in unscored if len(lost.reasons)]
    return (
        f"No patient can be scored by every model ({'; '.join(commonest)}). "
        "Add or map these columns, or leave that model out."
    )


def _anchored(comparison: Comparison, prediction: Prediction, cohort: Cohort) -> Prediction:
    """With risks from a Cox fit, if it has none of its own, on the patients by whom they will be judged."""
    if prediction.risk is not None or prediction.survival is not None:
        return prediction
    judged, horizon = comparison.with_risks, comparison.outcomes.horizon
    name, title = prediction.name, prediction.title
    try:
        require_horizon(judged.outcomes)
        if prediction.model is None:
            found = replace(prediction, risk=_fitted_risk(judged.fit(name), prediction.severity), no_risk="")
        else:
            model = anchor(prediction.model, replace(cohort, data=cohort.data[judged.included]), horizon)
            found, _ = from_model(model, replace(cohort, data=cohort.data[comparison.included]), horizon)
    except InputError as reason:
        return replace(prediction, no_risk=f"{title} cannot be anchored on this cohort. {reason}")
    return replace(found, name=name, title=title, source=prediction.source, cautions=(flattered(title),))


def _fitted_risk(fit: CoxFit, score: Floats) -> Floats:
    if fit.problem:
        raise NotEstimable(fit.problem)
    return 1 - survival_at(fit.baseline().hazard[-1], fit.coefficients * (score - fit.means))
