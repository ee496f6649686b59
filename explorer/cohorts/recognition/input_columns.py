"""A column that is read as one of the models' inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from explorer.cohorts.recognition.profiles import Mask
from explorer.cohorts.recognition.spellings import Spelling
from explorer.cohorts.values.questions import Question
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.patients import bound_columns


@dataclass
class InputColumn:
    name: str
    spec: Input
    column: str
    """The file's column, or "" while it is asked which."""
    codes: Floats | None = None
    """None while there is a question."""
    question: Question | None = None
    unit: str | None = None
    spellings: list[Spelling] = field(default_factory=list)
    """Every value of a column of levels; of a column of numbers, those that could not be used."""
    faulty: Mask | None = None
    """Rows whose cell is text in a column of numbers, or impossible. They count as unknown."""
    bounds: Floats | None = None
    """A row of lowest and a row of highest values, for the patients who have only those."""
    further_columns: tuple[str, ...] = ()
    """The tumour's other sides, or further yes/no columns that narrow the bound."""
    is_threshold: bool = False
    """Whether the column only says yes or no to a bound, and so stays in the cohort as well."""
    told: Mapping[Any, Any] | None = None
    """What the user has said that its values mean."""
    is_confirmed: bool = False
    """Whether the user has vouched for the scale."""

    @property
    def bounded(self) -> Mask:
        assert self.bounds is not None
        return np.asarray(~np.isnan(self.bounds).all(axis=0))

    def columns(self) -> dict[str, Any]:
        """The input as a cohort holds it, with any bounds."""
        assert self.codes is not None
        unknown = np.isnan(self.codes)
        values: Any = self.codes
        if self.spec.kind == "category":
            positions = np.where(unknown, -1, self.codes).astype(np.int8)
            values = pd.Categorical.from_codes(positions, pd.Index(self.spec.choices))
        elif self.spec.kind == "boolean":
            values = pd.arrays.BooleanArray(self.codes == 1, unknown) if unknown.any() else self.codes == 1
        if self.bounds is None:
            return {self.name: values}
        return {self.name: values, **dict(zip(bound_columns(self.name), self.bounds, strict=True))}


def is_graded(spec: Input) -> bool:
    """A number with so few values that it is written as levels: III, G3."""
    return spec.kind == "number" and spec.integer and spec.limits[1] - spec.limits[0] < 10


def has_levels(spec: Input) -> bool:
    return spec.kind != "number" or is_graded(spec)


def is_column_at_fault(faulty: Mask, known: Mask) -> bool:
    """Whether the fault lies with the column, and not with a few of its rows."""
    bad, filled = faulty.sum(), (faulty | known).sum()
    return bool(bad == filled > 0 or (bad >= 5 and bad > filled / 5))
