"""The rows of a regression's form: a covariate each, with its shape or its reference level."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from markupsafe import Markup

from explorer.analysis.building.covariates import Covariate
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.scoring.patients import encode
from explorer.widgets.build.forms import UnfinishedForm, read_number, read_numbers
from explorer.widgets.build.route import Context

SHAPES = {
    "linear": "straight line",
    "log": "logarithm",
    "capped": "capped",
    "spline": "smooth curve",
    "threshold": "thresholds",
    "category": "each value",
}
_HINTS = {
    "capped": "Cap (blank: 95th centile)",
    "spline": "How many knots (3), or where: 0; 1; 9",
    "threshold": "Cuts, such as 2; 5 (blank: find the best)",
    "category": "Compared with (blank: the lowest value)",
}


@dataclass(frozen=True)
class CovariateRow:
    shape: str = "linear"
    settings: Mapping[str, str] = field(default_factory=dict)
    """What was typed for each shape, so that trying another shape loses nothing."""
    reference: str = ""


def covariate_fields(
    rows: Mapping[str, CovariateRow], context: Context, strata: Collection[str] = ()
) -> list[Block]:
    """The controls for a form's dict `covariates`. One that makes strata has no row meanwhile."""
    shown: list[Block] = [
        build_page.row(
            context.title(name), context.label(name), _controls(name, row, context), "covariates", name
        )
        for name, row in rows.items()
        if name not in strata
    ]
    return [
        build_page.section(shown),
        build_page.adder("Add a covariate", "covariates", context.columns_except([*rows, *strata])),
    ]


def read_covariates(rows: Mapping[str, CovariateRow], context: Context) -> list[Covariate]:
    """The covariates that the rows describe."""
    if not rows:
        raise UnfinishedForm("Add a covariate to begin. Use only what was known at the outset.")
    return [_read(name, row, context) for name, row in rows.items()]


def _controls(name: str, row: CovariateRow, context: Context) -> list[Markup]:
    if name not in context.usable:
        return []
    input_spec, path = context.usable[name], ("covariates", name)
    if input_spec.kind == "boolean":
        return [build_page.remark("yes against no")]
    if input_spec.kind == "category":
        levels = _levels(name, context)
        options = {value: f"against {title}" for value, title in levels.items()}
        label = f"Reference level of {input_spec.label}"
        return [build_page.select(label, (*path, "reference"), options, _reference(row, levels))]
    controls = [build_page.select(f"Form of {input_spec.label}", (*path, "shape"), SHAPES, row.shape)]
    if row.shape in _HINTS:
        label, typed = f"Setting of {input_spec.label}", row.settings.get(row.shape, "")
        controls.append(
            build_page.text_box(label, (*path, "settings", row.shape), typed, _HINTS[row.shape], "pe-setting")
        )
    return controls


def _levels(name: str, context: Context) -> dict[str, str]:
    """The titles of the levels that some patient has."""
    input_spec, key = context.usable[name], f"levels of {name}"
    if key not in context.cache:
        context.cache[key] = np.unique(encode(context.cohort.data, {name: input_spec})[0][name])
    codes = context.cache[key]
    return {level.value: level.title for code, level in enumerate(input_spec.levels) if code in codes}


def _reference(row: CovariateRow, levels: Mapping[str, str]) -> str:
    return row.reference if row.reference in levels else next(iter(levels), "")


def _read(name: str, row: CovariateRow, context: Context) -> Covariate:
    input_spec = context.input(name)
    if input_spec.kind == "boolean":
        return Covariate(name)
    if input_spec.kind == "category":
        return Covariate(name, "category", reference=_reference(row, _levels(name, context)) or None)
    typed, label, unit = row.settings.get(row.shape, "").strip(), input_spec.label, input_spec.unit
    if not typed:
        return Covariate(name, row.shape)
    if row.shape == "capped":
        return Covariate(name, "capped", cap=read_number(typed, label, unit))
    if row.shape == "spline":
        return Covariate(
            name, "spline", knots=int(typed) if typed.isdecimal() else read_numbers(typed, label, unit)
        )
    if row.shape == "threshold":
        return Covariate(name, "threshold", cuts=read_numbers(typed, label, unit))
    return Covariate(name, "category", reference=f"{read_number(typed, label, unit):g}")
