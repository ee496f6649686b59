"""Reading a column as a yes/no, a category or a grade."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.cohorts.recognition.input_columns import InputColumn, is_column_at_fault
from explorer.cohorts.recognition.profiles import Profile
from explorer.cohorts.recognition.spellings import Keyed
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError
from explorer.scoring.inputs import Input

FNCLCC = {1: 2, 2: 3, 3: 4}
"""The mapping that the dashboard offers, which puts top grade on top grade. It is assumed, not validated."""
_MOST_SPELLINGS = 200
_GRADE_IN_WORDS = re.compile(r"\bgrade (\w+)$")

Meanings = dict[str, float | None]


def meaning(value: Any, name: str, spec: Input) -> float | None:
    """The code of a spelling, NaN for unknown, None if it is not recognised."""
    key = cells.key(value)
    if cells.means_unknown(value):
        return math.nan
    if spec.kind == "number":
        in_words = _GRADE_IN_WORDS.search(cells.tidy(value))
        grade = in_words[1] if in_words else re.sub("^(grade|grad|g)", "", key)
        return words.ROMAN.get(grade) or (int(grade) if re.fullmatch(r"-?\d{1,9}", grade) else None)
    if spec.kind == "boolean":
        wording = words.wording_of(name)
        if key in words.YES or key in wording.yes.split():
            return 1
        return 0 if key in words.NO or key in wording.no.split() else None
    # A plain no is the level "none", if there is one.
    is_no = key in words.NO and not key.isdigit()
    for spelling in (cells.tidy(value), key, "none" if is_no else key):
        try:
            return spec.encode(spelling, name)
        except InputError:
            continue
    return None


def is_level(value: Any, name: str, spec: Input) -> bool:
    code = meaning(value, name, spec)
    return code is not None and bool(spec.allows(np.asarray(code, dtype=float)))


def is_four_tier(name: str, spec: Input) -> bool:
    return name == "grade" and spec.limits == (1, 4)


def read_levels(result: InputColumn, profile: Profile, told: Mapping[str, float]) -> None:
    """Fill in `result`, or raise a Question. `told` has the code that the user gave each key."""
    name, spec, distinct = result.name, result.spec, profile.distinct
    if np.count_nonzero(distinct.counts()) > _MOST_SPELLINGS:
        ask = f"“{profile.name}” has too many different values to be {spec.label}. Which column is?"
        raise Question(ask, "columns", f"{{{name!r}: ...}}")
    keyed = Keyed.of(distinct)
    meanings = _proposed(keyed.used, profile, name, spec)
    if spec.kind == "number":
        # What is said of grade 3 holds for III and G3.
        regraded = {meaning(key, name, spec): code for key, code in told.items()}
        meanings = {key: None if code is None else regraded.get(code, code) for key, code in meanings.items()}
    meanings |= {key: code for key, code in told.items() if key in keyed.used}
    result.spellings = [each for each in keyed.spellings(meanings) if each.text]

    each_code = np.array([math.inf if (code := meanings.get(key)) is None else code for key in keyed.keys])
    is_odd = ~np.isnan(each_code) & ~spec.allows(each_code)
    codes, faulty = np.where(is_odd, np.nan, each_code).take(distinct.codes), is_odd.take(distinct.codes)
    # An odd cell among grades is a slip in that row. Many, or a grade 0, mean another scale.
    has_zero = "0" in keyed.used and "0" not in told
    if faulty.any() and (spec.kind != "number" or has_zero or is_column_at_fault(faulty, ~np.isnan(codes))):
        odd = [cells.text(distinct.values[at]) for at in np.flatnonzero(is_odd & (distinct.counts() > 0))]
        raise Question(
            f"What is meant by {cells.quoted(odd)} in “{profile.name}”? {spec.label} is {spec.expected}.",
            "levels",
            f"{{{name!r}: {{{odd[0]!r}: ...}}}}, with None for unknown",
        )
    result.codes, result.faulty = codes, faulty


def _proposed(used: Mapping[str, Any], profile: Profile, name: str, spec: Input) -> Meanings:
    meanings = {key: meaning(value, name, spec) for key, value in used.items()}
    if spec.kind == "number":
        # Under a label such as "well differentiated", the code is the grade.
        by_code = {cells.key(label): meaning(code, name, spec) for code, label in profile.codes.items()}
        return {key: by_code.get(key) if code is None else code for key, code in meanings.items()}
    meanings |= dict.fromkeys(_doubtful(meanings, profile, name))
    legend = profile.header.legend
    meanings |= {code: meaning(word, name, spec) for code, word in legend.items() if code in used}
    if spec.kind == "boolean" and "-" in used and "+" in used:
        meanings["-"] = 0
    return meanings


def _doubtful(meanings: Meanings, profile: Profile, name: str) -> list[str]:
    """Spellings that are clear on their own, but not in this company or under this name."""
    codes = [key for key in meanings if key.isdigit()]
    doubtful = list(codes) if any(meanings[code] is None for code in codes) else []
    if any(profile.header.forms & headers.parse(each).forms for each in words.wording_of(name).undirected):
        doubtful = codes + [key for key in meanings if key in ("yes", "y", "true", "no", "n", "false")]
    if {"none", "false"} <= meanings.keys():
        doubtful.append("none")
    if "-" in meanings and 0 not in meanings.values():
        doubtful.append("-")
    return doubtful


def check_grade_scale(result: InputColumn, is_disease_known: bool) -> None:
    """Ask before three grades are taken for the lower three of four."""
    grades = result.codes
    if grades is None or result.is_confirmed or not is_four_tier(result.name, result.spec):
        return
    is_fnclcc = "fnclcc" in result.column.casefold()
    if (is_fnclcc or (is_disease_known and not (grades == 4).any())) and not np.isnan(grades).all():
        raise Question(
            f"“{result.column}” {'is named FNCLCC' if is_fnclcc else 'has no grade 4'}. "
            "Which scale is it on? "
            "FNCLCC's top grade is 3, but the sarcoma model needs the four-tier scale, whose top grade is 4.",
            "levels",
            f"{{'grade': {FNCLCC}}} to map FNCLCC grades, or {{'grade': {{}}}} to take them as they stand; "
            "for another cancer, pass disease=",
        )
