"""The terms that a covariate becomes on a sample."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.building.columns import MOST_LEVELS
from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.places import default_knots, inner_centiles, searched_cut
from explorer.analysis.building.sample import Sample
from explorer.cohorts.privacy import SMALLEST_GROUP
from explorer.errors import InputError
from explorer.scoring.conditions import Bounds, Condition, describe, lower_first
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.terms import Term
from explorer.stats.cut_points import log_rank_scores
from explorer.stats.estimates import NotEstimable
from explorer.stats.pooling import typical_values

_ONE = {"": "unit", "years": "year", "months": "month", "days": "day"}


class Effect(NamedTuple):
    """One covariate's terms, each with a weight of 1 until it is fitted."""

    name: str
    terms: list[Term]
    keys: list[str]
    """The terms as a table names them, by the cohort's own column."""
    reference: Condition | None = None
    """For levels and bands, the patients whom the others are compared with."""
    searched: bool = False
    """The outcomes chose its cut-point."""
    reference_label: str = ""
    """The reference level in words, where the terms' own labels do not imply it."""

    parents: tuple[str, ...] = ()
    """For an interaction, its two covariates."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.parents or (self.name,)

    @property
    def parameters(self) -> int:
        return len(self.terms) + self.searched


def term(label: str, **fields: Any) -> Term:
    return Term.model_validate(
        {"label": label[:1].upper() + label[1:], "status": "derived", "coefficient": 1} | fields
    )


def effect_of(covariate: Covariate, sample: Sample) -> Effect:
    name, form = covariate.name, covariate.form
    input_spec = sample.inputs[name]
    if input_spec.kind != "number":
        if form not in (None, "category"):
            raise InputError(f"{name} does not hold numbers, so its form is category, not {form}.")
        return _levels(covariate, sample) if input_spec.kind == "category" else _yes_no(covariate, sample)
    if form == "category" or covariate.reference is not None:
        return _each_value(covariate, sample)
    if form == "threshold":
        cuts = covariate.cuts or [_best_cut(name, sample)]
        edges = pairwise([None, *cuts, None])
        bands: list[Condition] = [{name: Bounds(above=low, at_most=high)} for low, high in edges]
        return compared(name, bands[1:], bands[0], sample)._replace(searched=not covariate.cuts)
    return _curved(covariate, input_spec, typical_values(sample.in_each_imputation(name)), sample)


def compared(name: str, levels: list[Condition], reference: Condition, sample: Sample) -> Effect:
    """A term for each of `levels`."""
    as_column = {name: sample.inputs[name].model_copy(update={"label": name, "unit": ""})}
    terms = [term(wording(level, sample.inputs), when=level) for level in levels]
    return Effect(
        name,
        terms,
        [wording(level, as_column) for level in levels],
        reference,
        reference_label=wording(reference, sample.inputs),
    )


def wording(condition: Condition, inputs: Any) -> str:
    """Like `describe`, with a band's subject said once."""
    (name, test), *others = condition.items()
    if not others and isinstance(test, Bounds) and name in inputs:
        unit = inputs[name].unit
        if test.above is not None and test.at_most is not None:
            return f"{lower_first(inputs[name].label)} > {test.above:g}, ≤ {test.at_most:g} {unit}".strip()
    return describe(condition, inputs)


def _reference_code(covariate: Covariate, sample: Sample, first: float) -> float:
    if covariate.reference is None:
        return first
    input_spec, codes = sample.inputs[covariate.name], sample.cohort.codes.get(covariate.name, {})
    level = covariate.reference
    if level not in input_spec.choices and not isinstance(level, bool):
        level = codes.get(level, level)
    return input_spec.encode(level, f"The reference level of {lower_first(input_spec.label)}")


def _yes_no(covariate: Covariate, sample: Sample) -> Effect:
    name, input_spec = covariate.name, sample.inputs[covariate.name]
    if _reference_code(covariate, sample, 0):
        return compared(name, [{name: False}], {name: True}, sample)
    return Effect(name, [term(input_spec.label, when={name: True})], [name], {name: False})


def _levels(covariate: Covariate, sample: Sample) -> Effect:
    name, input_spec = covariate.name, sample.inputs[covariate.name]
    seen = np.flatnonzero(np.bincount(sample.codes[name].astype(np.intp))).tolist()
    reference = _reference_code(covariate, sample, seen[0])
    _require_levels(name, seen, reference)
    levels: dict[float, Condition] = {code: {name: [input_spec.levels[code].value]} for code in seen}
    base = levels.pop(reference)
    return compared(name, list(levels.values()), base, sample)


