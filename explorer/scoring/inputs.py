"""A model's inputs: what each can be, and how a user's value becomes a number.

Inside the scoring core each input is a float array of *codes*: the number itself, 0 or 1 for no or
yes, or the position of a level. NaN is unknown.
"""

import math
import re
from collections.abc import Container, Mapping
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from explorer.errors import InputError
from explorer.scoring.provenance import Part, Sourced

Floats = NDArray[np.float64]
Value = bool | float | str | None

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NO = ("no", "n", "false", "0", "absent", "negative", "none")
_YES = ("yes", "y", "true", "1", "present", "positive")


def plain(text: object) -> str:
    """Text without case, spacing or punctuation, for matching names and levels."""
    return re.sub(r"[\W_]+", "", str(text).casefold())


def is_unknown(value: Any) -> bool:
    """None, NaN, pandas' NA and blank text."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return not value.strip() if isinstance(value, str) else bool(value != value)


def typed_number(text: str, unit: str = "") -> float:
    """A number as people type it: "9", "9 cm", "12,5". What could be two numbers is refused."""
    typed = text.strip().replace("−", "-")
    for ending in (unit, unit.removesuffix("s")):
        if ending and typed.casefold().endswith(ending.casefold()):
            typed = typed[: -len(ending)].strip()
            break
    if _THOUSANDS_OR_DECIMAL.fullmatch(typed):
        whole, decimal = typed.replace(",", ""), typed.replace(",", ".")
        raise InputError(f"{typed} could be {whole} or {decimal}. Type one of those.")
    if _THOUSANDS.fullmatch(typed):
        typed = re.sub(r"[,\s]", "", typed)
    if not _NUMBER.fullmatch(typed) or not math.isfinite(number := float(typed.replace(",", "."))):
        raise InputError(f"“{text.strip()[:40]}” is not a number{f' of {unit}' if unit else ''}.")
    return number


class Level(Part):
    """One of a category's values."""

    value: str = Field(min_length=1)
    label: str = ""
    aliases: list[str] = []

    @property
    def title(self) -> str:
        return self.label or self.value.replace("_", " ")


class OwnUnknown(Sourced):
    """What a model's authors take an unknown input to be. With neither field, no term on it counts."""

    value: Value = None
    share: float | None = Field(default=None, ge=0, le=1)
    """For a yes/no input: how much of a yes it counts as."""


