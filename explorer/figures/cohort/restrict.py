"""The controls that keep only some of a cohort's patients."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer.cohorts import cells
from explorer.cohorts.cohort import Cohort
from explorer.figures.blocks import Block
from explorer.figures.cohort.fields import address, button, field, line, number_box
from explorer.figures.html import aside

_MOST_BOXES, _MOST_NUMBER_BOXES = 60, 8
_BOX = Markup('<label class="pe-tick"><input type="checkbox" data-pick="{}" {}>{} ({})</label>')


def values_of(column: pd.Series) -> "pd.Series[int] | None":
    """The count of each value, or None for a column of numbers that is better cut by bounds."""
    counts = column.value_counts()
    counts = counts[counts > 0]
    if pd.api.types.is_numeric_dtype(column) and len(counts) > _MOST_NUMBER_BOXES:
        return None
    counts = counts.head(_MOST_BOXES)
    return counts.sort_index(key=None if column.dtype != object else lambda values: values.map(str))


def controls(whole: Cohort, tests: Mapping[str, Any]) -> list[Block]:
    """`tests` has an entry for each column being restricted."""
    titles = {name: spec.title for name, spec in whole.inputs.items()}
    free = {"": "choose a column…"} | {
        name: titles.get(name, name) for name in whole.data.columns if name not in tests
    }
    lines = [_test(whole, name, titles.get(name, name), test) for name, test in tests.items()]
    return [Markup().join(lines) + line(field("Keep only some patients, by", address("restrict"), free, ""))]


def _test(whole: Cohort, name: str, title: str, test: Any) -> Markup:
    column, spec = whole.data[name], whole.inputs.get(name)
    counts = values_of(column)
    if counts is None:
        bounds = test
        parts = [
            number_box(label, address("bound", name, side), bounds.get(side))
            for label, side in [("from", "at_least"), ("up to and including", "at_most")]
        ]
        parts.append(aside(f"Values run from {column.min():.4g} to {column.max():.4g}."))
    else:
        parts = [
            _BOX.format(
                address("keep", name, at),
                "checked" * (value in test),
                spec.show(value) if spec else cells.text(value)[:40],
                f"{count:,}",
            )
            for at, (value, count) in enumerate(counts.items())
        ]
    if unknown := int(column.isna().sum()):
        parts.append(aside(f"The {unknown:,} with no value are left out."))
    legend = Markup("<legend>Keep by {}</legend>").format(title)
    return Markup('<fieldset class="pe-restriction">{}{}</fieldset>').format(
        legend, line(*parts, button("Remove", address("unrestrict", name)))
    )
