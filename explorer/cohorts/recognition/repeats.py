"""Several rows for one patient: found by an id that repeats, or by rows that are the same throughout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.recognition.outcomes import Outcome
from explorer.cohorts.recognition.profiles import Mask, Profile, Profiles
from explorer.cohorts.recognition.runs import find_runs, follows_time
from explorer.cohorts.values import cells, headers
from explorer.cohorts.values.questions import Answer, Question
from explorer.formats import counted

Groups = NDArray[np.intp]
"""For each row, a number that one patient's rows share."""
_CODE = re.compile(r"(?=\S*\d)(?=\S*[a-z])[a-z0-9][a-z0-9_/-]+|\d+([-/]\d+)+")
_UNNAMED = re.compile(r"column 1|Unnamed: 0|X")
"""What we, pandas and R call a first column that had no name."""
_TYPED_ROWS = 5000
_BEYOND_CHANCE = 30
_MOST_ROWS_EACH = 100


@dataclass(frozen=True)
class Repeats:
    column: str | None
    """The id, or None where rows are known to repeat by their other values."""
    groups: Groups
    surplus: Mask
    """Every row of a patient but the one that stands for them."""
    patients: int
    differing: list[str]
    """The columns in which one patient's rows disagree."""
    is_routine: bool
    """Whether the export repeats rows as a matter of course, and they agree about the outcome."""
    has_one_outcome: bool = True
    """Whether each patient's rows agree about the outcome."""
    alike: tuple[str, ...] = ()
    """With no id, and rows that are not whole copies: what they share beside the follow-up."""

    @property
    def finding(self) -> str:
        rows = counted(int(self.surplus.sum()), "row")
        if self.column:
            return f"“{self.column}” repeats an earlier value in {rows}"
        if self.alike:
            return f"The follow-up and {cells.quoted(self.alike)} are those of the row above in {rows}"
        return f"An earlier row is repeated whole in {rows}"

    @property
    def question(self) -> Question:
        differing = f" One patient's rows differ in {cells.quoted(self.differing)}." if self.differing else ""
        if not self.has_one_outcome:
            differing += (
                " Their outcomes differ, so the first row may not be the right one. If a column says which "
                "is, keep every row and then restrict by that column."
            )
        ask = (
            f"{self.finding}, so the file seems to hold {counted(self.patients, 'patient')}.{differing} "
            "Counting a patient twice makes every result look more certain than it is. Use one row of each?"
        )
        answers = [
            Answer("Yes, use each patient's first row", {"repeats": "first"}),
            Answer("No, keep every row", {"repeats": "keep"}),
        ]
        return Question(ask, "repeats", "'first' to do so, or repeats='keep'", answers)


def find_repeats(profiles: Profiles, outcome: Outcome) -> Repeats | None:
    rows = outcome.in_scope
    has_named_id = False
    named = list(_named_ids(profiles))
    for profile in named:
        groups = _groups(profile, rows)
        count = _count(groups[rows])
        if count == rows.sum():
            has_named_id = has_named_id or not any(map(cells.means_unknown, profile.cells.iloc[:100]))
        elif any(_names_matched_sets(profile, other) for other in named if other is not profile):
            continue
        elif count > 1 and (
            count >= rows.sum() / 10 or _share_outcomes(groups, outcome) or profiles.convention.id
        ):
            # A "Study ID" with a value or two names the study, not the patient.
            return _repeats(profiles, outcome, profile.name, groups)
    has_unique_id = has_named_id
    for profile, is_code in _possible_ids(profiles, outcome):
        groups = _groups(profile, rows)
        count = _count(groups[rows])
        if count == rows.sum():
            has_unique_id = True
        elif count < rows.sum() / _MOST_ROWS_EACH:
            continue
        elif _share_outcomes(groups, outcome) or (
            not has_unique_id and _looks_like_id(groups[rows], count, is_code)
        ):
            return _repeats(profiles, outcome, profile.name, groups)
    # A code that is never repeated may be a sample's or a row's, and not a patient's.
    runs = None if has_named_id else find_runs(profiles, outcome)
    whole = None if has_unique_id else _whole_rows(profiles, rows)
    if runs and (whole is None or _count(runs.groups) < _count(whole)):
        # A column that tells the runs apart by itself is the id, whatever it looks like.
        ids = (name for name in runs.alike if _count(_groups(profiles[name], rows)) == _count(runs.groups))
        return replace(_repeats(profiles, outcome, next(ids, None), runs.groups), alike=runs.alike)
    return None if whole is None else _repeats(profiles, outcome, None, whole)


