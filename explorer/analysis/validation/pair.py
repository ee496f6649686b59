"""What is gained by using one model in place of another, for any two models of a report."""

from typing import NamedTuple

import numpy as np

from explorer.analysis.validation import estimation, resampling
from explorer.analysis.validation.measures import MEASURES, MeasureKey, pair_measures
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.stats.bootstrap import Progress
from explorer.stats.estimates import Estimate


class Gains(NamedTuple):
    """NRI, its parts and IDI, by measure."""

    today: dict[str, Estimate]
    papers: dict[str, Estimate]


def gains(report: Report, moves: Reclassification, progress: Progress | None = None) -> Gains | None:
    """With the report's resamples. None for group against group."""
    comparison, cuts = moves.comparison, moves.cuts
    if cuts is None:
        return None
    rows = [MeasureKey(moves.model, moves.against, measure) for measure in pair_measures()]
    today = {row: estimation.estimate(comparison, row, cuts) for row in rows}
    if report.resamples:
        today = resampling.with_intervals(comparison, today, cuts, report.resamples, report.seed, progress)
    papers = {
        row.measure: estimation.papers_form(comparison, row, cuts)
        for row in rows
        if MEASURES[row.measure].papers_form
    }
    return Gains({row.measure: found for row, found in today.items()}, papers)


class Tally(NamedTuple):
    patients: int
    right: int
    wrong: int


def tallies(moves: Reclassification) -> tuple[Tally, Tally]:
    """The moves between classes of risk of those with the event, then of those without it."""
    events, free = moves.counts.events, moves.counts.non_cases
    return (
        Tally(int(events.sum()), int(np.triu(events, 1).sum()), int(np.tril(events, -1).sum())),
        Tally(int(free.sum()), int(np.tril(free, -1).sum()), int(np.triu(free, 1).sum())),
    )
