"""Checks of the status against the other columns that show who had the event."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from explorer.cohorts.recognition import pairing, status
from explorer.cohorts.recognition.outcomes import Outcome
from explorer.cohorts.recognition.pairing import as_keyword
from explorer.cohorts.recognition.profiles import Mask, Profile, Profiles
from explorer.cohorts.recognition.status import CENSORED, EVENT, Status
from explorer.cohorts.values import cells, words
from explorer.cohorts.values.questions import Answer, Question
from explorer.formats import counted


class Conflict(NamedTuple):
    """A column that times the event for some patients whose status denies it."""

    column: Profile
    patients: int


def status_questions(
    profiles: Profiles, outcome: Outcome, rows: Mask, ignored: Collection[str]
) -> Iterator[Question]:
    """Only for a status whose values the user has not explained."""
    read = outcome.status
    if read is None or read.codes is None or read.is_dated:
        return
    events, censored = rows & (read.codes == EVENT), rows & (read.codes == CENSORED)
    if status.is_by_custom(read, profiles[read.column]) and events.sum() >= 2 and censored.sum() >= 2:
        for other in _witnesses(profiles, outcome, ignored):
            marked = _marked_rows(other, read)
            if marked is not None and marked[censored].mean() >= 0.8 and marked[events].mean() <= 0.1:
                yield _which_way_round(read, other)
    for conflict in conflicts(profiles, outcome, rows, ignored):
        yield _which_is_right(outcome, read, conflict)


def conflicts(
    profiles: Profiles, outcome: Outcome, rows: Mask, ignored: Collection[str]
) -> Iterator[Conflict]:
    """A date of death beside "alive" usually means that the status was not brought up to date."""
    read = outcome.status
    if read is None or read.codes is None or read.is_dated or read.kind is None:
        return
    own = profiles[read.column]
    if own.endpoint not in (None, "overall survival") and read.kind == "death":
        return  # Those who died of another cause have a date of death too.
    for other in _witnesses(profiles, outcome, ignored):
        if other.event_kind != read.kind or not pairing.times_only_events(other):
            continue
        if not (other.holds_dates or pairing.is_time(other)):
            continue
        events = rows & (read.codes == EVENT)
        denied = rows & (read.codes == CENSORED) & status.denies_event(own)
        patients = int((other.timed & denied).sum())
        # A column that is filled for most without the event holds their last contact.
        if 0 < patients < denied.sum() / 2 and (other.timed & events).sum() >= events.sum() / 2:
            yield Conflict(other, patients)


def _witnesses(profiles: Profiles, outcome: Outcome, ignored: Collection[str]) -> Iterator[Profile]:
    passed_over = {*ignored, *outcome.proposal.time, outcome.proposal.event}
    return (each for each in profiles if each.name not in passed_over)


def _marked_rows(other: Profile, read: Status) -> Mask | None:
    """The rows in which a column speaks of the event, if it is one that could."""
    kind = status.event_kind(other) if other.cells.dtype.kind not in "biuf" else other.event_kind
    if other.endpoint or (kind and read.kind and kind != read.kind):
        return None
    if status.says_dead_or_alive(other):
        return other.distinct.spread(
            (other.word(each) in words.DEATHS for each in other.distinct.values), bool
        )
    header = other.header
    if header.has(words.DEATH_WORDS | words.RECURRENCE_WORDS) and not status.is_reversed(header):
        return np.asarray(other.timed)
    return other.filled if other.holds_dates and not header.has(words.END_WORDS) else None


def _spellings(read: Status, code: int) -> list[str]:
    return [each.text for each in read.spellings if each.code == code]


def _which_way_round(read: Status, other: Profile) -> Question:
    usual, rest = _spellings(read, EVENT), _spellings(read, CENSORED)
    ask = (
        f"{cells.quoted(usual)} in “{read.column}” would usually be the event, but “{other.name}” suggests "
        f"that those with {cells.quoted(rest)} had it. Which is the event?"
    )
    answers = [
        Answer(f"{cells.quoted(event)} is the event", {"event_values": event, "censored_values": censored})
        for event, censored in ((rest, usual), (usual, rest))
    ]
    return Question(ask, "event_values", f"{rest!r} or {usual!r}", answers)


def _which_is_right(outcome: Outcome, read: Status, conflict: Conflict) -> Question:
    name, events = conflict.column.name, _spellings(read, EVENT)
    ask = (
        f"“{name}” is filled for {counted(conflict.patients, 'patient')} who, by “{read.column}”, did not "
        "have the event. Which column is right?"
    )
    told = {"event_values": events, "censored_values": _spellings(read, CENSORED)}
    if competing := _spellings(read, status.COMPETING):
        told["competing_values"] = competing
    answers, example = [Answer(f"“{read.column}” is right", told)], f"{events!r} if the status is"
    if conflict.column.holds_dates:
        keywords = {"time": as_keyword(outcome.proposal.time), "event": name}
        answers.insert(0, Answer("Everyone with a date had the event", keywords))
        example += f", else event={name!r}"
    return Question(ask, "event_values", example, answers)
