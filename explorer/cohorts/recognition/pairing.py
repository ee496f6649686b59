"""Which columns are named like a time or a status, and which of them go together."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from explorer.cohorts.recognition import status
from explorer.cohorts.recognition.durations import restates
from explorer.cohorts.recognition.profiles import Profile, Profiles
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.headers import Header
from explorer.cohorts.values.questions import Answer

Columns = tuple[str, ...]
_FILLED_FOR_ALL = 0.9


@dataclass(frozen=True)
class Endpoint:
    """The columns that give one endpoint."""

    time: Columns
    """A column of times; or the start date, then end dates of which the first filled one counts."""
    event: str
    event_time: Columns = ()
    """For those with the event: a column of times or dates, or a start date and the event's date."""
    name: str | None = None
    meanings: Mapping[str, int] = field(default_factory=dict)
    parameter: tuple[str, str] | None = None
    """In a table with a row for each endpoint, the column and value that mark this one's rows."""

    @property
    def answer(self) -> Answer:
        if self.parameter:
            return Answer(self.parameter[1], {"endpoint": self.parameter[1]})
        time = " to ".join(f"“{name}”" for name in self.time)
        if self.event_time:
            time += f" or “{self.event_time[-1]}”"
        label = f"{time} with “{self.event}”"
        keywords = {"time": as_keyword(self.time), "event": self.event, "event_time": None}
        return Answer(f"{self.name.capitalize()}: {label}" if self.name else label, keywords)


def as_keyword(columns: Columns) -> Any:
    return columns[0] if len(columns) == 1 else columns


def _own_qualifiers(header: Header) -> frozenset[str]:
    """What tells one endpoint from another of its kind: `liver` in `liver DFS`, or all of `DMFS`."""
    is_endpoint = header.endpoint or any(re.fullmatch(r"[a-z]{2,3}fs", word) for word in header.words)
    return header.qualifiers - {"date"} if is_endpoint else frozenset()


def _unqualified(header: Header) -> Header:
    if not (qualifiers := _own_qualifiers(header)):
        return header
    kept = tuple(word for word in header.words if word not in qualifiers)
    return header._replace(words=kept if header.endpoint else (*kept, "efs"))


def status_columns(free: list[Profile]) -> list[str]:
    """The columns that are named like a status and could be one; else those whose values or dates say so."""
    named = [each for each in free if headers.names_event(_unqualified(each.header)) and _holds_codes(each)]
    named = [each for each in named if _is_plain_status(each)] or named
    if not any(status.event_kind(each) != "recurrence" for each in named):
        named += [each for each in free if each not in named and status.says_dead_or_alive(each)]
    dated = (each for each in free if _is_plain_end(each) and each.holds_dates and times_only_events(each))
    return [each.name for each in named or dated]


def _is_plain_status(profile: Profile) -> bool:
    """`Disease` may say which disease it is, unless its values say whether there was any."""
    header = profile.header
    is_named = header.event_kind or header.has(words.STATUS_WORDS | words.REVERSED_WORDS)
    return bool(is_named or status.has_meanings(profile))


def _holds_codes(profile: Profile) -> bool:
    keys = {cells.key(value) for value in profile.sample}
    if not keys or profile.holds_dates:
        return False
    # A column called OS or Survival may hold the time instead.
    is_coded = keys <= {"0", "1", "2"} or not any(map(cells.quantity, keys))
    return is_coded or (profile.header.has(words.STATUS_WORDS) and len(keys) <= status.MOST_CODES)


def is_time(profile: Profile) -> bool:
    """Whether a column is named like follow-up, and holds numbers."""
    header = _unqualified(profile.header)
    # The disease-free interval before a liver resection is an input, and a bare Year is part of a date.
    if not headers.names_time(header) or headers.role_of(header) not in ("time", "event"):
        return False
    if profile.name.casefold() in ("year", "month", "day") or not profile.holds_numbers:
        return False
    return not (headers.names_event(header) and _holds_codes(profile))


def start_dates(profiles: list[Profile]) -> list[str]:
    starts = (each for each in profiles if each.header.has(words.START_WORDS))
    return [each.name for each in starts if not each.header.has(words.END_WORDS) and each.is_dated]


def _is_plain_end(profile: Profile) -> bool:
    """`Date last seen` is, and `Date of last chemotherapy` is not."""
    return profile.header.has(words.END_WORDS) and profile.header.qualifiers <= words.END_WORDS | {"date"}


