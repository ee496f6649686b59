"""What a model says of some patients, as arrays, and the notes that explain what it does not say."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from explorer.scoring.inputs import Floats
from explorer.scoring.patients import Masks
from explorer.scoring.schema import ModelFile
from explorer.stats.distinct import distinct


@dataclass(frozen=True, eq=False)
class Assessment:
    """One entry a patient, NaN where the answer is open or not given.

    For one patient at several times, `survival`, `low` and `high` have one entry a time.
    """

    spec: ModelFile
    times: Floats
    score: Floats
    best_rank: Floats
    worst_rank: Floats
    survival: Floats
    low: Floats
    high: Floats
    withheld: NDArray[np.bool_]
    """The patient is certainly in a group that has no score and no curve."""
    open_inputs: Masks
    """The unknown inputs that the answer depends on."""
    impossible: Masks
    cautions: NDArray[np.bool_]
    """One row for each of the model's cautions."""

    @classmethod
    def blank(cls, spec: ModelFile, impossible: Masks, times: Floats) -> Self:
        count = len(impossible)
        return cls(
            spec,
            times,
            **{name: np.full(count, np.nan) for name in ("score", "best_rank", "worst_rank")},
            **{name: np.full(times.shape or count, np.nan) for name in ("survival", "low", "high")},
            withheld=np.zeros(count, dtype=bool),
            open_inputs=np.zeros(count, dtype=np.int64),
            impossible=impossible,
            cautions=np.zeros((len(spec.cautions), count), dtype=bool),
        )

    @cached_property
    def rank(self) -> Floats:
        """The group's position in `spec.group_names`: 0 is the best."""
        return np.where(self.best_rank == self.worst_rank, self.best_rank, np.nan)

    def names(self, mask: int) -> list[str]:
        return [name for bit, name in enumerate(self.spec.inputs) if mask >> bit & 1]

    def remarks(self, row: int) -> list[str]:
        """Why this patient's group withholds the result, and the cautions that apply."""
        applying = [c.text for c, on in zip(self.spec.cautions, self.cautions[:, row], strict=True) if on]
        if self.withheld[row]:
            return [self.spec.groups[-1 - int(self.worst_rank[row])].withholds]
        return applying

    def distinct_notes(self) -> tuple[list[str], NDArray[np.intp]]:
        """Each different note, and every patient's position among them."""
        reason = np.where(self.withheld, self.worst_rank, -1)
        first, position = distinct([self.open_inputs, self.impossible, reason, *self.cautions], len(reason))
        return [self._note(row) for row in first], position

    @cached_property
    def notes(self) -> NDArray[Any]:
        texts, position = self.distinct_notes()
        return np.array(texts, dtype=object)[position]

    def _note(self, row: int) -> str:
        spec = self.spec
        if impossible := self.names(self.impossible[row]):
            return " ".join(f"Impossible {name}: give {spec.inputs[name].expected}." for name in impossible)
        parts = self.remarks(row)
        if unknown := self.names(self.open_inputs[row]):
            parts.insert(0, f"The result depends on what is unknown: {', '.join(unknown)}.")
        gives = {
            "score": "score" in spec.sums,
            "groups": spec.groups,
            "survival curve": spec.curve,
            "range": not spec.curve or spec.curve.range,
        }
        if lacks := [what for what, given in gives.items() if not given]:
            parts.append(f"This model has no {' and no '.join(lacks)}.")
        if spec.curve and self.times.ndim == 0 and 0 < self.times < spec.curve.anchored_from:
            parts.append(
                f"Nothing anchors the curve before year {spec.curve.anchored_from:g}: do not quote it."
            )
        return " ".join(parts)
