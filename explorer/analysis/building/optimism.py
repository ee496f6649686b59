"""How much a model flatters itself, by Harrell's bootstrap, as R's `rms::validate`.

The whole procedure is repeated on each resample. What that model loses when it moves from the
resample to the original patients is the optimism.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.stats.bootstrap import Progress
from explorer.stats.concordance import concordance
from explorer.stats.cox import fit_sets
from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Floats, Integers
from explorer.stats.ranking import ranking

Procedure = Callable[[Sample], Fitted]
MOST_RESAMPLES = 10_000


@dataclass(frozen=True)
class Optimism:
    apparent_c: float
    corrected_c: float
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
    sample, losses, slopes = final.sample, [], []
    chosen, partial = dict.fromkeys(candidates, 0), 0
    for done, patients in enumerate(draw(len(sample), resamples, seed), start=1):
        try:
            fitted = procedure(sample.take(patients))
            index = fitted.index(sample)
            losses.append(_c(fitted.sample, index[patients]) - _c(sample, index))
        except (InputError, NotEstimable):
            pass  # counted in the note
        else:
            slopes.append(fit_sets(sample.sets, index).coefficients[0])
            partial += bool(fitted.fit.problem)
            for effect in fitted.effects:
                chosen[effect.name] += 1
        if progress:
            progress(done, resamples)
    used, known_slopes = len(losses), [slope for slope in slopes if math.isfinite(slope)]
    counts = {
        "could not be analysed": resamples - used,
        "had a term without an estimate, which was left out of them": partial,
        "gave no slope": used - len(known_slopes),
    }
    apparent, enough = _c(sample, final.index(sample)), used >= resamples / 2
    return Optimism(
        apparent_c=apparent,
        corrected_c=apparent - float(np.mean(losses)) if enough else math.nan,
        corrected_slope=float(np.mean(known_slopes)) if enough and known_slopes else math.nan,
        events_per_parameter=sample.events / sum(candidates.values()),
        resamples=used,
        chosen={name: count / max(used, 1) for name, count in chosen.items()},
        note=" ".join(f"{count} of {resamples} resamples {what}." for what, count in counts.items() if count),
    )


def _c(sample: Sample, index: Floats) -> float:
    return concordance(sample.outcomes, ranking(index)).harrell.value
