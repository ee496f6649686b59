"""A cohort's columns as a model's inputs. Nothing in an input quotes a single patient."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.privacy import shareable_range
from explorer.errors import InputError
from explorer.scoring.inputs import Floats, Input, Level, is_unknown

MOST_LEVELS = 20
_YES_NO = Input(kind="boolean", label="")
_FARTHEST = 3
"""A slider leaves out values beyond this many widths of the range from the 1st to the 99th centile."""


def input_for(cohort: Cohort, name: str) -> Input:
    """The disease's own input for a column, or else one that fits its values."""
    column, name = cohort.column(name).dropna(), cohort.column_name(name)
    if cohort.is_outcome(name):
        raise InputError(f"{name} is the outcome, so it cannot also be a covariate.")
    if name in cohort.inputs:
        return cohort.inputs[name]
    words = str(name).replace("_", " ").strip()
    input_spec = _infer(name, words[:1].upper() + words[1:], column, cohort.codes.get(name, {}))
    if input_spec.kind == "category" and cohort.is_identifying(name):
        raise InputError(
            f"{name} has a different value for nearly every patient or two, as names do, and a model would "
            "list them. Leave it out, or merge its values."
        )
    in_the_file = [alias for alias, ours in cohort.aliases.items() if ours == name]
    return input_spec.model_copy(update={"aliases": in_the_file})


def usable_inputs(cohort: Cohort) -> tuple[dict[str, Input], list[str]]:
    """Every column that can be a covariate, and why each of the others cannot."""
    found, refused = {}, []
    for name in cohort.columns:
        try:
            found[name] = input_for(cohort, name)
        except InputError as reason:
            refused.append(str(reason))
    return found, refused


