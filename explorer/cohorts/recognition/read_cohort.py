"""`read_cohort`: from a user's table to a cohort, with a record of every decision and exclusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.cohort import OUTCOMES, Cohort, exclusions
from explorer.cohorts.io.files import Source, read_table
from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition import notes
from explorer.cohorts.recognition.choices import Choices, Question
from explorer.cohorts.recognition.diseases import Recognised, column_named, recognise
from explorer.cohorts.recognition.extra_columns import read_other
from explorer.cohorts.recognition.input_columns import InputColumn, is_level, read_covariate
from explorer.cohorts.recognition.outcomes import Outcomes, read_outcomes
from explorer.cohorts.recognition.quantities import NumberReader
from explorer.cohorts.restrictions import literal
from explorer.cohorts.values import cells
from explorer.errors import InputError


def read_cohort(
    source: Source,
    *,
    time: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    event: str | None = None,
    event_values: Sequence[Any] | None = None,
    competing_values: Sequence[Any] | None = None,
    censored_values: Sequence[Any] | None = None,
    columns: Mapping[str, str | None] | None = None,
    units: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, Any]] | None = None,
    disease: str | None = None,
    sheet: str | int | None = None,
    endpoint: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    outcomes: bool = True,
) -> Cohort:
    """Read patients from a path, bytes, a file object or a DataFrame.

    Every keyword is optional where the file leaves no doubt. Where it does, InputError says what to pass;
    a doubt about an input goes into `Cohort.unclear`, and stops only the models that need it.

    time: the column of follow-up, in `time_unit` (days, months or years); or a start date and an end date.
        With several end dates, each patient's first filled one counts.
    event: the column of status. `event_values` mark the event and `competing_values` a competing one. Other
        values are censored, unless `censored_values` lists those: then rows with any other are excluded.
    columns: the file's column for each input, or None to use none.
    units: an input's unit in the file, as in `{"size_cm": "mm"}`.
    levels: what an input's values mean, as in `{"sex": {1: "male", 2: "female", 9: None}}`.
    disease: whose inputs to recognise.
    day_first, decimal: the order of day and month, and the decimal mark.
    outcomes: False reads the patients only to score them.
    """
    choices = Choices(
        time=time,
        time_unit=time_unit,
        event=event,
        event_values=_listed(event_values),
        competing_values=_listed(competing_values),
        censored_values=_listed(censored_values),
        columns=columns or {},
        units=units or {},
        levels=levels or {},
        disease=disease,
        endpoint=endpoint,
        day_first=day_first,
        decimal=decimal,
        outcomes=outcomes,
    )
    return interpret(read_table(source, sheet), choices).cohort()


def _listed(values: Any) -> list[Any] | None:
    return None if values is None else list(values) if pd.api.types.is_list_like(values) else [values]


@dataclass
class Reading:
    """How a table would be read, questions and all. The dashboard shows it for the user to confirm."""

    table: Table
    choices: Choices
    outcomes: Outcomes
    recognised: Recognised
    reader: NumberReader
    covariates: dict[str, InputColumn] = field(default_factory=dict)

    def cohort(self) -> Cohort:
        """The cohort. Raises the first question about the outcomes, if there is one."""
        if self.outcomes.questions:
            raise self.outcomes.questions[0]
        remarks = notes.describe(self.table, self.outcomes, self.covariates)
        data = pd.DataFrame(self._columns(remarks), index=self.table.cells.index, copy=False)
        everyone = data[[name for name, each in self.covariates.items() if not each.question]]
        left_out, reasons = self._exclusions()
        if left_out.any():
            self._check_exclusions(left_out, reasons)
            data = data[~left_out]
        if not self.outcomes.absent:
            data["event"] = data["event"].astype(int)
        excluded = exclusions(self.table.rows[left_out], reasons)
        if self.table.skipped:
            skipped = exclusions(*map(list, zip(*self.table.skipped, strict=True)))
            excluded = pd.concat([excluded, skipped]).sort_values("row", ignore_index=True)
        return Cohort(
            data,
            excluded,
            name=self.table.name,
            disease=self.recognised.disease,
            endpoint=self.choices.endpoint or self.outcomes.endpoint,
            unclear={name: str(each.question) for name, each in self.covariates.items() if each.question},
            notes=tuple(remarks),
            mappings=tuple(
                each.mapping for each in self.covariates.values() if each.mapping and not each.question
            ),
            source=self.table,
            source_inputs=everyone,
            recipe=(self._call(),),
        )

    def _columns(self, remarks: list[str]) -> dict[str, Any]:
        time, events = self.outcomes.time, self.outcomes.events
        columns: dict[str, Any] = {"time": time.years, "event": events.codes} if time and events else {}
        inputs: dict[str, list[InputColumn]] = {}
        for each in self.covariates.values():
            if not each.question:
                inputs.setdefault(each.column, []).append(each)
        renamed = {
            column_named(self.table, column, "columns"): name
            for name, column in self.choices.columns.items()
            if column and name not in self.recognised.inputs
        }
        for name in self.table.cells.columns:
            if name in inputs:
                columns |= {each.name: each.values() for each in inputs[name]}
            elif name not in self.outcomes.columns or (time and time.columns[1:] and name == time.columns[0]):
                is_taken = name in ("time", "event", *renamed.values()) or self._could_mislead(name)
                label = renamed.get(name) or (f"{name} (as given)" if is_taken else name)
                columns[label] = read_other(self.table.cells[name], self.reader, remarks)
        return columns

    def _could_mislead(self, name: str) -> bool:
        """Whether an unread column has an input's name, and values that a model would take at face value."""
        spec, read = self.recognised.inputs.get(name), self.covariates.get(name)
        if spec is None or spec.kind != "category" or (read and not read.question):
            return spec is not None
        return any(is_level(value, name, spec) for value in cells.known_sample(self.table.cells[name]))

    def _exclusions(self) -> tuple[NDArray[np.bool_], NDArray[np.object_]]:
        """Which rows are left out, and for each the first reason, with whether it was an event.

        Reasons go into reports, so they never quote a cell.
        """
        time, events = self.outcomes.time, self.outcomes.events
        faults = list(time.faults) if time else []
        if events and events.codes is not None:
            faults.append((np.isnan(events.codes), "the status is unknown"))
        for each in self.covariates.values():
            if each.faulty is not None:
                faults.append((each.faulty, f"“{each.column}” is not {each.spec.expected}"))
        left_out = np.zeros(len(self.table.cells), bool)
        for rows, _ in faults:
            left_out |= rows
        reasons = np.full(left_out.sum(), "", dtype=object)
        for rows, reason in reversed(faults):
            reasons[rows[left_out]] = reason
        if events and events.codes is not None:
            endings = np.array([f" ({outcome})" for outcome in OUTCOMES] + [""], dtype=object)
            reasons += endings[np.nan_to_num(events.codes[left_out], nan=3).astype(int)]
        return left_out, reasons

    def _check_exclusions(self, left_out: NDArray[np.bool_], reasons: NDArray[np.object_]) -> None:
        """Refuse where the exclusions would leave nobody, or nobody with one of the outcomes."""
        if left_out.all():
            row = self.table.rows.iloc[0]
            raise InputError(
                f"No row can be used. In row {row}, for one, {reasons[0]}. Check the choice of columns."
            )
        time, events = self.outcomes.time, self.outcomes.events
        if time and events and time.years is not None and events.codes is not None:
            for code, who in enumerate(["without the event", "with the event"]):
                years = time.years[events.codes == code]
                if len(years) >= 5 and np.isnan(years).all():
                    raise Question(
                        f"“{time.columns[-1]}” is empty for every patient {who}. Follow-up must run "
                        "to the event "
                        "for those who had it, and to the last contact for the rest. Which columns "
                        "give that?",
                        "time",
                        "a column filled for all, or ('start date', 'event date', 'last contact date')",
                    )

    def _call(self) -> str:
        table = self.table
        sheet = {"sheet": table.sheet} if len(table.sheets) > 1 else {}
        keywords = [f"{name}={literal(value)}" for name, value in (sheet | self.choices.given()).items()]
        arguments = [repr(table.name) if table.is_file else "table", *keywords]
        if len(arguments) == 1:
            return f"explorer.read_cohort({arguments[0]})"
        return "explorer.read_cohort(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def interpret(table: Table, choices: Choices) -> Reading:
    reader = NumberReader(table, choices.decimal)
    outcomes = read_outcomes(table, choices, reader)
    recognised = recognise(table, choices, outcomes.columns)
    for keyword, names in (("units", choices.units), ("levels", choices.levels)):
        if strangers := [name for name in names if name not in recognised.candidates]:
            found = ", ".join(recognised.candidates) or "none"
            raise InputError(
                f"{keyword}: no column is read as {strangers[0]!r}. The inputs found are: {found}."
            )

    def read(name: str) -> InputColumn:
        (column, *rivals), spec = recognised.candidates[name], recognised.inputs[name]
        if all(
            table.cells[rival].astype(object).equals(table.cells[column].astype(object)) for rival in rivals
        ):
            return read_covariate(table.cells[column], name, spec, choices, reader)
        ask = f"Which column is {spec.label}: {cells.quoted([column, *rivals])}?"
        return InputColumn(name, spec, "", question=Question(ask, "columns", f"{{{name!r}: ...}}"))

    covariates = {name: read(name) for name in recognised.candidates}
    return Reading(table, choices, outcomes, recognised, reader, covariates)