def time_columns(free: list[Profile]) -> list[Columns]:
    ends = [each for each in free if each.header.has(words.END_WORDS) and each.is_dated]
    if any(_is_plain_end(each) and not each.event_kind for each in ends):
        ends = [each for each in ends if _is_plain_end(each)]
    spans: list[Columns] = [(start, end.name) for start in start_dates(free) for end in ends]
    times = [each for each in free if is_time(each)]
    # Of one time in days and in months, the finer serves.
    again = [
        each
        for each in times
        if any(each.header.subject == fine.header.subject and restates(each, fine) for fine in times)
    ]
    return [(each.name,) for each in times if each not in again] + spans


def times_only_events(profile: Profile) -> bool:
    """Whether a column is named for an event, such as `days to death`, and is empty for some."""
    names_event = profile.header.has(words.DEATH_WORDS | words.RECURRENCE_WORDS)
    return bool(names_event and not profile.endpoint and profile.timed.mean() < _FILLED_FOR_ALL)


def pairs(
    profiles: Profiles,
    times: list[Columns],
    statuses: list[str],
    all_times: list[Columns],
    is_told: bool = False,
) -> list[Endpoint]:
    """Each status with the times that suit it best, less those that another status has a better claim to."""
    partial = [each for each in all_times if times_only_events(profiles[each[-1]])]
    times = [each for each in times if each not in partial] or times
    ranked: list[tuple[float, Endpoint]] = []
    for name in statuses:
        candidates = list(_ranked(profiles, profiles[name], times, partial, is_told))
        ranked += [each for each in candidates if each[0] == max(rank for rank, _ in candidates)]
    # A status whose events have a column of their own leaves the follow-up to the others.
    claims = [(rank, each.time) for rank, each in ranked if not each.event_time]
    return [
        each
        for rank, each in ranked
        if each.event_time
        or profiles[each.event].endpoint
        or _is_vital(profiles, each)
        or rank == max(claim for claim, time in claims if time == each.time)
    ]


def _is_vital(profiles: Profiles, endpoint: Endpoint) -> bool:
    """Whether it is a vital status with the whole follow-up, which no other status can take from it."""
    return (
        status.event_kind(profiles[endpoint.event]) == "death" and not profiles[endpoint.time[-1]].event_kind
    )


def _ranked(
    profiles: Profiles, event: Profile, times: list[Columns], partial: list[Columns], is_told: bool
) -> Iterator[tuple[float, Endpoint]]:
    kind = status.event_kind(event)
    for time in times:
        end = profiles[time[-1]]
        same_start = [each for each in partial if each[:-1] == time[:-1] and each[-1] not in time]
        own = [each[-1:] for each in same_start if kind and profiles[each[-1]].event_kind == kind]
        has_own = len(own) == 1 and end.endpoint != (event.endpoint or "") and end.event_kind != "recurrence"
        rank = 3.0 if has_own else _affinity(end, event, is_told)
        if rank:
            # A worked-out time is preferred to two dates, unless it is missing for many.
            rank += 0.5 if len(time) == 1 and end.filled.mean() > 0.6 else 0
            name = None if _own_qualifiers(event.header) else event.endpoint
            if not (name or has_own or _own_qualifiers(end.header)):
                name = end.endpoint
            yield rank, Endpoint(time, event.name, own[0] if has_own else (), name)


def _affinity(time: Profile, event: Profile, is_told: bool) -> float:
    """How well a time suits a status, from 4 down to 0 for those of different endpoints."""
    time_kind, kind = time.event_kind, status.event_kind(event)
    qualifiers = _own_qualifiers(time.header), _own_qualifiers(event.header)
    if any(qualifiers):
        is_plain = not all(qualifiers) and not (kind if qualifiers[0] else time_kind)
        is_same = qualifiers[0] == qualifiers[1] and time.endpoint == event.endpoint
        return 4 if is_same else 1 if is_plain and (is_told or qualifiers[0]) else 0
    if time.endpoint and time.endpoint == event.endpoint:
        return 4
    if time.endpoint and event.endpoint:
        return 2 if time_kind == kind == "death" else 0
    if time_kind and kind:
        return 3 if time_kind == kind else 0
    return 1 if kind == "recurrence" else 2
