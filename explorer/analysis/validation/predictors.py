"""Scoring a cohort once with a model or a column, so that each new horizon costs little."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.analysis.validation import development
from explorer.analysis.validation.caveats import Caveat
from explorer.analysis.validation.development import CrossValidation, Overlap, Refit, predicted_risk
from explorer.analysis.validation.observation import Observation
from explorer.analysis.validation.predictions import Column, Prediction
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import listed, years
from explorer.scoring.inputs import plain
from explorer.scoring.model import Model
from explorer.scoring.outcomes import REAL_WORLD, OutcomeKind
from explorer.stats.followup import Flags, Floats

_ALMOST_CERTAIN = np.nextafter(1, 0)
"""No curve reaches 0. A risk rounded to 1, in one extreme patient, would cost everyone the slope."""
_ALMOST_NONE = np.finfo(float).tiny


class Unscored(NamedTuple):
    """The patients whom one model cannot judge."""

    patients: Flags
    causes: NDArray[np.int64]
    """For each of them, the bit mask of the unknown inputs, or minus that of the impossible ones."""
    worded: Callable[[int, bool], str]
    """A cause in words; with True, naming the columns as well."""

    def reasons(self) -> NDArray[np.object_]:
        distinct, position = np.unique(self.causes, return_inverse=True)
        return np.array([self.worded(cause, False) for cause in distinct.tolist()], dtype=object)[position]


def predicted_kind(source: Model | Column) -> OutcomeKind | None:
    """The kind of risk that a source gives, if it gives any."""
    if isinstance(source, Column):
        return REAL_WORLD if source.kind == "risk" else None
    return source.spec.outcome_kind if source.spec.gives_risk else None


def _kind_cautions(source: Model | Column, title: str, observation: Observation) -> list[Caveat]:
    kind = predicted_kind(source)
    if kind is None or kind != observation.other_kind:
        return []
    return [Caveat("other_kind", (title,), details=(observation.mismatch,))]


def _records_either_event(cohort: Cohort, model: Model) -> bool:
    """Whether the cohort's one event is both of a model's two, as death from any cause is."""
    competing = model.spec.competing
    if competing is None or cohort.has_competing or not cohort.endpoint:
        return False
    return (
        plain(cohort.endpoint) == plain(competing.either_endpoint)
        if competing.either_endpoint
        else cohort.is_any_death
    )


class ModelPredictor:
    """With `settled`, a patient with an unknown input is kept if every value of it gives the same result."""

    def __init__(
        self, model: Model, cohort: Cohort, inputs: pd.DataFrame, name: str, title: str, settled: bool
    ) -> None:
        spec = model.spec
        if questions := [cohort.unclear[each] for each in spec.scoring_inputs if each in cohort.unclear]:
            raise InputError(" ".join(dict.fromkeys(questions)))
        self.model, self.cohort = model, cohort
        self._scored = scored = model.scored(inputs)
        self._folds: CrossValidation | None = None
        self._ranked = Prediction(
            name=name,
            title=title,
            source=model,
            model=model,
            inputs=inputs,
            score=scored.score if "score" in spec.sums else None,
            group=scored.rank if spec.groups else None,
            withheld=scored.withheld,
            overlap=development.overlap(model, cohort),
            any_cause=_records_either_event(cohort, model),
        )
        self.unscored = self._unscored(settled)
        self._end = scored.end(~self.unscored.patients)

    @property
    def _last_horizon(self) -> float | None:
        return self.model.spec.shared_end if self.model.spec.curve else None

    def _unscored(self, settled: bool) -> Unscored:
        scored = self._scored
        lacking, left_out = scored.lacking, ~scored.complete | (scored.impossible != 0)
        if settled:
            found = scored.at(self._last_horizon)
            results = [
                self._ranked.score,
                self._ranked.group,
                found.risk if self.model.spec.gives_risk else None,
            ]
            is_open = np.isnan([each for each in results if each is not None]).any(axis=0)
            lacking, left_out = found.open_inputs, is_open & ~scored.withheld
        causes = np.where(scored.impossible != 0, -scored.impossible, lacking)
        return Unscored(left_out, causes[left_out], partial(_needs, self.model, self._ranked.title))

    def can_cross_validate(self, included: Flags) -> bool:
        """Whether the fit is at hand, and has seen some of these patients."""
        overlap = self._ranked.overlap
        return overlap.can_refit and bool(overlap.patients[included].any())

    def cross_validate(self, included: Flags, refits: list[Refit]) -> None:
        """If the refits cannot judge everyone, the figures stay apparent."""
        ranked = self._ranked
        folds = development.cross_validate(refits, ranked.inputs)
        judged, held_out = included & ~ranked.withheld, None
        if ranked.overlap.fitted == "ranking":
            held_out = folds.group(self._scored.rank) if ranked.score is None else folds.score(ranked.score)
        results = [] if held_out is None else [held_out]
        if self.model.spec.gives_risk:
            if not all(fold.model.spec.gives_risk for fold in folds.folds):
                return
            results.append(self._risk(self._last_horizon, folds))
        if not any(np.isnan(each[judged]).any() for each in results):
            self._folds = folds
            self._ranked = replace(ranked, ranked_by=held_out, cross_validated=True)

    def at(self, horizon: float | None, observation: Observation) -> Prediction:
        ranked = self._ranking_at(horizon, observation)
        if horizon is None and observation.kind.has_time:
            return ranked
        if reason := self._why_no_risk(horizon, observation):
            return replace(ranked, no_risk=reason)
        risk = self._risk(horizon if self.model.spec.curve else None, self._folds)
        return replace(ranked, risk=risk, no_risk="", cautions=tuple(self._cautions(horizon, observation)))

    def _why_no_risk(self, horizon: float | None, observation: Observation) -> str:
        spec, title = self.model.spec, self._ranked.title
        if spec.probability and observation.kind.has_time:
            return f"{title} predicts a yes or no outcome. For its risks, read a cohort with no time."
        if not spec.gives_risk:
            return f"{title} has no survival curve, so it predicts no risk until anchored on the cohort."
        if spec.curve and horizon is None:
            return f"{title} predicts a risk by a time. Choose the horizon by which the outcome was recorded."
        if horizon and horizon > self._end.years and self._end.stratum:
            return (
                f"In {title}, the {self._end.text}, before the horizon. "
                "Choose an earlier horizon, or restrict the cohort to the other strata."
            )
        if spec.curve and horizon and horizon > spec.curve.end:
            return f"The curve of {title} ends at {years(spec.curve.end)}, before the horizon."
        return ""

    def _risk(self, horizon: float | None, folds: CrossValidation | None) -> Floats:
        risk = predicted_risk(self._scored, horizon, self._ranked.any_cause)
        if folds:
            risk = folds.risk(risk, horizon, self._ranked.any_cause)
        return np.minimum(risk, _ALMOST_CERTAIN)

    def _ranking_at(self, horizon: float | None, observation: Observation) -> Prediction:
        """By the risk, where the score alone does not order patients: across strata, or with two causes."""
        spec, ranked = self.model.spec, self._ranked
        both_count = spec.competing and (ranked.any_cause or observation.kind.counts_competing)
        if spec.curve is None or not (spec.stratifying_inputs or both_count):
            return ranked
        time = min(horizon or spec.horizon, self._end.years)
        own = np.clip(self._risk(time, None), _ALMOST_NONE, None)
        return replace(ranked, score=np.log(-np.log1p(-own)), ranked_by=self._risk(time, self._folds))

    def _cautions(self, horizon: float | None, observation: Observation) -> list[Caveat]:
        spec, title, recorded = self.model.spec, self._ranked.title, self.cohort.endpoint
        cautions = _kind_cautions(self.model, title, observation)
        if self._ranked.any_cause:
            cautions.append(Caveat("either_event", (title,), details=(str(recorded),)))
        elif recorded and plain(recorded) != plain(spec.endpoint):
            cautions.append(Caveat("other_endpoint", (title,), details=(spec.endpoint, recorded)))
        if spec.curve and horizon and horizon < spec.curve.anchored_from:
            cautions.append(Caveat("unanchored", (title,), details=(f"{spec.curve.anchored_from:g}",)))
        return cautions


class ColumnPredictor:
    def __init__(self, column: Column, cohort: Cohort, name: str, title: str) -> None:
        self.column, values = column, _numbers(column, cohort)
        if column.kind == "risk" and ((values < 0) | (values > 1)).any():
            raise InputError(
                f"{column.name} runs from {np.nanmin(values):g} to {np.nanmax(values):g}, but a risk is from "
                '0 to 1. Divide percentages by 100, or use kind="score".'
            )
        nobody, unknown = np.zeros(len(values), bool), np.isnan(values)
        self._ranked = Prediction(
            name, title, column, None, cohort.data, values, None, nobody, Overlap(nobody)
        )
        self.unscored = Unscored(
            unknown, np.ones(unknown.sum(), np.int64), lambda *_: f"{column.name} is unknown"
        )

    def at(self, horizon: float | None, observation: Observation) -> Prediction:
        ranked = self._ranked
        if horizon is None and observation.kind.has_time:
            return ranked
        if self.column.kind == "score":
            reason = f"{ranked.title} is a score, so it predicts no risk until anchored on the cohort."
            return replace(ranked, no_risk=reason)
        cautions = tuple(_kind_cautions(self.column, ranked.title, observation))
        return replace(ranked, risk=ranked.score, no_risk="", cautions=cautions)


def _numbers(column: Column, cohort: Cohort) -> Floats:
    values = cohort.column(column.name)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        labelled = not pd.api.types.is_numeric_dtype(values.dtype.categories)
        if labelled and column.kind == "score":
            return np.where(values.isna(), np.nan, values.cat.codes)
    if values.dtype.kind not in "mM":
        with suppress(TypeError, ValueError):
            return values.to_numpy(dtype=float, na_value=np.nan, copy=True)
    raise InputError(f"{column.name} does not hold numbers. Recode it as numbers, with higher meaning worse.")


def _needs(model: Model, title: str, cause: int, with_columns: bool) -> str:
    inputs, names = model.spec.inputs, model.input_names(abs(cause))
    labels = [f"{inputs[name].label} ({name})" if with_columns else inputs[name].label for name in names]
    return f"{title} needs {listed(labels)}: {'unknown' if cause > 0 else 'impossible value'}"
