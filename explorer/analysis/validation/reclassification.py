"""Who changes class between two models: risk against risk at cut-offs, or group against group."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.class_labels import risk_labels
from explorer.analysis.validation import estimation
from explorer.analysis.validation.caveats import MEAN_COUNTS
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measures import MeasureKey
from explorer.analysis.validation.variables import Classes
from explorer.errors import InputError
from explorer.presentation import Plotted
from explorer.stats.crosstab import Crosstab, crosstab_of, risk_classes
from explorer.stats.estimates import Estimate
from explorer.stats.followup import Floats
from explorer.stats.improvement import Nri, tertiles
from explorer.stats.pooling import mean_counts

MOST_CUTS = 20


class CutOffs(NamedTuple):
    risks: tuple[float, ...]
    origin: str
    """Completes "The cut-offs are ..."."""


def checked_cuts(cuts: Any) -> CutOffs:
    try:
        risks = sorted({float(cut) for cut in (cuts if isinstance(cuts, Iterable) else [cuts])})
    except (TypeError, ValueError):
        risks = []
    if not 0 < len(risks) <= MOST_CUTS or not all(0 < risk < 1 for risk in risks):
        raise InputError(f"cuts must be 1 to {MOST_CUTS} risks between 0 and 1, such as [0.1, 0.3].")
    return CutOffs(tuple(risks), "chosen by the user")


def default_cuts(comparison: Comparison) -> CutOffs:
    """The disease's own at its horizon, else the tertiles of the first model whose risks vary."""
    own = comparison.disease.cuts if comparison.disease else None
    if own and own.horizon == comparison.horizon:
        return CutOffs(tuple(own.risks), f"{own.status} ({own.note})" if own.note else own.status)
    predicted = [
        each for each in comparison.with_risks.predictions if each.risk is not None and len(each.risk)
    ]
    for each in predicted:
        if risks := tertiles(np.concatenate([one.risk(each.name) for one in comparison.completed])):
            return CutOffs(tuple(risks), f"the tertiles of the risks from {each.title}")
    return CutOffs((0.5,), "arbitrary, as no model's risks vary")


class _Crossing(NamedTuple):
    """The patients who are counted, and their classes by both models."""

    counted: Comparison
    rows: Classes
    columns: Classes


@dataclass(frozen=True, eq=False, repr=False)
class Reclassification(Plotted):
    """Rows are the classes of `against`, and columns those of `model`, both best first."""

    comparison: Comparison
    model: str
    against: str
    cuts: tuple[float, ...] | None
    """None for group against group, which has no NRI."""

    @classmethod
    def of(
        cls, comparison: Comparison, model: str, against: str, by: str | None, cuts: Any, usual: CutOffs
    ) -> "Reclassification":
        """From the arguments of `Report.moves`. The `usual` cut-offs serve if no others are given."""
        if by not in ("risk", "group", None):
            raise InputError(f'by must be "risk" or "group", not {by!r}.')
        pair = comparison[model], comparison[against]
        lacking = " ".join(dict.fromkeys(each.no_risk for each in pair if each.risk is None))
        if lacking and (by == "risk" or (by is None and cuts is not None)):
            raise InputError(f'{lacking} Reclassify by="group" instead.')
        if lacking or by == "group":
            return cls(comparison, model, against, None)
        return cls(comparison, model, against, (usual if cuts is None else checked_cuts(cuts)).risks)

    @cached_property
    def _crossings(self) -> list[_Crossing]:
        """One for each imputation, or else just one."""
        completed, pair = self.comparison.completed, (self.against, self.model)
        if self.cuts is None:
            return list(map(_Crossing, completed, *map(self.comparison.classes, pair)))
        cuts, labels = self.cuts, risk_labels(self.cuts)
        return [
            _Crossing(
                each.with_risks, *(Classes(labels, risk_classes(each.risk(name), cuts)) for name in pair)
            )
            for each in completed
        ]

    @property
    def rows(self) -> Classes:
        """With imputation, the labels hold for all, and the patients' positions are those of the first."""
        return self._crossings[0].rows

    @property
    def columns(self) -> Classes:
        """As `rows`."""
        return self._crossings[0].columns

    @cached_property
    def counts(self) -> Crosstab:
        """With imputation they are means, rounded so that each outcome keeps its total."""
        shape = len(self.rows.labels), len(self.columns.labels)
        tables = [
            astuple(crosstab_of(rows.position, columns.position, shape, counted.outcomes))
            for counted, rows, columns in self._crossings
        ]
        return Crosstab(*map(mean_counts, zip(*tables, strict=True)))

    def shares(self, row: int, column: int) -> Floats:
        """For each patient of the cohort, the share of imputations that put them in a cell: else 0 or 1."""
        inside = np.zeros(len(self.comparison.included))
        for counted, rows, columns in self._crossings:
            inside[counted.included] += (rows.position == row) & (columns.position == column)
        return inside / len(self._crossings)

    @cached_property
    def nri(self) -> Nri[Estimate]:
        """Allowing for censoring. For its intervals, see the table of `report.using(cuts=...)`."""
        return self._parts(estimation.estimate)

    @cached_property
    def papers_nri(self) -> Nri[Estimate]:
        """With the censored counted as survivors."""
        return self._parts(estimation.papers_form)

    def _parts(self, form: Any) -> Nri[Estimate]:
        if self.cuts is None:
            return Nri(
                *[Estimate(note="Two models' groups are not the same classes, so there is no NRI.")] * 3
            )
        return Nri(
            *(
                form(self.comparison, MeasureKey(self.model, self.against, part), self.cuts)
                for part in Nri._fields
            )
        )

    def table(self) -> pd.DataFrame:
        """A row for each cell: the class by the `reference` and by the `model`, and its counts."""
        cells = pd.MultiIndex.from_product(
            [self.rows.labels, self.columns.labels], names=["reference", "model"]
        )
        fates = ["events", "event_free", "censored", "total"]
        if self.comparison.observation.kind.counts_competing:
            fates.insert(2, "competing")
        table = cells.to_frame(index=False).assign(
            **{name: getattr(self.counts, name).ravel() for name in fates}
        )
        notes = [*self.comparison.observation.notes]
        if self.comparison.imputations:
            notes.append(MEAN_COUNTS)
        if notes:
            table["note"] = " ".join(notes)
        return table

    def patients(self, row: int, column: int) -> pd.DataFrame:
        """The cohort's rows for one cell, counted from 0. `cohort.rows` has their numbers in the file.

        With imputation, they are all whom any imputation puts there: see `shares`.
        """
        return self.comparison.cohort.data.iloc[np.flatnonzero(self.shares(row, column))]