def _names_matched_sets(profile: Profile, ids: Profile) -> bool:
    """Whether each value is the id of one of its own rows, as the case's is in a matched study."""
    if not ids.cells.is_unique:
        return False
    sets, own = (
        each.distinct.spread(map(cells.text, each.distinct.values), object) for each in (profile, ids)
    )
    return bool((sets == own).sum() >= 0.9 * len(set(sets[profile.filled])))


def _named_ids(profiles: Profiles) -> Iterator[Profile]:
    if usual := profiles.convention.first(profiles.convention.id, profiles.names):
        yield profiles[usual]
    else:
        yield from (each for each in profiles if headers.names_id(each.header))


def _possible_ids(profiles: Profiles, outcome: Outcome) -> Iterator[tuple[Profile, bool]]:
    """Each with True for codes such as A-017, or False for whole numbers where an id usually stands."""
    has_row_numbers = _UNNAMED.fullmatch(profiles.names[0])
    for position, profile in enumerate(profiles):
        if profile.name in outcome.columns or headers.role_of(profile.header):
            continue
        if len(profile.sample) < 3 or profile.holds_dates:
            continue
        if profile.cells.dtype.kind == "O" and not profile.holds_numbers:
            if all(_CODE.fullmatch(cells.tidy(value)) for value in profile.sample):
                yield profile, True
        elif profile.header.unit is None and all(cells.text(value).isdigit() for value in profile.sample):
            follows_row_numbers = position == 1 and has_row_numbers and not follows_time(profile, outcome)
            if position == 0 or follows_row_numbers:
                yield profile, False


def _groups(profile: Profile, rows: Mask) -> Groups:
    """Rows without a value, and those out of scope, are each a group of their own."""
    if profile.cells.dtype.kind in "iuf" and np.diff(np.sort(profile.numbers.values)).all():
        # No number comes twice. Sorting shows that in a fraction of the time that listing them takes.
        return np.arange(len(rows))
    distinct = profile.distinct
    codes = distinct.codes.astype(np.intp)
    if len(codes) <= _TYPED_ROWS:
        # Spacing and case are worth their cost in a table small enough to have been typed.
        codes = pd.factorize(np.array([cells.tidy(value) for value in distinct.values], object))[0][codes]
    is_alone = ~rows
    repeated = (
        np.flatnonzero(distinct.counts() > 1).tolist()
        if len(codes) > _TYPED_ROWS
        else range(len(distinct.values))
    )
    unknown = np.zeros(len(distinct.values), bool)
    unknown[[at for at in repeated if cells.means_unknown(distinct.values[at])]] = True
    unknown[-1] = True
    is_alone = is_alone | unknown[distinct.codes]
    return np.where(is_alone, len(distinct.values) + np.arange(len(codes)), codes)


def _count(groups: Groups) -> int:
    return int(np.count_nonzero(np.bincount(groups)))


def _first_rows(groups: Groups) -> NDArray[np.intp]:
    """For each row, the position of the first of its group."""
    first = np.full(groups.max(initial=0) + 1, len(groups))
    np.minimum.at(first, groups, np.arange(len(groups)))
    return first[groups]


def _share_outcomes(groups: Groups, outcome: Outcome) -> bool:
    """Whether rows with one value have one follow-up, where rows with different values seldom do."""
    if outcome.years is None:
        return False
    timed = np.flatnonzero(~np.isnan(outcome.years))
    years, first = outcome.years[timed], _first_rows(groups[timed])
    is_repeat = first != np.arange(len(timed))
    if not is_repeat.any():
        return False
    chance = _collision_chance(years)
    agreeing = (years == years[first])[is_repeat]
    return bool(agreeing.mean() >= 0.9 and chance < 0.4 and chance ** agreeing.sum() < 0.05)


