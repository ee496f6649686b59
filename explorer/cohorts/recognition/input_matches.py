"""The proposal for the inputs: which columns could be which, by name and by the kind of their values."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from explorer.cohorts.recognition.input_columns import has_levels
from explorer.cohorts.recognition.input_levels import is_level
from explorer.cohorts.recognition.input_numbers import Threshold
from explorer.cohorts.recognition.profiles import Profile, Profiles
from explorer.cohorts.values import cells, headers, words
from explorer.cohorts.values.numbers import scale_of
from explorer.scoring.inputs import Input

_SPARE_CODES = 3
"""How many codes a column may have beyond an input's levels, for unknown and the like."""
_UNITS_IN_DOUBT = ("cm", "months")


class Match(NamedTuple):
    """The columns that could give one input."""

    columns: Sequence[str]
    thresholds: Sequence[Threshold] = ()
    """If the columns only say yes or no to a bound: each with its bound."""


def match_inputs(
    profiles: Profiles,
    inputs: Mapping[str, Input],
    free: Sequence[Profile],
    told: Mapping[str, str | None],
    explained: Collection[str],
) -> dict[str, Match]:
    """`told` has the user's choices of column, and `explained` the names whose values they have explained."""
    found = {}
    for name, spec in inputs.items():
        if name in told:
            columns = [column] if (column := told[name]) else []
        else:
            columns = [
                each.name
                for each in _named_like(profiles, free, name, spec)
                if name in explained or each.name in explained or not is_another_kind(each, name, spec)
            ]
        if columns:
            found[name] = Match(columns)
        if name not in found and not has_levels(spec) and told.get(name, name):
            if thresholds := list(_thresholds(free, name, spec)):
                found[name] = Match([each.column for each in thresholds], thresholds)
        elif columns and name in told and not has_levels(spec):
            found[name] = Match(columns, list(_thresholds([profiles[columns[0]]], name, spec)))
    return found


def _named_like(profiles: Profiles, free: Sequence[Profile], name: str, spec: Input) -> list[Profile]:
    names, convention = [each.name for each in free], profiles.convention
    if usual := [
        each for each in convention.matching(convention.inputs.get(name, []), names) if profiles[each].sample
    ]:
        return [profiles[usual[0]]]
    if name in names and f"{name}.1" not in names:
        return [profiles[name]]
    forms = headers.forms_of(name, spec)
    named = [each for each in free if forms & each.forms and _has_fitting_unit(each, spec)]
    # A lone letter, or a name with further words, has to be borne out by the values.
    named = [each for each in named if len(each.header.subject) > 1 or share_fitting(each, name, spec) > 0.5]
    if not named:
        named = [each for each in free if forms & each.loose_forms and _has_fitting_unit(each, spec)]
        named = [each for each in named if share_fitting(each, name, spec) > 0.5]
    return [each for each in named if each.sample] or named[:1]


def _has_fitting_unit(profile: Profile, spec: Input) -> bool:
    """`Depth (mm)` is not deep or superficial."""
    return profile.header.unit is None or not has_levels(spec)


def is_another_kind(profile: Profile, name: str, spec: Input) -> bool:
    """Whether a column only shares an input's name: a receptor's level where the input is its status."""
    if not has_levels(spec):
        # Beside its own time, `DFI` is a status and no interval.
        return bool(profile.endpoint) and is_yes_or_no(profile)
    if profile.holds_numbers and len(profile.sample) > spec.limits[1] + 1 + _SPARE_CODES:
        return share_fitting(profile, name, spec) < 0.5
    first = Counter(profile.cells.iloc[:100].tolist())
    measurements = sum(count for value, count in first.items() if not _could_be_code(value))
    if spec.kind != "number" and measurements > first.total() / 4:
        return True
    small_codes = {cells.key(value) for value in profile.sample} & set("012345678")
    most_codes = 2 if words.wording_of(name).scored else _SPARE_CODES
    if spec.kind == "boolean" and len(small_codes) > most_codes:
        return True  # A score, such as HER2 from 0 to 3.
    # Under any other name it can be both kept and asked about.
    is_coarser = spec.kind == "category" and len(spec.levels) > 2 and is_yes_or_no(profile)
    return profile.name == name and is_coarser and share_fitting(profile, name, spec) < 1


def _could_be_code(value: Any) -> bool:
    """A word, one digit, or such as 99."""
    return (
        not cells.quantity(value)
        or cells.means_unknown(value)
        or bool(re.fullmatch(r"-?(\d)\1*", cells.key(value)))
    )


def is_yes_or_no(profile: Profile) -> bool:
    said = {profile.word(value) for value in profile.sample}
    return bool(said) and said <= words.YES | words.NO


def share_fitting(profile: Profile, name: str, spec: Input) -> float:
    """The share of a column's different values that are plainly values of this input."""
    if not profile.sample:
        return 0
    if not has_levels(spec):
        if profile.cells.dtype.kind in "iuf":
            return 1
        return sum(bool(cells.quantity(value) or cells.bound(value)) for value in profile.sample) / len(
            profile.sample
        )
    said = [profile.header.legend.get(cells.key(value), value) for value in profile.sample]
    # A category's level may answer to a number, but numbers are no sign of that category.
    worded = [value for value in said if not (spec.kind == "category" and cells.quantity(value))]
    return sum(is_level(value, name, spec) for value in worded) / len(said)


def _thresholds(free: Sequence[Profile], name: str, spec: Input) -> Iterator[Threshold]:
    forms, scale = headers.forms_of(name, spec), scale_of(spec.unit)
    usual = {
        headers.parse(alias).subject: bound for alias, bound in words.wording_of(name).thresholds.items()
    }
    for profile in free:
        bound, unit = usual.get(profile.header.subject), spec.unit
        if bound is None and profile.threshold:
            subject, stated = profile.threshold
            unit = subject.unit or spec.unit
            has_unit = unit in (spec.unit, *scale) and (subject.unit or spec.unit not in _UNITS_IN_DOUBT)
            bound = stated if forms & subject.forms and has_unit else None
        if bound and is_yes_or_no(profile):
            sign, digits = re.split(r"(?=\d)", bound.replace("≥", ">=").replace("≤", "<="), maxsplit=1)
            limit = float(digits.replace(",", "."))
            yield Threshold(profile.name, sign, limit * scale.get(unit, 1) / scale.get(spec.unit, 1))
