"""The last stage: a reading with no question left becomes a cohort."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import OUTCOMES, Cohort
from explorer.cohorts.recognition import notes
from explorer.cohorts.recognition.follow_up import Fault
from explorer.cohorts.recognition.input_columns import InputColumn
from explorer.cohorts.recognition.input_matches import is_another_kind, share_fitting
from explorer.cohorts.recognition.profiles import Mask
from explorer.cohorts.recognition.reading import Reading
from explorer.cohorts.records import NOT_A_PATIENT, Exclusion, exclusion_table
from explorer.cohorts.script import reading_call
from explorer.cohorts.values import cells
from explorer.cohorts.values.numbers import scale_of
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError


def assemble(reading: Reading, name: str | None = None) -> Cohort:
    """Raises the first question that stops the reading, if there is one."""
    if reading.questions:
        raise reading.questions[0]
    table, outcome = reading.profiles.table, reading.outcome
    read = [each for each in reading.inputs.values() if not each.question]
    labels = _labels(reading)
    everyone = pd.DataFrame(_columns(reading, read, labels), index=table.cells.index, copy=False)
    left_out, excluded = _exclusions(reading)
    data = everyone[~left_out] if left_out.any() else everyone
    if outcome.status:
        data = data.assign(event=data["event"].astype(int))
    sources = {each.column: each for each in read if not each.is_threshold}
    return Cohort(
        data,
        excluded,
        name=name or table.name,
        disease=reading.recognised.disease,
        endpoint=_endpoint(reading),
        unclear={column: str(question) for column, question in open_questions(reading).items()},
        remarks=tuple(notes.describe(reading)),
        mappings=tuple(notes.mapping(each) for each in read if each.told is not None),
        aliases={column: each.name for column, each in sources.items()}
        | {column: label for column, label in labels.items() if label != column},
        factors={column: _factor(each) for column, each in sources.items() if _factor(each) != 1},
        not_inputs=frozenset(labels.values()) & frozenset(reading.recognised.inputs),
        codes=_codes(reading, read, labels),
        source=table,
        source_inputs=everyone[[column for each in read for column in each.columns()]],
        source_outcomes=_source_outcomes(reading, taken=everyone.columns),
        call=_call(reading, name),
    )


def open_questions(reading: Reading) -> dict[str, Question]:
    """The questions that wait until a column is used, under its name in the cohort."""
    labels = _labels(reading)
    about_extras = {labels[name]: each.question for name, each in reading.extras.items() if each.question}
    return {name: each.question for name, each in reading.inputs.items() if each.question} | about_extras


def _endpoint(reading: Reading) -> str | None:
    chosen = reading.outcome.proposal.chosen
    if chosen and chosen.parameter:
        return chosen.name
    return reading.choices.endpoint or reading.outcome.endpoint


def _labels(reading: Reading) -> dict[str, str]:
    """Each extra column's name in the cohort."""
    renamed = {
        reading.profiles.named(column, "columns"): name
        for name, column in reading.choices.columns.items()
        if column and name not in reading.recognised.inputs
    }
    labels = {}
    for name in reading.extras:
        is_taken = name in ("time", "event", *renamed.values()) or _could_mislead(reading, name)
        labels[name] = renamed.get(name) or (f"{name} (as given)" if is_taken else name)
    return labels


def _could_mislead(reading: Reading, name: str) -> bool:
    """Whether an unread column has an input's name, and values that a model would take at face value."""
    spec, profile = reading.recognised.inputs.get(name), reading.profiles[name]
    if spec is None or name in reading.inputs:
        return spec is not None
    if is_another_kind(profile, name, spec):
        return False
    return spec.kind == "number" or share_fitting(profile, name, spec) > 0


def _columns(reading: Reading, read: list[InputColumn], labels: Mapping[str, str]) -> dict[str, Any]:
    """The outcome, then the rest in the file's order."""
    outcome, columns = reading.outcome, dict[str, Any]()
    if outcome.years is not None:
        columns["time"] = outcome.years
    if outcome.status:
        columns["event"] = outcome.status.codes
    for name in reading.profiles.names:
        if name in labels:
            columns[labels[name]] = reading.extras[name].values
        for each in read:
            if each.column == name:
                columns |= each.columns()
    return columns


