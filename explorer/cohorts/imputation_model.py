"""Which of a cohort's columns stand in its imputation model, and which of their gaps may be filled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.scoring.catalog import load_model
from explorer.scoring.conditions import Condition, holds
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import Input, is_unknown
from explorer.scoring.patients import bound_columns, encode
from explorer.stats.chained import Incomplete
from explorer.stats.followup import Flags, Floats, Integers, follow_up

FEWEST_KNOWN = 10
MOST_LEVELS = 20


def may_hold(condition: Condition, data: pd.DataFrame, inputs: Mapping[str, Input]) -> Flags:
    """Where a condition holds, or cannot be judged for a gap."""
    codes = encode(data, {name: inputs[name] for name in condition})[0]
    is_open = np.isnan(list(codes.values())).any(axis=0)
    return is_open | holds(condition, {name: np.nan_to_num(own) for name, own in codes.items()}, inputs)


class _Unusable(Exception):
    """Why a column is left out of the imputation model."""


@dataclass(frozen=True, eq=False)
class ImputationModel:
    """The candidates are `names`. Those that cannot serve are `skipped`, and the rest are `columns`."""

    data: pd.DataFrame
    names: Sequence[str]
    chosen: tuple[str, ...] | None
    disease: str | None
    inputs: Mapping[str, Input]
    unclear: Mapping[str, str]
    is_identifying: Callable[[str], bool]

    @property
    def columns(self) -> dict[str, Incomplete]:
        return {name: found for name, found in self._judged.items() if isinstance(found, Incomplete)}

    @property
    def skipped(self) -> dict[str, str]:
        return {name: found for name, found in self._judged.items() if isinstance(found, str)}

    def outcome_terms(self) -> Floats:
        """Each cause's indicator and Nelson-Aalen hazard (White and Royston, Stat Med 2009;28:1982)."""
        event, terms = self.data["event"].to_numpy(dtype=int), []
        for cause in (1, 2):
            terms.append((event == cause).astype(float))
            if "time" in self.data:
                outcomes = follow_up(self.data["time"].to_numpy(dtype=float), event == cause)
                terms.append(np.cumsum(outcomes.events / outcomes.at_risk)[outcomes.slot])
        return np.array(terms)

    @property
    def outcome_words(self) -> str:
        if "time" not in self.data:
            return "the event"
        if (self.data["event"] == 2).any():
            return "the event, the competing event and the Nelson-Aalen hazard of each"
        return "the event and its Nelson-Aalen hazard"

    def applying(self, donors: Mapping[str, Integers]) -> dict[str, Flags]:
        """For each input that applies only to some patients, who those are, given these donors."""
        columns, found = self.columns, {}
        for name, condition in self._conditions.items():
            if name in columns:
                codes = encode(self.data, {each: self.inputs[each] for each in condition})[0]
                for each in condition.keys() & donors.keys():
                    codes[each] = codes[each].copy()
                    codes[each][columns[each].gaps] = codes[each][donors[each]]
                found[name] = self._holds(condition, codes)
        return found

    @cached_property
    def _conditions(self) -> dict[str, Condition]:
        """When each input applies, as the disease's models have it."""
        models = map(load_model, load_disease(self.disease).models if self.disease else ())
        return {
            name: condition
            for model in models
            for name, condition in model.spec.applies.items()
            if {name, *condition} <= self.inputs.keys()
        }

    def _holds(self, condition: Condition, codes: Mapping[str, Floats]) -> Flags:
        known = ~np.isnan(list(codes.values())).any(axis=0)
        return known & holds(
            condition, {name: np.nan_to_num(own) for name, own in codes.items()}, self.inputs
        )

    @cached_property
    def _judged(self) -> dict[str, Incomplete | str]:
        found: dict[str, Incomplete | str] = {}
        for name in self.names:
            try:
                found[name] = self._incomplete(name)
            except _Unusable as reason:
                found[name] = str(reason)
        return found

    def _incomplete(self, name: str) -> Incomplete:
        if name in self.unclear:
            raise _Unusable("a question about its values is open")
        if self.data[name].isna().all():
            raise _Unusable("nobody has it")
        if self.data[name].dtype.kind in "mM" or self.is_identifying(name):
            raise _Unusable("it holds dates, or values that tell patients apart")
        values, is_category, gaps = self._coded(name)
        for bound in self.data.columns.intersection([*bound_columns(name)]):
            gaps = gaps & self.data[bound].isna().to_numpy()  # "<2" is no gap: a donor might contradict it
        if condition := self._conditions.get(name):
            may_apply = may_hold(condition, self.data, self.inputs)
            values, gaps = np.where(may_apply, values, np.nan), gaps & may_apply
        known = values[~np.isnan(values)]
        if len(known) < FEWEST_KNOWN:
            raise _Unusable(f"fewer than {FEWEST_KNOWN} patients have it")
        if known.min() == known.max():
            raise _Unusable("it is the same for everyone who has it")
        # That such an input has a value at all would give away the one on which it depends.
        return Incomplete(values, is_category, gaps, predicts=not condition)

    def _coded(self, name: str) -> tuple[Floats, bool, Flags]:
        """The values as numbers, whether those stand for levels, and who has none."""
        column = self.data[name]
        if name in self.inputs:
            codes, impossible = encode(self.data[[name]], {name: self.inputs[name]})
            return codes[name], self.inputs[name].kind != "number", np.isnan(codes[name]) & (impossible == 0)
        if column.dtype.kind in "biuf":
            values = column.to_numpy(dtype=float, na_value=np.nan)
            finite = np.isfinite(values)
            return np.where(finite, values, np.nan), len(np.unique(values[finite])) == 2, np.isnan(values)
        positions, distinct = column.factorize()
        texts = pd.Series([None if is_unknown(each) else str(each) for each in distinct], dtype="str")
        coded = pd.to_numeric(texts, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        is_category = (
            isinstance(column.dtype, pd.CategoricalDtype) or np.isfinite(coded).sum() < texts.count()
        )
        if is_category:
            levels = texts.str.casefold().str.replace(r"\s", "", regex=True).factorize()[0]
            if levels.max() >= MOST_LEVELS:
                raise _Unusable(f"it has more than {MOST_LEVELS} levels")
            coded = np.where(levels < 0, np.nan, levels)
        values = np.append(coded, np.nan)[positions]
        return values, bool(is_category), np.isnan(values)
