"""A column's different values, with what each is taken to mean."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from explorer.cohorts.values import cells
from explorer.cohorts.values.cells import Distinct


class Spelling(NamedTuple):
    text: str
    rows: int
    code: float | None
    """NaN if it means unknown, None if we cannot tell what it means."""


class Keyed(NamedTuple):
    """A column's values under the keys that all spellings of one code share."""

    keys: list[str]
    """One for each of the distinct values."""
    used: dict[str, Any]
    """A spelling of each key that some row has."""
    rows: Mapping[str, int]

    @classmethod
    def of(cls, distinct: Distinct) -> "Keyed":
        keys, counts = [cells.key(value) for value in distinct.values], distinct.counts()
        used = {key: value for key, value, count in zip(keys, distinct.values, counts, strict=True) if count}
        return cls(keys, used, cells.totals(keys, counts))

    def spellings(self, meanings: Mapping[str, float | None]) -> list[Spelling]:
        return [
            Spelling(cells.text(self.used[key]), int(self.rows[key]), meanings[key])
            for key in sorted(self.used)
        ]
