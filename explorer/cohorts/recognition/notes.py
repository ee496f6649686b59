"""Sentences that say how a table was read. They go into reports, so they quote no patient's values."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import OUTCOMES
from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.biases import entry_columns, is_uneven
from explorer.cohorts.recognition.follow_up import FollowUp
from explorer.cohorts.recognition.input_columns import InputColumn
from explorer.cohorts.recognition.input_levels import is_four_tier
from explorer.cohorts.recognition.input_matches import is_another_kind
from explorer.cohorts.recognition.outcomes import Outcome
from explorer.cohorts.recognition.profiles import Mask
from explorer.cohorts.recognition.reading import Reading
from explorer.cohorts.recognition.status import CENSORED, EVENT
from explorer.cohorts.recognition.status_checks import conflicts
from explorer.cohorts.records import Note
from explorer.cohorts.values import cells
from explorer.formats import counted

_LISTED_ROWS = 8


def describe(reading: Reading) -> Iterator[Note]:
    table = reading.profiles.table
    yield from (Note("layout", text) for text in _layout(reading))
    yield from table.notes
    yield from (Note("outcome", text) for text in _outcome(reading.outcome))
    yield from _biases(reading)
    yield from _repeats(reading)
    for each in reading.inputs.values():
        yield from (Note("input", text) for text in _input(each, table))
    yield from (Note("input", text) for text in _namesakes(reading))
    yield from (Note("column", each.note) for each in reading.extras.values() if each.note)
    for name, values in reading.choices.unknown.items():
        said = f"{cells.quoted(values, 12)} as unknown" if values else "its values as they stand"
        yield Note("column", f"The user had “{name}” read with {said}.")


def mapping(read: InputColumn) -> str:
    """What the user said about an input's values."""
    spec = read.spec
    if not read.told:
        return f"{spec.label}: the user confirmed that “{read.column}” is to be read as it stands."
    pairs = ", ".join(f"{cells.text(value)} as {spec.show(level)}" for value, level in read.told.items())
    sentence = f"{spec.label}: the user had “{read.column}” read with {pairs}."
    is_regraded = any(level and cells.key(value) != cells.key(level) for value, level in read.told.items())
    if is_four_tier(read.name, spec) and is_regraded:
        sentence += " The model was built on four tiers; mapping FNCLCC or other grades onto them is assumed."
    return sentence


def _namesakes(reading: Reading) -> Iterator[str]:
    """A model may do without an input, so nothing else would say that its column went unused."""
    for name, spec in reading.recognised.inputs.items():
        is_unread = name in reading.extras and name not in (*reading.inputs, *reading.choices.columns)
        if reading.recognised.disease and is_unread and is_another_kind(reading.profiles[name], name, spec):
            yield (
                f"“{name}” is kept as an ordinary column. It is not read as the input {spec.label}, "
                f"which is {spec.expected}."
            )


def _layout(reading: Reading) -> Iterator[str]:
    table, convention = reading.profiles.table, reading.profiles.convention
    if len(table.sheets) > 1:
        yield f"Read from the sheet “{table.sheet}”, one of {len(table.sheets)}."
    first, last = table.header_rows
    if last > 1:
        more = f"; the patients start below row {last}" if last > first else ""
        yield f"The column names are in row {first}{more}."
    if convention.title:
        yield f"Read by the conventions of this kind of export: {convention.title}."


def _timing(time: FollowUp) -> str:
    start, *ends = (f"“{name}”" for name in time.columns)
    if not ends:
        return f"is {start}, in {time.unit}"
    order = {None: "", True: ", day first", False: ", month first"}[time.day_first]
    return f"runs from {start} to {', or else '.join(ends)}{order}"


def _outcome(outcome: Outcome) -> Iterator[str]:
    if outcome.status is None:
        yield outcome.proposal.absent
        return
    yield f"Follow-up {_timing(outcome.time)}." if outcome.time else "The outcome has no follow-up time."
    if outcome.event_time:
        yield f"The time to the event {_timing(outcome.event_time)}."
    if outcome.untimed_events:
        yield (
            "Timed by the end of follow-up, for want of a time of their own: "
            f"{counted(outcome.untimed_events, 'event')}."
        )
    meanings = [
        f"{cells.quoted(values, 12)} as {name}"
        for code, name in enumerate(OUTCOMES)
        if (values := [each.text or "(blank)" for each in outcome.status.spellings if each.code == code])
    ]
    yield f"Status is “{outcome.status.column}”, with {'; '.join(meanings)}."


