"""A model as points that add up: what a nomogram's total is, and what can be read from it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.analysis.patient.combinations import combinations
from explorer.scoring.conditions import Bounds
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.scoring.schema import ModelFile


class GroupStart(NamedTuple):
    """The least total in a group."""

    total: float
    rank: int


def additive_sum(spec: ModelFile) -> str | None:
    """The sum to draw as points: one whose terms each read one input. The curve's comes before the score."""
    names = [spec.curve.sum, "score"] if spec.curve else ["score"]
    for name in names:
        terms = spec.sums.get(name, [])
        if terms and all(len(term.subjects) == 1 and term.subjects[0] in spec.inputs for term in terms):
            return name
    return None


def survival_along(model: Model, name: str, totals: Floats, time: float, competing: float) -> Floats | None:
    """1 - risk at these totals of the sum called `name`. None if the total alone does not settle it.

    In a model with two causes the competing event's sum is held at `competing`.
    """
    spec, formula = model.spec, model.formula
    values = {name: totals}
    if spec.curve_follows_group and (starts := group_starts(model, name, totals)):
        position = np.searchsorted([start.total for start in starts[1:]], totals, side="right")
        values["group"] = np.array([float(start.rank) for start in starts])[position]
    for other, terms in spec.sums.items():
        if other not in values and all(set(term.subjects) <= values.keys() for term in terms):
            values[other] = formula.total(terms, values)
    if spec.competing:
        values[spec.competing.sum] = np.full(len(totals), competing)
    if not set(spec.curve_sums) <= values.keys():
        return None
    survival = formula.survival(values, np.array(time))
    return survival if np.isfinite(survival).all() else None


def group_starts(model: Model, name: str, totals: Floats) -> list[GroupStart]:
    """Where each group begins along these rising totals. Empty if the total does not decide the group."""
    spec = model.spec
    groups = [group for group in spec.groups if not group.withholds]
    subjects = {subject for group in groups for when in group.when for subject in when}
    if subjects != {name} and subjects != {"survival"}:
        return _starts_by_listing(model, name) if groups else []

    survival = None
    if subjects == {"survival"}:
        survival = survival_along(model, name, totals, spec.horizon, competing=np.nan)
        if survival is None:
            return []
    starts = []
    for group in reversed(groups):
        tests = [test for when in group.when for test in when.values() if isinstance(test, Bounds)]
        cuts = [cut for test in tests for cut in test.cuts.values()]
        if survival is not None:
            cuts = np.interp(cuts, survival[::-1], totals[::-1], left=np.inf).tolist()
        starts.append(
            GroupStart(max(min(cuts, default=-np.inf), totals[0]), spec.group_names.index(group.name))
        )
    # Of groups that start together, at the least total, only the worst holds anyone.
    reached = {start.total: start for start in starts if start.total <= totals[-1]}
    return list(reached.values())


def _starts_by_listing(model: Model, name: str) -> list[GroupStart]:
    """For groups that are defined otherwise, such as by a count of factors: try every kind of patient."""
    inputs = model.spec.scoring_inputs
    if not model.possibilities.smooth.isdisjoint(inputs) or not (patients := combinations(model, inputs)):
        return []
    scored = model.scored(patients)
    totals, ranks = scored.settled(name)[~scored.withheld], scored.rank[~scored.withheld]
    by_rank = {int(rank): totals[ranks == rank] for rank in np.unique(ranks)}
    if any(better.max() >= worse.min() for better, worse in pairwise(by_rank.values())):
        return []
    return [GroupStart(float(members.min()), rank) for rank, members in by_rank.items()]
