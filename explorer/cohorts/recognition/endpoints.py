"""The proposal for the outcome: one of the endpoints that the file seems to hold, or a question."""

from dataclasses import replace
from typing import NamedTuple

from explorer.cohorts.recognition import status
from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.pairing import (
    Columns,
    Endpoint,
    as_keyword,
    pairs,
    status_columns,
    time_columns,
)
from explorer.cohorts.recognition.profiles import Profiles
from explorer.cohorts.values import cells, headers
from explorer.cohorts.values.questions import Answer, Question
from explorer.errors import InputError
from explorer.scoring.inputs import plain

_MOST_OFFERED = 12


class Proposal(NamedTuple):
    time: Columns = ()
    event: str | None = None
    """Either may be settled while the other is asked about."""
    chosen: Endpoint | None = None
    offered: tuple[Endpoint, ...] = ()
    """Every endpoint that the file seems to hold, whatever the user has chosen."""
    question: Question | None = None
    absent: str = ""
    """If the table is read without outcomes, why."""


def propose_endpoint(profiles: Profiles, choices: Choices) -> Proposal:
    if not choices.outcomes:
        return Proposal(absent="Read without outcomes, as asked.")
    if choices.time is False:
        return _binary(profiles, choices)
    time, event_time = (profiles.all_named(getattr(choices, key), key) for key in ("time", "event_time"))
    if choices.time is not None and not time:
        raise InputError("time: give a column of times, or ('start date', 'end date').")
    event = None if choices.event is None else profiles.named(choices.event, "event")
    spoken_for = {
        *profiles.all_named(list(choices.ignore), "ignore"),
        *map(profiles.find, choices.columns.values()),
    }
    free = [profile for profile in profiles if profile.name not in spoken_for]
    usual = _by_convention(profiles, [profile.name for profile in free])
    statuses, times = status_columns(free), time_columns(free)
    offered = tuple(usual or pairs(profiles, times, statuses, times))

    fitting = [
        each for each in offered if each.time == (time or each.time) and each.event == (event or each.event)
    ]
    statuses = (
        [event] if event else [name for name in statuses if name not in time or profiles[name].holds_dates]
    )
    own_times = [time] if time else [each for each in times if each not in ((event,), event_time)]
    if not fitting:
        fitting = pairs(profiles, own_times, statuses, times, is_told=bool(time or event))
    if not fitting and time and event:
        fitting = [Endpoint(time, event)]
    fitting = _narrowed(fitting, choices.endpoint, prefer_named_pair=bool(time), profiles=profiles)
    if len(fitting) == 1:
        chosen = replace(fitting[0], event_time=event_time) if event_time else fitting[0]
        return Proposal(chosen.time, chosen.event, chosen, offered)
    if not (own_times and statuses) and not (fitting or time or event or event_time or choices.event_values):
        lacking = (
            "follow-up or status" if not (own_times or statuses) else "status" if own_times else "follow-up"
        )
        return Proposal(
            absent=f"No {lacking} column was recognised, so the patients can be scored but not validated."
        )
    question = _which_endpoint(fitting) if fitting else _which_columns(own_times, statuses)
    return Proposal(time, event or (statuses[0] if len(statuses) == 1 else None), None, offered, question)


def _binary(profiles: Profiles, choices: Choices) -> Proposal:
    statuses = (
        status_columns(list(profiles)) if choices.event is None else [profiles.named(choices.event, "event")]
    )
    if len(statuses) != 1:
        return Proposal(question=Question("Which column says who had the event?", "event", "its name"))
    usual = (each for each in _by_convention(profiles, profiles.names) if each.event == statuses[0])
    chosen = next(
        (Endpoint((), each.event, meanings=each.meanings) for each in usual), Endpoint((), statuses[0])
    )
    return Proposal((), chosen.event, chosen)


