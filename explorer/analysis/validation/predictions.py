"""What each model, or each column of predictions, says of a cohort's patients."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.analysis.validation.variables import Classes, classify, column_of
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.assessment import Assessment
from explorer.scoring.inputs import plain
from explorer.scoring.model import Model
from explorer.stats.followup import Flags, Floats

NO_HORIZON = "This needs a horizon."
_ALMOST_CERTAIN = np.nextafter(1, 0)
"""No curve reaches 0. A risk rounded to 1, in one extreme patient, would cost everyone the slope."""


@dataclass(frozen=True)
class Column:
    """A prediction that the cohort already holds.

    A "risk" is the probability of the event by the horizon; a "score" is any number, higher being worse.
    """

    name: str
    kind: Literal["risk", "score"] = "score"

    def __post_init__(self) -> None:
        if self.kind not in ("risk", "score"):
            raise InputError(f'kind must be "risk" or "score", not {self.kind!r}.')


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry a patient in each array."""

    name: str
    """As in the table: a model's id or a column's name."""
    title: str
    """For readers."""
    source: Model | Column
    """As it was given."""
    model: Model | None
    """The source, or its anchored copy. None for a column."""
    score: Floats | None
    group: Floats | None
    """Positions in the model's `group_names`."""
    withheld: Flags
    """In a group that has no score and no curve. These patients rank worst."""
    risk: Floats | None = None
    """Of the event by the horizon. If there is none, `no_risk` says why."""
    no_risk: str = ""
    survival: Floats | None = None
    """The model's curve at `survival_at` years: the horizon if the curve has it, else the curve's end."""
    survival_at: float = 0
    cautions: tuple[str, ...] = ()
    """What every result that rests on the predicted risks must say."""

    @cached_property
    def severity(self) -> Floats:
        """What patients are ranked by: the score, else the group. Never the curve."""
        if self.score is None:
            assert self.group is not None
            return self.group
        return np.where(self.withheld, np.inf, self.score) if self.withheld.any() else self.score

    @cached_property
    def classes(self) -> Classes:
        """The model's risk groups. Without any, each of a few scores, or else thirds."""
        if self.model is None or self.group is None:
            return classify(self.severity)
        return Classes(self.model.spec.group_names, self.group.astype(np.intp))

    def take(self, patients: Flags) -> "Prediction":
        names = ("score", "group", "withheld", "risk", "survival")
        taken: dict[str, Any] = {
            name: values[patients] for name in names if (values := getattr(self, name)) is not None
        }
        return replace(self, **taken)


class Unscored(NamedTuple):
    patients: Flags
    reasons: NDArray[np.object_]
    """One for each of those patients."""


def from_model(model: Model, cohort: Cohort, horizon: float | None) -> tuple[Prediction, Unscored]:
    spec, curve = model.spec, model.spec.curve
    if questions := [cohort.unclear[name] for name in spec.inputs if name in cohort.unclear]:
        raise InputError(" ".join(questions))
    no_risk = _why_no_risk(model, horizon)
    time = horizon if horizon and not no_risk else curve.end if curve else spec.horizon
    found = model.assess(cohort.data, time)
    prediction = Prediction(
        name=model.id,
        title=model.name,
        source=model,
        model=model,
        score=found.score if "score" in spec.sums else None,
        group=found.rank if spec.groups else None,
        withheld=found.withheld,
        risk=None if no_risk else np.minimum(1 - found.survival, _ALMOST_CERTAIN),
        no_risk=no_risk,
        survival=found.survival if curve else None,
        survival_at=time,
        cautions=_cautions(model, cohort, horizon),
    )
    given = [each for each in (prediction.score, prediction.group, prediction.risk) if each is not None]
    unscored = np.isnan(given).any(axis=0) & ~found.withheld
    return prediction, Unscored(unscored, _why_unscored(found, unscored))


def _why_no_risk(model: Model, horizon: float | None) -> str:
    curve = model.spec.curve
    if horizon is None:
        return NO_HORIZON
    if curve is None:
        return f"{model.name} has no survival curve, so it predicts no risk until anchored on the cohort."
    if horizon > curve.end:
        return f"The curve of {model.name} ends at {curve.end:g} years, before the horizon."
    return ""


def _cautions(model: Model, cohort: Cohort, horizon: float | None) -> tuple[str, ...]:
    spec, found = model.spec, []
    if spec.curve is None:
        return ()
    if cohort.endpoint and plain(cohort.endpoint) != plain(spec.endpoint):
        found.append(
            f"The endpoints differ: {model.name} predicts {spec.endpoint}, and the cohort records "
            f"{cohort.endpoint}, so its risks need not match."
        )
    if spec.curve.fitted_on == cohort.name:
        found.append(flattered(model.name))
    if horizon and horizon < spec.curve.anchored_from:
        found.append(f"Nothing anchors the curve of {model.name} before year {spec.curve.anchored_from:g}.")
    return tuple(found)


def flattered(title: str) -> str:
    return f"The curve of {title} was fitted on this cohort, so its calibration is flattered."


def _why_unscored(found: Assessment, unscored: Flags) -> NDArray[np.object_]:
    def reason(mask: int) -> str:
        fault = "unknown" if mask > 0 else "impossible"
        return f"{found.spec.name} cannot score: {fault} {', '.join(found.names(abs(mask)))}"

    masks = np.where(found.impossible != 0, -found.impossible, found.open_inputs)[unscored]
    distinct, position = np.unique(masks, return_inverse=True)
    return np.array([*map(reason, distinct.tolist())], dtype=object)[position]


def from_column(column: Column, cohort: Cohort, horizon: float | None) -> tuple[Prediction, Unscored]:
    name, values = str(column.name), _numbers(column, cohort)
    if column.kind == "risk" and ((values < 0) | (values > 1)).any():
        raise InputError(
            f"{name} runs from {np.nanmin(values):g} to {np.nanmax(values):g}, but a risk is from 0 to 1. "
            'Divide percentages by 100, or use kind="score".'
        )
    no_risk = f"{name} is a score, so it predicts no risk until anchored on the cohort."
    no_risk = NO_HORIZON if horizon is None else "" if column.kind == "risk" else no_risk
    withheld, unknown = np.zeros(len(values), bool), np.isnan(values)
    prediction = Prediction(
        name, name, column, None, values, None, withheld, None if no_risk else values, no_risk
    )
    return prediction, Unscored(unknown, np.full(unknown.sum(), f"{name} is unknown", dtype=object))


def _numbers(column: Column, cohort: Cohort) -> Floats:
    values = column_of(cohort, column.name)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        labelled = not pd.api.types.is_numeric_dtype(values.dtype.categories)
        if labelled and column.kind == "score":
            return np.where(values.isna(), np.nan, values.cat.codes)
    if values.dtype.kind not in "mM":
        with suppress(TypeError, ValueError):
            return values.to_numpy(dtype=float, na_value=np.nan, copy=True)
    raise InputError(f"{column.name} does not hold numbers. Recode it as numbers, with higher meaning worse.")
