"""A cohort's columns as numbers or classes, for describing and dividing it."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.analysis.class_labels import number_labels
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.inputs import Input
from explorer.scoring.patients import encode
from explorer.stats.calibration import equal_groups
from explorer.stats.followup import Flags, Floats, Integers
from explorer.stats.pooling import typical_values

FEW_VALUES = 7
"""Numbers with no more distinct values than this are taken as levels."""
MOST_LEVELS = 20
FEWEST_DESCRIBED = 5
"""With fewer patients than this, a quartile or a third would give away the highest or lowest value."""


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
    is_continuous: bool = False
    """A number with more than a few values, which is never shown value by value."""

    def classes(self) -> Classes:
        """Its levels or thirds, and last "unknown"."""
        is_known = ~np.isnan(self.values)
        values = self.values[is_known]
        if self.levels is not None:
            found = Classes(self.levels, values.astype(np.intp))
        else:
            found = thirds(values) if self.is_continuous else classify(values)
        position = np.full(len(is_known), len(found.labels))
        position[is_known] = found.position
        return Classes([*found.labels, "unknown"], position)


def classify(values: Floats) -> Classes:
    """Each of a few numbers, or else thirds. A lowest or highest value that one patient has is not named."""
    distinct, position, sizes = np.unique(values, return_inverse=True, return_counts=True)
    shared = np.flatnonzero(sizes > 1)
    if len(distinct) > FEW_VALUES or not len(shared):
        return thirds(values)
    first, last = shared[0], shared[-1]
    named = number_labels(distinct[first : last + 1])
    position = position.clip(first - 1, last + 1) - max(first - 1, 0)
    below = [f"under {named[0]}"] if first > 0 else []
    above = [f"over {named[-1]}"] if last < len(distinct) - 1 else []
    return Classes([*below, *named, *above], position)


def classify_alike(values: Sequence[Floats]) -> list[Classes]:
    """`classify`, with the same classes for the values of each imputation."""
    if len(values) == 1:
        return [classify(values[0])]
    typical = typical_values(values)
    labels, position = classify(typical)
    edges = [_round_between(typical[at], typical[at + 1]) for at in np.flatnonzero(np.diff(position))]
    return [Classes(labels, np.searchsorted(edges, own, side="right")) for own in values]


def thirds(values: Floats) -> Classes:
    """They are named by round numbers between them, and never by anyone's lowest or highest value."""
    if len(values) < FEWEST_DESCRIBED or values.min() == values.max():
        return Classes(["known"], np.zeros(len(values), np.intp))
    position = equal_groups(values, 3)
    edges = [
        _round_between(values[position < at].max(), values[position >= at].min())
        for at in range(1, position.max() + 1)
        if np.count_nonzero(position >= at) > 1
    ]
    position = position.clip(0, len(edges))
    if not edges:
        return Classes(["known"], position)
    text = number_labels(np.array(edges))
    between = [f"{low} to under {high}" for low, high in pairwise(text)]
    return Classes([f"under {text[0]}", *between, f"{text[-1]} or more"], position)


def _round_between(below: float, above: float) -> float:
    """The number with the fewest decimals that exceeds `below` and does not exceed `above`."""
    if math.isinf(above):
        return math.floor(below) + 1
    for decimals in range(16):
        rounded = math.floor(above * 10**decimals) / 10**decimals
        if rounded > below:
            return rounded
    return above


def variable(cohort: Cohort, name: str, inputs: Mapping[str, Input]) -> Variable:
    """InputError if it is neither numbers nor a few levels, or if it tells who the patients are.

    That is judged before any restriction, which could leave a column of names with only a few of them.
    """
    column = cohort.column(name)
    name = cohort.column_name(name)
    unrestricted = cohort.unrestricted().column(name)
    is_continuous = unrestricted.nunique() > FEW_VALUES
    if input_spec := inputs.get(name):
        values = encode(column.to_frame(name), {name: input_spec})[0][name]
        if input_spec.kind == "number":
            return Variable(name, input_spec.title, values, None, is_continuous)
        return Variable(
            name, input_spec.title, values, [input_spec.show(each) for each in input_spec.choices]
        )
    codes = cohort.codes.get(name)
    is_number = column.dtype.kind in "biuf" and not codes
    if not is_number and column.nunique() > MOST_LEVELS:
        raise InputError(
            f"{name} has {column.nunique():,} different values. Choose numbers, or up to {MOST_LEVELS} "
            "levels that patients share."
        )
    if cohort.is_identifying(name):
        raise InputError(
            f"{name} has {counted(unrestricted.nunique(), 'different value')}, which could tell who the "
            "patients are. Choose a measurement, or levels that patients share."
        )
    if is_number:
        values = column.to_numpy(dtype=float, na_value=np.nan)
        values = np.where(np.isfinite(values), values, np.nan)
        return Variable(
            name, name, values, ["no", "yes"] if column.dtype.kind == "b" else None, is_continuous
        )
    position, distinct = column.factorize(sort=True)
    levels = [str((codes or {}).get(level, level)) for level in distinct]
    return Variable(name, name, np.where(position < 0, np.nan, position), levels)
