"""The pattern of a cohort's gaps: which columns are unknown together, and in how many patients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.imputation_model import may_hold
from explorer.cohorts.privacy import SMALLEST_GROUP
from explorer.scoring.model import Model
from explorer.scoring.patients import encode

MOST_PATTERNS = 6


class Pattern(NamedTuple):
    """Patients who lack the same columns."""

    lacking: frozenset[str] | None
    """None for the rarer patterns, taken together."""
    patients: int
    events: int | None
    """None if the cohort has no outcomes, or these patients are too few to say."""


class Patterns(NamedTuple):
    labels: dict[str, str]
    unknown: dict[str, int]
    """The patients who lack each column, for those that anyone lacks, the most first."""
    patterns: list[Pattern]
    """The complete cases, then the commonest patterns, then the rest."""
    patients: int


def patterns(cohort: Cohort, columns: Sequence[str], models: Sequence[Model] = ()) -> Patterns:
    """No pattern that only a few patients have is shown, so the result is safe to share.

    An input is no gap where one of the `models` says that it does not apply.
    """
    values = {str(column.name): column for column in map(cohort.column, columns)}
    inputs = {name: input_spec for name, input_spec in cohort.inputs.items() if name in values}
    values |= {name: pd.Series(codes) for name, codes in encode(cohort.data, inputs)[0].items()}
    gaps = {name: own.isna().to_numpy() for name, own in values.items() if own.hasnans}
    for spec in (model.spec for model in models):
        for name in gaps.keys() & spec.applies.keys():
            gaps[name] = gaps[name] & may_hold(spec.applies[name], cohort.data, spec.inputs)
    gaps = {name: own for name, own in gaps.items() if own.any()}
    names = sorted(gaps, key=lambda name: -gaps[name].sum())
    if not names:
        return Patterns({}, {}, [], len(cohort.data))
    kind = pd.DataFrame(gaps).groupby(names).ngroup().to_numpy()
    _, first, counts = np.unique(kind, return_index=True, return_counts=True)

    def pattern(lacking: frozenset[str] | None, members: np.ndarray) -> Pattern:
        can_say = cohort.has_events and members.sum() >= SMALLEST_GROUP
        events = int((cohort.data["event"].to_numpy()[members] == 1).sum()) if can_say else None
        return Pattern(lacking, int(members.sum()), events)

    rest = np.any(list(gaps.values()), axis=0)
    found = [pattern(frozenset(), ~rest)]
    common = [
        at for at in np.argsort(-counts, kind="stable") if counts[at] >= SMALLEST_GROUP and rest[first[at]]
    ]
    for at in common[:MOST_PATTERNS]:
        found.append(pattern(frozenset(name for name in names if gaps[name][first[at]]), kind == at))
        rest = rest & (kind != at)
    if rest.any():
        found.append(pattern(None, rest))
    labels = {name: inputs[name].label if name in inputs else _label(name) for name in names}
    return Patterns(labels, {name: int(gaps[name].sum()) for name in names}, found, len(cohort.data))


def _label(name: str) -> str:
    words = name.replace("_", " ").strip()
    return words[:1].upper() + words[1:]
