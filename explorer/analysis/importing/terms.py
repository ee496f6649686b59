"""A foreign fit's columns as a model file's inputs and terms."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.building.columns import above_zero, fitted_to, input_for
from explorer.analysis.importing.design_columns import Product
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.factors import Factor
from explorer.scoring.inputs import Input
from explorer.scoring.names import OUTCOME_COLUMNS, input_names
from explorer.scoring.patients import encode


def columns_of(products: Iterable[Product]) -> list[str]:
    """The data's columns that the terms read, in the order of first use."""
    names: list[str] = []
    for product in products:
        names += [*(factor["input"] for factor in product.factors), *product.levels, *product.bounds]
    return list(dict.fromkeys(names))


class Inputs:
    """An input for each column that some terms read. `patients` have none of them missing."""

    def __init__(self, products: list[Product], patients: pd.DataFrame) -> None:
        columns = columns_of(products)
        self._keys = input_names(columns)
        self._factors = [Factor(**factor) for product in products for factor in product.factors]
        self._cut = {name for product in products for name in product.bounds}
        self.specs = {self._keys[name]: self._input(name, patients[name]) for name in columns}

    def _input(self, name: str, column: pd.Series) -> Input:
        if name in OUTCOME_COLUMNS:
            raise InputError(f"A covariate cannot be called {name}. Rename the column, and fit again.")
        factors = [factor for factor in self._factors if factor.input == name]
        if not factors and name not in self._cut and column.dtype.kind in "fiu":
            # Numbers that the fit took as levels.
            is_whole = (column % 1 == 0).all()
            column = column.astype(int if is_whole else float).astype("category")
        input_spec = input_for(Cohort(column.to_frame(name)), name)
        is_transformed = name in self._cut or not all(factor.is_untransformed for factor in factors)
        if input_spec.kind == "boolean" and is_transformed:
            input_spec = Input(kind="number", label=input_spec.label, possible=(0, 1), integer=True)
        codes = encode(column.to_frame(name), {name: input_spec})[0][name]
        input_spec = fitted_to(input_spec, codes)
        for factor in factors:
            input_spec = _where_defined(input_spec, factor, codes)
        return input_spec if self._keys[name] == name else input_spec.model_copy(update={"column": name})

    def condition(self, levels: Mapping[str, Any]) -> dict[str, Any]:
        """The test that each column has its level."""
        when: dict[str, Any] = {}
        for name, level in levels.items():
            input_spec = self.specs[self._keys[name]]
            value = input_spec.decode(input_spec.encode(level, name))
            tests = {"number": {"at_least": value, "at_most": value}, "boolean": value, "category": [value]}
            when[self._keys[name]] = tests[input_spec.kind]
        return when

    def term(self, product: Product) -> dict[str, Any]:
        """The fields that say what the term's weight multiplies."""
        if product.is_number:
            return {"form": "constant"}
        when = self.condition(product.levels) | {
            self._keys[name]: cuts for name, cuts in product.bounds.items()
        }
        factors = []
        for factor in product.factors:
            key = self._keys[factor["input"]]
            if self.specs[key].kind == "boolean":
                when[key] = True
            else:
                factors.append(factor | {"input": key})
        return {"when": when, **(factors[0] if factors else {}), "times": factors[1:]}


def _where_defined(input_spec: Input, factor: Factor, codes: Any) -> Input:
    """The input without the values at which a logarithm or a power of it does not exist."""
    has_root = factor.form == "power" and not factor.power.is_integer()
    edge = 0.0 - factor.offset
    if not (factor.needs_positive or has_root) or input_spec.limits[0] > edge:
        return input_spec
    if factor.needs_positive and edge == 0:
        return above_zero(input_spec, codes)
    if factor.needs_positive:
        edge += 10.0 ** (math.floor(math.log10(np.min(codes) - edge)) - 1)
    (_, highest), (start, end) = input_spec.limits, input_spec.span
    return input_spec.model_copy(update={"possible": (edge, highest), "slider": (max(start, edge), end)})
