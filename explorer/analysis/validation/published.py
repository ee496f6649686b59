"""What the papers reported, beside what this cohort gives."""

import math
from collections.abc import Callable

import pandas as pd

from explorer.analysis.validation import estimation
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.scoring.catalog import is_built_in
from explorer.scoring.diseases import PublishedResult, PublishedTable
from explorer.scoring.model import Model
from explorer.stats.estimates import Estimate

_COLUMNS = ["series", "model", "against", "measure", "published", "published_low", "published_high"]
_COLUMNS += ["published_p", "estimate", "low", "high", "p", "status", "note"]


def results(
    comparison: Comparison, cuts: tuple[float, ...], ours: Callable[[MeasureKey], Estimate]
) -> pd.DataFrame:
    """An example cohort gets the series that it stands for; any other gets them all."""
    every = comparison.disease.results if comparison.disease and comparison.outcomes.has_time else []
    beside = [result for result in every if comparison.cohort.example in result.beside] or every
    ids, rows = _built_in(comparison), []
    for result in beside:
        if result.model not in ids or result.against not in (None, *ids):
            continue
        row, theirs = _oriented(result, ids)
        found = (
            estimation.papers_form(comparison, row, cuts) if MEASURES[row.measure].papers_form else ours(row)
        )
        both = [number for each in (theirs, found) for number in (each.value, each.low, each.high, each.p)]
        rows.append((result.series, *row, *both, result.status, f"{result.note} {found.note}".strip()))
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"against": "str"})


def _built_in(comparison: Comparison) -> list[str]:
    """The models that are the published ones, and not edited copies."""
    sources = [each.source for each in comparison.predictions]
    return [source.id for source in sources if isinstance(source, Model) and is_built_in(source)]


def _oriented(result: PublishedResult, ids: list[str]) -> tuple[MeasureKey, Estimate]:
    """As in the table: the later model minus the earlier."""
    given = (result.estimate, result.low, result.high, result.p)
    value, low, high, p = (math.nan if number is None else number for number in given)
    if result.against and ids.index(result.against) > ids.index(result.model):
        return MeasureKey(result.against, result.model, result.measure), Estimate(-value, -high, -low, p)
    return MeasureKey(result.model, result.against, result.measure), Estimate(value, low, high, p)


def counts(comparison: Comparison, model: str, against: str) -> PublishedTable | None:
    """Turned, if need be, so that its rows are the groups of `against`."""
    if comparison.disease is None or not {model, against} <= set(_built_in(comparison)):
        return None
    return comparison.disease.table(against, model)
