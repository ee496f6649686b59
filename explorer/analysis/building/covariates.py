"""Covariates and their forms, and the terms that they become on a sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.building.columns import MOST_LEVELS
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.scoring.conditions import Bounds, Condition, describe, lower_first
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.terms import Term
from explorer.stats.cut_points import log_rank_scores, search_cuts
from explorer.stats.estimates import NotEstimable

FORMS = ("linear", "log", "capped", "spline", "threshold", "category")
_SETTINGS = {
    "cap": ("linear", "log", "capped", "spline"),
    "knots": ("spline",),
    "cuts": ("threshold",),
    "reference": ("category",),
}
_ONE = {"": "unit", "years": "year", "months": "month", "days": "day"}
_KNOT_QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Covariate:
    """A column, and its form in a model: by default linear for a number, else a category."""

    name: str
    form: str | None = None
    cap: float | None = None
    """Larger values count as this. "capped" takes the 95th centile unless told."""
    knots: Sequence[float] | None = None
    """Of a restricted cubic spline: the 10th, 50th and 90th centiles unless told."""
    cuts: Sequence[float] | None = None
    """Each band is above one cut, up to the next. Unless told, the best single cut is searched for."""
    reference: str | None = None
    """The level that the others are compared with: the first unless told."""

    def __post_init__(self) -> None:
        if self.form not in (*FORMS, None):
            raise InputError(f"{self.name}: the form is one of {', '.join(FORMS)}, not {self.form!r}.")
        for setting, forms in _SETTINGS.items():
            if getattr(self, setting) is not None and self.form not in forms:
                raise InputError(f"{self.name}: {setting} goes with the form {' or '.join(forms)}.")
        for setting, fewest, most in (("cap", 1, 1), ("knots", 3, 7), ("cuts", 1, MOST_LEVELS - 1)):
            if getattr(self, setting) is not None:
                numbers = _numbers(getattr(self, setting))
                if not fewest <= len(numbers) <= most:
                    wanted = "one number" if most == 1 else f"{fewest} to {most} different numbers"
                    raise InputError(f"{self.name}: give {wanted} for {setting}.")
                object.__setattr__(self, setting, numbers[0] if setting == "cap" else numbers)

    @property
    def adapts(self) -> bool:
        """Whether the patients decide its cap, knots or cut-point."""
        settings = {"capped": self.cap, "spline": self.knots, "threshold": self.cuts}
        return self.form in settings and settings[self.form] is None


def _numbers(given: Any) -> tuple[float, ...]:
    try:
        numbers = np.unique(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        return ()
    return tuple(numbers.tolist()) if np.isfinite(numbers).all() else ()


def covariates_from(given: Sequence[str | Covariate] | str | Covariate) -> list[Covariate]:
    listed = [given] if isinstance(given, str | Covariate) else given
    return [each if isinstance(each, Covariate) else Covariate(each) for each in listed]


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


def term(label: str, **fields: Any) -> Term:
    return Term.model_validate(
        {"label": label[:1].upper() + label[1:], "status": "derived", "coefficient": 1} | fields
    )


def effect_of(covariate: Covariate, sample: Sample) -> Effect:
    name, form = covariate.name, covariate.form
    known, x = sample.inputs[name], sample.codes[name]
    if known.kind != "number":
        if form not in (None, "category"):
            raise InputError(f"{name} does not hold numbers, so its form is category, not {form}.")
        return _levels(covariate, sample) if known.kind == "category" else _yes_no(name, known)
    if form == "category":
        return _each_value(covariate, sample)
    if form == "threshold":
        cuts = covariate.cuts or [_best_cut(name, sample)]
        edges = pairwise([None, *cuts, None])
        bands: list[Condition] = [{name: Bounds(above=low, at_most=high)} for low, high in edges]
        return compared(name, bands[1:], bands[0], sample)._replace(searched=not covariate.cuts)
    return _curved(covariate, known, x, sample)


def compared(name: str, levels: list[Condition], reference: Condition, sample: Sample) -> Effect:
    """A term for each of `levels`."""
    as_column = {name: sample.inputs[name].model_copy(update={"label": name, "unit": ""})}
    terms = [term(wording(level, sample.inputs), when=level) for level in levels]
    return Effect(name, terms, [wording(level, as_column) for level in levels], reference)


def wording(condition: Condition, inputs: Any) -> str:
    """Like `describe`, with a band's subject said once."""
    (name, test), *others = condition.items()
    if not others and isinstance(test, Bounds) and name in inputs:
        unit = inputs[name].unit
        if test.above is not None and test.at_most is not None:
            return f"{lower_first(inputs[name].label)} > {test.above:g}, ≤ {test.at_most:g} {unit}".strip()
    return describe(condition, inputs)


