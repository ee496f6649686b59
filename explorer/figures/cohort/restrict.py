"""The controls that keep only some of a cohort's patients: tick boxes, bounds, or a typed list."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.restrictions import MOST_LEVELS, measured
from explorer.cohorts.values import cells
from explorer.figures.blocks import Block
from explorer.figures.cohort.fields import address, button, entry, field, line
from explorer.figures.html import aside

_MOST_NUMBER_BOXES = 8
_BOX = Markup('<label class="pe-tick"><input type="checkbox" data-pick="{}" {}>{} ({})</label>')


def counts_of(column: pd.Series) -> "pd.Series[int]":
    """The count of each value, in the order of the tick boxes."""
    counts = column.value_counts()
    return counts[counts > 0].sort_index(
        key=(lambda values: values.map(str)) if column.dtype == object else None
    )


def open_test(column: pd.Series) -> Any:
    """The test, of the kind that suits this column, that everyone with a value passes."""
    distinct = column.nunique()
    if cells.holds_dates(column) or (pd.api.types.is_numeric_dtype(column) and distinct > _MOST_NUMBER_BOXES):
        return {"at_least": float(measured(column).min())}
    return {"not": []} if distinct > MOST_LEVELS else counts_of(column).index.tolist()


def controls(whole: Cohort, tests: Mapping[str, Any]) -> list[Block]:
    titles = {name: name for name in whole.data.columns} | {"time": "Follow-up (years)"}
    titles |= {name: spec.title for name, spec in whole.inputs.items()}
    free = {"": "choose a column…"} | {name: titles[name] for name in whole.data.columns if name not in tests}
    shown = Markup().join(_test(whole, name, titles[name], test) for name, test in tests.items())
    return [shown + line(field("Keep only some patients, by", address("restrict"), free, ""))]


def _test(whole: Cohort, name: str, title: str, test: Any) -> Markup:
    column = whole.data[name]
    if not isinstance(test, Mapping):
        parts = _boxes(whole, name, test)
    elif "not" in test:
        label = "leave out these values, with commas between"
        parts = [entry(label, address("drop", name), ", ".join(test["not"]), "text")]
    else:
        title, column = title + " (year)" * cells.holds_dates(column), measured(column)
        parts = [
            entry(label, address("bound", name, side), cells.text(test.get(side)), "number")
            for label, side in [("from", "at_least"), ("up to and including", "at_most")]
        ]
        parts.append(aside(f"The highest is {column.max():g}."))
    if unknown := int(column.isna().sum()):
        parts.append(aside(f"The {unknown:,} with no value are left out."))
    parts.append(button("Remove", address("unrestrict", name)))
    frame = Markup('<fieldset class="pe-restriction"><legend>Keep by {}</legend>{}</fieldset>')
    return frame.format(title, line(*parts))


def _boxes(whole: Cohort, name: str, kept: list[Any]) -> list[Markup]:
    spec = whole.inputs.get(name)
    return [
        _BOX.format(
            address("keep", name, at),
            "checked" * (value in kept),
            spec.show(value) if spec else cells.text(value)[:40],
            f"{count:,}",
        )
        for at, (value, count) in enumerate(counts_of(whole.data[name]).items())
    ]
