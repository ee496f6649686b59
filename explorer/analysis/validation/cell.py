"""The patients of one cell of a reclassification table."""

from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.validation.reclassification import Reclassification
from explorer.scoring.patients import encode


class Cell:
    def __init__(self, moves: Reclassification, row: int, column: int) -> None:
        self._comparison = comparison = moves.comparison
        self._pair = old, new = comparison[moves.against], comparison[moves.model]
        self.title = f"{old.title} {moves.rows.labels[row]}, {new.title} {moves.columns.labels[column]}"
        self.models = [each.model for each in (new, old) if each.model]
        """Those of the pair that can be explored, which a column cannot."""
        counted = comparison.with_risks if moves.cuts else comparison
        inside = (moves.rows.position == row) & (moves.columns.position == column)
        self._in_cohort = np.flatnonzero(counted.included)[inside]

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
        for each in self._pair:
            if each.risk is not None:
                columns[f"{each.title} risk, %"] = 100 * each.risk[among]
            elif each.score is not None:
                columns[f"{each.title} score"] = each.score[among]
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
