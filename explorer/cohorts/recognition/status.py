"""The column that says how each patient's follow-up ended, and what its values mean."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.profiles import Profile
from explorer.cohorts.recognition.spellings import Keyed, Spelling
from explorer.cohorts.values import cells, words
from explorer.cohorts.values.headers import EventKind, Header
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError
from explorer.scoring.inputs import Floats

MOST_CODES = 30
CENSORED, EVENT, COMPETING = 0, 1, 2
_UNKNOWN_CODES = ("9", "99", "999", "-1", "-9", "-99")
_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}
_YES_OR_NO = (words.YES | words.NO) - {"none"}
_EVENTS = words.DEATHS | words.RECURRENCES | {"event"}
_LEADING_CODE = re.compile(r"^(\d)\s*[:=-]\s*(?=[a-z])")

Meanings = dict[str, float | None]


@dataclass
class Status:
    column: str
    spellings: list[Spelling] = field(default_factory=list)
    codes: Floats | None = None
    """0, 1 or 2 for each row, NaN if it is unknown. None while there is a question."""
    question: Question | None = None
    is_dated: bool = False
    """Whether the event is marked by having a date."""
    kind: EventKind | None = None
    is_any_death: bool = False
    """Whether the event is plainly death from any cause."""


def event_kind(profile: Profile) -> EventKind | None:
    """What a status is about, going by its name or else by its values."""
    if profile.event_kind:
        return profile.event_kind
    said = {_word(value, profile.header) for value in profile.sample}
    if any(word in words.RECURRENCES or _negated(word) in words.RECURRENCES for word in said):
        return "recurrence"
    return "death" if said & (words.DEATHS | words.ALIVE) else None


def says_dead_or_alive(profile: Profile) -> bool:
    """Whether the values alone show a vital status, whatever the column is called."""
    if profile.cells.dtype.kind in "biufmM" and not profile.header.legend:
        return False
    said = {_word(value, profile.header) for value in profile.sample[:MOST_CODES]}
    return bool(said & words.DEATHS and said & words.ALIVE)


def has_meanings(profile: Profile) -> bool:
    """Whether any value says by itself that there was an event, or that there was none."""
    return any(_meaning(value, profile.header) is not None for value in profile.sample[:MOST_CODES])


def _word(value: Any, header: Header) -> str:
    """A value's word: from the key to the codes, or after the code in cBioPortal's 1:DECEASED."""
    return cells.key(_LEADING_CODE.sub("", cells.tidy(header.legend.get(cells.key(value), value))))


def _negated(word: str) -> str | None:
    """What "not recurred", "no event" or "relapse free" denies."""
    denied = (word.removeprefix("not"), word.removeprefix("no"), word.removesuffix("free"))
    return next((each for each in denied if each != word and each in _EVENTS), None)


def _meaning(value: Any, header: Header) -> float | None:
    word = _word(value, header)
    if cells.means_unknown(word):
        return math.nan
    if word in _EVENTS:
        return EVENT
    if word in words.COMPETING:
        return COMPETING
    if word in words.CENSORED | words.ALIVE or _negated(word):
        return CENSORED
    if header.endpoint and (coded := re.match(r"([01]):", cells.tidy(value))):
        return int(coded[1])  # Under an endpoint's name, cBioPortal's 1 is always the event.
    # "Yes" under Alive, Survival or Disease free is the opposite of "yes" under Dead.
    is_reversed = header.has(words.REVERSED_WORDS) or (
        header.has(words.SURVIVAL_WORDS) and not _is_event_by_custom(word, header)
    )
    if word in _YES_OR_NO and not is_reversed and (cells.key(value) in header.legend or not header.legend):
        return float(word in words.YES)
    return None


def _is_event_by_custom(word: str, header: Header) -> bool:
    """By custom, 1 is the event under OS or Survival status. Under a bare Survival there is no custom."""
    if "event" in header.words:
        return True
    is_bare = header.has(frozenset({"free", "survival"})) and not header.has(words.STATUS_WORDS)
    return word.isdigit() and not is_bare


def _proposed(used: Mapping[str, Any], header: Header) -> Meanings:
    meanings = {key: _meaning(value, header) for key, value in used.items()}
    numeric = [key for key in used if key.isdigit() and key not in header.legend]
    if any(meanings[key] is None for key in numeric):
        meanings |= dict.fromkeys(numeric)
    events = {key: _word(used[key], header) for key in used if meanings[key] == EVENT}
    names_recurrence = header.has(words.RECURRENCE_WORDS) and not header.endpoint
    if names_recurrence or words.RECURRENCES & set(events.values()):
        # Beside recurrences, a death may be an event, a competing event or neither.
        meanings |= {key: None for key, word in events.items() if word in words.DEATHS}
    return meanings


def _listed(used: Mapping[str, Any], profile: Profile, choices: Choices) -> Meanings:
    """The meanings of the values that the user has listed."""
    told: Meanings = {}
    for code, values in enumerate([choices.censored_values, choices.event_values, choices.competing_values]):
        for value in values or ():
            wanted = cells.key(profile.labelled(value))
            for key, own in used.items():
                is_match = wanted in (key, _word(own, profile.header), _TRUTH.get(key), _leading_code(own))
                if is_match and told.setdefault(key, code) != code:
                    raise InputError(f"{value!r} is listed under two meanings. Give it one.")
    return told


def _leading_code(value: Any) -> str | None:
    match = _LEADING_CODE.match(cells.tidy(value))
    return match[1] if match else None


def _as_told(used: Mapping[str, Any], profile: Profile, choices: Choices, usual: Meanings) -> Meanings:
    told = _listed(used, profile, choices)
    rest = {key: value for key, value in used.items() if key not in told}
    proposed = _proposed(rest, profile.header) | {key: usual[key] for key in rest if key in usual}
    if choices.event_values is None:
        return proposed | told
    # A listed value that nobody has is probably misspelt, unless the others are all accounted for.
    all_censored = all(each == CENSORED or each != each for each in proposed.values())
    if choices.event_values and EVENT not in told.values() and not (choices.censored_values or all_censored):
        raise InputError(
            f"event_values: no patient has {cells.quoted(choices.event_values)}. The column holds "
            f"{cells.quoted(filter(None, map(cells.text, used.values())), 12)}."
        )
    is_numbered = bool(told) and all(key.isdigit() for key in told)
    for key, value in rest.items():
        if choices.censored_values is not None or cells.means_unknown(value) or key in _UNKNOWN_CODES:
            told[key] = math.nan
        elif is_numbered and not key.isdigit() and proposed[key] != CENSORED:
            told[key] = None  # A word among numbers is a remark, not one more way to be censored.
        else:
            told[key] = CENSORED
    return told


def read_status(profile: Profile, choices: Choices, usual: Mapping[str, int]) -> Status:
    """`usual` holds the meanings that a standard export gives its values."""
    status = Status(profile.name, kind=event_kind(profile))
    if profile.holds_dates:
        return _from_dates(status, profile)
    if np.count_nonzero(profile.distinct.counts()) > 2 * MOST_CODES:
        ask = f"“{profile.name}” has too many different values to be a status. Which column is?"
        status.question = Question(ask, "event", "its name")
        return status
    keyed = Keyed.of(profile.distinct)
    meanings = _as_told(
        keyed.used, profile, choices, {cells.key(value): code for value, code in usual.items()}
    )
    if "" in meanings and choices.censored_values is None and not {CENSORED, None} & set(meanings.values()):
        meanings[""] = None  # Where only events are marked, a blank may well mean that there was none.
    status.spellings = keyed.spellings(meanings)
    if None in meanings.values():
        status.question = _coding_question(status)
        return status
    status.codes = profile.distinct.spread((meanings.get(key, math.nan) for key in keyed.keys), float)
    events = {_word(each.text, profile.header) for each in status.spellings if each.code == EVENT}
    status.is_any_death = bool(events) and events <= words.DEATHS and COMPETING not in meanings.values()
    return status


def _coding_question(status: Status) -> Question:
    unexplained = [each.text for each in status.spellings if each.code is None]
    example = "[...] and, if there are any, competing_values=[...]"
    example += ", censored_values=['']" if "" in unexplained else ", censored_values=[...]"
    return Question(
        f"What is meant by {cells.quoted([text or '(blank)' for text in unexplained], 12)} in "
        f"“{status.column}”: the event, no event, or a competing event such as death from another cause?",
        "event_values",
        example,
    )


def _from_dates(status: Status, profile: Profile) -> Status:
    """A date of death or recurrence, left blank for those who had none."""
    read = profile.dates(True)
    is_misdated = (
        profile.distinct.spread(map(cells.looks_like_date, profile.distinct.values), bool) & read.unreadable
    )
    status.codes = np.select([profile.filled | is_misdated, read.absent], [EVENT, CENSORED], np.nan)
    status.spellings = [
        Spelling(text, int((status.codes == code).sum()), code) for code, text in enumerate(["", "any date"])
    ]
    status.is_dated, status.is_any_death = True, status.kind == "death" and not profile.endpoint
    return status
