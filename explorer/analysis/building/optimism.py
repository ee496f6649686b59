"""How much a model flatters itself, by Harrell's bootstrap, as R's `rms::validate`.

The whole procedure is repeated on each resample. What that model loses when it moves from the
resample to the original patients is the optimism.

With imputed values, a resample is drawn from one imputation and its model is judged on the next. It then
loses what it fitted to the imputed values as well as to the patients: Rubin's total variance.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from numbers import Integral
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor_times import follow_up_end
from explorer.analysis.building.effects import Effect
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import usual_horizon
from explorer.errors import InputError
from explorer.stats.batches import harrell_rows
from explorer.stats.bootstrap import Progress
from explorer.stats.followup import Floats, Integers

MOST_RESAMPLES = 10_000
_BATCH_PATIENTS = 12_000
_NO_HAZARD = 1e-6
"""Stands for the hazard of a stratum with no event by the horizon, which has no logarithm."""


class Predictor(Protocol):
    """What a procedure makes of a sample. A `Fitted` is one."""

    @property
    def sample(self) -> Sample: ...
    @property
    def effects(self) -> Sequence[Effect]: ...
    @property
    def problem(self) -> str: ...
    def require_estimates(self) -> None: ...
    def index(self, sample: Sample) -> Floats: ...
    def risk(self, sample: Sample, horizon: float | None) -> Floats: ...


@dataclass(frozen=True)
class Optimism:
    """A model's figures on its own patients, and what to expect on new ones."""

    apparent_c: float
    corrected_c: float
    out_of_bag_c: float
    """On the patients whom each resample missed. It errs low, where `corrected_c` can err high."""
    apparent_slope: float
    """1, unless the fit was shrunk or its index comes from two."""
    corrected_slope: float
    """Below 1, the model's predictions are too extreme."""
    events_per_parameter: float
    """Counting every candidate, kept or not."""
    resamples: int
    chosen: dict[str, float]
    """The share of resamples in which each candidate was kept."""
    note: str

    def table(self) -> pd.DataFrame:
        """measure, apparent, optimism, corrected, note."""
        rows = [
            ("harrell_c", self.apparent_c, self.corrected_c),
            ("slope", self.apparent_slope, self.corrected_slope),
        ]
        return pd.DataFrame(
            [(measure, seen, seen - true, true, self.note) for measure, seen, true in rows],
            columns=["measure", "apparent", "optimism", "corrected", "note"],
        )


class _Refit(NamedTuple):
    counts: Integers
    """How often the resample holds each of the original patients."""
    scores: Floats
    """The refit's index of the original patients."""
    own_scores: Floats | None
    """The same in the imputation that the resample came from, where that is another."""
    chosen: list[str]
    partial: bool


class _Trial(NamedTuple):
    loss: float
    out_of_bag: float
    slope: float
    chosen: list[str]
    partial: bool


class _Judge:
    """The c and calibration slope of many indices of the original patients."""

    def __init__(self, sample: Sample, counts_competing: bool) -> None:
        self._sample, self._counts_competing = sample, counts_competing
        turn = sample.outcomes.exit_order
        if counts_competing:
            # Someone with a competing event outlasts everyone who has the event (Wolbers et al. 2009).
            turn = np.where(sample.competing, 2 * len(sample.outcomes.times) + 1, turn)
        self._order = np.argsort(turn, kind="stable")
        self._turn = turn[self._order]

    def c(self, indices: Floats, weights: Floats) -> Floats:
        return harrell_rows(self._turn, indices.take(self._order, axis=1), weights.take(self._order, axis=2))

    def slopes(self, indices: Floats) -> Floats:
        return self._sample.fit_batch(indices[None], None, np.ones(1), self._counts_competing)[:, 0]

    def trials(self, refits: list[_Refit]) -> Iterator[_Trial]:
        if not refits:
            return
        indices = np.array([refit.scores for refit in refits])
        drawn = np.array([refit.counts for refit in refits], dtype=float)
        own, everyone, missed = self.c(indices, np.array([drawn, np.ones_like(drawn), drawn == 0]))
        if refits[0].own_scores is not None:
            [own] = self.c(np.array([refit.own_scores for refit in refits]), drawn[None])
        for refit, loss, out_of_bag, slope in zip(
            refits, own - everyone, missed, self.slopes(indices), strict=True
        ):
            if math.isfinite(loss):
                yield _Trial(loss, out_of_bag, slope, refit.chosen, refit.partial)


def draw(count: int, resamples: int, seed: int | np.random.Generator) -> Iterator[Integers]:
    """Batches of resamples, a row each. Rows are sorted, so that the patients stay in order of time."""
    random, batch = np.random.default_rng(seed), max(_BATCH_PATIENTS // count, 1)
    for done in range(0, resamples, batch):
        yield np.sort(random.integers(count, size=(min(batch, resamples - done), count)))


class Round(NamedTuple):
    """Some resamples of `source`, whose models are judged on `target`: the same patients."""

    source: Sample
    target: Sample
    batches: Iterator[Integers]


def rounds(sample: Sample, resamples: int, seed: int) -> Iterator[Round]:
    """The resamples, shared out among the imputations if there are any."""
    completed, random = sample.completed, np.random.default_rng(seed)
    for at, source in enumerate(completed[:resamples]):
        share = len(range(at, resamples, len(completed)))
        yield Round(source, completed[(at + 1) % len(completed)], draw(len(sample), share, random))


def require_resamples(resamples: int) -> None:
    if not isinstance(resamples, Integral) or not 1 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"resamples must be a whole number from 1 to {MOST_RESAMPLES:,}, not {resamples!r}.")


