"""The column that says how each patient's follow-up ended, and what its values mean."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.choices import Choices, Question
from explorer.cohorts.recognition.input_columns import Spelling
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.cells import Distinct
from explorer.errors import InputError
from explorer.scoring.inputs import Floats

MOST_CODES = 30
ANY_DATE = "any date"
_UNKNOWN_CODES = ("9", "99", "999", "-1", "-9", "-99")
_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}
_BARE = (words.YES | words.NO) - {"none"}


@dataclass
class Events:
    column: str
    spellings: list[Spelling] = field(default_factory=list)
    codes: Floats | None = None
    """0, 1 or 2 for each row, NaN if it is unknown. None while there is a question."""
    question: Question | None = None

    @property
    def is_death(self) -> bool:
        """Whether the event is plainly death from any cause."""
        events = {_word(each.text) for each in self.spellings if each.code == 1}
        return bool(events) and events <= words.DEATHS and all(each.code != 2 for each in self.spellings)


def candidates(table: Table) -> list[str]:
    """The columns that are named like a status and have few enough values to be one."""
    named = [name for name in table.cells.columns if headers.names_event(headers.parse(name))]
    return [name for name in named if _holds_codes(table.cells[name], headers.parse(name))]


def _holds_codes(column: pd.Series, header: headers.Header) -> bool:
    keys = {cells.key(value) for value in cells.known_sample(column)}
    if not keys or cells.holds_dates(column):
        return False
    # A column called OS or Survival may hold the time instead.
    is_coded = keys <= {"0", "1", "2"} or not any(map(cells.quantity, keys))
    return is_coded or (header.has(words.STATUS_WORDS) and len(keys) <= MOST_CODES)


def _word(value: Any) -> str:
    """cBioPortal writes 1:DECEASED."""
    return cells.key(re.sub(r"^\d\s*[:=-]\s*(?=[a-z])", "", cells.tidy(value)))


def _meaning(value: Any, header: headers.Header) -> float | None:
    explained = cells.key(value) in header.legend
    word = _word(header.legend.get(cells.key(value), value))
    if cells.means_unknown(word):
        return math.nan
    if word in words.DEATHS | words.RECURRENCES | {"event"}:
        return 1
    if word in ("competing", "competingevent"):
        return 2
    if word in words.CENSORED:
        return 0
    # "Yes" under Alive, Survival or Disease free is the opposite of "yes" under Dead.
    is_reversed = header.has(words.REVERSED_WORDS) or (
        header.has(words.SURVIVAL_WORDS) and not _says_event(word, header)
    )
    if word in _BARE and not is_reversed and (explained or not header.legend):
        return float(word in words.YES)
    return None


def _says_event(word: str, header: headers.Header) -> bool:
    """By custom, 1 is the event under OS or Survival status. Under a bare Survival there is no custom."""
    if "event" in header.words:
        return True
    return word.isdigit() and (
        header.has(words.STATUS_WORDS) or not header.has(frozenset({"free", "survival"}))
    )


def _proposed(used: dict[str, Any], header: headers.Header) -> dict[str, float | None]:
    meanings = {key: _meaning(value, header) for key, value in used.items()}
    numeric = [key for key in used if key.isdigit() and key not in header.legend]
    if any(meanings[key] is None for key in numeric):
        meanings |= dict.fromkeys(numeric)
    events = {key: _word(header.legend.get(key, used[key])) for key in used if meanings[key] == 1}
    if words.RECURRENCES & set(events.values()) or header.has(
        words.RECURRENCE_WORDS - {"dfs", "rfs", "pfs", "efs"}
    ):
        # Beside recurrences, a death may be an event, a competing event or neither.
        meanings |= {key: None for key, word in events.items() if word in words.DEATHS}
    return meanings


def _as_told(used: dict[str, Any], choices: Choices, header: headers.Header) -> dict[str, float | None]:
    told: dict[str, float | None] = {}
    for code, values in enumerate([choices.censored_values, choices.event_values, choices.competing_values]):
        for value in values or ():
            matches = [
                key for key, own in used.items() if cells.key(value) in (key, _word(own), _TRUTH.get(key))
            ]
            if any(told.setdefault(key, code) != code for key in matches):
                raise InputError(f"{value!r} is listed under two meanings. Give it one.")
    if choices.event_values is None:
        return _proposed({key: value for key, value in used.items() if key not in told}, header) | told
    rest = {key: value for key, value in used.items() if key not in told}
    # A listed value that nobody has is probably misspelt, unless the others are all accounted for.
    is_accounted_for = choices.censored_values or _all_censored(rest, header)
    if choices.event_values and 1 not in told.values() and not is_accounted_for:
        raise InputError(
            f"event_values: no patient has {cells.quoted(choices.event_values)}. The column holds "
            f"{cells.quoted(filter(None, map(cells.text, used.values())), 12)}."
        )
    unknown = {key for key, value in rest.items() if cells.means_unknown(value) or key in _UNKNOWN_CODES}
    return told | {
        key: math.nan if key in unknown or choices.censored_values is not None else 0 for key in rest
    }


def _all_censored(used: dict[str, Any], header: headers.Header) -> bool:
    return all(meaning == 0 or meaning != meaning for meaning in _proposed(used, header).values())


def read_events(column: pd.Series, choices: Choices) -> Events:
    name, distinct = str(column.name), Distinct.of(column)
    result, header, counts = Events(name), headers.parse(name), distinct.counts()
    if cells.holds_dates(column):
        return _from_dates(result, distinct)
    if np.count_nonzero(counts) > 10 * MOST_CODES:
        result.question = Question(
            f"“{name}” has too many different values to be a status. Which column is?", "event", "its name"
        )
        return result
    keys = [cells.key(value) for value in distinct.values]
    used = {key: value for key, value, count in zip(keys, distinct.values, counts, strict=True) if count}
    meanings = _as_told(used, choices, header)
    totals = cells.totals(keys, counts)
    result.spellings = [
        Spelling(cells.text(used[key]), int(totals[key]), meanings[key]) for key in sorted(used)
    ]
    if "" in used and choices.censored_values is None and not {0, None} & set(meanings.values()):
        # Where only events are marked, a blank may well mean that there was none.
        result.spellings[0] = result.spellings[0]._replace(code=None)
    if open_ := [each.text or "(blank)" for each in result.spellings if each.code is None]:
        result.question = Question(
            f"What is meant by {cells.quoted(open_, 12)} in “{name}”: the event, no event, or a "
            "competing event such "
            "as death from another cause?",
            "event_values",
            "[...] and, if there are any, competing_values=[...]"
            + ", censored_values=['']" * ("(blank)" in open_),
        )
    else:
        result.codes = distinct.spread((meanings.get(key, math.nan) for key in keys), float)
    return result


def _from_dates(result: Events, distinct: Distinct) -> Events:
    """A date of death or recurrence, left blank for those who had none."""
    each = (
        1
        if cells.looks_like_date(value)
        else 0
        if cells.key(value) in ("", "na", "-", "notapplicable")
        else math.nan
        for value in distinct.values
    )
    result.codes = distinct.spread(each, float)
    result.spellings = [
        Spelling(text, int((result.codes == code).sum()), code) for code, text in enumerate(["", ANY_DATE])
    ]
    return result
