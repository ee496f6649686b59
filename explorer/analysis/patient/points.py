"""A model as points that add up: what a nomogram's total is, and what can be read from it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.analysis.patient.combinations import combinations
from explorer.scoring.conditions import Bounds
from explorer.scoring.formula import Values
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.scoring.schema import ModelFile
from explorer.scoring.terms import Term


class GroupStart(NamedTuple):
    """The least total in a group."""

    total: float
    rank: int


class Points(NamedTuple):
    """A sum in which each of some inputs adds its own part, while the others are held."""

    name: str
    terms: dict[str, list[Term]]
    """Those that read each input that has a ruler."""
    held: list[str]
    """The strata, the treatments, and any input on which another input's effect depends."""


def additive_sum(spec: ModelFile) -> Points | None:
    """The sum to draw as points. The one that drives the risk comes before the score."""
    for name in [*spec.curve_sums[:1], "score"]:
        terms = _on_inputs(spec, name) if name in spec.sums else None
        if terms is None:
            continue
        held = {*spec.stratifying_inputs, *spec.treatments}
        for term in terms:
            free = [subject for subject in term.subjects if subject not in held]
            # One of them keeps its ruler: a number, if there is one.
            free.sort(key=lambda subject: spec.inputs[subject].kind != "number")
            held.update(free[1:])
        read = dict.fromkeys(subject for term in terms for subject in term.subjects if subject not in held)
        by_input = {subject: [term for term in terms if subject in term.subjects] for subject in read}
        return Points(name, by_input, [subject for subject in spec.inputs if subject in held])
    return None


def _on_inputs(spec: ModelFile, name: str) -> list[Term] | None:
    """A sum's terms, with those of any sum that it multiplies by a weight. None if it reads anything else."""
    found = []
    for term in spec.sums[name]:
        if set(term.subjects) <= spec.inputs.keys():
            found.append(term)
        elif (
            term.subjects == [term.input] and not term.times and (inner := _on_inputs(spec, term.subjects[0]))
        ):
            found += inner
        else:
            return None
    return found


def survival_along(model: Model, name: str, totals: Floats, time: float, own: Values) -> Floats | None:
    """1 - risk at these totals of the sum called `name`. None if the total alone does not settle it.

    `own` are the patient's risk drivers, at which the strata and a competing event's sum are held.
    """
    spec, formula = model.spec, model.formula
    values = {name: totals}
    if spec.curve_follows_group and (starts := group_starts(model, name, totals, own)):
        position = np.searchsorted([start.total for start in starts[1:]], totals, side="right")
        values["group"] = np.array([float(start.rank) for start in starts])[position]
    for other, terms in spec.sums.items():
        if other not in values and all(set(term.subjects) <= values.keys() for term in terms):
            values[other] = formula.total(terms, values)
    for curve in spec.curves:
        if curve.strata:
            values[curve.stratum_name] = own[curve.stratum_name]
        elif curve.by_group and "group" in values:
            strata = {group: float(position) for position, group in enumerate(curve.by_group)}
            by_rank = np.array([strata.get(group, np.nan) for group in spec.group_names])
            values[curve.stratum_name] = by_rank[values["group"].astype(np.intp)]
    if spec.competing and spec.competing.driving_sum:
        values.setdefault(spec.competing.sum, own[spec.competing.sum])
    if not set(spec.risk_drivers) <= values.keys():
        return None
    survival = formula.survival(values, np.array(time))
    return survival if np.isfinite(survival).all() else None


def group_starts(model: Model, name: str, totals: Floats, own: Values) -> list[GroupStart]:
    """Where each group begins along these rising totals. Empty if the total does not decide the group."""
    spec = model.spec
    subjects = {
        subject for group in spec.groups if not group.withholds for when in group.when for subject in when
    }
    if subjects == {name}:
        starts = _starts_at_cuts(spec, totals, totals)
    elif spec.is_graded_by_chance and subjects == {spec.graded_by}:
        survival = survival_along(model, name, totals, spec.horizon, own)
        starts = [] if survival is None else _starts_at_cuts(spec, totals, 1 - survival)
    else:
        starts = _starts_by_listing(model, name) if subjects else []
    # Of groups that start together, at the least total, only the worst holds anyone.
    reached = {max(total, totals[0]): rank for total, rank in starts if total <= totals[-1]}
    return [GroupStart(*start) for start in reached.items()]


def _starts_at_cuts(spec: ModelFile, totals: Floats, graded: Floats) -> list[GroupStart]:
    """`graded` rises with the totals: it is the total itself, or the risk."""
    starts = []
    for rank, group in enumerate(reversed(spec.groups)):
        if group.withholds:
            continue
        tests = [test for when in group.when for test in when.values() if isinstance(test, Bounds)]
        cuts = np.array([cut for test in tests for cut in test.cuts.values()])
        if spec.graded_by == "survival":
            cuts = 1 - cuts
        starts.append(GroupStart(min(np.interp(cuts, graded, totals, right=np.inf), default=-np.inf), rank))
    return starts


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
