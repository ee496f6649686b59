"""A cohort's multiple imputation: the values drawn for its gaps, and the model that drew them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.cohorts.imputation_model import ImputationModel, may_hold
from explorer.errors import InputError
from explorer.formats import counted, listed
from explorer.scoring.conditions import lower_first
from explorer.scoring.patients import encode
from explorer.scoring.schema import ModelFile
from explorer.stats import chained
from explorer.stats.bootstrap import Progress
from explorer.stats.followup import Flags, Integers

ITERATIONS = 10
MOST_IMPUTATIONS = 100
MOST_TERMS = 200
MOST_ROWS = 2_000_000
"""Patients times imputations."""
MOST_WORK = 20_000_000_000
"""Patients, times imputations, times the terms with gaps, times the square of all the terms."""
_NO_DONOR = -1


class TooManyColumns(InputError):
    """The imputation could be made with fewer columns."""


class _Donors(NamedTuple):
    """For one column, the patients whose values fill its gaps."""

    gaps: Flags
    positions: Integers
    """Imputations by gaps. `_NO_DONOR` where the input does not apply in that imputation."""


@dataclass(frozen=True, eq=False, repr=False)
class Imputation:
    """What `Cohort.impute` drew. It follows its cohort through every restriction.

    Attributes
    ----------
    m, seed : int
    predictors : tuple of str
        The columns of the imputation model, beside the outcome.
    outcome : str
        How the outcome stands in that model, in words.
    skipped : dict
        Each other column, with why it neither predicts nor is imputed.
    """

    m: int
    seed: int
    predictors: tuple[str, ...]
    outcome: str
    skipped: Mapping[str, str]
    chosen: tuple[str, ...] | None
    """The columns that the user confined it to, if they did."""
    restrictions: int
    """How many of the cohort's restrictions came before it."""
    _data: pd.DataFrame
    _donors: Mapping[str, _Donors]
    _rows: Integers
    """The cohort's patients, by their positions in `_data`."""

    def __repr__(self) -> str:
        return f"<Imputation: {self.m} of {listed(list(self.counts)) or 'nothing'}>"

    def take(self, patients: ArrayLike) -> "Imputation":
        return replace(self, _rows=self._rows[np.asarray(patients)])

    def gaps(self, name: str) -> Flags:
        """The patients whose value is imputed. None is, if a restriction has left nobody who has one."""
        if name not in self._donors or self._data[name].iloc[self._rows].isna().all():
            return np.zeros(len(self._rows), bool)
        return self._donors[name].gaps[self._rows]

    @property
    def counts(self) -> dict[str, int]:
        """For each column with imputed values, their number."""
        return {name: count for name in self._donors if (count := int(self.gaps(name).sum()))}

    def filled(
        self, data: pd.DataFrame, gaps: Mapping[str, Flags], which: int, spec: ModelFile | None = None
    ) -> pd.DataFrame:
        """The cohort's `data`, with these gaps filled as in one imputation.

        A value that is impossible for the model `spec` gives way to that of a later imputation.
        """
        filled = data.copy(deep=False)
        inputs = {each.found_in(data, name): each for name, each in spec.inputs.items()} if spec else {}
        for name, own in gaps.items():
            column, drawn = self._data[name], self._donors[name]
            chosen = drawn.positions[which]
            if (
                name in inputs
                and (impossible := encode(column.to_frame(), {name: inputs[name]})[1] > 0).any()
            ):
                in_turn = np.roll(drawn.positions, -which, axis=0)
                is_possible = ~impossible[in_turn] | (in_turn == _NO_DONOR)
                chosen = in_turn[is_possible.argmax(axis=0), np.arange(len(chosen))]
            donors = np.full(len(column), _NO_DONOR)
            donors[drawn.gaps] = chosen
            donors = donors[self._rows]
            filled[name] = column.array.take(np.where(own & (donors != _NO_DONOR), donors, self._rows))
        return filled

    def gaps_in(self, names: Sequence[str]) -> dict[str, Flags]:
        """`gaps` of each column that has some, for an analysis of all these columns."""
        self._require_columns(names)
        return {name: own for name in names if (own := self.gaps(name)).any()}

    def gaps_for(self, spec: ModelFile, data: pd.DataFrame) -> dict[str, Flags]:
        """The gaps that a model needs filled: not those for which it has its own value for unknown."""
        columns = {name: spec.inputs[name].found_in(data, name) for name in spec.required_inputs}
        gaps = self.gaps_in([column for column in columns.values() if column in data])
        for name, condition in spec.applies.items():
            if columns.get(name) in gaps:
                gaps[columns[name]] &= may_hold(condition, data, spec.inputs)
        return {name: own for name, own in gaps.items() if own.any()}

    def _require_columns(self, names: Sequence[str]) -> None:
        """An analysis of a column that the imputation model lacks would understate its effect."""
        if self.chosen is not None and (lacking := [name for name in names if name not in self.chosen]):
            raise InputError(
                f"The imputation was made without {listed(lacking)}, and an analysis needs all its columns "
                "in the imputation model. Impute again, with more in columns=."
            )

    def described(self, gaps: Mapping[str, Flags], label: Callable[[str], str]) -> str:
        """What an analysis that rests on these gaps must say."""
        patients = np.any(list(gaps.values()), axis=0)
        columns = listed([f"{lower_first(label(name))} in {own.sum():,}" for name, own in gaps.items()])
        return (
            f"This rests on multiple imputation: {patients.sum():,} of {counted(len(patients), 'patient')} "
            f"had gaps ({columns}), which were filled {self.m} times on the assumption that they are missing "
            "at random."
        )

    def to_python(self) -> str:
        columns = "" if self.chosen is None else f", columns={list(self.chosen)!r}"
        return f"cohort = cohort.impute(m={self.m}, seed={self.seed}{columns})"