def _each_value(covariate: Covariate, sample: Sample) -> Effect:
    """Numbers as levels. A value that the cohort lacks counts as the next one up."""
    name, input_spec = covariate.name, sample.inputs[covariate.name]
    seen = np.unique(sample.codes[name]).tolist()
    if len(seen) > MOST_LEVELS:
        raise InputError(f"{name} has {len(seen)} different values: too many for levels. Give it thresholds.")
    reference = _reference_code(covariate, sample, seen[0])
    _require_levels(name, seen, reference)
    if name in sample.identifying:
        raise InputError(f"{name} might hold record numbers, which a model would list. Give it thresholds.")
    edges = pairwise([None, *seen[:-1], None])
    bands = {value: Bounds(above=low, at_most=high) for value, (low, high) in zip(seen, edges, strict=True)}
    shown = {value: f"{value:g}" for value in seen}
    # A lowest or highest value that few patients have is theirs, so it is named by its neighbour.
    if _is_rare(sample.codes[name], seen[-1]):
        shown[seen[-1]] = f"above {seen[-2]:g}"
    if _is_rare(sample.codes[name], seen[0]):
        shown[seen[0]] = f"below {seen[1]:g}"
        bands[seen[0]] = Bounds(below=seen[1])
        bands[seen[1]] = Bounds(at_least=seen[1], at_most=bands[seen[1]].at_most)
    labels = {value: f"{input_spec.label}: {text} {input_spec.unit}".strip() for value, text in shown.items()}
    base = bands.pop(reference)
    terms = [term(labels[value], when={name: band}) for value, band in bands.items()]
    keys = [f"{name}: {shown[value]}" for value in bands]
    return Effect(name, terms, keys, {name: base}, reference_label=lower_first(labels[reference]))


def _is_rare(x: Floats, value: float) -> bool:
    return bool(np.count_nonzero(x == value) < SMALLEST_GROUP)


def _require_levels(name: str, seen: list[Any], reference: float) -> None:
    if len(seen) < 2:
        raise InputError(f"{name} is the same for every patient, so it cannot predict. Leave it out.")
    if reference not in seen:
        raise InputError(f"No patient has the reference level of {name}. Choose another.")


def _best_cut(name: str, sample: Sample) -> float:
    try:
        return searched_cut(log_rank_scores(sample.outcomes), sample.in_each_imputation(name))[1]
    except NotEstimable as reason:
        raise InputError(f"{name}: {reason} Give the cut-point yourself.") from None


def _curved(covariate: Covariate, input_spec: Input, x: Floats, sample: Sample) -> Effect:
    name, cap = covariate.name, covariate.cap
    digits = 2 if name in sample.identifying else 4
    if covariate.form == "capped" and cap is None:
        cap = inner_centiles(x, [0.95], digits)[0]
    capped = "" if cap is None else f", capped at {cap:g}"
    shared = {"input": name, "cap": cap}
    if covariate.form == "log":
        lowest = min(x.min(), np.inf if cap is None else cap)
        if lowest < 0:
            raise InputError(f"{name} has negative values, which have no logarithm. Choose another form.")
        offset = int(lowest == 0)
        plus = " + 1" if offset else ""
        logged = term(
            f"log({lower_first(input_spec.label)}{plus}){capped}", form="log", offset=offset, **shared
        )
        return Effect(name, [logged], [f"log({name}{plus}){capped}"])
    per = "" if covariate.form == "spline" else f", per {_ONE.get(input_spec.unit, input_spec.unit)}"
    terms, keys = [term(f"{input_spec.label}{per}{capped}", **shared)], [f"{name}{capped}"]
    if covariate.form == "spline":
        knots = covariate.knots or 3
        if isinstance(knots, int):
            knots = default_knots(name, x if cap is None else np.minimum(x, cap), knots, digits)
        for basis in range(1, len(knots) - 1):
            terms.append(
                term(f"{input_spec.label}, bend {basis}", form="spline", knots=knots, basis=basis, **shared)
            )
            keys.append(name + "'" * basis)
    return Effect(name, terms, keys)
