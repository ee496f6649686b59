"""Working out a row of the table from its measure's record, short of the bootstrap."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.validation import pooled
from explorer.analysis.validation.caveats import Caveat, texts
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measure import MOVE, Measure, Needs, risk_gain
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.stats.estimates import Estimate, NotEstimable, attempt
from explorer.stats.followup import FollowUp
from explorer.stats.resamples import Resamples

_PAPERS_FORM = "The papers' form, which counts censored patients as survivors."


class Call(NamedTuple):
    """One call of a measure's function. Measures that share a function share its result."""

    function: Callable[[FollowUp, Any], Any]
    needs: Needs
    arguments: tuple[Any, ...]
    """For `needs.supply`."""

    def given(self, comparison: Comparison) -> tuple[FollowUp, Any]:
        needed = comparison.once(self[1:], lambda: self.needs.supply(comparison, *self.arguments))
        judged = comparison.with_risks if self.needs.rests_on == "risks" else comparison
        return judged.outcomes, needed

    def result(self, comparison: Comparison) -> Any:
        return comparison.once(self, lambda: self.function(*self.given(comparison)))


def calls(row: MeasureKey, cuts: Sequence[float]) -> list[Call]:
    """The call that gives a row, or the two whose difference does."""
    measure = MEASURES[row.measure]
    if measure.needs.is_pair:
        pair = row.model, row.against, tuple(cuts) if measure.needs is MOVE else ()
        return [Call(measure.function, measure.needs, pair)]
    return [Call(measure.function, measure.needs, (name,)) for name in _models(row)]


def rows(comparison: Comparison) -> list[MeasureKey]:
    """Each model's own measures, then each later model's against the first."""
    reference, *others = (each.name for each in comparison.predictions)
    offered = [name for name, each in MEASURES.items() if each.suits(comparison.outcomes)]
    own = [name for name in offered if not MEASURES[name].needs.is_pair]
    found = [MeasureKey(model, None, name) for model in (reference, *others) for name in own]
    return found + [MeasureKey(model, reference, name) for model in others for name in offered]


def estimate(comparison: Comparison, row: MeasureKey, cuts: Sequence[float] = ()) -> Estimate:
    """With its interval, if that needs no bootstrap."""
    measure, needed = MEASURES[row.measure], calls(row, cuts)
    if imputations := comparison.imputations:
        return comparison.once(
            (row, *needed), lambda: pooled.estimate(row, [estimate(each, row, cuts) for each in imputations])
        )

    def work() -> Estimate:
        if len(needed) == 1:
            return _single(comparison, measure, needed[0])
        return _difference(comparison, measure, *needed)

    return comparison.once((row, *needed), lambda: _qualified(comparison, row, attempt(work)))


def papers_form(comparison: Comparison, row: MeasureKey, cuts: Sequence[float]) -> Estimate:
    """A measure of a pair as the papers computed it."""
    if comparison.imputations:
        return pooled.estimate(row, [papers_form(each, row, cuts) for each in comparison.imputations])
    function, [call] = MEASURES[row.measure].papers_form, calls(row, cuts)
    assert function is not None
    found = attempt(lambda: call._replace(function=function).result(comparison))
    return _qualified(comparison, row, found.noting(_PAPERS_FORM if comparison.outcomes.has_time else ""))


def as_frame(estimates: dict[MeasureKey, Estimate]) -> pd.DataFrame:
    """model, against, measure, estimate, low, high, p, note."""
    columns: dict[str, Any] = {
        name: pd.array([getattr(row, name) for row in estimates], dtype="str") for name in MeasureKey._fields
    }
    for name, field in {"estimate": "value", "low": "low", "high": "high", "p": "p"}.items():
        columns[name] = np.array([getattr(found, field) for found in estimates.values()], dtype=float)
    columns["note"] = pd.array([found.note for found in estimates.values()], dtype="str")
    return pd.DataFrame(columns)


def _models(row: MeasureKey) -> list[str]:
    return [row.model] if row.against is None else [row.model, row.against]


def _single(comparison: Comparison, measure: Measure, call: Call) -> Estimate:
    if measure.direct:
        found = call._replace(function=measure.direct).result(comparison)
    elif measure.is_resampled:
        found = Estimate(float(_in_whole_cohort(comparison, call)[measure.component]))
    elif measure.interval == "influence":
        found = call.result(comparison).estimate()
    else:
        found = call.result(comparison)
    if measure.needs.is_pair and not call.given(comparison)[1].any():
        found = Estimate(0.0, 0.0, 0.0, 1.0)
    if measure.needs.rests_on == "ranking":
        found = _unless_all_alike(comparison, call.arguments[0], found)
    if measure.remark:
        return found.noting(call._replace(function=measure.remark).result(comparison))
    return found


def _in_whole_cohort(comparison: Comparison, call: Call) -> np.ndarray:
    def work() -> np.ndarray:
        statistic = call.result(comparison)
        whole = comparison.once(
            ("whole", call.needs.rests_on), lambda: Resamples.whole(call.given(comparison)[0])
        )
        return np.ravel(statistic(whole))

    return comparison.once(("whole", call), work)


def _unless_all_alike(comparison: Comparison, name: str, found: Estimate) -> Estimate:
    """A model that gives everyone one rank has 0.5 by definition, with no interval."""
    prediction = comparison[name]
    if prediction.withheld.all():
        raise NotEstimable(f"{prediction.title} gives none of these patients a score.")
    if len(comparison.ranking(name).values) == 1:
        return Estimate(found.value, note=f"{prediction.title} gives all these patients the same rank.")
    return found


def _difference(comparison: Comparison, measure: Measure, new: Call, old: Call) -> Estimate:
    first, second = _single(comparison, measure, new), _single(comparison, measure, old)
    if measure.interval == "influence":
        return new.result(comparison).minus(old.result(comparison))
    found = Estimate(first.value - second.value).noting(first.note, second.note)
    if measure.needs.rests_on == "risks" and not risk_gain(comparison, *new.arguments, *old.arguments).any():
        return replace(found, low=0.0, high=0.0, p=1.0)
    return found


def _qualified(comparison: Comparison, row: MeasureKey, found: Estimate) -> Estimate:
    """With what must be said of the models behind it. An apparent difference is not tested."""
    names, rests_on = _models(row), MEASURES[row.measure].needs.rests_on
    predictions = [comparison[name] for name in names]
    if rests_on == "risks":
        notes, apparent = comparison.risk_notes(*names), any(each.risks_are_apparent for each in predictions)
    elif rests_on == "ranking":
        notes = texts(caveat for each in predictions for caveat in each.ranking_caveats)
        apparent = any(each.ranking_is_apparent for each in predictions)
    else:
        fitted = [each for each in predictions if each.ranking_was_fitted]
        notes = texts(Caveat("parameters", (each.title,), each.overlap.parameters) for each in fitted)
        apparent = False
    found = found.noting(*notes)
    return replace(found, p=math.nan, apparent=True) if apparent else found