def draw(
    model: ImputationModel, m: int, seed: int, restrictions: int, progress: Progress | None
) -> Imputation:
    """Check the size of the job, and then run its chains."""
    for name, value, low, high in (("m", m, 2, MOST_IMPUTATIONS), ("seed", seed, 0, 2**64)):
        if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
            raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    m, seed = int(m), int(seed)
    _require_size(model, m)
    columns, chains = model.columns, []
    for found in chained.impute(list(columns.values()), model.outcome_terms(), m, ITERATIONS, seed):
        donors = dict(zip(columns, found, strict=True))
        for name, applies in model.applying(donors).items():
            donors[name] = np.where(applies[columns[name].gaps], donors[name], _NO_DONOR)
        chains.append(donors)
        if progress:
            progress(len(chains), m)
    drawn = {
        name: _Donors(column.gaps, np.array([chain[name] for chain in chains]))
        for name, column in columns.items()
        if column.gaps.any()
    }
    about = tuple(columns), model.outcome_words, model.skipped, model.chosen, restrictions
    return Imputation(m, seed, *about, model.data, drawn, np.arange(len(model.data)))


def _require_size(model: ImputationModel, m: int) -> None:
    patients = len(model.data)
    if patients * m > MOST_ROWS:
        raise InputError(
            f"{m} imputations of {patients:,} patients make more than {MOST_ROWS:,} rows, which is the most. "
            "Use fewer imputations, or restrict the cohort."
        )
    sizes = [(len(column.terms()), column.gaps.any()) for column in model.columns.values()]
    terms, incomplete = sum(size for size, _ in sizes), sum(size for size, has_gaps in sizes if has_gaps)
    if terms > MOST_TERMS or patients * m * incomplete * terms**2 > MOST_WORK:
        raise TooManyColumns(
            f"These {len(sizes)} columns make {terms:,} terms, which is too many to impute {m} times in "
            f"{patients:,} patients. Give columns= those of the analysis, and any that predict their gaps."
        )