def _source_outcomes(reading: Reading, taken: Collection[str]) -> dict[str, pd.Series]:
    outcome, found = reading.outcome, {}
    for name in outcome.columns:
        profile = reading.profiles[name]
        is_status = outcome.status is not None and name == outcome.status.column
        is_duration = not (is_status or profile.is_dated or profile.cells.dtype.kind == "m")
        if name not in taken:
            values = profile.numbers.values if is_duration else profile.cells.array
            found[name] = pd.Series(values, profile.cells.index, name=name, copy=False)
    return found


def _factor(read: InputColumn) -> float:
    scale = scale_of(read.spec.unit)
    return scale[read.unit] / scale[read.spec.unit] if read.unit in scale else 1


def _codes(
    reading: Reading, read: list[InputColumn], labels: Mapping[str, str]
) -> dict[str, Mapping[Any, Any]]:
    """For each column of levels, what the file's own codes and spellings have become."""
    profiles = reading.profiles
    codes: dict[str, Mapping[Any, Any]] = {
        label: profiles[name].codes for name, label in labels.items() if profiles[name].codes
    }
    if (status := reading.outcome.status) and status.column != "event" and profiles[status.column].codes:
        codes[status.column] = profiles[status.column].codes
    for each in read:
        if each.spec.kind != "number":
            levels = {one.text: each.spec.decode(one.code) for one in each.spellings if one.code is not None}
            coded = {
                code: levels.get(cells.text(label)) for code, label in profiles[each.column].codes.items()
            }
            codes[each.name] = {
                given: level for given, level in (levels | coded).items() if level is not None
            }
    return codes


def _exclusions(reading: Reading) -> tuple[Mask, pd.DataFrame]:
    """Which rows are left out, and for each the first reason, with whether it was an event."""
    table, outcome = reading.profiles.table, reading.outcome
    faults = list(outcome.faults)
    if reading.repeats and reading.choices.repeats != "keep":
        repeat = Fault(
            reading.repeats.surplus, "repeat", reading.repeats.column, "another row of the same patient"
        )
        faults.insert(0, repeat)
    left_out = np.zeros(len(table.cells), bool)
    for fault in faults:
        left_out |= fault.rows
    first_fault = np.zeros(left_out.sum(), np.intp)
    for position, fault in reversed(list(enumerate(faults))):
        first_fault[fault.rows[left_out]] = position

    endings = [*(f" ({name})" for name in OUTCOMES), ""]
    ending = np.full(len(first_fault), len(OUTCOMES))
    if outcome.status and outcome.status.codes is not None:
        ending = np.nan_to_num(outcome.status.codes[left_out], nan=len(OUTCOMES)).astype(np.intp)
    reasons = [
        Exclusion(fault.kind, fault.column, fault.reason + (each if fault.kind == "follow_up" else ""))
        for fault in faults
        for each in endings
    ]
    excluded = exclusion_table(table.rows[left_out], reasons, which=first_fault * len(endings) + ending)
    if left_out.all():
        row, reason = excluded["row"].iloc[0], excluded["reason"].iloc[0]
        raise InputError(f"No row can be used. In row {row}, for one, {reason}. Check the choice of columns.")
    if table.skipped:
        rows = [row for row, _ in table.skipped]
        skipped = exclusion_table(
            rows, [Exclusion(NOT_A_PATIENT, None, reason) for _, reason in table.skipped]
        )
        excluded = pd.concat([excluded, skipped]).sort_values("row", ignore_index=True)
    return left_out, excluded


def _call(reading: Reading, name: str | None) -> str:
    table, keywords = reading.profiles.table, reading.choices.given()
    if len(table.sheets) > 1:
        keywords = {"sheet": table.sheet} | keywords
    if name:
        keywords["name"] = name
    return reading_call(repr(table.name) if table.is_file else "table", keywords)
