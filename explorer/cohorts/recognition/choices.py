"""What the user has said about a file, and the questions that remain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from explorer.errors import InputError


class Question(InputError):
    """The file is ambiguous. The dashboard shows `ask` beside the control for `keyword`."""

    def __init__(self, ask: str, keyword: str, example: str) -> None:
        super().__init__(ask, keyword, example)
        self.ask, self.keyword, self.example = ask, keyword, example

    def __str__(self) -> str:
        return f"{self.ask} Pass {self.keyword}={self.example}."


@dataclass(frozen=True)
class Choices:
    """The keywords of `read_cohort`, which describes them."""

    time: str | Sequence[str] | None = None
    time_unit: str | None = None
    event: str | None = None
    event_values: Sequence[Any] | None = None
    competing_values: Sequence[Any] | None = None
    censored_values: Sequence[Any] | None = None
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
