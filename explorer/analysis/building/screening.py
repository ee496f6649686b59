"""Log-rank screening: each candidate becomes one risk factor that a patient has or lacks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.effects import Effect, compared, wording
from explorer.analysis.building.places import searched_cut
from explorer.analysis.building.sample import Sample
from explorer.cohorts.privacy import SMALLEST_GROUP
from explorer.errors import InputError
from explorer.scoring.conditions import Bounds, Condition, holds
from explorer.scoring.inputs import Floats
from explorer.stats.bootstrap import Progress
from explorer.stats.cut_points import CutSearch, corrected_p, log_rank_scores, search_cuts
from explorer.stats.estimates import NotEstimable
from explorer.stats.logrank import log_rank

SCREENING_P = 0.05


class Screened(NamedTuple):
    name: str
    factor: Effect | None = None
    """Its one term is the side that did worse."""
    p: float = math.nan
    """The log-rank test of that split, as if it had been fixed beforehand."""
    corrected_p: float = math.nan
    search: CutSearch | None = None
    note: str = ""
    cut: float = math.nan
    """Where the search cut it."""

    @property
    def passed(self) -> bool:
        return self.corrected_p < SCREENING_P


def screen(
    sample: Sample,
    covariates: Sequence[Covariate],
    permutations: int,
    seed: int,
    progress: Progress | None = None,
) -> list[Screened]:
    try:
        scores = log_rank_scores(sample.outcomes)
    except NotEstimable as reason:
        raise InputError(f"Nothing can be screened on the {sample.summary}. {reason}") from None
    rows = []
    for covariate in covariates:
        try:
            rows.append(_screen_one(sample, scores, covariate))
        except NotEstimable as reason:
            rows.append(Screened(covariate.name, note=str(reason)))
    searches = [row.search for row in rows if row.search]
    corrected = iter(corrected_p(scores, searches, permutations, seed, progress).tolist())
    return [row._replace(corrected_p=next(corrected)) if row.search else row for row in rows]


def _screen_one(sample: Sample, scores: Floats, covariate: Covariate) -> Screened:
    name, input_spec, x = covariate.name, sample.inputs[covariate.name], sample.codes[covariate.name]
    if x.min() == x.max():
        raise NotEstimable("It is the same for every patient.")
    search, cut = None, math.nan
    sides: list[Condition]
    if input_spec.kind == "boolean":
        sides = [{name: True}, {name: False}]
    elif input_spec.kind == "category":
        sides = [
            {name: [input_spec.levels[code].value for code in codes]} for codes in _split_levels(scores, x)
        ]
    elif covariate.cuts:
        sides = _either_side(name, covariate.cuts[0])
    elif len(np.unique(x)) > 2:
        search, cut = searched_cut(scores, x)
        sides = _either_side(name, cut)
    elif np.count_nonzero(x == x.min()) < SMALLEST_GROUP:
        sides = [{name: Bounds(at_least=x.max())}, {name: Bounds(below=x.max())}]
    else:
        sides = _either_side(name, x.min())
    first = holds(sides[0], sample.codes, sample.inputs)
    if first.all() or not first.any():
        raise NotEstimable(f"No patient has {wording(sides[int(first.all())], sample.inputs)}.")
    p = log_rank(sample.outcomes, first).p
    worse, better = sides if scores[first].sum() >= 0 else sides[::-1]
    factor = compared(name, [worse], better, sample)._replace(searched=search is not None)
    # The test over all of a category's levels allows for choosing among its splits.
    overall = log_rank(sample.outcomes, x).p if input_spec.kind == "category" else p
    return Screened(name, factor, p, overall, search, cut=cut)


def _either_side(name: str, cut: float) -> list[Condition]:
    return [{name: Bounds(above=cut)}, {name: Bounds(at_most=cut)}]


def _split_levels(scores: Floats, x: Floats) -> list[list[int]]:
    """The levels in order of outcome, cut where they differ most."""
    seen, level = np.unique(x.astype(int), return_inverse=True)
    place = np.argsort(np.argsort(np.bincount(level, scores) / np.bincount(level)))
    worse = place > search_cuts(scores, place[level].astype(float), smallest=0).cut
    return [seen[worse].tolist(), seen[~worse].tolist()]
