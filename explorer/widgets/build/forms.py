"""Changing a route's form, and reading the numbers typed in it.

A form is a frozen dataclass that holds what the user typed, as typed. Its parts are values, dataclasses
and dicts with text keys, so a control can name its place by a path such as ("rows", "age", "setting").
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from explorer.errors import InputError
from explorer.scoring.inputs import typed_number

Path = Sequence[str]


class UnfinishedForm(InputError):
    """The form is not wrong, only waiting for more."""


def with_value(form: Any, path: Path, value: Any) -> Any:
    """A copy of the form with a new value at `path`. A row that has been removed stays removed."""
    step, *rest = path
    if not isinstance(form, dict):
        return replace(form, **{step: with_value(getattr(form, step), rest, value) if rest else value})
    if not rest:
        return form | {step: value}
    if step not in form:
        return form
    return form | {step: with_value(form[step], rest, value)}


def text_at(form: Any, path: Path) -> str:
    """What was typed at `path`, if anything."""
    for step in path:
        form = form.get(step, "") if isinstance(form, dict) else getattr(form, step)
    return str(form)


def without_row(form: Any, rows: str, key: str) -> Any:
    """A copy of the form without one row of its dict `rows`."""
    return replace(form, **{rows: {other: row for other, row in getattr(form, rows).items() if other != key}})


def read_number(typed: str, label: str, unit: str = "") -> float:
    """A number as people type it, such as "12,5" or "9 cm". The error starts with `label`."""
    try:
        return typed_number(typed, unit)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def read_numbers(typed: str, label: str, unit: str = "") -> list[float]:
    """Numbers separated by semicolons, spaces, or a comma and a space. "2,5; 4" is two numbers."""
    if both := re.fullmatch(r"\s*([1-9]\d*|0),([1-9]\d*)\s*", typed):
        first, second = both.groups()
        raise InputError(
            f"{label}: “{first},{second}” can be read in two ways: type {first}.{second} or {first}; {second}"
        )
    parts = re.split(r"\s*;\s*|,?\s+(?=[-−+.\d])", typed.strip(" ;,"))
    return [read_number(part, label, unit) for part in parts if part]
