"""Every model's result for each of the user's own rows."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io import export
from explorer.cohorts.io.layout import distinct_names
from explorer.cohorts.io.table import Table
from explorer.cohorts.values import cells
from explorer.errors import InputError
from explorer.formats import years
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.model import Model
from explorer.scoring.outcomes import ALL_CAUSE
from explorer.scoring.patients import bound_columns

Models = Iterable[str | PathLike[str] | Model] | str | Model | None
FileKind = Literal["csv", "xlsx"]

PIECE_CELLS = 500_000
"""About how many cells are scored and written at a time."""
_AT_HORIZON = ("survival", "low", "high", "risk", "competing_risk")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,13})(\.\d+)?")


class Coverage(NamedTuple):
    """How far a cohort's columns take one model."""

    model: Model
    scored: int
    absent: list[str]
    unclear: list[str]
    gaps: list[str]
    """The inputs with no column, with an open question, and unknown in some who cannot be scored."""


def models_for(cohort: Cohort) -> list[Model]:
    return [load_model(id) for id in load_disease(cohort.disease).models] if cohort.disease else []


def coverage(cohort: Cohort) -> list[Coverage]:
    """For each of the disease's models, how many patients it can score, and what stops the rest."""
    found = []
    for model in models_for(cohort):
        needed = model.spec.required_inputs
        unclear = [name for name in model.spec.scoring_inputs if name in cohort.unclear]
        data = cohort.given_to(model.spec.inputs)
        absent = [name for name in needed if name not in data and name not in unclear]
        scored, gaps = 0, []
        if not unclear:
            result = model.scored(data)
            is_open = np.isnan(result.score if "score" in model.spec.sums else result.rank) & ~result.withheld
            scored = int((~is_open).sum())
            held = [name for name in needed if name in data]
            gaps = [name for name in held if data[name][is_open].isna().any()]
        found.append(Coverage(model, scored, absent, unclear, gaps))
    return found


