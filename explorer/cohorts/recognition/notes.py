"""Sentences that say how a table was read. They go into reports, so they quote no patient's values."""

from collections.abc import Iterator, Mapping

import numpy as np

from explorer.cohorts.cohort import OUTCOMES
from explorer.cohorts.io import layout
from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.input_columns import InputColumn
from explorer.cohorts.recognition.outcomes import Outcomes
from explorer.cohorts.values import cells, headers
from explorer.formats import counted

REPEATED = "Repeated patient id"


def describe(table: Table, outcomes: Outcomes, covariates: Mapping[str, InputColumn]) -> list[str]:
    return [*_place(table), *_outcomes(outcomes), *_covariates(covariates), *_repeated_ids(table)]


def _place(table: Table) -> Iterator[str]:
    if len(table.sheets) > 1:
        yield f"Read from the sheet “{table.sheet}”, one of {len(table.sheets)}."
    first, last = table.header_rows
    if last > 1:
        more = f"; the patients start below row {last}" if last > first else ""
        yield f"The column names are in row {first}{more}."


def _outcomes(outcomes: Outcomes) -> Iterator[str]:
    time, events = outcomes.time, outcomes.events
    if time is None or events is None:
        yield outcomes.absent
        return
    start, *ends = (f"“{name}”" for name in time.columns)
    order = {None: "", True: ", day first", False: ", month first"}[time.day_first]
    yield (
        f"Follow-up runs from {start} to {', or else '.join(ends)}{order}."
        if ends
        else f"Follow-up is {start}, in {time.unit}."
    )
    meanings = [
        f"{cells.quoted(values, 12)} as {outcome}"
        for code, outcome in enumerate(OUTCOMES)
        if (values := [each.text or "(blank)" for each in events.spellings if each.code == code])
    ]
    yield f"Status is “{events.column}”, with {'; '.join(meanings)}."


def _covariates(covariates: Mapping[str, InputColumn]) -> Iterator[str]:
    for each in covariates.values():
        if each.codes is not None and each.faulty is not None:
            unknown = int(np.isnan(each.codes).sum() - each.faulty.sum())
            converted = f", converted from {each.unit}" if each.unit and each.unit != each.spec.unit else ""
            counts = f"; unknown in {counted(unknown, 'row')}" if unknown else ""
            if converted or counts or each.column != each.name:
                yield f"{each.spec.label} is “{each.column}”{converted}{counts}."


def _repeated_ids(table: Table) -> Iterator[str]:
    for name in table.cells.columns:
        if headers.names_id(headers.parse(name)):
            ids = table.cells[name]
            if ids.dtype.kind in "iu" and (np.diff(ids.to_numpy()) > 0).all():
                continue
            # Spacing and case are worth their cost in a table small enough to have been typed.
            ids = ids.astype(object).map(cells.tidy) if len(ids) <= 5000 else ids
            repeats = np.flatnonzero(ids.duplicated())
            repeats = repeats[~layout.blank(ids.iloc[repeats])]
            if len(repeats):
                rows = ", ".join(map(str, table.rows.iloc[repeats[:8]])) + " and more" * (len(repeats) > 8)
                yield (
                    f"{REPEATED}: “{name}” repeats an earlier value in {counted(len(repeats), 'row')} "
                    f"({rows}). "
                    "They are kept, but each patient should have one row."
                )
                return
