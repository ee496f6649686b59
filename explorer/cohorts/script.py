"""The lines of Python that make a cohort again: how it was read, restricted and imputed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from explorer.cohorts.imputation import Imputation
from explorer.cohorts.records import Restriction


def literal(value: Any) -> str:
    """A value as Python source, with numpy's scalars and other collections made plain."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if pd.api.types.is_list_like(value):
        return "[" + ", ".join(map(literal, value)) + "]"
    value = value.item() if isinstance(value, np.generic) else value
    return repr(value if isinstance(value, bool | int | float | str | None) else str(value))


def reading_call(source: str, keywords: Mapping[str, Any]) -> str:
    """A call of `read_cohort`. `source` is already Python."""
    if not keywords:
        return f"explorer.read_cohort({source})"
    arguments = [source, *(f"{keyword}={literal(value)}" for keyword, value in keywords.items())]
    return "explorer.read_cohort(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def cohort_script(
    call: str, restrictions: Sequence[Restriction], imputation: Imputation | None, shareable: bool
) -> str:
    """The steps in the order taken, since an imputation depends on who was there to draw from."""
    steps = ["\n".join(_restriction_lines(each, shareable)) for each in restrictions]
    if imputation:
        steps.insert(imputation.restrictions, imputation.to_python())
    return "\n".join([f"cohort = {call}", *steps])


def _restriction_lines(restriction: Restriction, shareable: bool) -> Iterator[str]:
    test = literal(restriction.test)
    if restriction.is_private and shareable:
        yield "# The values are left out, because they could identify patients."
        test = "..."
    elif restriction.is_private:
        yield "# The next line holds values that could identify patients. Do not share it."
    yield f"cohort = cohort.where({{{restriction.column!r}: {test}}})"
