"""The bootstrap intervals of the table. Every measure sees the same resamples, so differences are paired."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from explorer.analysis.validation import estimation, pooled
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.estimation import Call
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.stats.bootstrap import Bootstrap, Progress
from explorer.stats.estimates import Estimate
from explorer.stats.followup import Floats

_Draws = dict[Call, Floats]
"""For each call, its components by resamples."""


def with_intervals(
    comparison: Comparison,
    table: dict[MeasureKey, Estimate],
    cuts: Sequence[float],
    resamples: int,
    seed: int,
    progress: Progress | None,
) -> dict[MeasureKey, Estimate]:
    """Draws are kept with the comparison, so that new cut-offs redo only the NRI."""
    if comparison.imputations:
        return _pooled_with_intervals(comparison, table, cuts, resamples, seed, progress)
    wanted = {row: estimation.calls(row, cuts) for row, found in table.items() if _lacks_interval(row, found)}
    kept: _Draws = comparison.once(("draws", resamples, seed), dict)
    by_outcomes: dict[Bootstrap, list[Call]] = {}
    for call in dict.fromkeys(chain(*wanted.values())):
        if call not in kept:
            by_outcomes.setdefault(Bootstrap(call.given(comparison)[0], resamples, seed), []).append(call)
    for bootstrap, calls in by_outcomes.items():
        draws = bootstrap.draw([call.result(comparison) for call in calls], progress)
        kept.update(zip(calls, draws, strict=True))

    table = dict(table)
    for row, calls in wanted.items():
        bootstrap = Bootstrap(calls[0].given(comparison)[0], resamples, seed)
        table[row] = _with_interval(comparison, bootstrap, row, table[row], [kept[call] for call in calls])
    return table


def _pooled_with_intervals(
    comparison: Comparison,
    table: dict[MeasureKey, Estimate],
    cuts: Sequence[float],
    resamples: int,
    seed: int,
    progress: Progress | None,
) -> dict[MeasureKey, Estimate]:
    """Each imputation has resamples of its own, which give the variance within it."""
    rows = [row for row in table if MEASURES[row.measure].is_resampled]
    m, tables = len(comparison.imputations), list[dict[MeasureKey, Estimate]]()
    share = pooled.resamples_each(resamples, m)

    def advance(done: int, _: int) -> None:
        if progress:
            progress(len(tables) * share + done, m * share)

    for which, each in enumerate(comparison.imputations):
        own = {row: estimation.estimate(each, row, cuts) for row in rows}
        tables.append(with_intervals(each, own, cuts, share, seed + which, advance))
    return table | {row: pooled.estimate(row, [each[row] for each in tables]) for row in rows}


def _lacks_interval(row: MeasureKey, found: Estimate) -> bool:
    return MEASURES[row.measure].is_resampled and not math.isnan(found.value) and math.isnan(found.low)


def _with_interval(
    comparison: Comparison, bootstrap: Bootstrap, row: MeasureKey, found: Estimate, draws: list[Floats]
) -> Estimate:
    measure = MEASURES[row.measure]
    values = draws[0][measure.component]
    if len(draws) == 2:
        values = values - draws[1][measure.component]
    found = bootstrap.interval(found, values, test=row.against is not None and not found.apparent)
    if measure.interval != "distance" or math.isnan(found.low):
        return found

    def slack(name: str, drawn: Floats) -> float:
        distance = estimation.estimate(comparison, MeasureKey(name, None, row.measure)).value
        return bootstrap.slack(distance, *drawn)

    if row.against is None:
        low = found.low - slack(row.model, draws[0])
        return replace(found, low=low if low > 1e-12 else 0.0)
    # Noise lengthens the shorter distance most, and so hides part of a difference. Only the limit
    # that is farther from 0 needs to move, which leaves the test as it is.
    if found.value < 0:
        return replace(found, low=found.low - slack(row.model, draws[0]))
    return replace(found, high=found.high + slack(row.against, draws[1]))