def _biases(reading: Reading) -> Iterator[Note]:
    outcome = reading.outcome
    if outcome.status is None or (codes := outcome.status.codes) is None:
        return
    rows = outcome.in_scope
    if reading.repeats and reading.choices.repeats != "keep":
        rows = rows & ~reading.repeats.surplus
    lost, events, censored = ~outcome.usable, rows & (codes == EVENT), rows & (codes == CENSORED)
    if is_uneven(lost, events, censored):
        direction = "better" if lost[events].mean() > lost[censored].mean() else "worse"
        text = (
            f"The rows left out differ by outcome: {lost[events].sum():,} of "
            f"{events.sum():,} with the event and "
            f"{lost[censored].sum():,} of {censored.sum():,} without it have no usable follow-up. Survival "
            f"probably looks {direction} than it was."
        )
        yield Note("uneven_exclusions", text, serious=True)
    if outcome.is_crossed:
        text = (
            f"“{outcome.status.column}” is about death, but is timed by a column that is "
            "named for recurrence. "
            "The two may belong to different endpoints."
        )
        yield Note("crossed_endpoints", text, serious=True)
    ignored = reading.profiles.all_named(list(reading.choices.ignore), "ignore")
    for conflict in conflicts(reading.profiles, outcome, rows, ignored):
        text = (
            f"“{conflict.column.name}” is filled for {counted(conflict.patients, 'patient')} who, by "
            f"“{outcome.status.column}”, did not have the event. If they had it, survival looks better "
            "than it was."
        )
        yield Note("conflicting_status", text, serious=True)
    for name in entry_columns(reading.profiles, outcome):
        text = (
            f"The entry times in “{name}” are ignored. If entry was delayed, survival looks "
            "better than it was."
        )
        yield Note("delayed_entry", text, serious=True)


def _repeats(reading: Reading) -> Iterator[Note]:
    if (repeats := reading.repeats) is None:
        return
    finding = f"{repeats.finding} ({_row_numbers(reading.profiles.table, repeats.surplus)})"
    if reading.choices.repeats == "keep":
        text = (
            f"{finding}. All are kept, so some patients count more than once, and results look too certain."
        )
        patient_of = pd.Series(repeats.groups, reading.profiles.table.cells.index)
        yield Note("repeats", text, serious=True, patient_of=patient_of)
    else:
        differing = (
            f" The others differ from it in {cells.quoted(repeats.differing)}." if repeats.differing else ""
        )
        yield Note("repeats", f"{finding}. One row of each patient is used.{differing}")


def _row_numbers(table: Table, rows: Mask) -> str:
    positions = np.flatnonzero(rows)
    # A DataFrame's index may be the patients' ids.
    numbers = table.rows.iloc[positions[:_LISTED_ROWS]] if table.is_file else positions[:_LISTED_ROWS]
    more = " and more" if len(positions) > _LISTED_ROWS else ""
    return ", ".join(map(str, numbers)) + more


def _input(read: InputColumn, table: Table) -> Iterator[str]:
    if read.codes is None or read.faulty is None:
        return
    spec, details = read.spec, ""
    bounded = 0 if read.bounds is None else int(read.bounded.sum())
    if read.unit and read.unit != spec.unit:
        details += f", converted from {read.unit}"
    if bounded and not read.is_threshold:
        details += f"; only a bound in {counted(bounded, 'row')}"
    if unknown := int(np.isnan(read.codes).sum()) - bounded:
        details += f"; unknown in {counted(unknown, 'row')}"
    columns = cells.quoted([read.column, *read.further_columns])
    if read.is_threshold:
        yield f"{spec.label} is known only as a bound, from the yes or no in {columns}{details}."
    elif read.further_columns:
        yield f"{spec.label} is the largest of {columns}{details}."
    elif details or read.column != read.name:
        yield f"{spec.label} is “{read.column}”{details}."
    if read.faulty.any():
        yield (
            f"“{read.column}” is not {spec.expected} in {counted(int(read.faulty.sum()), 'row')} "
            f"({_row_numbers(table, read.faulty)}), where it counts as unknown."
        )
