"""The stages in order, from a table's profiles to how it would be read, questions and all."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from explorer.cohorts.recognition import input_levels, input_numbers
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.diseases import Recognised, recognise
from explorer.cohorts.recognition.endpoints import propose_endpoint
from explorer.cohorts.recognition.extra_columns import ExtraColumn, read_extra
from explorer.cohorts.recognition.input_columns import InputColumn, has_levels, is_graded
from explorer.cohorts.recognition.outcome_checks import check_outcome
from explorer.cohorts.recognition.outcomes import Outcome, read_outcome
from explorer.cohorts.recognition.profiles import Profiles
from explorer.cohorts.recognition.repeats import Repeats, find_repeats
from explorer.cohorts.recognition.status import says_dead_or_alive
from explorer.cohorts.values import cells, headers
from explorer.cohorts.values.questions import Answer, Question
from explorer.errors import InputError
from explorer.scoring.inputs import Input

Told = TypeVar("Told")


@dataclass
class Reading:
    """How a table would be read. The dashboard shows it for the user to confirm."""

    profiles: Profiles
    choices: Choices
    outcome: Outcome
    recognised: Recognised
    inputs: dict[str, InputColumn]
    repeats: Repeats | None
    doubt: Question | None
    """What the checks on the data ask, once the outcome's own columns are clear."""

    @property
    def questions(self) -> list[Question]:
        """Those that stop the reading. A question about any other column stops only what uses it."""
        return [*self.outcome.questions, self.doubt] if self.doubt else self.outcome.questions

    @cached_property
    def extras(self) -> dict[str, ExtraColumn]:
        """The columns that stay as they are. The start date does, so that a period can be chosen by it."""
        time = self.outcome.time
        used = set(self.outcome.columns) - set(time.columns[:1] if time and len(time.columns) > 1 else ())
        for each in self.inputs.values():
            if not (each.question or each.is_threshold):
                used |= {each.column, *each.further_columns}
        return {each.name: read_extra(each) for each in self.profiles if each.name not in used}


def interpret(profiles: Profiles, choices: Choices) -> Reading:
    own = {column: codes for name, codes in choices.unknown.items() if (column := profiles.find(name))}
    profiles = profiles.without(own)
    outcome = read_outcome(profiles, propose_endpoint(profiles, choices), choices)
    recognised = recognise(profiles, choices, outcome.columns)
    rest = {name: codes for name, codes in choices.unknown.items() if not profiles.find(name)}
    by_input = _by_input(rest, "unknown", profiles, recognised)
    profiles = profiles.without(
        {recognised.matches[name].columns[0]: codes for name, codes in by_input.items()}
    )

    units = _by_input(choices.units, "units", profiles, recognised)
    levels = _by_input(choices.levels, "levels", profiles, recognised)
    inputs = {
        name: _read_input(profiles, recognised, name, levels.get(name), units.get(name))
        for name in recognised.matches
    }
    reading = Reading(profiles, choices, outcome, recognised, inputs, None, None)
    if not outcome.questions:
        reading.repeats = find_repeats(profiles, outcome)
        reading.doubt = _first_doubt(reading)
    return reading


def _first_doubt(reading: Reading) -> Question | None:
    repeats, choices, rows = reading.repeats, reading.choices, reading.outcome.in_scope
    if _is_nothing_recognised(reading):
        return Question(
            "This does not look like a table of patients: no column is a patient's id, "
            "follow-up, status or one "
            "of the models' inputs. Is each row a patient?",
            "time",
            "... and event=... if so, or outcomes=False to read it without outcomes",
            [Answer("Yes, read it without outcomes", {"outcomes": False})],
        )
    if repeats and choices.repeats is None and not repeats.is_routine:
        return repeats.question
    if repeats and choices.repeats != "keep":
        rows = rows & ~repeats.surplus
    return check_outcome(reading.profiles, reading.outcome, choices, rows)


def _is_nothing_recognised(reading: Reading) -> bool:
    choices, profiles = reading.choices, reading.profiles
    if not profiles.table.is_file or not choices.outcomes or choices.columns:
        return False
    has_id = any(headers.role_of(each.header) in ("id", "time") for each in profiles)
    has_status = any(map(says_dead_or_alive, profiles))
    return not (has_id or has_status or reading.outcome.columns or reading.inputs)


def _by_input(
    told: Mapping[str, Told], keyword: str, profiles: Profiles, recognised: Recognised
) -> dict[str, Told]:
    """A keyword's entries under the inputs' names, whether it gives those or the file's."""
    owners = {column: name for name, match in recognised.matches.items() for column in match.columns}
    result = {}
    for key, value in told.items():
        name = key if key in recognised.matches else owners.get(profiles.find(key) or "")
        if name is None:
            found = ", ".join(recognised.matches) or "none"
            raise InputError(f"{keyword}: no column is read as {key!r}. The inputs found are: {found}.")
        result[name] = value
    return result


def _read_input(
    profiles: Profiles, recognised: Recognised, name: str, told: Mapping[Any, Any] | None, unit: str | None
) -> InputColumn:
    match, spec = recognised.matches[name], recognised.inputs[name]
    first, *rivals = candidates = [profiles[column] for column in match.columns]
    result = InputColumn(name, spec, first.name, told=told)
    are_sides = bool(rivals) and all(profiles.convention.about(column).is_side for column in match.columns)
    if are_sides or match.thresholds:
        result.further_columns = tuple(match.columns[1:])
    if match.thresholds:
        return input_numbers.read_thresholds(
            result, {each: profiles[each.column] for each in match.thresholds}
        )
    if not (
        are_sides or all(each.cells.astype(object).equals(first.cells.astype(object)) for each in rivals)
    ):
        ask = f"Which column is {spec.label}: {cells.quoted(match.columns)}?"
        return InputColumn(name, spec, "", question=Question(ask, "columns", f"{{{name!r}: ...}}"))
    # Saying what a stray word means does not vouch for the column's numbers.
    result.is_confirmed = told is not None and (
        not told or any(_is_value(value, name, spec) for value in told)
    )
    meanings = {
        cells.key(first.labelled(value)): spec.encode(level, name) for value, level in (told or {}).items()
    }
    try:
        if has_levels(spec):
            input_levels.read_levels(result, first, meanings)
            input_levels.check_grade_scale(result, recognised.disease is not None)
        else:
            input_numbers.read_numbers(result, candidates if are_sides else [first], meanings, unit)
    except Question as question:
        result.question, result.codes, result.faulty, result.bounds = question, None, None, None
    return result


def _is_value(value: Any, name: str, spec: Input) -> bool:
    return input_levels.is_level(value, name, spec) if is_graded(spec) else cells.quantity(value) is not None