def _yes_no(name: str, known: Input) -> Effect:
    return Effect(name, [term(known.label, when={name: True})], [name], {name: False})


def _levels(covariate: Covariate, sample: Sample) -> Effect:
    name, known = covariate.name, sample.inputs[covariate.name]
    seen = np.flatnonzero(np.bincount(sample.codes[name].astype(np.intp))).tolist()
    reference = seen[0] if covariate.reference is None else known.encode(covariate.reference, name)
    _require_levels(name, seen, reference)
    levels: dict[float, Condition] = {code: {name: [known.levels[code].value]} for code in seen}
    base = levels.pop(reference)
    return compared(name, list(levels.values()), base, sample)


def _each_value(covariate: Covariate, sample: Sample) -> Effect:
    """Numbers as levels. A value that the cohort lacks counts as the next one up."""
    name, known = covariate.name, sample.inputs[covariate.name]
    seen = np.unique(sample.codes[name]).tolist()
    if len(seen) > MOST_LEVELS:
        raise InputError(f"{name} has {len(seen)} different values: too many for levels. Give it thresholds.")
    reference = seen[0] if covariate.reference is None else known.encode(covariate.reference, name)
    _require_levels(name, seen, reference)
    edges = pairwise([None, *seen[:-1], None])
    bands: dict[float, Condition] = {
        value: {name: Bounds(above=low, at_most=high)} for value, (low, high) in zip(seen, edges, strict=True)
    }
    base = bands.pop(reference)
    terms = [term(f"{known.label}: {known.show(value)}", when=band) for value, band in bands.items()]
    return Effect(name, terms, [f"{name}: {value:g}" for value in bands], base)


def _require_levels(name: str, seen: list[Any], reference: float) -> None:
    if len(seen) < 2:
        raise InputError(f"{name} is the same for every patient, so it cannot predict. Leave it out.")
    if reference not in seen:
        raise InputError(f"No patient has the reference level of {name}. Choose another.")


def _best_cut(name: str, sample: Sample) -> float:
    try:
        return search_cuts(log_rank_scores(sample.outcomes), sample.codes[name]).cut
    except NotEstimable as reason:
        raise InputError(f"{name}: {reason} Give the cut-point yourself.") from None


def _curved(covariate: Covariate, known: Input, x: Floats, sample: Sample) -> Effect:
    name, cap = covariate.name, covariate.cap
    if covariate.form == "capped" and cap is None:
        cap = _centiles(x, [0.95])[0]
    capped = "" if cap is None else f", capped at {cap:g}"
    shared = {"input": name, "cap": cap}
    if covariate.form == "log":
        lowest = min(x.min(), np.inf if cap is None else cap)
        if lowest < 0:
            raise InputError(f"{name} has negative values, which have no logarithm. Choose another form.")
        offset = int(lowest == 0)
        plus = " + 1" * offset
        logged = term(f"log({lower_first(known.label)}{plus}){capped}", form="log", offset=offset, **shared)
        return Effect(name, [logged], [f"log({name}{plus}){capped}"])
    per = "" if covariate.form == "spline" else f", per {_ONE.get(known.unit, known.unit)}"
    terms, keys = [term(f"{known.label}{per}{capped}", **shared)], [f"{name}{capped}"]
    if covariate.form == "spline":
        knots = covariate.knots or _knots(name, x if cap is None else np.minimum(x, cap))
        for basis in range(1, len(knots) - 1):
            terms.append(
                term(f"{known.label}, bend {basis}", form="spline", knots=knots, basis=basis, **shared)
            )
            keys.append(name + "'" * basis)
    return Effect(name, terms, keys)


def _centiles(x: Floats, shares: Sequence[float]) -> list[float]:
    return [float(f"{value:.4g}") for value in np.quantile(x, shares)]


def _knots(name: str, x: Floats) -> list[float]:
    """Where many share the lowest value, as with no positive nodes, the rest place the upper knots."""
    knots = _centiles(x, _KNOT_QUANTILES)
    if len(set(knots)) < 3 and x.max() > knots[0]:
        knots = [knots[0], *_centiles(x[x > knots[0]], _KNOT_QUANTILES[1:])]
    if len(set(knots)) < 3 or len(np.unique(x)) < 3:
        raise InputError(f"{name} has too few different values for a spline. Make it linear or a category.")
    return knots
