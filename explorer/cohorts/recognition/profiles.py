"""A profile of each column: what it is called, and what it holds. Each fact is worked out once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explorer.cohorts.io.table import Table
from explorer.cohorts.recognition.conventions import Convention, convention_of
from explorer.cohorts.values import cells, dates, headers
from explorer.cohorts.values.cells import Distinct
from explorer.cohorts.values.headers import EventKind, Header
from explorer.cohorts.values.numbers import NumberReader, Numbers
from explorer.cohorts.values.questions import Question
from explorer.errors import InputError
from explorer.scoring.inputs import plain

Mask = NDArray[np.bool_]
_STAND_IN_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    cells: pd.Series
    """With labels in place of codes if every code has one, and without the codes for unknown."""
    header: Header
    label: Header
    """What the file's own description of the column says, as SPSS and Stata keep one."""
    reader: NumberReader
    codes: Mapping[Any, str] = field(default_factory=dict)
    """Each code that its label has replaced."""
    is_vouched_for: bool = False
    """Whether the user has said which of its values mean unknown."""
    _dates: dict[bool | None, dates.Dates] = field(default_factory=dict, init=False)

    @cached_property
    def distinct(self) -> Distinct:
        return Distinct.of(self.cells)

    @cached_property
    def sample(self) -> list[Any]:
        """Some of its different values, none of which means unknown."""
        found = cells.known_sample(self.cells)
        if len(found) < 5 and len(self.cells) >= 200:
            # A column that is nearly empty, or nearly constant, slips through an even sample.
            found = [value for value in self.distinct.values[:100] if not cells.means_unknown(value)]
        return found

    @cached_property
    def holds_dates(self) -> bool:
        if self.cells.dtype.kind in "biuf":
            return False
        return sum(map(cells.looks_like_date, self.sample[:40])) > len(self.sample[:40]) / 2

    @property
    def is_dated(self) -> bool:
        """Whether it holds dates, or is named so, as a column of Excel's day numbers would be."""
        return self.holds_dates or "date" in self.header.words

    @cached_property
    def holds_numbers(self) -> bool:
        if self.cells.dtype.kind in "iufm":
            return bool(self.sample)
        if self.holds_dates:
            return False  # 25.06.2016 is nothing but digits and marks.
        return 2 * sum(cells.quantity(value) is not None for value in self.sample) >= max(len(self.sample), 1)

    @cached_property
    def filled(self) -> Mask:
        """The rows that say something."""
        if self.cells.dtype.kind in "iuf":
            return ~np.isnan(self.numbers.values)
        if self.holds_dates:
            return ~np.isnan(np.fmax(self.dates(True).days, self.dates(False).days))
        return ~self.distinct.spread(map(cells.means_unknown, self.distinct.values), bool)

    @cached_property
    def timed(self) -> Mask:
        """The rows that could hold a time. Where many have 0 or -1, that stands in for a blank."""
        try:
            stands_in = self.numbers.values <= 0 if self.holds_numbers else None
        except Question:
            stands_in = None
        if stands_in is None or stands_in.mean() <= _STAND_IN_SHARE:
            return self.filled
        return self.filled & ~stands_in

    @cached_property
    def numbers(self) -> Numbers:
        return self.reader.read(self.cells)

    def dates(self, day_first: bool | None) -> dates.Dates:
        if day_first not in self._dates:
            self._dates[day_first] = dates.read_dates(self.distinct, day_first)
        return self._dates[day_first]

    @property
    def endpoint(self) -> str | None:
        return self.header.endpoint or self.label.endpoint

    @property
    def event_kind(self) -> EventKind | None:
        return self.header.event_kind or self.label.event_kind

    @cached_property
    def forms(self) -> set[str]:
        return self.header.forms

    @cached_property
    def loose_forms(self) -> set[str]:
        return self.header.loose_forms

    @cached_property
    def threshold(self) -> tuple[Header, str] | None:
        return headers.threshold(self.name)

    def word(self, value: Any) -> str:
        """A value's key, or that of its meaning where the column's name gives one."""
        return cells.key(self.header.legend.get(cells.key(value), value))

    def labelled(self, value: Any) -> Any:
        """A value as the cells have it, whether the user gave its code or its label."""
        return next(
            (label for code, label in self.codes.items() if cells.key(code) == cells.key(value)), value
        )

    def without(self, unknown: Iterable[Any]) -> "Profile":
        """The profile once the user has said which values mean unknown."""
        recoded = _recoded(self.cells, dict.fromkeys(map(self.labelled, unknown)))
        return replace(self, cells=recoded, is_vouched_for=True)


