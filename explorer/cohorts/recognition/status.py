"""The column that says how each patient's follow-up ended, and what its values mean."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.cohorts.recognition.choices import Choices
from explorer.cohorts.recognition.profiles import Mask, Profile
from explorer.cohorts.recognition.spellings import Keyed, Spelling
from explorer.cohorts.values import cells, words
from explorer.cohorts.values.headers import EventKind, Header
from explorer.cohorts.values.questions import Answer, Question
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
    is_open = is_reversed(header) or (
        header.has(words.SURVIVAL_WORDS) and not _is_event_by_custom(word, header)
    )
    if word in _YES_OR_NO and not is_open and (cells.key(value) in header.legend or not header.legend):
        return float(word in words.YES)
    return None


def is_reversed(header: Header) -> bool:
    """Whether "yes" under this name may be the opposite of "yes" under Dead, as under `No recurrence`."""
    is_denial = any(_negated(first + second) for first, second in pairwise(header.words) if second != "free")
    return is_denial or header.has(words.REVERSED_WORDS) or bool(header.mentions & words.REVERSED_WORDS)


def is_by_custom(status: Status, profile: Profile) -> bool:
    """Whether nothing but custom says which value is the event, as with 0 and 1."""
    known = (each for each in status.spellings if each.code in (EVENT, CENSORED))
    return all(_word(each.text, profile.header) in _YES_OR_NO for each in known)


def denies_event(profile: Profile) -> Mask:
    """The rows that say "alive" or "no", as against another ending that the user counts as censored."""
    said = (_word(value, profile.header) for value in profile.distinct.values)
    return profile.distinct.spread(
        (word in words.ALIVE | words.NO or bool(_negated(word)) for word in said), bool
    )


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
        return _from_dates(status, profile, choices)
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


def _from_dates(status: Status, profile: Profile, choices: Choices) -> Status:
    """A date of death or recurrence, left blank for those who had none."""
    read = profile.dates(True)
    distinct, undated = profile.distinct, ~profile.filled & ~read.absent
    others = {at: distinct.values[at] for at in np.unique(distinct.codes[undated]).tolist()}
    told = {cells.key(value) for value in choices.censored_values or ()}
    denials = [
        at
        for at, value in others.items()
        if cells.key(value) in told or _meaning(value, profile.header) == CENSORED
    ]
    is_censored = read.absent | np.isin(distinct.codes, denials)
    misdated = [at for at, value in others.items() if cells.looks_like_date(value)]
    is_event = profile.filled | (np.isin(distinct.codes, misdated) & read.unreadable)
    codes = np.select([is_censored, is_event], [CENSORED, EVENT], np.nan)
    status.spellings = [
        Spelling(text, int((codes == code).sum()), code) for code, text in enumerate(["", "any date"])
    ]
    counts = distinct.counts()
    shared = [at for at in others if counts[at] >= 2]
    if choices.censored_values is None and not is_censored.any() and shared:
        status.question = _stand_in_question(profile, others[max(shared, key=counts.__getitem__)])
    else:
        status.codes = codes
    status.is_dated, status.is_any_death = True, status.kind == "death" and not profile.endpoint
    return status


def _stand_in_question(profile: Profile, stand_in: Any) -> Question:
    """With no blank in a column of event dates, something such as 01.01.1900 may stand for one."""
    commonest = cells.text(stand_in)
    ask = f"“{profile.name}” is never empty. Does {cells.quoted([commonest])} mean that there was no event?"
    answers = [
        Answer("Yes, no event", {"censored_values": [commonest]}),
        Answer("No, leave those patients out", {"censored_values": []}),
    ]
    return Question(ask, "censored_values", f"{[commonest]!r} if so, else []", answers)
