"""The patients of one cell of a reclassification table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.validation.reclassification import Reclassification
from explorer.scoring.patients import encode
from explorer.stats.followup import Floats, Integers


def _mean(imputations: Sequence[Floats | None], patients: Integers) -> Floats:
    return np.mean([values[patients] for values in imputations if values is not None], axis=0)


class Cell:
    def __init__(self, moves: Reclassification, row: int, column: int) -> None:
        self._comparison = comparison = moves.comparison
        self._pair = old, new = comparison[moves.against], comparison[moves.model]
        self.title = f"{old.title} {moves.rows.labels[row]}, {new.title} {moves.columns.labels[column]}"
        self.models = [each.model for each in (new, old) if each.model]
        """Those of the pair that can be explored, which a column cannot."""
        self._shares = moves.shares(row, column)
        self._in_cohort = np.flatnonzero(self._shares)
        if comparison.imputations:
            self.title += ", in any imputation"

    def __len__(self) -> int:
        return len(self._in_cohort)

    def table(self, start: int = 0, stop: int | None = None) -> pd.DataFrame:
        """Each patient's row in the file, outcome by the horizon, follow-up, predictions and inputs."""
        comparison, chosen = self._comparison, self._in_cohort[start:stop]
        data, among = comparison.cohort.data.iloc[chosen], comparison.included.cumsum()[chosen] - 1
        outcomes = comparison.outcomes
        free = outcomes.event_free if outcomes.horizon else ~outcomes.ended
        fates = {"event": outcomes.event, "competing event": outcomes.competing, "event-free": free}
        columns: dict[str, Any] = {
            "Row": comparison.cohort.rows.to_numpy()[chosen],
            "Outcome": np.select([each[among] for each in fates.values()], list(fates), "censored"),
        }
        if outcomes.has_time:
            columns["Years followed"] = data["time"].to_numpy()
        if comparison.imputations:
            columns["Imputations in this cell, %"] = 100 * self._shares[chosen]
        for each in self._pair:
            completed = [one[each.name] for one in comparison.completed]
            mean = "mean " if comparison.imputations else ""
            if each.risk is not None:
                columns[f"{each.title} {mean}risk, %"] = 100 * _mean([one.risk for one in completed], among)
            elif each.score is not None:
                columns[f"{each.title} {mean}score"] = _mean([one.score for one in completed], among)
        used = {
            each.found_in(data, name) for model in self.models for name, each in model.spec.inputs.items()
        }
        for name, input_spec in comparison.inputs.items():
            if name in used:
                choices = () if input_spec.kind == "number" else input_spec.choices
                words = {choice: input_spec.show(choice) for choice in choices}
                columns[input_spec.title] = data[name].astype(object).replace(words).array
        return pd.DataFrame(columns)

    def row(self, position: int) -> Any:
        return self._comparison.cohort.rows.iloc[self._in_cohort[position]]

    def patient(self, position: int) -> dict[str, Any]:
        """One patient's values for the models' inputs, as recorded. None is unknown."""
        data = self._comparison.cohort.data.iloc[[self._in_cohort[position]]]
        inputs = {name: input_spec for model in self.models for name, input_spec in model.spec.inputs.items()}
        codes = encode(data, inputs)[0]
        return {name: input_spec.decode(float(codes[name][0])) for name, input_spec in inputs.items()}
