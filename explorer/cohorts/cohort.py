"""A cohort: patients, their outcomes, and a record of who was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from explorer.cohorts.io.table import Table
from explorer.cohorts.restrictions import literal, restrict
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import Input

OUTCOMES = ("censored", "event", "competing event")
"""What each code of the `event` column means."""
DAYS_A_YEAR = 365.25


def exclusions(rows: Any = (), reasons: Any = ()) -> pd.DataFrame:
    return pd.DataFrame({"row": pd.Series(rows, dtype=None if len(rows) else int).array, "reason": reasons})


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    data: pd.DataFrame
    """time (years) and event (0 censored, 1 event, 2 competing) if there are outcomes, then the rest.

    A patient keeps their index through every restriction. `rows` gives their numbers in the file.
    """
    excluded: pd.DataFrame = field(default_factory=exclusions)
    name: str = "cohort"
    """An example's id, or the file's name."""
    description: str = ""
    disease: str | None = None
    endpoint: str | None = None
    simulated_from: str | None = None
    """The id of the model that the outcomes were drawn from."""
    unclear: dict[str, str] = field(default_factory=dict)
    """Inputs that could not be read without asking, each with its question."""
    notes: tuple[str, ...] = ()
    """How the file was read: units, codings, unknown values, repeated ids. They quote no patient's id."""
    mappings: tuple[str, ...] = ()
    """Each recoding that the user asked for, such as FNCLCC grades, as a sentence for the report."""
    source: Table | None = None
    """The user's own table, with every row as it was given. An example has none."""
    source_inputs: pd.DataFrame | None = None
    """The inputs of every row of `source`, so that a patient with no usable outcome can still be scored."""
    recipe: tuple[str, ...] = ()
    """The call that made the cohort, then each `.where(...)`."""

    def __repr__(self) -> str:
        return f"<Cohort {self.name}: {self.summary}>"

    @property
    def has_outcomes(self) -> bool:
        return "time" in self.data and "event" in self.data

    @property
    def summary(self) -> str:
        """The counts, in a few words."""
        parts = [counted(len(self.data), "patient")]
        if self.has_outcomes:
            parts.append(counted(int((self.data["event"] == 1).sum()), "event"))
            if competing := int((self.data["event"] == 2).sum()):
                parts.append(counted(competing, "competing event"))
        else:
            parts.append("no outcomes")
        if len(self.excluded):
            parts.append(f"{counted(len(self.excluded), 'row')} left out")
        return ", ".join(parts)

    @property
    def inputs(self) -> dict[str, Input]:
        """The disease's inputs that the cohort holds."""
        known = load_disease(self.disease).inputs if self.disease else {}
        return {name: spec for name, spec in known.items() if name in self.data and name not in self.unclear}

    @property
    def rows(self) -> pd.Series:
        """Each patient's row as numbered in the file, indexed like `data`. Examples count from 1."""
        if self.source is not None:
            return self.source.rows.loc[self.data.index]
        index = self.data.index
        return pd.Series(index + 1 if pd.api.types.is_integer_dtype(index) else index, index=index)

    def where(self, tests: Mapping[str, Any] | None = None, /, **named: Any) -> "Cohort":
        """The patients who pass every test. The others, and those with no value, join the exclusions.

        A test is a value, a list of values, or bounds: `where(age={"at_least": 55}, nodes=["n1a", "n1b"])`.
        `{"not": [...]}` leaves values out, and bounds on dates are years. Give a dict for columns whose
        names have spaces.
        """
        cohort = self
        for name, test in {**(tests or {}), **named}.items():
            cohort = cohort._where(name, test)
        return cohort

    def _where(self, name: str, test: Any) -> "Cohort":
        if name not in self.data:
            columns = ", ".join(map(str, self.data.columns[:60]))
            raise InputError(
                self.unclear.get(name) or f"There is no column {name!r}. Choose from: {columns}."
            )
        kept, reasons = restrict(self.data[name], test, self.inputs.get(name))
        left_out = exclusions(self.rows[~kept], reasons)
        return replace(
            self,
            data=self.data[kept],
            excluded=pd.concat([self.excluded, left_out], ignore_index=True)
            if len(self.excluded)
            else left_out,
            recipe=(*self.recipe, f".where({literal({name: test})})") if self.recipe else (),
        )

    def to_python(self) -> str:
        """The lines of Python that make this cohort again, as `cohort`. They follow `import explorer`."""
        made, *restrictions = self.recipe or ("explorer.read_cohort(table)",)
        return "\n".join([f"cohort = {made}", *(f"cohort = cohort{call}" for call in restrictions)])
