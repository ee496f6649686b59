"""Checking what a user gives `validate`."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from os import PathLike
from typing import Any

from explorer.analysis.validation.predictions import Column
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Model

Source = str | PathLike[str] | Model | Column

MOST_RESAMPLES = 100_000


def check_cohort(cohort: Any) -> None:
    if not isinstance(cohort, Cohort):
        raise InputError("Give a cohort, from explorer.read_cohort or explorer.load_example.")
    if not cohort.has_events:
        raise InputError("The cohort has no outcomes to judge a model by. Read it with time= and event=.")
    if not len(cohort.data):
        raise InputError(f"There are no patients in {cohort.label}.")
    if not cohort.has_time and not cohort.data["event"].isin([0, 1]).all():
        raise InputError(
            "With no follow-up, each patient needs an event of 0 or 1. Use explorer.read_cohort."
        )
    if cohort.has_time and not (
        (cohort.data["time"] >= 0).all() and cohort.data["event"].isin([0, 1, 2]).all()
    ):
        raise InputError(
            "Each patient needs a time from 0 and an event of 0, 1 or 2. Use explorer.read_cohort."
        )


def loaded_sources(models: Source | Iterable[Source]) -> list[Model | Column]:
    is_several = isinstance(models, Iterable) and not isinstance(models, str | dict)
    given: list[Any] = list(models) if is_several else [models]  # type: ignore[arg-type]
    if not given:
        raise InputError("Give one or more models, such as ['sin', 'sam'].")
    return [each if isinstance(each, Column) else load_model(each) for each in given]


def checked_horizon(horizon: Any) -> float | None:
    if horizon is None:
        return None
    if isinstance(horizon, bool) or not isinstance(horizon, Real) or not 0 < float(horizon) < math.inf:
        raise InputError(f"horizon must be a number of years above 0, or None, not {horizon!r}.")
    return float(horizon)


def checked_whole(value: Any, name: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from 0 to {most:,}, not {value!r}.")
    return int(value)
