"""What is gained by using one model in place of another, for any two models of a report."""

from typing import NamedTuple

import numpy as np

from explorer.analysis.validation import measures, resampling
from explorer.analysis.validation.measures import NRI, MeasureKey
from explorer.analysis.validation.reclassification import Reclassification
from explorer.analysis.validation.report import Report
from explorer.stats.bootstrap import Bootstrap, Progress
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
    idi = MeasureKey(moves.model, moves.against, "idi")
    today = {idi._replace(measure=part): found for part, found in zip(NRI, moves.nri, strict=True)}
    today[idi] = comparison.once(idi, lambda: measures.estimate(comparison, idi, ()))
    if report.resamples:
        bootstrap = Bootstrap(comparison.with_risks.outcomes, report.resamples, report.seed)
        today = resampling.with_intervals(comparison, today, cuts, bootstrap, progress)
    papers = dict(zip(NRI, moves.papers_nri, strict=True))
    papers["idi"] = comparison.once(("papers", idi), lambda: measures.papers_form(comparison, idi, ()))
    return Gains({row.measure: found for row, found in today.items()}, papers)


class Tally(NamedTuple):
    patients: int
    right: int
    wrong: int


def tallies(moves: Reclassification) -> tuple[Tally, Tally]:
    """The moves between classes of risk of those with the event, then of the event-free."""
    events, free = moves.counts.events, moves.counts.event_free
    return (
        Tally(int(events.sum()), int(np.triu(events, 1).sum()), int(np.tril(events, -1).sum())),
        Tally(int(free.sum()), int(np.tril(free, -1).sum()), int(np.triu(free, 1).sum())),
    )


def clear_wins(report: Report, measure: str, lower: bool = False) -> dict[str, list[str]] | None:
    """Whom each model beats, by a paired interval that excludes 0. None if no pair has an interval."""
    wins: dict[str, list[str]] = {}
    pairs = {
        (row.model, row.against): found
        for row, found in report.estimates().items()
        if row.against is not None and row.measure == measure and not np.isnan(found.low)
    }
    for pair, found in pairs.items():
        if found.excludes_zero:
            ahead, behind = pair if (found.low > 0) != lower else pair[::-1]
            wins.setdefault(ahead, []).append(behind)
    return wins if pairs else None
