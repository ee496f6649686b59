"""Why a patient has their result: what each input adds to the score, and which rule gave the group.

A prognostic index has no natural zero: its terms change with the units and the origin of each input. So
each is measured from a typical patient. A point score keeps its published points.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explorer.errors import InputError
from explorer.formats import listed
from explorer.scoring.completions import batches
from explorer.scoring.conditions import describe, holds, lower_first
from explorer.scoring.formula import DECIMALS, Formula, Values
from explorer.scoring.patients import Patients
from explorer.scoring.possibilities import Possibilities
from explorer.scoring.terms import Term

_FROM_ZERO = "These are the score's own points."
_FROM_TYPICAL = "Each input is measured from the typical patient: above 0 is worse, and below 0 better."
_FROM_CHOSEN = "Each input is measured from the reference patient: above 0 is worse, and below 0 better."


@dataclass(frozen=True)
class Contribution:
    """All the terms on one input (or on one set of inputs) together. NaN where an unknown leaves it open."""

    inputs: tuple[str, ...]
    label: str
    value: str
    points: float
    """Measured from `reference`."""
    share: float
    """Of the points' total size, so that a negative share is a protective finding."""
    reference: str
    """What this input is measured from, in words. Empty in a point score."""
    uncentred: float
    """What the terms add to the score itself."""


@dataclass(frozen=True)
class Rule:
    """One of the conditions that place a patient in a group."""

    group: str
    text: str
    state: Literal["met", "not met", "open"]
    decides: bool


@dataclass(frozen=True)
class Explanation:
    """One patient's contributions and rules."""

    contributions: list[Contribution]
    rules: list[Rule]
    reference: str
    """A sentence that says what the contributions are measured from."""
    reference_score: float
    """The score of that reference. The contributions' points add up to the patient's score less this."""


def explain(
    formula: Formula, options: Possibilities, patient: Patients, chosen: Values | None
) -> Explanation:
    """`chosen` has the codes of a reference patient, NaN where the typical value is to stand."""
    batch = next(batches(options, patient, options.candidates), None)
    if batch is None:
        raise InputError("Too many inputs are unknown to explain this result. Give more of them.")
    spec, values = formula.spec, formula.values(batch.codes)
    rules = _rules(formula, values)
    if "score" not in spec.sums or np.all(formula.withheld(values)):
        return Explanation([], rules, "", math.nan)

    together: dict[tuple[str, ...], list[Term]] = {}
    for term in spec.sums["score"]:
        # Within a stratum, the input that chose it is the same for all.
        names = tuple(name for name in term.subjects if name not in spec.stratifying_inputs)
        together.setdefault(names or tuple(term.subjects), []).append(term)
    keeps_points = spec.is_point_score and chosen is None
    reference = _Reference(formula, chosen, {name: values[name] for name in spec.stratifying_inputs})
    origins = {
        names: (0.0, "") if keeps_points else reference.of(names, terms) for names, terms in together.items()
    }
    totals = {names: _certain(formula.total(terms, values)) for names, terms in together.items()}
    points = {names: round(totals[names] - origins[names][0], DECIMALS - 1) + 0.0 for names in together}
    size = sum(map(abs, points.values())) or 1
    contributions = [
        Contribution(
            inputs=names,
            label=_label(formula, names, terms),
            value=_shown(formula, names, patient.codes),
            points=points[names],
            share=points[names] / size,
            reference=origins[names][1],
            uncentred=totals[names],
        )
        for names, terms in together.items()
    ]
    sentence = _FROM_ZERO if keeps_points else _FROM_TYPICAL if chosen is None else _FROM_CHOSEN
    if spec.stratifying_inputs:
        strata = listed([lower_first(spec.inputs[name].label) for name in spec.stratifying_inputs])
        sentence += f" The baseline curve depends on {strata}, which these points leave out."
    return Explanation(contributions, rules, sentence, sum(origin for origin, _ in origins.values()))


class _Reference:
    """The chosen values; else the terms' means, which the baseline is for; else the inputs' defaults."""

    def __init__(self, formula: Formula, chosen: Values | None, stratum: Values) -> None:
        self._formula = formula
        self._chosen = {name: code for name, code in (chosen or {}).items() if not np.isnan(code[0])}
        typical = {name: np.array([each.typical]) for name, each in formula.spec.inputs.items()}
        self._values = formula.values(typical | self._chosen | stratum)

    def of(self, names: tuple[str, ...], terms: list[Term]) -> tuple[float, str]:
        """The total of the terms on some inputs in the reference, and the reference in words."""
        means = [term.mean.value for term in terms if term.mean]
        # A mean of 0 in every term places the baseline at 0, and says nothing of who is typical.
        if len(means) == len(terms) and any(means) and self._chosen.keys().isdisjoint(names):
            return float(np.dot([term.weight for term in terms], means)), self._average(terms)
        return _certain(self._formula.total(terms, self._values)), _shown(self._formula, names, self._values)

    def _average(self, terms: list[Term]) -> str:
        term, inputs = terms[0], self._formula.spec.inputs
        is_plain = len(terms) == 1 and term.is_untransformed and not term.when and not term.times
        if is_plain and term.mean and term.input in inputs:
            value = float(f"{term.mean.value:.3g}")
            return f"the average, {value:g} {inputs[term.input].unit}".strip()
        return "the average"


def _label(formula: Formula, names: tuple[str, ...], terms: list[Term]) -> str:
    inputs = formula.spec.inputs
    return inputs[names[0]].label if len(names) == 1 and names[0] in inputs else terms[0].label


def _shown(formula: Formula, names: Any, codes: Values) -> str:
    inputs = formula.spec.inputs
    return ", ".join(
        inputs[name].show(inputs[name].decode(_certain(codes[name]))) for name in names if name in inputs
    )


def _certain(array: Any) -> float:
    return float(np.min(array)) if np.min(array) == np.max(array) else math.nan


def _rules(formula: Formula, values: Values) -> list[Rule]:
    spec, rules = formula.spec, []
    for group in spec.groups:
        placed = _certain(values["group"]) == spec.group_names.index(group.name)
        matches = [holds(when, values, spec.inputs) for when in group.when] or [values["group"] == 0]
        texts = [describe(when, spec.inputs) for when in group.when] or ["no rule for a worse group applies"]
        deciding_state = "met" if any(np.all(match) for match in matches) else "open"
        for text, match in zip(texts, matches, strict=True):
            state = _state(match)
            rules.append(Rule(group.name, text, state, placed and state == deciding_state))
    return rules


def _state(match: Any) -> Literal["met", "not met", "open"]:
    if np.all(match):
        return "met"
    return "open" if np.any(match) else "not met"
