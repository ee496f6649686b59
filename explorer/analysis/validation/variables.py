"""A cohort's columns as numbers or classes, for describing and dividing it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.class_labels import number_labels
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.inputs import Input
from explorer.scoring.patients import encode
from explorer.stats.calibration import equal_groups
from explorer.stats.followup import Flags, Floats, Integers

FEW_VALUES = 7
"""Numbers with no more distinct values than this are taken as levels."""
MOST_LEVELS = 20


class Classes(NamedTuple):
    labels: list[str]
    position: Integers
    """Each patient's class."""

    def members(self) -> list[tuple[str, Flags]]:
        """Each class that has patients."""
        return [(self.labels[at], self.position == at) for at in np.flatnonzero(np.bincount(self.position))]


class Variable(NamedTuple):
    name: str
    label: str
    values: Floats
    """The number, or the level's position. NaN is unknown."""
    levels: list[str] | None = None
    """For a variable that is not a number."""

    @property
    def discrete(self) -> bool:
        return self.levels is not None or len(pd.unique(self.values[~np.isnan(self.values)])) <= FEW_VALUES

    def classes(self) -> Classes:
        """Its levels or thirds, and last "unknown"."""
        known = ~np.isnan(self.values)
        values = self.values[known]
        found = classify(values) if self.levels is None else Classes(self.levels, values.astype(np.intp))
        position = np.full(len(known), len(found.labels))
        position[known] = found.position
        return Classes([*found.labels, "unknown"], position)


def classify(values: Floats) -> Classes:
    """Each of a few distinct numbers, or else thirds that are named by their range."""
    distinct, position = np.unique(values, return_inverse=True)
    if len(distinct) <= FEW_VALUES:
        return Classes(number_labels(distinct), position)
    position = equal_groups(values, 3)
    ends = [end(values[position == at]) for at in range(position.max() + 1) for end in (np.min, np.max)]
    text = number_labels(np.array(ends))
    return Classes(
        [a if a == b else f"{a} to {b}" for a, b in zip(text[::2], text[1::2], strict=True)], position
    )


def column_of(cohort: Cohort, name: str) -> pd.Series:
    if name not in cohort.data:
        columns = ", ".join(map(str, cohort.data.columns[:60]))
        raise InputError(cohort.unclear.get(name) or f"There is no column {name!r}. Choose from: {columns}.")
    return cohort.data[name]


def variable(column: pd.Series, inputs: Mapping[str, Input]) -> Variable:
    """InputError if it is neither numbers nor a few levels, as with names, ids and dates."""
    name = str(column.name)
    if known := inputs.get(name):
        levels = None if known.kind == "number" else [known.show(choice) for choice in known.choices]
        return Variable(name, known.title, encode(column.to_frame(), {name: known})[0][name], levels)
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        levels = ["no", "yes"] if column.dtype.kind == "b" else None
        return Variable(name, name, np.where(np.isfinite(values), values, np.nan), levels)
    position, distinct = column.factorize(sort=True)
    if len(distinct) > MOST_LEVELS or len(distinct) == len(column) > 2:
        raise InputError(
            f"{name} has {len(distinct):,} different values. Choose numbers, or up to {MOST_LEVELS} "
            "levels that patients share."
        )
    return Variable(name, name, np.where(position < 0, np.nan, position), [*map(str, distinct)])
