"""How much a model flatters itself, by Harrell's bootstrap, as R's `rms::validate`.

The whole procedure is repeated on each resample. What that model loses when it moves from the
resample to the original patients is the optimism.
"""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.stats.bootstrap import Progress
from explorer.stats.concordance import concordance
from explorer.stats.cox import fit_sets
from explorer.stats.estimates import attempt
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.ranking import ranking

Procedure = Callable[[Sample], Fitted]
MOST_RESAMPLES = 10_000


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


def draw(count: int, resamples: int, seed: int) -> Iterable[Integers]:
    """Sorted, so that a resample stays in order of time."""
    random = np.random.default_rng(seed)
    return (np.sort(random.integers(count, size=count)) for _ in range(resamples))


def optimism(
    final: Fitted,
    procedure: Procedure,
    candidates: dict[str, int],
    resamples: int,
    seed: int,
    progress: Progress | None,
) -> Optimism:
    """`candidates` counts the parameters of each covariate that `procedure` can choose from."""
    if not isinstance(resamples, Integral) or not 1 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"resamples must be a whole number from 1 to {MOST_RESAMPLES:,}, not {resamples!r}.")
    final.require_estimates()
    sample, trials = final.sample, []
    for done, patients in enumerate(draw(len(sample), resamples, seed), start=1):
        with suppress(InputError):  # counted in the note
            trials.append(_trial(procedure, sample, patients))
        if progress:
            progress(done, resamples)

    def mean(values: Iterable[float]) -> float:
        known = [value for value in values if math.isfinite(value)]
        return float(np.mean(known)) if known and len(trials) >= resamples / 2 else math.nan

    counts = {
        "could not be analysed": resamples - len(trials),
        "had a term without an estimate, which was left out of them": sum(each.partial for each in trials),
        "gave no slope": sum(math.isnan(each.slope) for each in trials),
    }
    apparent = _c(sample.outcomes, final.index(sample))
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


class _Trial(NamedTuple):
    loss: float
    out_of_bag: float
    slope: float
    chosen: list[str]
    partial: bool


def _trial(procedure: Procedure, sample: Sample, patients: Integers) -> _Trial:
    fitted = procedure(sample.take(patients))
    index = fitted.index(sample)
    loss = _c(fitted.sample.outcomes, index[patients]) - _c(sample.outcomes, index)
    missed = np.bincount(patients, minlength=len(sample)) == 0
    out_of_bag = attempt(lambda: _c(sample.outcomes.take(missed), index[missed])).value
    slope = fit_sets(sample.sets, index).coefficients[0]
    return _Trial(loss, out_of_bag, slope, [each.name for each in fitted.effects], bool(fitted.fit.problem))


def _c(outcomes: FollowUp, index: Floats) -> float:
    return concordance(outcomes, ranking(index)).harrell.value