@dataclass(frozen=True, eq=False)
class Profiles:
    table: Table
    convention: Convention
    by_name: Mapping[str, Profile]

    def __getitem__(self, name: str) -> Profile:
        return self.by_name[name]

    def __iter__(self) -> Iterator[Profile]:
        return iter(self.by_name.values())

    @property
    def names(self) -> list[str]:
        return list(self.by_name)

    def find(self, name: object) -> str | None:
        """The column that the user means, whatever the case and spacing."""
        if name in self.names:
            return str(name)
        for spelling in (str, self.convention.short_name):
            matches = [column for column in self.by_name if plain(spelling(column)) == plain(name)]
            if len(matches) == 1:
                return matches[0]
        return None

    def named(self, name: object, keyword: str) -> str:
        if found := self.find(name):
            return found
        raise InputError(
            f"{keyword}: there is no column {name!r}. Choose from {cells.quoted(self.names, 60)}."
        )

    def all_named(self, names: str | Sequence[str] | None, keyword: str) -> tuple[str, ...]:
        if names is None:
            return ()
        return tuple(
            self.named(name, keyword) for name in (names if isinstance(names, list | tuple) else [names])
        )

    def without(self, unknown: Mapping[str, Iterable[Any]]) -> "Profiles":
        changed = {name: self[name].without(values) for name, values in unknown.items()}
        return replace(self, by_name={**self.by_name, **changed})


def profile_table(table: Table, decimal: str | None = None) -> Profiles:
    convention = convention_of(list(table.cells.columns))
    reader = NumberReader(table.cells, table.delimiter, decimal)
    by_name = {name: _profile(table, name, convention, reader) for name in table.cells.columns}
    return Profiles(table, convention, by_name)


def _profile(table: Table, name: str, convention: Convention, reader: NumberReader) -> Profile:
    about = convention.about(name)
    column = table.cells[name]
    if column.dtype == object and not table.is_file and not all(map(pd.api.types.is_hashable, column)):
        column = column.map(str, na_action="ignore")  # A DataFrame's cells may be lists.
    recoding: dict[Any, Any] = {**dict.fromkeys([*convention.unknown, *about.unknown]), **about.recode}
    if recoding and column.isin(_spellings(recoding)).any():
        column = _recoded(column, recoding)
    label = headers.parse(table.labels.get(name, ""))
    header = headers.parse(about.label or convention.short_name(name))
    if label.words and headers.role_of(header) is None and headers.role_of(label):
        header = label._replace(unit=header.unit or label.unit)
    value_labels = table.value_labels.get(name, {})
    legend = label.legend | header.legend
    codes: Mapping[Any, str] = {}
    if value_labels and column.dropna().isin(list(value_labels)).all():
        column, codes, legend = _recoded(column, value_labels), value_labels, {}
    elif value_labels:
        # The numbers stand, as where only 90 has the label "90 or older".
        column = _recoded(
            column, {code: None for code, text in value_labels.items() if cells.means_unknown(text)}
        )
        legend |= {cells.key(code): cells.tidy(text) for code, text in value_labels.items()}
    header = header._replace(unit=header.unit or label.unit, legend=legend)
    return Profile(name, column, header, label, reader, codes)


def _spellings(values: Iterable[Any]) -> list[Any]:
    """Each value as text and, if it is one, as a number."""
    texts = [cells.text(value) for value in values]
    return [*texts, *(int(text) for text in texts if text.lstrip("-").isdigit())]


def _recoded(column: pd.Series, recoding: Mapping[Any, Any]) -> pd.Series:
    if not recoding:
        return column
    if column.dtype.kind in "iuf" and all(new is None for new in recoding.values()):
        numbers = pd.to_numeric(pd.Series([cells.key(old) for old in recoding]), errors="coerce")
        return column.mask(column.isin(numbers.dropna()))
    by_key = {cells.key(old): new for old, new in recoding.items()}
    distinct = Distinct.of(column)
    recoded = distinct.spread((by_key.get(cells.key(value), value) for value in distinct.values), object)
    return pd.Series(recoded, index=column.index, name=column.name, dtype=object)