def _infer(name: str, label: str, column: pd.Series, codes: Mapping[Any, Any]) -> Input:
    if column.dtype.kind in "mM":
        raise InputError(f"{name} holds dates. Turn them into a number, such as an age or a year.")
    if column.dtype.kind in "fiu" and not column.isin([0, 1]).all():
        return _number(label, column.to_numpy(dtype=float))
    values = [value for value in column.unique().tolist() if not is_unknown(value)]
    if not values:
        raise InputError(f"{name} is unknown for every patient. Leave it out.")
    if all(map(_is_yes_or_no, values)) and _codes_say_the_same(codes):
        return Input(kind="boolean", label=label, default=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _category(name, label, column.cat.remove_unused_categories().cat.categories.tolist(), codes)
    numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
    if numbers.notna().all() and column.dtype.kind != "b":
        return _number(label, pd.to_numeric(column, errors="coerce").to_numpy(dtype=float))
    if numbers.count() > max(5, len(values) / 2):
        odd = str(values[int(numbers.isna().argmax())])[:30]
        raise InputError(f"{name} mixes numbers with text such as {odd!r}. Correct or blank the text.")
    place = {level: at for at, level in enumerate(codes.values())}
    values.sort(key=lambda value: (place.get(value, len(place)), str(value).strip().casefold(), str(value)))
    return _category(name, label, values, codes)


def _is_yes_or_no(value: object) -> bool:
    try:
        _YES_NO.encode(value, "")
    except InputError:
        return False
    return True


def _codes_say_the_same(codes: Mapping[Any, Any]) -> bool:
    """A yes/no input reads 1 as yes. A file that codes no as 1 and yes as 2 needs a category."""
    return all(
        _is_yes_or_no(code) and _YES_NO.encode(code, "") == _YES_NO.encode(label, "")
        for code, label in codes.items()
        if _is_yes_or_no(label)
    )


def _category(name: str, label: str, values: Sequence[object], codes: Mapping[Any, Any]) -> Input:
    """Values that differ only in case or spacing are one level, and each answers to the file's code too."""
    texts = list({"".join(str(value).casefold().split()): str(value).strip() for value in values}.values())
    if len(texts) > MOST_LEVELS:
        raise InputError(
            f"{name} has {len(texts):,} different values, and a category can have {MOST_LEVELS}. "
            "Leave it out, or merge its values."
        )
    if len(texts) < 2:
        raise InputError(f"{name} is the same for every patient, so it cannot predict. Leave it out.")
    levels = [
        Level(
            value=text, aliases=[_code_text(code) for code, own in codes.items() if str(own).strip() == text]
        )
        for text in texts
    ]
    return Input(kind="category", label=label, levels=levels, default=texts[0])


def _code_text(code: object) -> str:
    return f"{code:g}" if isinstance(code, float) else str(code)


def _number(label: str, values: Floats) -> Input:
    """Values far beyond the cohort's are still possible."""
    values = values[np.isfinite(values)]
    if not len(values):
        raise InputError(f"{label} holds no usable numbers. Leave it out.")
    lowest, highest = _distinct_ends(values)
    reach = 10.0 ** math.ceil(math.log10(10 * max(abs(lowest), abs(highest))))
    possible = (0 if values.min() >= 0 else -reach, reach)
    return fitted_to(Input(kind="number", label=label, possible=possible), values)


def _distinct_ends(values: Floats) -> tuple[float, float]:
    low, high = shareable_range(values)
    return (low, high) if low < high else (low, low + max(abs(low), 1))


def fitted_to(input_spec: Input, codes: Floats) -> Input:
    """The input as these patients have it: the typical one is its default, and its slider covers them."""
    if input_spec.kind != "number":
        commonest = np.bincount(codes.astype(np.intp)).argmax()
        return input_spec.model_copy(update={"default": input_spec.decode(float(commonest))})
    usual_low, lower, median, upper, usual_high = np.quantile(codes, [0.01, 0.25, 0.5, 0.75, 0.99])
    reach = _FARTHEST * (usual_high - usual_low) or np.inf
    low, high = _distinct_ends(codes[(codes >= usual_low - reach) & (codes <= usual_high + reach)])
    if input_spec.slider:
        low, high = min(low, input_spec.slider[0]), max(high, input_spec.slider[1])
    low, high = max(low, input_spec.limits[0]), min(high, input_spec.limits[1])
    step = input_spec.step or _step(
        codes, max(upper - lower, (high - low) / 200) if upper > lower else high - low
    )
    typical = min(max(_tidy(round(median / step) * step), low), high)
    return input_spec.model_copy(update={"slider": (low, high), "step": step, "default": typical})


def _step(values: Floats, spread: float) -> float:
    """A power of ten that tells the middle half of the patients apart, and is no finer than the data."""
    step = 10.0 ** math.floor(math.log10(spread / 10))
    return max(step, 1) if np.all(values == np.round(values)) else step


def _tidy(number: float) -> float:
    return float(f"{number:.12g}")


def above_zero(input_spec: Input, values: Floats) -> Input:
    """The input without 0, for a logarithm. Its slider starts at a power of ten below the lowest value."""
    if input_spec.limits[0] > 0:
        return input_spec
    power = math.ceil(math.log10(values.min())) - 1
    floor = 1.0 if input_spec.integer else 10.0 ** (power - 1)
    start = input_spec.span[0] or max(min(10.0**power, input_spec.step or math.inf), floor)
    default = input_spec.default
    return input_spec.model_copy(
        update={
            "possible": (floor, input_spec.limits[1]),
            "slider": (max(start, floor), input_spec.span[1]),
            "step": min(input_spec.step or start, start) if not input_spec.span[0] else input_spec.step,
            "default": max(default, start, floor) if isinstance(default, float | int) else None,
        }
    )


def levels_seen(input_spec: Input, codes: Floats) -> Input:
    """A category without the levels that no patient had: a fit says nothing about those."""
    fields = input_spec.model_dump() | {"levels": [input_spec.levels[int(code)] for code in np.unique(codes)]}
    return Input.model_validate(fields)