def optimism(
    final: Predictor,
    procedure: Callable[[Sample], Predictor],
    candidates: dict[str, int],
    resamples: int,
    seed: int,
    progress: Progress | None,
    *,
    fixed: bool = False,
    incidence_by: float | None = None,
) -> Optimism:
    """Repeat `procedure`, which made `final`, on resamples of its patients.

    Parameters
    ----------
    candidates
        The parameters of each covariate that the procedure can choose from.
    fixed
        It chooses nothing, and only refits the terms of `final`, so many resamples are fitted at once.
    incidence_by
        Judge against the cumulative incidence by this horizon, and not against the hazard.
    """
    require_resamples(resamples)
    final.require_estimates()
    sample, done = final.sample, 0

    def judge_on(patients: Sample) -> _Judge:
        if incidence_by is None:
            return _Judge(patients, isinstance(final, Fitted) and final.subdistribution)
        return _Judge(patients.unstratified().cut_at(incidence_by), counts_competing=True)

    trials: list[_Trial] = []
    for source, target, batches in rounds(sample, resamples, seed):
        judge = judge_on(target)
        together = None
        if fixed and isinstance(final, Fitted) and not sample.strata:
            together = _Together(final, source, target)
        for batch in batches:
            refits = []
            for patients, refit in zip(
                batch, together.refit(batch) if together else [None] * len(batch), strict=True
            ):
                with suppress(InputError):  # counted in the note
                    refits.append(refit or _refit(procedure, source, target, patients))
                done += 1
                if progress:
                    progress(done, resamples)
            trials += judge.trials(refits)

    def mean(values: Iterable[float]) -> float:
        finite = [value for value in values if math.isfinite(value)]
        return float(np.mean(finite)) if finite and len(trials) >= resamples / 2 else math.nan

    counts = {
        "could not be analysed": resamples - len(trials),
        "had a term without an estimate, which was left out of them": sum(each.partial for each in trials),
        "gave no slope": sum(math.isnan(each.slope) for each in trials),
    }
    judge, index = judge_on(sample), np.array([_ranking(final, each) for each in sample.completed])
    apparent_c = float(judge.c(index, np.ones_like(index)[None]).mean())
    return Optimism(
        apparent_c=apparent_c,
        corrected_c=apparent_c - mean(each.loss for each in trials),
        out_of_bag_c=mean(each.out_of_bag for each in trials),
        apparent_slope=1 / final.shrinkage
        if isinstance(final, Fitted)
        else float(judge.slopes(index).mean()),
        corrected_slope=mean(each.slope for each in trials),
        events_per_parameter=sample.events / sum(candidates.values()),
        resamples=len(trials),
        chosen={name: mean(name in each.chosen for each in trials) for name in candidates},
        note=" ".join(f"{count} of {resamples} resamples {what}." for what, count in counts.items() if count),
    )


def _ranking(made: Predictor, patients: Sample) -> Floats:
    """The index or, with strata, the log cumulative hazard at the horizon, as `validate` ranks such a model.

    The slope is fitted within strata, so it is the same for both.
    """
    if not isinstance(made, Fitted) or patients.stratum is None:
        return made.index(patients)
    horizon = min(usual_horizon(patients), follow_up_end(patients))
    hazards = made.hazards_by_stratum(np.array([horizon]))[:, 0]
    return (made.index(patients) + np.log(np.maximum(hazards, _NO_HAZARD))[patients.stratum]).round(10)


def _refit(
    procedure: Callable[[Sample], Predictor], source: Sample, target: Sample, patients: Integers
) -> _Refit:
    made = procedure(source.take(patients))
    counts, own = (
        np.bincount(patients, minlength=len(source)),
        None if target is source else _ranking(made, source),
    )
    return _Refit(
        counts, _ranking(made, target), own, [effect.name for effect in made.effects], bool(made.problem)
    )


class _Together:
    """Refits the terms of `final` on many resamples at once."""

    def __init__(self, final: Fitted, source: Sample, target: Sample) -> None:
        self._final, self._source = final, source
        self._x = (source.design(final.terms) - final.fit.means).T
        self._target_x = None if target is source else (target.design(final.terms) - final.fit.means).T

    def refit(self, batch: Integers) -> list[_Refit | None]:
        """None for a resample with a term that has no estimate, which needs a fit of its own."""
        final, names = self._final, [effect.name for effect in self._final.effects]
        counts = np.array([np.bincount(patients, minlength=len(self._source)) for patients in batch])
        start = final.unshrunk.fit.coefficients
        found = final.shrinkage * self._source.fit_batch(
            self._x, counts.astype(float), start, final.subdistribution
        )
        own = (found @ self._x).round(10)
        pairs = (
            zip(own, repeat(None))
            if self._target_x is None
            else zip((found @ self._target_x).round(10), own, strict=True)
        )
        return [
            None if math.isnan(scores[0]) else _Refit(drawn, scores, own_scores, names, False)
            for drawn, (scores, own_scores) in zip(counts, pairs, strict=True)
        ]