def _looks_like_id(groups: Groups, count: int, is_code: bool) -> bool:
    """Many values with few rows each. Mere numbers must also come in order, as a measurement would not."""
    if count < max(len(groups) / 5, 8):
        return False
    is_in_runs = np.count_nonzero(np.diff(groups)) + 1 == count
    is_balanced = len(set(np.unique(groups, return_counts=True)[1].tolist())) == 1
    return bool(
        is_balanced or (is_in_runs and (is_code or count >= 20)) or (is_code and count > 0.8 * len(groups))
    )


def _collision_chance(values: np.ndarray) -> float:
    """The chance that two rows drawn at random have the same value."""
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(shares @ shares)


def _whole_rows(profiles: Profiles, rows: Mask) -> Groups | None:
    """The groups of identical rows, if there are far more of them than chance would give."""
    if len(profiles.names) < 3:
        return None
    positions = np.flatnonzero(rows)
    groups = np.zeros(len(positions), np.intp)
    # Columns of fractions go first, since they tell most rows apart at once.
    for profile in sorted(profiles, key=lambda each: each.cells.dtype.kind != "f"):
        codes = pd.factorize(profile.cells.iloc[positions])[0] + 1
        groups = pd.factorize(groups * (codes.max() + 1) + codes)[0]
        is_shared = np.bincount(groups)[groups] > 1
        positions, groups = positions[is_shared], groups[is_shared]
        if not len(positions):
            return None
    sizes, count = np.bincount(groups), int(rows.sum())
    pairs = (sizes * (sizes - 1) / 2).sum()
    chances = [_collision_chance(profile.distinct.codes[rows]) for profile in profiles]
    all_pairs = count * (count - 1) / 2
    is_beyond_chance = pairs >= _BEYOND_CHANCE * np.prod(chances) * all_pairs
    # Copies raise each column's chance too. They still show, as rows that agree in all or in little.
    finest, *others = sorted(chances)
    pairs_in_finest = (finest * count**2 - count) / 2
    is_all_or_little = pairs >= max(3, 0.8 * pairs_in_finest) and finest < 0.1 and np.prod(others) < 0.1
    if not (is_beyond_chance or is_all_or_little):
        return None
    result = len(rows) + np.arange(len(rows))
    result[positions] = groups
    return result


def _repeats(profiles: Profiles, outcome: Outcome, column: str | None, groups: Groups) -> Repeats:
    convention, usable = profiles.convention, outcome.usable
    # The row that stands for a patient is the first with an outcome that can be used.
    merit = 2 * usable.astype(int)
    for name, value in convention.main_row.items():
        if marker := convention.first([name], profiles.names):
            distinct = profiles[marker].distinct
            merit += distinct.spread((cells.key(each) == value for each in distinct.values), bool)
    order = np.argsort(-merit, kind="stable")
    main = np.empty(len(groups), np.intp)
    main[order] = order[_first_rows(groups[order])]
    surplus = main != np.arange(len(groups))

    def differs(profile: Profile) -> bool:
        codes = profile.distinct.codes
        rows = surplus & (codes != codes[main])
        return bool(rows.any() and (rows & profile.filled).any())

    rivals = surplus & (merit == merit[main]) & usable
    agree = True
    if outcome.years is not None and outcome.status and (codes := outcome.status.codes) is not None:
        agree = bool(((outcome.years == outcome.years[main]) & (codes == codes[main]))[rivals].all())
    differing = [each.name for each in profiles if each.name != column and differs(each)] if column else []
    patients = int((outcome.in_scope & ~surplus).sum())
    is_routine = convention.repeats_rows and column is not None and agree
    return Repeats(column, groups, surplus, patients, differing, is_routine, agree)
