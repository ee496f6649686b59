"""Why a patient has their result: what each input adds to the score, and which rule gave the group."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explorer.errors import InputError
from explorer.scoring.conditions import describe, holds
from explorer.scoring.formula import Formula, Values
from explorer.scoring.possibilities import LARGEST_GRID, Possibilities
from explorer.scoring.terms import Term


@dataclass(frozen=True)
class Contribution:
    """All the terms on one input (or on one set of inputs) together. NaN where an unknown leaves it open."""

    inputs: tuple[str, ...]
    label: str
    value: str
    points: float
    share: float
    """Of the points' total size, so that a negative share is a protective finding."""


@dataclass(frozen=True)
class Rule:
    group: str
    text: str
    state: Literal["met", "not met", "open"]
    decides: bool


@dataclass(frozen=True)
class Explanation:
    contributions: list[Contribution]
    rules: list[Rule]


def explain(formula: Formula, options: Possibilities, codes: Values) -> Explanation:
    grid = options.grid([name for name, code in codes.items() if np.isnan(code[0])])
    if grid.size > LARGEST_GRID:
        raise InputError("Too many inputs are unknown to explain this result. Give more of them.")
    values = formula.values(codes | grid.codes)
    scored = "score" in formula.spec.sums and not np.all(formula.withheld(values))
    return Explanation(_contributions(formula, codes, values) if scored else [], _rules(formula, values))


def _certain(array: Any) -> float:
    return float(np.min(array)) if np.min(array) == np.max(array) else math.nan


def _contributions(formula: Formula, codes: Values, values: Values) -> list[Contribution]:
    inputs = formula.spec.inputs
    together: dict[tuple[str, ...], list[Term]] = {}
    for term in formula.spec.sums["score"]:
        together.setdefault(tuple(term.subjects), []).append(term)
    points = {names: _certain(formula.total(terms, values)) for names, terms in together.items()}
    size = sum(map(abs, points.values())) or 1
    return [
        Contribution(
            names,
            inputs[names[0]].label if len(names) == 1 and names[0] in inputs else terms[0].label,
            ", ".join(inputs[n].show(inputs[n].decode(codes[n][0])) for n in names if n in inputs),
            points[names],
            points[names] / size,
        )
        for names, terms in together.items()
    ]


def _rules(formula: Formula, values: Values) -> list[Rule]:
    spec, rules = formula.spec, []
    for group in spec.groups:
        placed = _certain(values["group"]) == spec.group_names.index(group.name)
        matches = [holds(when, values, spec.inputs) for when in group.when] or [values["group"] == 0]
        texts = [describe(when, spec.inputs) for when in group.when] or ["no rule for a worse group applies"]
        certain = any(np.all(match) for match in matches)
        for text, match in zip(texts, matches, strict=True):
            state: Any = "met" if np.all(match) else "open" if np.any(match) else "not met"
            rules.append(Rule(group.name, text, state, placed and state == ("met" if certain else "open")))
    return rules
