"""The patients whom every model can score, their outcomes, and each model's predictions for them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from explorer.analysis.validation.caveats import Caveat, texts
from explorer.analysis.validation.favourable import Filled
from explorer.analysis.validation.observation import COUNTED, Observation
from explorer.analysis.validation.predictions import Column, Prediction, classes_of
from explorer.analysis.validation.predictors import Unscored
from explorer.analysis.validation.variables import Classes, Variable, variable
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.diseases import Disease, disease_ids, load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.stats.concordance import Concordance, concordance
from explorer.stats.estimates import NotEstimable, require_events
from explorer.stats.followup import Flags, Floats, FollowUp, Integers
from explorer.stats.ranking import Ranking, ranking
from explorer.stats.regression import Regression, regress

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Comparison:
    cohort: Cohort
    included: Flags
    """Over the cohort's patients. Every other array is over those included."""
    observation: Observation
    outcomes: FollowUp
    horizon: float | None
    """As it was asked for. A binary outcome needs none, though its `outcomes` always have one."""
    predictions: list[Prediction]
    """The first is the reference."""
    unscored: Sequence[Unscored] = ()
    filled: Sequence[Filled] | None = None
    """The unknown inputs that were counted as favourable, if that was asked for."""
    gaps: Mapping[str, Flags] = field(default_factory=dict)
    """For each imputed column that a model reads, who among the whole cohort has an imputed value."""
    imputations: Sequence["Comparison"] = ()
    """The comparison in each imputation, if results are to be pooled. `predictions` are the first's."""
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
            self,
            included=included,
            outcomes=self.outcomes.take(patients),
            predictions=predictions,
            imputations=[each.take(patients) for each in self.imputations],
        )

    @cached_property
    def imputed(self) -> dict[str, Flags]:
        """`gaps` among those included, for the columns that have any."""
        return {name: own[self.included] for name, own in self.gaps.items() if own[self.included].any()}

    @property
    def completed(self) -> Sequence["Comparison"]:
        """The comparison in each imputation, or else this one alone."""
        return self.imputations or [self]

    def classes(self, name: str | None) -> list[Classes]:
        """A model's classes in each of `completed`. None puts everyone in one."""
        if name is None:
            return [Classes(["All"], np.zeros(len(self.outcomes), np.intp))] * len(self.completed)
        return self.once(("classes", name), lambda: classes_of([each[name] for each in self.completed]))

    def require_time(self) -> None:
        if not self.outcomes.has_time:
            raise NotEstimable("This needs follow-up times, and the cohort's outcome has none.")

    @property
    def models(self) -> list[Model]:
        return [each.model for each in self.predictions if each.model]

    @cached_property
    def with_competing(self) -> FollowUp:
        """The outcomes with competing events counted, however the measures treat them."""
        self.require_time()
        return COUNTED.outcomes(self.cohort, self.included, self.horizon)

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
        caveats = [caveat for name in names for caveat in self[name].risk_caveats]
        if lacking := len(self.outcomes) - len(self.with_risks.outcomes):
            caveats.append(Caveat("no_risk", count=lacking))
        return texts(caveats)

    def ranking(self, name: str) -> Ranking:
        return self.once(("ranking", name), lambda: ranking(self[name].severity))

    def concordance(self, name: str) -> Concordance:
        return concordance(self.outcomes, self.ranking(name))

    def regress(self, terms: Floats) -> Regression:
        """The regression that suits the outcomes, on patients by columns."""
        require_events(self.outcomes)
        return regress(self.outcomes, terms)

    def terms(self, name: str) -> Floats:
        """A model's own score as a column, or the groups of one without a score as indicators."""
        require_events(self.outcomes)
        prediction = self[name]
        if prediction.score is None:
            return self.indicators([prediction.classes])[0]
        if prediction.withheld.any():
            return np.column_stack([np.where(prediction.withheld, 0, prediction.score), prediction.withheld])
        if not np.isfinite(prediction.score).all():
            raise NotEstimable(f"{prediction.title} has an infinite value.")
        return prediction.score[:, None]

    def fit(self, name: str) -> Regression:
        return self.regress(self.terms(name))

    def baseline_class(self, classes: Sequence[Classes]) -> int:
        """The best class with an event in each imputation: against one with none, no ratio is finite."""
        require_events(self.outcomes)
        with_events = [set(each.position[self.outcomes.event].tolist()) for each in classes]
        return min(set.intersection(*with_events) or with_events[0])

    def other_classes(self, classes: Sequence[Classes]) -> Integers:
        """Those that have patients in any imputation, `baseline_class` aside."""
        sizes = np.bincount(np.concatenate([each.position for each in classes]))
        return np.setdiff1d(np.flatnonzero(sizes), self.baseline_class(classes))

    def indicators(self, classes: Sequence[Classes]) -> list[Floats]:
        """For each imputation, a column for each of `other_classes`."""
        others = self.other_classes(classes)
        return [(each.position[:, None] == others).astype(float) for each in classes]

    @cached_property
    def disease(self) -> Disease | None:
        named = [*(model.spec.disease for model in self.models), self.cohort.disease]
        return next((load_disease(id) for id in named if id and id in disease_ids()), None)

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """The inputs, of the disease and of the models, that the cohort holds."""
        found = dict(self.cohort.inputs)
        for model in self.models:
            withheld = self.cohort.withheld_from(model.spec.inputs)
            for name, input_spec in model.spec.inputs.items():
                if name not in withheld:
                    found[input_spec.found_in(self.cohort.data, name)] = input_spec
        held = set(self.cohort.columns).difference(self.cohort.unclear)
        return {name: input_spec for name, input_spec in found.items() if name in held}

    def variable(self, name: str) -> Variable:
        found = self.once(("variable", name), lambda: variable(self.cohort, name, self.inputs))
        return found._replace(values=found.values[self.included])
