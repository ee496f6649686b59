"""All that a model says of some patients that does not depend on the horizon."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.scoring.completions import Batch, batches
from explorer.scoring.conditions import Bounds, Condition, holds
from explorer.scoring.formula import Formula, Values
from explorer.scoring.inputs import Floats
from explorer.scoring.patients import Masks, Patients
from explorer.scoring.possibilities import Possibilities

Flags = NDArray[np.bool_]


class Scores:
    """One entry a patient, NaN where the answer is open or not given.

    Attributes
    ----------
    least, most
        The extremes of each sum and stratum over all that the patient's unknown inputs could be.
    best_rank, worst_rank
        The same for the group's position in `spec.group_names`.
    withheld
        The patient is certainly in a group that has no score and no curve.
    open_inputs
        The unknown inputs that the answer depends on, a bit each.
    first_end
        The position in `spec.curve_ends` of the earliest end that the patient's curve could have.
    """

    def __init__(self, formula: Formula, options: Possibilities, patients: Patients) -> None:
        self.spec, self.formula, self.options, self.patients = formula.spec, formula, options, patients
        count = len(patients)
        self.impossible = patients.impossible
        self.least = {name: np.full(count, np.nan) for name in (*self.spec.sums, *self.spec.strata_names)}
        self.most = {name: np.full(count, np.nan) for name in self.least}
        self.best_rank, self.worst_rank = np.full(count, np.nan), np.full(count, np.nan)
        self.withheld = np.zeros(count, dtype=bool)
        self.has_result = np.zeros(count, dtype=bool)
        """Every possibility was tried, and none is in a group that withholds the result."""
        self.open_inputs = np.where(self.impossible == 0, patients.unknown, 0)
        self.first_end = np.full(count, len(self.spec.curve_ends) - 1)
        for batch in batches(options, patients, options.outline):
            self._fill(batch)

    def __len__(self) -> int:
        return len(self.patients)

    def _fill(self, batch: Batch) -> None:
        rows, values = batch.rows, self.formula.values(batch.codes)
        withheld = self.formula.withheld(values)
        self.withheld[rows] = batch.over_grid(np.logical_and, withheld)
        self.has_result[rows] = ~batch.over_grid(np.logical_or, withheld)
        for name in self.least:
            self.least[name][rows] = batch.over_grid(np.minimum, values[name])
            self.most[name][rows] = batch.over_grid(np.maximum, values[name])
        if self.spec.groups:
            self.best_rank[rows] = batch.over_grid(np.minimum, values["group"])
            self.worst_rank[rows] = batch.over_grid(np.maximum, values["group"])
        if len(self.spec.curve_ends) > 1:
            self.first_end[rows] = batch.over_grid(np.minimum, self.formula.first_end(values))
        if batch.axes or batch.unknown_additive:
            self.open_inputs[rows] = self._open_inputs(batch, values, withheld)

    def _open_inputs(self, batch: Batch, values: Values, withheld: Any) -> Masks:
        answers = [
            np.where(withheld, 0, values[name])
            for name in (*self.spec.answering_sums, *self.spec.strata_names)
        ]
        if self.spec.groups:
            answers.append(values["group"])
        bits = self.spec.input_bits
        found = np.zeros(len(batch.rows), dtype=np.int64)
        for at, name in enumerate(batch.axes):
            axis = at - len(batch.axes) - 1
            for answer in answers:
                if answer.ndim >= -axis and answer.shape[axis] > 1:
                    differs = answer != answer.take([0], axis=axis)
                    found |= batch.over_grid(np.logical_or, differs) * bits[name]
        if batch.unknown_additive:
            additive = sum(bits[name] for name in batch.unknown_additive)
            found |= np.where(self.withheld[batch.rows], 0, self.patients.unknown[batch.rows] & additive)
        return found

    def settled(self, name: str) -> Floats:
        """A sum, where every possibility gives the same."""
        return np.where(self.has_result & (self.least[name] == self.most[name]), self.least[name], np.nan)

    @cached_property
    def score(self) -> Floats:
        return self.settled("score") if "score" in self.spec.sums else np.full(len(self), np.nan)

    @cached_property
    def rank(self) -> Floats:
        """The group's position in `spec.group_names`: 0 is the best."""
        return np.where(self.best_rank == self.worst_rank, self.best_rank, np.nan)

    @cached_property
    def lacking(self) -> Masks:
        """The unknown inputs that apply to each patient, but for those whose effect a bound settles."""
        lacking = self.patients.unknown & sum(self.spec.input_bits[name] for name in self.spec.scoring_inputs)
        for name, bit in self.spec.input_bits.items():
            if name in self.patients.bounds:
                lacking[self.patients.is_bounded(name) & (self.open_inputs & bit == 0)] &= ~bit
            if name in self.spec.applies:
                lacking[self._ruled_out(self.spec.applies[name]) & (self.open_inputs & bit == 0)] &= ~bit
        return lacking

    @cached_property
    def complete(self) -> Flags:
        """Who can be compared without selecting on risk: not whoever's result happens to be settled."""
        return (self.lacking == 0) & (self.impossible == 0)

    def _ruled_out(self, condition: Condition) -> Flags:
        ruled_out = np.zeros(len(self), dtype=bool)
        for name, test in condition.items():
            codes = self.patients.codes[name]
            ruled_out |= ~np.isnan(codes) & ~holds(
                {name: test}, {name: np.nan_to_num(codes)}, self.spec.inputs
            )
        return ruled_out

    @cached_property
    def cautions(self) -> Flags:
        """One row for each of the model's cautions: where it applies, whatever the unknown inputs are."""
        found = np.tile(self.has_result, (len(self.spec.cautions), 1))
        for applies, caution in zip(found, self.spec.cautions, strict=True):
            for name, test in caution.when.items():
                applies &= self._certainly(name, test)
        return found

    def _certainly(self, name: str, test: Any) -> Flags:
        if name in self.spec.sums:
            ends = self.least[name], self.most[name]
        elif isinstance(test, Bounds):
            ends = self.patients.extent(name)
        else:
            codes = self.patients.codes[name]
            always = holds({name: test}, self.options.points, self.spec.inputs).all()
            passes = holds({name: test}, {name: np.nan_to_num(codes)}, self.spec.inputs)
            return np.where(np.isnan(codes), always, passes)
        at_least, at_most = (holds({name: test}, {name: end}, self.spec.inputs) for end in ends)
        return at_least & at_most
