"""A cohort's columns as a model's inputs. Ranges are rounded outwards, so that they quote no patient."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input, Level, is_unknown

MOST_LEVELS = 20
RESERVED = ("group", "survival", "score", "risk_factors", "log_hazard")
"""Names that a built model uses for its own results."""
_YES_NO = Input(kind="boolean", label="")


def input_for(cohort: Cohort, name: str) -> Input:
    """The disease's own input of that name, or else one that fits the column."""
    if name in ("time", "event"):
        raise InputError(f"{name} is the outcome, so it cannot also be a covariate.")
    if name in cohort.unclear:
        raise InputError(cohort.unclear[name])
    if name not in cohort.data:
        others = ", ".join(
            str(column) for column in cohort.data.columns[:60] if column not in ("time", "event")
        )
        raise InputError(f"There is no column {name!r}. Choose from: {others}.")
    return cohort.inputs.get(name) or _infer(name, cohort.data[name].dropna())


def storable(name: str) -> str:
    """Any column can be fitted, but not every name can be an input of a model file."""
    if name in RESERVED:
        raise InputError(f"A model keeps the name {name} for its own result. Call the column {name.title()}.")
    return name


def usable_inputs(cohort: Cohort) -> tuple[dict[str, Input], list[str]]:
    """Every column that can be a covariate, and why each of the others cannot."""
    found, refused = {}, []
    for name in cohort.data.columns.difference(["time", "event"], sort=False):
        try:
            found[name] = input_for(cohort, storable(name))
        except InputError as reason:
            refused.append(str(reason))
    return found, refused


def _infer(name: str, column: pd.Series) -> Input:
    words = str(name).replace("_", " ").strip()
    label = words[:1].upper() + words[1:]
    if column.dtype.kind in "mM":
        raise InputError(f"{name} holds dates. Turn them into a number, such as an age or a year.")
    if column.dtype.kind in "fiu" and not column.isin([0, 1]).all():
        return _number(label, column.to_numpy(dtype=float))
    values = [value for value in column.unique().tolist() if not is_unknown(value)]
    if not values:
        raise InputError(f"{name} is unknown for every patient. Leave it out.")
    if all(map(_is_yes_or_no, values)):
        return Input(kind="boolean", label=label, default=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _category(name, label, column.cat.remove_unused_categories().cat.categories.tolist())
    numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
    if numbers.notna().all():
        return _number(label, pd.to_numeric(column, errors="coerce").to_numpy(dtype=float))
    if numbers.count() > max(5, len(values) / 2):
        odd = str(values[int(numbers.isna().argmax())])[:30]
        raise InputError(f"{name} mixes numbers with text such as {odd!r}. Correct or blank the text.")
    texts = sorted(map(str, values), key=lambda text: (text.strip().casefold(), text))
    return _category(name, label, texts)


def _is_yes_or_no(value: object) -> bool:
    try:
        _YES_NO.encode(value, "")
    except InputError:
        return False
    return True


def _category(name: str, label: str, values: Sequence[object]) -> Input:
    """Values that differ only in case or spacing are one level."""
    levels = list({"".join(str(value).casefold().split()): str(value).strip() for value in values}.values())
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{name} has {len(levels):,} different values, and a category can have {MOST_LEVELS}. "
            "Leave it out, or merge its values."
        )
    if len(levels) < 2:
        raise InputError(f"{name} is the same for every patient, so it cannot predict. Leave it out.")
    return Input(kind="category", label=label, levels=[Level(value=v) for v in levels], default=levels[0])


def _number(label: str, values: Floats) -> Input:
    """The slider covers nearly all the cohort. Values far beyond it are still possible."""
    values = values[np.isfinite(values)]
    if not len(values):
        raise InputError(f"{label} holds no usable numbers. Leave it out.")
    lowest, highest = covered(values)
    usual = np.quantile(values, [0.01, 0.99])
    low, high = covered(usual) if usual[0] < usual[1] else (lowest, highest)
    step = 10.0 ** math.floor(math.log10((high - low) / 20))
    if np.all(values == np.round(values)):
        step = max(step, 1)
    reach = 10.0 ** math.ceil(math.log10(10 * max(abs(lowest), abs(highest))))
    return Input(
        kind="number",
        label=label,
        possible=(0 if lowest >= 0 else -reach, reach),
        slider=(low, high),
        step=step,
        default=min(max(_tidy(round(np.median(values) / step) * step), low), high),
    )


def covered(values: Floats) -> tuple[float, float]:
    """Round numbers between which all the values lie."""
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-9 * abs(high):
        high = low + max(abs(low), 1)
    unit = 10.0 ** math.floor(math.log10((high - low) / 2))
    return _tidy(math.floor(_tidy(low / unit)) * unit), _tidy(math.ceil(_tidy(high / unit)) * unit)


def _tidy(number: float) -> float:
    return float(f"{number:.12g}")


def above_zero(known: Input, values: Floats) -> Input:
    """The input without 0, for a logarithm."""
    if known.limits[0] > 0:
        return known
    floor = 1.0 if known.integer else 10.0 ** math.floor(math.log10(min(values.min(), known.span[1]) / 100))
    start = known.span[0] if known.span[0] > 0 else min(known.step or floor, known.span[1] / 10)
    slider = (max(start, floor), known.span[1])
    default = max(known.default, slider[0]) if isinstance(known.default, float | int) else None
    return known.model_copy(
        update={"possible": (floor, known.limits[1]), "slider": slider, "default": default}
    )


def levels_seen(known: Input, codes: Floats) -> Input:
    """A category without the levels that no patient had: a fit says nothing about those."""
    levels = [known.levels[int(code)] for code in np.unique(codes)]
    default = known.default if known.default in [level.value for level in levels] else levels[0].value
    return known.model_copy(update={"levels": levels, "default": default})