class Input(Part):
    """A number, a yes/no or a category that a model reads."""

    kind: Literal["number", "boolean", "category"]
    label: str
    definition: str = ""
    unit: str = ""
    aliases: list[str] = []
    """Other names that a spreadsheet's column may have."""
    column: str = ""
    """The column that it reads, where that has a name which a model keeps for its own results."""
    default: Value = None
    possible: tuple[float, float] | None = None
    slider: tuple[float, float] | None = None
    step: float | None = Field(default=None, gt=0)
    integer: bool = False
    levels: list[Level] = []
    treatment: bool = False
    """Whether it is chosen, and not found. No, or the first level, is untreated."""
    unknown: OwnUnknown | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "number":
            if self.possible is None or self.possible[0] >= self.possible[1]:
                raise ValueError("a number needs possible = [lowest, highest]")
            if not self.possible[0] <= self.span[0] < self.span[1] <= self.possible[1]:
                raise ValueError("slider must be [lowest, highest], within the possible range")
        values = {level.value for level in self.levels}
        if self.kind == "category" and (len(values) < 2 or len(values) < len(self.levels)):
            raise ValueError("a category needs two or more levels, all different")
        self.encode(self.default, "default")
        if self.treatment and self.kind == "number":
            raise ValueError("a treatment is a yes/no, or a category whose first level is no treatment")
        if self.unknown:
            self._check_unknown(self.unknown)
        return self

    def _check_unknown(self, own: OwnUnknown) -> None:
        if own.share is not None and (self.kind != "boolean" or own.value is not None):
            raise ValueError("unknown.share is for a yes/no input, in place of a value")
        if self.kind == "number" and is_unknown(own.value):
            raise ValueError("unknown needs the value that stands for an unknown number")
        self.encode(own.value, "unknown.value")

    @property
    def unknown_code(self) -> float:
        """NaN, unless the model has its own value for unknown. That may be the code after the last level."""
        if self.unknown is None:
            return math.nan
        if is_unknown(self.unknown.value):
            return len(self.choices)
        return self.encode(self.unknown.value, self.label)

    def found_in(self, columns: Container[str], name: str) -> str:
        """The column that holds this input, which its model calls `name`."""
        return self.column if self.column and name not in columns else name

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and highest possible code."""
        return self.possible or (0, len(self.choices) - 1)

    @property
    def span(self) -> tuple[float, float]:
        """The usual range, as the slider offers it."""
        return self.slider or self.limits

    @property
    def typical(self) -> float:
        """The code of the default; without one, of the middle of the slider or of the first level."""
        if self.default is not None:
            return self.encode(self.default, self.label)
        if self.unknown:
            return self.unknown_code
        if self.kind != "number":
            return 0.0
        middle = sum(self.span) / 2
        return float(round(middle)) if self.integer else middle

    @property
    def choices(self) -> list[Value]:
        """The values of a yes/no input or a category, in the order of their codes."""
        return [False, True] if self.kind == "boolean" else [level.value for level in self.levels]

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """Every accepted spelling of a level. One that fits two levels (HER2+, HER2-) is dropped."""
        names = [(level.value, level.label, *level.aliases) for level in self.levels]
        found: dict[str, set[int]] = {}
        for code, spellings in enumerate([_NO, _YES] if self.kind == "boolean" else names):
            for spelling in filter(None, map(_spelling, spellings)):
                found.setdefault(spelling, set()).add(code)
        return {spelling: codes.pop() for spelling, codes in found.items() if len(codes) == 1}

    def allows(self, numbers: Floats) -> NDArray[np.bool_]:
        low, high = self.limits
        inside = (numbers >= low) & (numbers <= high)
        return inside & (numbers == np.round(numbers)) if self.integer or self.kind != "number" else inside

    def encode(self, value: Any, name: str) -> float:
        """The code of one value, NaN if it is unknown. An impossible value raises InputError."""
        if is_unknown(value):
            return math.nan
        if self.kind == "number" and isinstance(value, str) and _THOUSANDS_OR_DECIMAL.match(value.strip()):
            value = typed_number(value, self.unit)
        code = self._code(value)
        if not self.allows(np.asarray(code)):
            raise InputError(f"{name} cannot be {str(value)[:40]}: give {self.expected}, or leave it unknown")
        return code

    def _code(self, value: Any) -> float:
        if self.kind == "category" and value in self.choices:
            return self.choices.index(value)
        if self.kind == "number" and isinstance(value, bool | np.bool_):
            return math.nan
        if self.kind == "number" and isinstance(value, str):
            try:
                return typed_number(value, self.unit)
            except InputError:
                return math.nan
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            return self._spellings.get(_spelling(value), math.nan)
        return self._spellings.get(f"{number:g}", math.nan) if self.kind == "category" else number

    def decode(self, code: float) -> Value:
        if math.isnan(code):
            return None
        if self.kind == "number":
            return int(code) if self.integer else float(code)
        return [*self.choices, None][int(code)]

    @property
    def expected(self) -> str:
        if self.kind == "number":
            low, high = self.limits
            kind = "whole number" if self.integer else "number"
            return f"a {kind} from {low:g} to {high:g} {self.unit}".strip()
        return "yes or no" if self.kind == "boolean" else "one of " + ", ".join(map(str, self.choices))

    def show(self, value: Any) -> str:
        """A value as a reader would say it."""
        code = self.encode(value, self.label)
        if math.isnan(code):
            return "unknown"
        if self.kind == "number":
            return f"{code:g} {self.unit}".strip()
        return ("no", "yes")[int(code)] if self.kind == "boolean" else self.levels[int(code)].title


def defaults(inputs: Mapping[str, Input]) -> dict[str, Value]:
    """The patient that a page opens on."""
    return {name: input_spec.default for name, input_spec in inputs.items()}


def _spelling(text: object) -> str:
    """Like `plain`, but signs stay, since they tell levels apart (<=20, >20, HER2+)."""
    return re.sub(r"[\s_]+|(?<=[a-z])-(?=[a-z])", "", str(text).casefold())
