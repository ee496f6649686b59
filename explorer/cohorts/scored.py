"""Every model's result for each of the user's own rows."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.io import export
from explorer.cohorts.io.layout import distinct_names
from explorer.cohorts.values import cells
from explorer.errors import InputError
from explorer.scoring.catalog import load_model
from explorer.scoring.diseases import load_disease
from explorer.scoring.model import Model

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
    found = []
    for model in models_for(cohort):
        unclear = [name for name in model.spec.inputs if name in cohort.unclear]
        absent = [name for name in model.spec.inputs if name not in cohort.data and name not in unclear]
        scored, gaps = 0, []
        if not unclear:
            result = model.assess(cohort.data)
            is_open = np.isnan(result.score if "score" in model.spec.sums else result.rank) & ~result.withheld
            scored = int((~is_open).sum())
            held = [name for name in model.spec.inputs if name in cohort.data]
            gaps = [name for name in held if cohort.data[name][is_open].isna().any()]
        found.append(Coverage(model, scored, absent, unclear, gaps))
    return found


def score_cohort(
    cohort: Cohort,
    models: Iterable[str | PathLike[str] | Model] | None = None,
    horizon: float | None = None,
    path: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """The rows as they were given, then each model's score, group, survival, range and note.

    `models` defaults to the disease's, and `horizon` to each model's own. Rows that the cohort leaves out
    are there too, with the reason in `left_out`. Give a `path` ending in .csv or .xlsx to save the table.
    """
    models = [models] if isinstance(models, str | Model) else models
    chosen = models_for(cohort) if models is None else [load_model(model) for model in models]
    if not chosen:
        raise InputError("The cohort's disease is not known, so there are no models. Choose the disease.")
    given = cohort.source.cells if cohort.source else cohort.data
    inputs = cohort.data if cohort.source_inputs is None else cohort.source_inputs
    needed = {name for model in chosen for name in model.spec.inputs} - set(inputs.columns)
    inputs = inputs.join(cohort.data[[name for name in cohort.data.columns if name in needed]])
    table = pd.concat([given, *(_results(model, inputs, cohort, horizon) for model in chosen)], axis=1)
    table = table.set_axis(distinct_names([*table.columns]), axis=1)
    if cohort.source and len(cohort.excluded):
        table = _with_exclusions(table, cohort)
    if path is not None:
        kind = Path(path).suffix.lower()[1:]
        if kind not in ("csv", "xlsx"):
            raise InputError(f"{path} must end in .csv or .xlsx.")
        Path(path).write_bytes(scored_file(table, "csv" if kind == "csv" else "xlsx"))
    return table


def _results(model: Model, inputs: pd.DataFrame, cohort: Cohort, horizon: float | None) -> pd.DataFrame:
    results = model.predict(inputs, horizon)
    if questions := [cohort.unclear[name] for name in model.spec.inputs if name in cohort.unclear]:
        results = results.iloc[:0].reindex(inputs.index).assign(note=" ".join(questions))
    years = model.spec.horizon if horizon is None else horizon
    names = {name: f"{name}_{years:g}y" for name in ("survival", "low", "high")}
    return results.rename(columns=names).add_prefix(f"{model.id}_")


def _with_exclusions(table: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    source = cohort.source
    assert source is not None
    table = table.set_axis(pd.Index(source.rows))
    if source.skipped and source.skipped_cells is not None:
        table = pd.concat([table, source.skipped_cells]).sort_index()
    reasons = cohort.excluded.set_index("row")["reason"].reindex(table.index)
    table[distinct_names([*table.columns, "left_out"])[-1]] = reasons
    return table.reset_index(drop=True) if source.is_file else table


def scored_file(table: pd.DataFrame, kind: Literal["csv", "xlsx"]) -> bytes:
    """The table as a file. Text that is plainly a number becomes one in a workbook; 007 stays text."""
    if kind == "csv":
        return export.to_csv(table.apply(_whole))
    groups = [name for name in table.columns if name.endswith("_group")]
    export.check_xlsx_size(table)
    return export.to_xlsx(
        {"Patients": table.apply(lambda each: each if each.name in groups else _typed(each))}
    )


def _whole(column: pd.Series) -> Any:
    is_whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and not column.abs().max() > 1e15
    return column.astype("Int64") if is_whole else column


def _typed(column: pd.Series) -> Any:
    if column.dtype.kind != "O":
        return column
    distinct = cells.Distinct.of(column)
    typed = (float(v) if isinstance(v, str) and _PLAIN_NUMBER.fullmatch(v) else v for v in distinct.values)
    return pd.Series(distinct.spread(typed, object), index=column.index, dtype=object)
