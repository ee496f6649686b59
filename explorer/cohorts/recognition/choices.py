"""What the user has said about a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from explorer.errors import InputError


@dataclass(frozen=True)
class Choices:
    """The keywords of `read_cohort`, which describes them."""

    time: str | Sequence[str] | Literal[False] | None = None
    time_unit: str | None = None
    event: str | None = None
    event_time: str | Sequence[str] | None = None
    event_values: Sequence[Any] | None = None
    competing_values: Sequence[Any] | None = None
    censored_values: Sequence[Any] | None = None
    repeats: str | None = None
    ignore: Sequence[str] = ()
    unknown: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    columns: Mapping[str, str | None] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    disease: str | None = None
    endpoint: str | None = None
    day_first: bool | None = None
    decimal: str | None = None
    outcomes: bool = True

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal cannot be {self.decimal!r}. Give '.' or ','.")
        if self.repeats not in (None, "first", "keep"):
            raise InputError(f"repeats cannot be {self.repeats!r}. Give 'first' or 'keep'.")
        if self.time is False and (self.event_time or self.time_unit):
            raise InputError("With time=False there is no follow-up. Leave out event_time= and time_unit=.")
        for keyword in ("columns", "units", "levels"):
            if not isinstance(getattr(self, keyword), Mapping):
                raise InputError(f"{keyword} must be a dict, with the inputs' names as its keys.")
        if not all(isinstance(told, Mapping) for told in self.levels.values()):
            raise InputError("levels needs a dict for each input, as in {'sex': {1: 'male', 2: 'female'}}.")
        if self.columns.keys() & {"time", "event"}:
            raise InputError("columns is for the models' inputs. Name the outcomes with time= and event=.")

    def given(self) -> dict[str, Any]:
        """The keywords that differ from their defaults."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value != getattr(Choices(), name)}
