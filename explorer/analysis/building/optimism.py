"""How much a model flatters itself, by Harrell's bootstrap, as R's `rms::validate`.

The whole procedure is repeated on each resample. What that model loses when it moves from the
resample to the original patients is the optimism.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.stats.batches import harrell_rows, turns
from explorer.stats.bootstrap import Progress
from explorer.stats.concordance import concordance
from explorer.stats.cox import fit_batch
from explorer.stats.followup import Floats, Integers
from explorer.stats.ranking import ranking

Procedure = Callable[[Sample], Fitted]
MOST_RESAMPLES = 10_000
_BATCH_PATIENTS = 10_000


@dataclass(frozen=True)
class Optimism:
    apparent_c: float
    corrected_c: float
    out_of_bag_c: float
    """On the patients whom each resample missed. It errs low, where `corrected_c` can err high."""
    corrected_slope: float
    """Below 1, the model's predictions are too extreme. On its own patients the slope is always 1."""
    events_per_parameter: float
    """Counting every candidate, kept or not."""
    resamples: int
    chosen: dict[str, float]
    """The share of resamples in which each candidate was kept."""
    note: str

    def table(self) -> pd.DataFrame:
        """measure, apparent, optimism, corrected, note."""
        rows = [("harrell_c", self.apparent_c, self.corrected_c), ("slope", 1.0, self.corrected_slope)]
        return pd.DataFrame(
            [(measure, seen, seen - true, true, self.note) for measure, seen, true in rows],
            columns=["measure", "apparent", "optimism", "corrected", "note"],
        )


def draw(count: int, resamples: int, seed: int) -> Iterator[Integers]:
    """Batches of resamples, a row each. Rows are sorted, so that the patients stay in order of time."""
    random, batch = np.random.default_rng(seed), max(_BATCH_PATIENTS // count, 1)
    for done in range(0, resamples, batch):
        yield np.sort(random.integers(count, size=(min(batch, resamples - done), count)))


def optimism(
    final: Fitted,
    procedure: Procedure,
    candidates: dict[str, int],
    resamples: int,
    seed: int,
    progress: Progress | None,
    fixed: bool = False,
) -> Optimism:
    """`candidates` counts the parameters of each covariate that `procedure` can choose from.

    `fixed` says that it chooses nothing, and only refits the terms of `final`.
    """
    if not isinstance(resamples, Integral) or not 1 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"resamples must be a whole number from 1 to {MOST_RESAMPLES:,}, not {resamples!r}.")
    final.require_estimates()
    sample, trials, done = final.sample, [], 0
    apparent = concordance(sample.outcomes, ranking(final.index(sample))).harrell.value
    for batch in draw(len(sample), resamples, seed):
        refits = []
        quick = _refit_together(final, batch) if fixed else [None] * len(batch)
        for patients, refit in zip(batch, quick, strict=True):
            with suppress(InputError):  # counted in the note
                refits.append(refit or _refit(procedure, sample, patients))
            done += 1
            if progress:
                progress(done, resamples)
        trials += [trial for trial in _judge(sample, refits) if math.isfinite(trial.loss)]

    def mean(values: Iterable[float]) -> float:
        known = [value for value in values if math.isfinite(value)]
        return float(np.mean(known)) if known and len(trials) >= resamples / 2 else math.nan

    counts = {
        "could not be analysed": resamples - len(trials),
        "had a term without an estimate, which was left out of them": sum(each.partial for each in trials),
        "gave no slope": sum(math.isnan(each.slope) for each in trials),
    }
    return Optimism(
        apparent_c=apparent,
        corrected_c=apparent - mean(each.loss for each in trials),
        out_of_bag_c=mean(each.out_of_bag for each in trials),
        corrected_slope=mean(each.slope for each in trials),
        events_per_parameter=sample.events / sum(candidates.values()),
        resamples=len(trials),
        chosen={name: mean(name in each.chosen for each in trials) for name in candidates},
        note=" ".join(f"{count} of {resamples} resamples {what}." for what, count in counts.items() if count),
    )


class _Refit(NamedTuple):
    patients: Integers
    scores: Floats
    """The prognostic index of the original patients."""
    chosen: list[str]
    partial: bool


class _Trial(NamedTuple):
    loss: float
    out_of_bag: float
    slope: float
    chosen: list[str]
    partial: bool


def _refit(procedure: Procedure, sample: Sample, patients: Integers) -> _Refit:
    fitted = procedure(sample.take(patients))
    names = [effect.name for effect in fitted.effects]
    return _Refit(patients, fitted.index(sample), names, bool(fitted.fit.problem))


def _refit_together(final: Fitted, batch: Integers) -> list[_Refit | None]:
    """None for a resample that needs a fit of its own."""
    x, names = final.fit.centred, [effect.name for effect in final.effects]
    counts = [np.bincount(patients, minlength=len(final.sample)) for patients in batch]
    found = fit_batch(final.fit.sets, x, counts, final.fit.coefficients).coefficients
    return [
        None if math.isnan(index[0]) else _Refit(patients, index, names, False)
        for patients, index in zip(batch, (found @ x).round(10), strict=True)
    ]


def _judge(sample: Sample, refits: list[_Refit]) -> Iterator[_Trial]:
    if not refits:
        return
    turn, indexes = turns(sample.outcomes), np.array([each.scores for each in refits])
    drawn = np.array([np.bincount(each.patients, minlength=len(sample)) for each in refits], dtype=float)
    own, everyone, missed = harrell_rows(turn, indexes, np.array([drawn, np.ones_like(drawn), drawn == 0]))
    slopes = fit_batch(sample.sets, indexes[None], start=np.ones(1)).coefficients[:, 0]
    for refit, loss, out_of_bag, slope in zip(refits, own - everyone, missed, slopes, strict=True):
        yield _Trial(loss, out_of_bag, slope, refit.chosen, refit.partial)