def _narrowed(
    fitting: list[Endpoint], told: str | None, prefer_named_pair: bool, profiles: Profiles
) -> list[Endpoint]:
    """The endpoint that the user named, or whose status is named like the time that they chose."""
    if told:
        wanted = {plain(told), plain(headers.parse(told).endpoint or told)}
        named = [each for each in fitting if wanted & {plain(each.name), plain((each.parameter or "?")[-1])}]
        named = named or [each for each in fitting if _has_parameter_code(each, told, profiles)]
        if named or not any(each.parameter for each in fitting):
            fitting = named or fitting
        else:
            raise InputError(f"endpoint: the file has no {told!r}. Choose from {_parameters(fitting)}.")
    if prefer_named_pair:
        named = [each for each in fitting if each.name and each.name == profiles[each.time[-1]].endpoint]
        return named or fitting
    return fitting


def _parameters(endpoints: list[Endpoint]) -> str:
    return cells.quoted([each.parameter[1] for each in endpoints if each.parameter], _MOST_OFFERED)


def _has_parameter_code(endpoint: Endpoint, told: str, profiles: Profiles) -> bool:
    if endpoint.parameter is None:
        return False
    column, value = endpoint.parameter
    row = (profiles[column].cells == value).to_numpy().argmax()
    naming = profiles.convention.matching(profiles.convention.parameter, profiles.names)
    return any(plain(profiles[name].cells.iloc[row]) == plain(told) for name in naming)


def _by_convention(profiles: Profiles, free: list[str]) -> list[Endpoint]:
    convention, found = profiles.convention, []
    for usual in convention.endpoints:
        time, event, event_time = (
            convention.first(each, free) for each in (usual.time, usual.event, usual.event_time)
        )
        if time and event:
            found.append(
                Endpoint((time,), event, (event_time,) if event_time else (), usual.name, usual.meanings)
            )
    if not (found and (parameter := convention.first(convention.parameter, free))):
        return found
    values = profiles[parameter].cells.dropna().unique().tolist()
    return [
        replace(found[0], name=headers.parse(str(value)).endpoint or str(value), parameter=(parameter, value))
        for value in values[: status.MOST_CODES]
    ]


def _which_endpoint(fitting: list[Endpoint]) -> Question:
    answers = [each.answer for each in fitting[:_MOST_OFFERED]]
    if fitting[0].parameter:
        ask = f"The file has a row for each endpoint: {_parameters(fitting)}. Which do you want?"
        return Question(ask, "endpoint", repr(answers[0].label), answers)
    ready = "; or ".join(
        f"time={as_keyword(each.time)!r}, event={each.event!r}" for each in fitting[:_MOST_OFFERED]
    )
    starts, ends = (dict.fromkeys(each.time[at] for each in fitting) for at in (0, -1))
    ways = (
        f"from {cells.quoted(starts, 3)}" if len(ends) == 1 < len(starts) else f"by {cells.quoted(ends, 3)}"
    )
    ask = f"The file has more than one endpoint, or way to time it ({ways}). Which do you want?"
    return Question(ask, "time", f"{ready.removeprefix('time=')}; or outcomes=False only to score", answers)


def _which_columns(times: list[Columns], statuses: list[str]) -> Question:
    if not statuses:
        ask = "Which column gives the patient's status at the end of follow-up?"
        return Question(ask, "event", "its name; or outcomes=False only to score")
    if not times:
        example = (
            "its name, or ('start date', 'end date'), or False if there is none; or "
            "outcomes=False only to score"
        )
        return Question("Which column gives the follow-up time?", "time", example)
    ends = dict.fromkeys(each[-1] for each in times)
    ask = (
        f"{cells.quoted(ends)} and {cells.quoted(statuses)} seem to belong to different endpoints. "
        "Which two columns go together?"
    )
    keywords = {"time": as_keyword(times[0]), "event": statuses[0]}
    answers = [Answer("These two do", keywords)] if len(times) == len(statuses) == 1 else []
    return Question(ask, "time", "... and event=...", answers)
