"""The patients whom every model can score, their outcomes, and each model's predictions for them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from explorer.analysis.validation.favourable import Filled
from explorer.analysis.validation.predictions import (
    Column,
    Prediction,
    Unscored,
)
from explorer.analysis.validation.variables import Classes, Variable, column_of, variable
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.diseases import Disease, disease_ids, load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.stats.cox import CoxFit, fit_sets
from explorer.stats.estimates import NotEstimable, require_events
from explorer.stats.followup import Flags, Floats, FollowUp, Integers
from explorer.stats.ranking import Ranking, ranking
from explorer.stats.risk_sets import RiskSets

Result = TypeVar("Result")


def recorded(cohort: Cohort, included: Flags) -> tuple[Floats, Integers]:
    """Times and event codes as the cohort has them, before any censoring at a horizon."""
    return cohort.data["time"].to_numpy(float)[included], cohort.data["event"].to_numpy(np.intp)[included]


@dataclass(frozen=True, eq=False)
class Comparison:
    cohort: Cohort
    included: Flags
    """Over the cohort's patients. Every other array is over those included."""
    outcomes: FollowUp
    predictions: list[Prediction]
    """The first is the reference."""
    unscored: Sequence[Unscored] = ()
    filled: Sequence[Filled] | None = None
    """The unknown inputs that were counted as favourable, if that was asked for."""
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Do a piece of work that several results share."""
        if key not in self._kept:
            self._kept[key] = work()
        return self._kept[key]

    def __getitem__(self, model: str | Model | Column) -> Prediction:
        for each in self.predictions:
            if model in (each.name, each.source):
                return each
        names = ", ".join(each.name for each in self.predictions)
        raise InputError(f"{model!r} is not in this report. Choose from: {names}.")

    def take(self, patients: Flags) -> "Comparison":
        included = self.included.copy()
        included[self.included] = patients
        predictions = [each.take(patients) for each in self.predictions]
        return replace(
            self, included=included, outcomes=self.outcomes.take(patients), predictions=predictions
        )

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets(self.outcomes.time, self.outcomes.event)

    @property
    def with_risks(self) -> "Comparison":
        """Those whom all the models that predict a risk give one."""
        return self if self._given_risks is None else self._given_risks

    @cached_property
    def _given_risks(self) -> "Comparison | None":
        lacking = np.any([each.withheld for each in self.predictions if each.risk is not None], axis=0)
        return self.take(~lacking) if lacking.any() else None

    def risk(self, name: str) -> Floats:
        """A model's predicted risks for the patients of `with_risks`."""
        prediction = self.with_risks[name]
        if prediction.risk is None:
            raise NotEstimable(prediction.no_risk)
        if not len(prediction.risk):
            raise NotEstimable("No patient has a predicted risk from every model.")
        return prediction.risk

    def risk_notes(self, *names: str) -> list[str]:
        """What a result that rests on these models' risks must say."""
        notes = [caution for name in names for caution in self[name].cautions]
        if lacking := len(self.outcomes) - len(self.with_risks.outcomes):
            notes.append(f"Leaves out {counted(lacking, 'patient')} with no predicted risk.")
        return list(dict.fromkeys(notes))

    def ranking(self, name: str) -> Ranking:
        return self.once(("ranking", name), lambda: ranking(self[name].severity))

    def fit(self, name: str) -> CoxFit:
        """Cox regression on the score, or on the groups of a model without one."""
        require_events(self.outcomes)
        prediction = self[name]
        if prediction.score is None:
            return self.fit_classes(prediction.classes)
        if prediction.withheld.any():
            columns = [np.where(prediction.withheld, 0, prediction.score), prediction.withheld]
            return fit_sets(self.sets, np.transpose(columns))
        if not np.isfinite(prediction.score).all():
            raise NotEstimable(f"{prediction.title} has an infinite value.")
        return fit_sets(self.sets, prediction.score)

    def baseline_class(self, classes: Classes) -> int:
        """The best class with an event: against one with none, no hazard ratio is finite."""
        return int(classes.position[self.outcomes.event].min())

    def fit_classes(self, classes: Classes) -> CoxFit:
        """With a column for each class that has patients, `baseline_class` aside."""
        require_events(self.outcomes)
        others = np.setdiff1d(np.flatnonzero(np.bincount(classes.position)), self.baseline_class(classes))
        return fit_sets(self.sets, classes.position[:, None] == others)

    @cached_property
    def disease(self) -> Disease | None:
        named = [each.model.spec.disease for each in self.predictions if each.model] + [self.cohort.disease]
        known = [id for id in named if id and id in disease_ids()]
        return load_disease(known[0]) if known else None

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """The inputs, of the disease and of the models, that the cohort holds."""
        found = dict(self.cohort.inputs)
        for each in self.predictions:
            found |= each.model.spec.inputs if each.model else {}
        return {name: known for name, known in found.items() if name in self.cohort.data}

    def variable(self, name: str) -> Variable:
        return variable(column_of(self.cohort, name)[self.included], self.inputs)
