"""The controls that keep only some of a cohort's patients: tick boxes, bounds, or a typed list."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd
from markupsafe import Markup

from explorer.cohorts.cohort import OUTCOMES, Cohort
from explorer.cohorts.privacy import MOST_LEVELS, shareable_range
from explorer.cohorts.restrictions import measured
from explorer.cohorts.values import cells
from explorer.figures.blocks import Block
from explorer.figures.html import template

_MOST_NUMBER_BOXES = 8
_OUTCOME_TITLES = {"time": "Follow-up (years)", "event": "Outcome"}
_SIDES = {"at_least": "from", "at_most": "up to and including"}


class TickBox(NamedTuple):
    value: Any
    title: str
    patients: int
    is_ticked: bool


def before_restrictions(cohort: Cohort) -> Cohort:
    """The patients from whom the controls choose."""
    return cohort.unrestricted() if cohort.restrictions else cohort


def test_of(cohort: Cohort, column: str) -> Any:
    """The test by which the cohort is restricted on a column, or None."""
    return next((each.test for each in cohort.restrictions if each.column == column), None)


def tick_boxes(cohort: Cohort, column: str) -> list[TickBox]:
    """A box for each of the column's values, in the order shown."""
    everyone, test = before_restrictions(cohort), test_of(cohort, column)
    values = everyone.column(column)
    counts = values.value_counts()
    counts = counts[counts > 0].sort_index(
        key=(lambda index: index.map(str)) if values.dtype == object else None
    )
    kept = set(
        (everyone if test is None else everyone.where({column: test})).column(column).dropna().unique()
    )
    return [
        TickBox(value, _value_title(everyone, column, value), count, value in kept)
        for value, count in zip(counts.index.tolist(), counts.tolist(), strict=True)
    ]


def any_known_value(everyone: Cohort, column: str) -> Any:
    """The test that every patient with a value passes."""
    values = everyone.column(column)
    kind = _control_kind(values)
    if kind == "bounds":
        return {"at_least": shareable_range(measured(values).dropna().to_numpy(dtype=float))[0]}
    return {"not": []} if kind == "list" else [box.value for box in tick_boxes(everyone, column)]


def controls(cohort: Cohort, opened: Sequence[str]) -> list[Block]:
    """The controls of each restricted or `opened` column, then a drop-down for another."""
    everyone = before_restrictions(cohort)
    titles = {name: name for name in [*everyone.columns, *everyone.unclear]}
    titles |= {name: input_spec.title for name, input_spec in everyone.inputs.items()}
    if everyone.has_outcomes:
        titles |= _OUTCOME_TITLES
    restricted = [each.column for each in cohort.restrictions]
    in_order = [name for name in restricted if name not in opened] + list(opened)
    shown = [
        name for name in dict.fromkeys(in_order) if name in everyone.data and name not in everyone.unclear
    ]
    free = {name: title for name, title in titles.items() if name not in shown}
    fieldsets = Markup().join(_fieldset(cohort, name, titles.get(name, name)) for name in shown)
    return [template("cohort/restrictions", fieldsets=fieldsets, free=free)]


def _control_kind(values: pd.Series) -> Literal["bounds", "list", "ticks"]:
    distinct = values.nunique()
    if cells.holds_dates(values) or (pd.api.types.is_numeric_dtype(values) and distinct > _MOST_NUMBER_BOXES):
        return "bounds"
    return "list" if distinct > MOST_LEVELS else "ticks"


def _value_title(everyone: Cohort, column: str, value: Any) -> str:
    if column == "event" and everyone.has_outcomes:
        return OUTCOMES[int(value)]
    if column in everyone.inputs:
        return everyone.inputs[column].show(value)
    return cells.text(everyone.codes.get(column, {}).get(value, value))[:40]


def _fieldset(cohort: Cohort, column: str, title: str) -> Markup:
    values, test = before_restrictions(cohort).column(column), test_of(cohort, column)
    kind: str = _control_kind(values)
    texts = [each.text for each in cohort.restrictions if each.column == column]
    editable_keys = {"bounds": set(_SIDES), "list": {"not"}}.get(kind)
    fits_control = editable_keys is None or (isinstance(test, Mapping) and set(test) <= editable_keys)
    if len(texts) > 1 or (test is not None and not fits_control):
        kind = "fixed"
    details: dict[str, Any] = {}
    if kind == "ticks":
        details = {"boxes": tick_boxes(cohort, column)}
    elif kind == "list":
        details = {"dropped": ", ".join(map(cells.text, test["not"])) if test else ""}
    elif kind == "bounds":
        numbers = measured(values)
        details = {
            "bounds": [(side, label, cells.text((test or {}).get(side))) for side, label in _SIDES.items()],
            "extent": f"{numbers.min():g} to {numbers.max():g}",
        }
        title = f"{title} (year)" if cells.holds_dates(values) else title
    unknown = int(values.isna().sum())
    return template(
        "cohort/restriction", column=column, title=title, kind=kind, texts=texts, unknown=unknown, **details
    )
