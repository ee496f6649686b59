"""A cohort: patients, their outcomes, and a record of who was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from explorer.cohorts import privacy
from explorer.cohorts.identity import Identity
from explorer.cohorts.imputation import Imputation, draw
from explorer.cohorts.imputation_model import ImputationModel
from explorer.cohorts.io.table import Table
from explorer.cohorts.records import Note, Restriction, exclusion_table
from explorer.cohorts.restrictions import Variable, restrict, scaled
from explorer.cohorts.script import cohort_script
from explorer.errors import InputError
from explorer.formats import counted, listed
from explorer.presentation import Shown
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import Input
from explorer.scoring.names import OUTCOME_COLUMNS
from explorer.scoring.patients import bound_columns
from explorer.stats.bootstrap import Progress

OUTCOMES = ("censored", "event", "competing event")
"""What each code of the `event` column means."""
DAYS_A_YEAR = 365.25
OVERALL_SURVIVAL = "overall survival"


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Shown):
    """Patients and their outcomes, as `read_cohort` and `load_example` give them.

    A cohort never changes: `where` makes a new one.

    Attributes
    ----------
    data : DataFrame
        `time` (years) and `event` (0 censored, 1 event, 2 competing event) if there are outcomes, then the
        other columns. A patient keeps their index through every restriction.
    excluded : DataFrame
        Each row left out: its `row` in the file, and the `reason` in words.
    exclusions : DataFrame
        The same, with the `kind` of each `Exclusion`.
    name : str
        An example's id, the file's name, or the name given to `read_cohort`.
    restrictions : tuple of Restriction
        The tests of `where`, in the order applied.

    Examples
    --------
    >>> import explorer
    >>> explorer.load_example("gbsg").where(age={"at_least": 50}).restrictions[0].column
    'age'
    """

    data: pd.DataFrame
    exclusions: pd.DataFrame = field(default_factory=exclusion_table)
    name: str = "cohort"
    description: str = ""
    disease: str | None = None
    endpoint: str | None = None
    simulated_from: str | None = None
    """The id of the model that the outcomes were drawn from."""
    example: str | None = None
    """The id of the example that this is, or is part of."""
    example_title: str = ""
    unclear: dict[str, str] = field(default_factory=dict)
    """Columns that cannot be used without asking, each with its question."""
    remarks: tuple[Note, ...] = ()
    """How the file was read: units, codings, unknown values, repeats."""
    mappings: tuple[str, ...] = ()
    """Each recoding that the user asked for, such as FNCLCC grades, as a sentence for the report."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """For a column's name in the file, its name in `data`."""
    codes: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    """For a column of `data`, the label or level that each of the file's codes stands for."""
    factors: Mapping[str, float] = field(default_factory=dict)
    """For a column's name in the file, what its numbers were multiplied by: 0.1 for `Size (mm)`."""
    not_inputs: frozenset[str] = frozenset()
    """Ordinary columns with an input's name. GBSG's `er` is a concentration, and PREDICT's is yes or no."""
    source: Table | None = None
    """The user's own table, with every row as it was given. An example has none."""
    source_inputs: pd.DataFrame | None = None
    """The inputs of every row of `source`, so that a patient with no usable outcome can still be scored."""
    source_outcomes: Mapping[str, pd.Series] = field(default_factory=dict)
    """The columns that gave `time` and `event`, under the file's names and in its own units and codes."""
    call: str = "explorer.read_cohort(table)"
    """The Python that made the cohort, before any restriction."""
    restrictions: tuple[Restriction, ...] = ()
    whole: "Cohort | None" = None
    """The cohort that this one is a part of, if any."""
    imputation: Imputation | None = None
    """What `impute` drew for the gaps. `data` keeps them."""

    def __repr__(self) -> str:
        return f"<Cohort {self.name}: {self.summary}>"

    @property
    def excluded(self) -> pd.DataFrame:
        return self.exclusions[["row", "reason"]]

    @property
    def has_outcomes(self) -> bool:
        """Whether there are events with times. See `has_events` for an outcome with no follow-up."""
        return self.has_time and self.has_events

    @property
    def has_time(self) -> bool:
        return "time" in self.data

    @property
    def has_events(self) -> bool:
        return "event" in self.data

    @property
    def has_competing(self) -> bool:
        return self.has_events and bool((self.data["event"] == 2).any())

    @property
    def is_any_death(self) -> bool:
        """Whether the event is death from any cause, which a model of two causes predicts as their sum."""
        return self.endpoint == OVERALL_SURVIVAL and not self.has_competing

    @property
    def title(self) -> str:
        """An example's title, or else the name."""
        return self.example_title or self.name

    @property
    def label(self) -> str:
        """The title with any restrictions, to stand wherever results show. It is safe to share."""
        if not self.restrictions:
            return self.title
        return f"{self.title}, restricted to {listed([each.text for each in self.restrictions])}"

    @property
    def summary(self) -> str:
        """The counts, in a few words."""
        parts = [counted(len(self.data), "patient")]
        if self.has_events:
            parts.append(counted(int((self.data["event"] == 1).sum()), "event"))
            if competing := int((self.data["event"] == 2).sum()):
                parts.append(counted(competing, "competing event"))
            if not self.has_time:
                parts.append("no follow-up times")
        else:
            parts.append("no outcomes")
        if len(self.excluded):
            parts.append(f"{counted(len(self.excluded), 'row')} left out")
        if self.imputation:
            parts.append(f"{self.imputation.m} imputations")
        return ", ".join(parts)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the file was read, in sentences."""
        return tuple(note.text for note in self.remarks)

    @property
    def warnings(self) -> tuple[Note, ...]:
        """The notes that may bias results. Every summary, fit and report shows them."""
        return tuple(note for note in self.remarks if note.serious)

    @property
    def inputs(self) -> dict[str, Input]:
        """The disease's inputs that the cohort holds."""
        offered = load_disease(self.disease).inputs if self.disease else {}
        return {
            name: input_spec
            for name, input_spec in offered.items()
            if name in self.data and name not in self.unclear and name not in self.not_inputs
        }

    def withheld_from(self, inputs: Mapping[str, Input]) -> list[str]:
        """The columns that a model with these inputs must not be given, though it asks for their names.

        A model that was fitted on one of `not_inputs` means the column, and not the disease's input.
        """
        offered = load_disease(self.disease).inputs if self.disease else {}

        def is_the_diseases(name: str) -> bool:
            own, usual = inputs[name], offered[name]
            return own.kind == usual.kind and set(own.choices) <= set(usual.choices)

        return [name for name in inputs if name in self.not_inputs & offered.keys() and is_the_diseases(name)]

    def given_to(self, inputs: Mapping[str, Input], data: pd.DataFrame | None = None) -> pd.DataFrame:
        """What a model with these inputs may read of `data`, which by default is the cohort's own.

        Raises
        ------
        InputError
            If an input has the name of the follow-up or the status, and so would read the outcome.
        """
        data = self.data if data is None else data
        for name, input_spec in inputs.items():
            column = input_spec.found_in(data, name)
            if column in OUTCOME_COLUMNS and column in data:
                raise InputError(
                    f"{input_spec.label} is read from “{column}”, which in a cohort is the outcome. "
                    "Give that input another name in its model file."
                )
        return data.drop(columns=self.withheld_from(inputs), errors="ignore")

    @property
    def rows(self) -> pd.Series:
        """Each patient's row as numbered in the file, indexed like `data`. Examples count from 1."""
        if self.source is not None:
            return self.source.rows.loc[self.data.index]
        index = self.data.index
        return pd.Series(index + 1 if pd.api.types.is_integer_dtype(index) else index, index=index)

    @property
    def columns(self) -> list[str]:
        """The columns on offer as covariates, subgroups and restrictions."""
        hidden = {*OUTCOME_COLUMNS, *(bound for name in self.data.columns for bound in bound_columns(name))}
        return [name for name in self.data.columns if name not in hidden]

    def is_outcome(self, name: str) -> bool:
        """Whether a column is the follow-up or the status, by our name or the file's."""
        return name in (*OUTCOME_COLUMNS, *self.source_outcomes)

    def column_name(self, name: str) -> str:
        """A column's name in `data`, given that name or the one in the file."""
        if name in self.data or name in self.unclear:
            return name
        return self.aliases.get(name, name)

    def column(self, name: str) -> pd.Series:
        """One column, by its name in `data` or in the file.

        Raises
        ------
        InputError
            If there is no such column, or a question about its values is still open.
        """
        name = self.column_name(name)
        if name in self.unclear:
            raise InputError(self.unclear[name])
        if name in self.source_outcomes:
            return self.source_outcomes[name].loc[self.data.index]
        if name not in self.data:
            offered = ", ".join(map(str, self.columns[:60]))
            raise InputError(f"There is no column {name!r}. Choose from: {offered}.")
        return self.data[name]

    def is_identifying(self, name: str) -> bool:
        """Whether a column's values could point to single patients, judged before any restriction."""
        name = self.column_name(name)
        return name not in self.inputs and privacy.is_identifying(self._unrestricted_column(name))

    def where(self, tests: Mapping[str, Any] | None = None, /, **named: Any) -> "Cohort":
        """The patients who pass every test. The others, and those with no value, join the exclusions.

        Parameters
        ----------
        tests, **named
            For each column a value, a list of values, `{"not": [...]}`, or bounds named `above`,
            `at_least`, `below` and `at_most`. Bounds on dates are years. A column answers to its name in
            the file too, in the file's unit, and a coded value to its code and its label. Use `tests` for
            names with spaces.

        Returns
        -------
        Cohort
            As in `cohort.where(age={"at_least": 55}, nodes=["n1a", "n1b"])`.
        """
        cohort = self
        for name, test in {**(tests or {}), **named}.items():
            cohort = cohort._where(name, test)
        return cohort

    def take(self, patients: ArrayLike) -> "Cohort":
        """Some of the patients, by mask or by position, as for a fold or a resample. Nothing is recorded."""
        data, imputation = self.data.iloc[np.asarray(patients)], self.imputation
        return replace(
            self, data=data, whole=self.unrestricted(), imputation=imputation and imputation.take(patients)
        )

    def impute(
        self,
        m: int = 20,
        seed: int = 0,
        columns: Sequence[str] | None = None,
        progress: Progress | None = None,
    ) -> "Cohort":
        """Fill the gaps `m` times by chained equations, from the other columns and the outcome.

        Fits and `validate` then pool their results by Rubin's rules. This assumes that values are missing
        at random. Identifiers and dates are not used, and a column that nobody has is not filled.

        Parameters
        ----------
        m : int
            The number of imputations, from 2 to 100.
        seed : int
        columns : list of str, optional
            Confine the imputation model to these. They must include all that will be analysed.
        progress : callable, optional
            Called with the imputations done and their total. It stops the work by raising.

        Returns
        -------
        Cohort
            With the same `data`, and an `imputation`.

        References
        ----------
        White, Royston and Wood, Stat Med 2011;30:377.

        Examples
        --------
        >>> import explorer
        >>> explorer.load_example("mgus2").impute(m=5).imputation.counts["hgb"]
        13
        """
        if not self.has_events or self.data.empty:
            raise InputError(f"{self.name} has no outcomes, and an imputation model needs them.")
        imputation = draw(self._imputation_model(columns), m, seed, len(self.restrictions), progress)
        return replace(self, imputation=imputation, whole=self.without_imputation().unrestricted())

    def imputable(self, columns: Sequence[str]) -> list[str]:
        """Those of the columns that have gaps which `impute` would fill."""
        held = [name for name in map(self.column_name, columns) if name in self.columns]
        return [name for name, each in self._imputation_model(held).columns.items() if each.gaps.any()]

    def completed(self) -> "list[Cohort]":
        """A plain cohort for each imputation, with its gaps filled. Results on one alone are too certain."""
        if self.imputation is None:
            raise InputError(f"{self.name} has not been imputed. Call impute() first.")
        gaps = self.imputation.gaps_in(self.imputation.predictors)
        return [
            replace(self, data=self.imputation.filled(self.data, gaps, which), imputation=None)
            for which in range(self.imputation.m)
        ]

    def without_imputation(self) -> "Cohort":
        """The same patients, with their gaps left open."""
        return replace(self, imputation=None) if self.imputation else self

    def unrestricted(self) -> "Cohort":
        """The cohort as it was read, before any `where`, `take` or `impute`."""
        return self if self.whole is None else self.whole

    @cached_property
    def identity(self) -> Identity:
        """Which patients these are, whatever the cohort is called."""
        everyone = self.unrestricted().data
        if self.whole is not None and everyone.index.is_unique:
            kept = everyone.index.get_indexer(self.data.index)
            if (kept >= 0).all():
                return Identity(everyone, kept)
        return Identity(self.data, np.arange(len(self.data)))

    def shared_with(self, other: "Cohort") -> NDArray[np.bool_]:
        """For each patient, whether they are also in the other cohort."""
        return self.identity.shared_with(other.identity)

    def seen_by(self, token: str) -> NDArray[np.bool_] | None:
        """For each patient, whether they were in the cohort with this `identity.token`.

        None means that the token is from other data. Whether those overlap with these cannot be told.
        """
        return self.identity.seen_by(token)

    @property
    def script_reveals(self) -> bool:
        """Whether `to_python()` holds values that could identify a patient."""
        return any(each.is_private for each in self.restrictions)

    def to_python(self, shareable: bool = False) -> str:
        """The lines of Python that make this cohort again, as `cohort`. They follow `import explorer`.

        Parameters
        ----------
        shareable
            Leave out identifying values. The script then stops at that line until they are put back.
        """
        return cohort_script(self.call, self.restrictions, self.imputation, shareable)

    def _imputation_model(self, columns: Sequence[str] | None) -> ImputationModel:
        names, chosen = self.columns, None
        if columns is not None:
            asked = {
                str(self.column(name).name) for name in ([columns] if isinstance(columns, str) else columns)
            }
            names = [name for name in names if name in asked]
            chosen = tuple(names)
        return ImputationModel(
            self.data, names, chosen, self.disease, self.inputs, self.unclear, self.is_identifying
        )

    def _unrestricted_column(self, name: str) -> pd.Series:
        everyone = self.unrestricted()
        if name in everyone.data:
            # Its values can be judged while a question about them is open.
            return everyone.data[name]
        return everyone.column(name) if name in everyone.source_outcomes else self.column(name)

    def _where(self, name: str, test: Any) -> "Cohort":
        values = self.column(name)
        if name != self.column_name(name):
            test = scaled(test, self.factors.get(name, 1))
        name = self.column_name(name)
        lowest, highest = bound_columns(name)
        variable = Variable(
            values,
            self._unrestricted_column(name),
            self.inputs.get(name),
            self.codes.get(name, {}),
            (self.data[lowest], self.data[highest]) if lowest in self.data else None,
        )
        restricted = restrict(variable, test)
        kept, excluded = restricted.kept, restricted.exclusions(self.rows)
        if len(self.exclusions):
            excluded = pd.concat([self.exclusions, excluded], ignore_index=True)
        remarks = tuple(note for note in self.remarks if note.holds_for(self.data.index[kept]))
        restrictions = (*self.restrictions, restricted.restriction)
        return replace(self.take(kept), exclusions=excluded, remarks=remarks, restrictions=restrictions)