def score_cohort(
    cohort: Cohort,
    models: Models = None,
    horizon: float | None = None,
    path: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """The rows as they were given, then each model's result.

    Parameters
    ----------
    cohort
        Rows of its file that it leaves out are there too, with the reason in `left_out`.
    models
        Models, their ids or their files. By default the disease's.
    horizon
        In years. By default each model's own. A model whose curve ends earlier gives only its score.
    path
        A file ending in .csv or .xlsx, to save the table in.

    Returns
    -------
    DataFrame
        The columns of `Model.predict` for each model, as in `sam_score` and `sam_survival_10y`. `sam_model`
        marks a model that a user has changed, and `sam_predicts` says how its figures treat competing
        events. `cohort` names any restriction, and simulated patients.

    Examples
    --------
    >>> import explorer
    >>> "rotterdam_risk_5y" in explorer.score_cohort(explorer.load_example("gbsg"), "rotterdam", 5)
    True
    """
    suffix = None if path is None else Path(path).suffix.lower()
    if suffix not in (None, ".csv", ".xlsx"):
        raise InputError(f"{path} must end in .csv or .xlsx.")
    rows = _ScoredRows(cohort, models, horizon)
    table = rows.between(0, len(rows))
    if path is not None:
        try:
            Path(path).write_bytes(scored_file(table, "csv" if suffix == ".csv" else "xlsx"))
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    return table


def scored_pieces(
    cohort: Cohort, models: Models = None, horizon: float | None = None, kind: FileKind = "csv"
) -> Iterator[bytes]:
    """The file of `score_cohort` in pieces, each scored only when it is asked for.

    A CSV file of any length takes the memory of one piece. A workbook is one piece, and has a size limit.
    Whatever cannot be done is refused here, before the first piece.
    """
    rows = _ScoredRows(cohort, models, horizon)
    width = rows.between(0, 1).shape[1]
    if kind == "xlsx":
        export.check_xlsx_size(len(rows), width)
        return iter([scored_file(rows.between(0, len(rows)), kind)])
    step = max(PIECE_CELLS // width, 1)
    return (_csv(rows.between(start, start + step), start > 0) for start in range(0, len(rows), step))


class _ScoredRows:
    """The table of `score_cohort`, any stretch of which can be made by itself."""

    def __init__(self, cohort: Cohort, models: Models, horizon: float | None) -> None:
        listed = [models] if isinstance(models, str | PathLike | Model) else models
        self.models = models_for(cohort) if listed is None else [load_model(model) for model in listed]
        if not self.models:
            raise InputError("The cohort's disease is not known, so there are no models. Choose the disease.")
        self.cohort, self.horizon = cohort, horizon
        self.given = _labelled(cohort.source) if cohort.source else cohort.data
        self.inputs = self._inputs()
        self.reasons = cohort.excluded.set_index("row")["reason"]

    def __len__(self) -> int:
        return len(self.given)

    def _inputs(self) -> pd.DataFrame:
        """The models' inputs and their bounds, for every row of `given`."""
        cohort = self.cohort
        held: dict[Any, pd.Series] = dict(cohort.data.items())
        if cohort.source:
            held |= dict(cohort.unrestricted().data.items())
        if cohort.source_inputs is not None:
            held |= dict(cohort.source_inputs.items())
        columns: dict[str, pd.Series] = {}
        inputs = (pair for model in self.models for pair in model.spec.inputs.items())
        for name in {input_spec.found_in(held, name) for name, input_spec in inputs}:
            ours = cohort.column_name(name)
            pairs = zip((name, *bound_columns(name)), (ours, *bound_columns(ours)), strict=True)
            if ours not in cohort.unclear:
                columns |= {wanted: held[column] for wanted, column in pairs if column in held}
        return pd.DataFrame(columns, index=self.given.index, copy=False)

    def between(self, start: int, stop: int) -> pd.DataFrame:
        cohort, inputs = self.cohort, self.inputs.iloc[start:stop]
        results = [self._results(model, inputs) for model in self.models]
        table = pd.concat([self.given.iloc[start:stop], *results], axis=1)
        table = table.set_axis(distinct_names([*table.columns]), axis=1)
        if cohort.source and len(cohort.excluded):
            table = self._with_exclusions(table, cohort.source, start, stop)
        if cohort.restrictions or cohort.simulated_from:
            is_unsaid = cohort.simulated_from and not cohort.example
            _append(table, "cohort", f"{cohort.label} (simulated)" if is_unsaid else cohort.label)
        return table

    def _results(self, model: Model, inputs: pd.DataFrame) -> pd.DataFrame:
        spec, unclear = model.spec, self.cohort.unclear
        inputs = self.cohort.given_to(spec.inputs, inputs)
        horizon = spec.horizon if self.horizon is None else self.horizon
        if spec.curve and isinstance(horizon, int | float) and spec.curve.end < horizon < np.inf:
            results = model.predict(inputs)
            results[[name for name in _AT_HORIZON if name in results]] = np.nan
            results["note"] = (f"Its curve ends at {years(spec.curve.end)}. " + results["note"]).str.rstrip()
        else:
            results = model.predict(inputs, horizon)
        if questions := [unclear[name] for name in spec.scoring_inputs if name in unclear]:
            results = results.iloc[:0].reindex(inputs.index).assign(note=" ".join(questions))
        if spec.curve and spec.outcome_kind != ALL_CAUSE:
            results["predicts"] = f"{spec.endpoint}: {spec.outcome_kind.title}"
        if model.changes:
            results["model"] = f"{model.title}. {model.credit}"
        at_horizon = {name: f"{name}_{horizon:g}y" for name in _AT_HORIZON}
        return results.rename(columns=at_horizon).add_prefix(f"{model.id}_")

    def _with_exclusions(self, table: pd.DataFrame, source: Table, start: int, stop: int) -> pd.DataFrame:
        """Put the rows that hold no patient back in their places, and give each row left out its reason."""
        table = table.set_axis(pd.Index(source.rows.iloc[start:stop]))
        if source.skipped and source.skipped_cells is not None:
            first = source.rows.iloc[start] if start else None
            last = source.rows.iloc[stop] if stop < len(self) else None
            table = pd.concat([table, source.skipped_cells.loc[first:last]]).sort_index()
        _append(table, "left_out", self.reasons.reindex(table.index))
        return table.reset_index(drop=True) if source.is_file else table


def _append(table: pd.DataFrame, name: str, values: Any) -> None:
    table[distinct_names([*table.columns, name])[-1]] = values


def _labelled(source: Table) -> pd.DataFrame:
    """The cells, with labels for codes where every code has one: a spreadsheet has nowhere else for them."""
    labelled = {
        name: source.cells[name].map(labels)
        for name, labels in source.value_labels.items()
        if source.cells[name].dropna().isin(list(labels)).all()
    }
    return source.cells.assign(**labelled)


def scored_file(table: pd.DataFrame, kind: FileKind) -> bytes:
    """The table as a file. Text that is plainly a number becomes one in a workbook; 007 stays text."""
    if kind == "csv":
        return _csv(table)
    export.check_xlsx_size(*table.shape)
    typed = table.apply(lambda column: column if str(column.name).endswith("_group") else _typed(column))
    return export.to_xlsx({"Patients": typed})


def _csv(table: pd.DataFrame, continues: bool = False) -> bytes:
    return export.to_csv(table.apply(_without_needless_decimals), continues)


def _without_needless_decimals(column: pd.Series) -> Any:
    """3.0 as 3, cell by cell, so that a value is written alike in every piece."""
    if column.dtype.kind != "f":
        return column
    numbers = column.to_numpy(dtype=float, na_value=np.nan)
    is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 1e15)
    if not is_whole.any():
        return column
    written = numbers.astype(object)
    written[is_whole] = numbers[is_whole].astype(np.int64)
    return pd.Series(written, index=column.index, dtype=object)


def _typed(column: pd.Series) -> Any:
    if column.dtype.kind != "O":
        return column
    distinct = cells.Distinct.of(column)
    typed = (
        float(value) if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value) else value
        for value in distinct.values
    )
    return pd.Series(distinct.spread(typed, object), index=column.index, dtype=object)
