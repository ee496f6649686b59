"""The bootstrap intervals of the table. Every measure sees the same resamples, so differences are paired."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.validation import measures
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measures import NRI, OF_RISK, MeasureKey
from explorer.stats import improvement
from explorer.stats.bootstrap import Bootstrap, Progress
from explorer.stats.calibration import smooth_calibration
from explorer.stats.estimates import Estimate, NotEstimable
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.risk_sets import RiskSets


class _Job(NamedTuple):
    """Something to compute on each resample. NRI gives its parts too, and ICI its noise."""

    measure: str
    model: str
    against: str | None = None
    cuts: tuple[float, ...] = ()


class _Sample:
    def __init__(self, outcomes: FollowUp, patients: Integers) -> None:
        self.patients, self.outcomes = patients, outcomes.take(patients)

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets(self.outcomes.time, self.outcomes.event)


def lacks_interval(row: MeasureKey, found: Estimate) -> bool:
    """Whether the bootstrap has an interval to give."""
    resampled = row.measure in (*OF_RISK, *NRI, "idi")
    return resampled and not math.isnan(found.value) and math.isnan(found.low)


def with_intervals(
    comparison: Comparison,
    table: dict[MeasureKey, Estimate],
    cuts: Sequence[float],
    bootstrap: Bootstrap,
    progress: Progress | None,
) -> dict[MeasureKey, Estimate]:
    """Draws are kept with the comparison, so that new cut-offs redo only the NRI."""
    wanted = {row: _jobs(row, cuts) for row, found in table.items() if lacks_interval(row, found)}
    kept: dict[_Job, Floats] = comparison.once(("draws", bootstrap.resamples, bootstrap.seed), dict)
    if jobs := [job for job in dict.fromkeys(chain(*wanted.values())) if job not in kept]:
        kept.update(_draw(comparison, jobs, bootstrap, progress))
    table = dict(table)
    for row, (first, *second) in wanted.items():
        draws = kept[first] - kept[second[0]] if second else kept[first]
        part, slack = NRI.index(row.measure) if row.measure in NRI else 0, [0.0, 0.0]
        for side, job in enumerate(wanted[row] if row.measure == "ici" else []):
            ici = table[MeasureKey(job.model, None, "ici")].value
            slack[side] = bootstrap.slack(ici, kept[job][:, 0], kept[job][:, 1])
        found = bootstrap.interval(table[row], draws[:, part], row.against is not None, slack)
        if row.against is None and row.measure in ("oe", "ici") and found.low < 1e-12:
            found = replace(found, low=0.0)
        table[row] = found
    return table


def _jobs(row: MeasureKey, cuts: Sequence[float]) -> list[_Job]:
    """One job, or two whose difference is wanted."""
    if row.measure in NRI:
        return [_Job("nri", row.model, row.against, tuple(cuts))]
    if row.measure == "idi":
        return [_Job("idi", row.model, row.against)]
    return [_Job(row.measure, name) for name in (row.model, row.against) if name is not None]


def _draw(
    comparison: Comparison, jobs: list[_Job], bootstrap: Bootstrap, progress: Progress | None
) -> dict[_Job, Floats]:
    draws = {job: np.full((bootstrap.resamples, len(NRI)), np.nan) for job in jobs}
    statistics = {job: _statistic(comparison, job) for job in jobs}
    for at, patients in enumerate(bootstrap.samples(progress)):
        sample = _Sample(bootstrap.outcomes, patients)
        for job, statistic in statistics.items():
            with suppress(NotEstimable):
                values = np.atleast_1d(statistic(sample))
                draws[job][at, : len(values)] = values
    return draws


def _statistic(comparison: Comparison, job: _Job) -> Callable[[_Sample], Any]:
    if job.measure == "ici":
        return _ici_with_noise(comparison, job.model)
    if job.against is None:
        risk = comparison.risk(job.model)
        return lambda sample: OF_RISK[job.measure](sample.outcomes, sample.sets, risk[sample.patients])
    if job.measure == "idi":
        gain = measures.gain(comparison, job.model, job.against)
        return lambda sample: improvement.idi(sample.outcomes, gain[sample.patients])
    move = measures.move(comparison, job.model, job.against, job.cuts)
    return lambda sample: improvement.nri(sample.outcomes, move[sample.patients])


def _ici_with_noise(comparison: Comparison, name: str) -> Callable[[_Sample], tuple[float, float]]:
    judged, risk = comparison.with_risks, comparison.risk(name)
    observed = smooth_calibration(judged.outcomes, judged.sets, risk).observed

    def statistic(sample: _Sample) -> tuple[float, float]:
        curve = smooth_calibration(sample.outcomes, sample.sets, risk[sample.patients])
        return curve.ici, float(np.abs(curve.observed - observed[sample.patients]).mean())

    return statistic
