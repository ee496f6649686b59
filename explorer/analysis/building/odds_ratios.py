"""Odds ratios as a user types them from a paper's table, turned into a score's terms."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from explorer.analysis.building.covariates import term, wording
from explorer.errors import InputError
from explorer.scoring.conditions import Bounds, Condition
from explorer.scoring.inputs import Input
from explorer.scoring.terms import Term

Finding = str | bool | tuple[str, ...]
Ratios = Mapping[str, float | Mapping[Finding, float]]

_SIDES = {">": "above", ">=": "at_least", "≥": "at_least", "<": "below", "<=": "at_most", "≤": "at_most"}
_OPPOSITE = {"above": "at_most", "at_least": "below", "below": "at_least", "at_most": "above"}
_COMPARISON = re.compile(r"\s*(>=|<=|[<>≥≤])\s*(-?\d*\.?\d+)\s*(\S*)\s*")


def score_terms(ratios: Ratios, inputs: Mapping[str, Input], logarithms: bool) -> list[Term]:
    """A sum of ratios counts 1 for each reference level. Its logarithm is 0, and needs no term."""
    terms = []
    for name, given in ratios.items():
        findings = given if isinstance(given, Mapping) else {True: given}
        if not findings:
            raise InputError(f"Give {name} an odds ratio, or leave it out.")
        levels, reference = _conditions(name, inputs[name], list(findings))
        weights = [_ratio(name, ratio) for ratio in findings.values()]
        if reference and not logarithms:
            levels, weights = [reference, *levels], [1.0, *weights]
        for level, weight in zip(levels, weights, strict=True):
            number = {"coefficient": None, "ratio": weight} if logarithms else {"coefficient": weight}
            terms.append(term(wording(level, inputs), when=level, status="user", **number))
    return terms


def _ratio(name: str, typed: Any) -> float:
    try:
        ratio = float(typed)
    except (TypeError, ValueError):
        ratio = math.nan
    if not 0 < ratio < math.inf:
        raise InputError(f"The odds ratio for {name} must be a number above 0, such as 2.69, not {typed!r}.")
    return ratio


def _conditions(
    name: str, input_spec: Input, findings: Sequence[Finding]
) -> tuple[list[Condition], Condition]:
    """A condition for each finding, and one for everyone else (empty if there is no one else)."""
    if input_spec.kind == "number":
        return _bands(name, input_spec, findings)
    typed = [each if isinstance(each, tuple) else (each,) for each in findings]
    levels: list[list[Any]] = [
        [input_spec.decode(input_spec.encode(value, name)) for value in each] for each in typed
    ]
    named = [value for each in levels for value in each]
    if None in named or not all(levels):
        raise InputError(f"Say which finding of {name} the odds ratio is for: {input_spec.expected}.")
    if len(set(named)) < len(named):
        raise InputError(f"A level of {name} has two odds ratios. Give each level one.")
    rest: list[Any] = [value for value in input_spec.choices if value not in named]
    if input_spec.kind == "boolean":
        if any(len(each) > 1 for each in levels):
            raise InputError(f"Give yes and no of {name} an odds ratio each, not one together.")
        return [{name: each[0]} for each in levels], {name: rest[0]} if rest else {}
    return [{name: each} for each in levels], {name: rest} if rest else {}


def _bands(name: str, input_spec: Input, findings: Sequence[Finding]) -> tuple[list[Condition], Condition]:
    """Cuts that point the same way make bands: with "> 2" and "> 5", the first ratio holds up to 5."""
    cuts = [_comparison(name, input_spec, finding) for finding in findings]
    upwards = {side in ("above", "at_least") for side, _ in cuts}
    if len(upwards) > 1 or len({cut for _, cut in cuts}) < len(cuts):
        raise InputError(
            f"The cuts of {name} must differ and point the same way, such as > 2 and > 5. "
            "Leave out the reference level, whose ratio is 1."
        )
    outwards = sorted(cuts, key=lambda each: each[1], reverse=upwards == {False})
    inside = {cut: {_OPPOSITE[further[0]]: further[1]} for cut, further in pairwise(outwards)}
    bands: list[Condition] = [{name: Bounds(**{cut[0]: cut[1]}, **inside.get(cut, {}))} for cut in cuts]
    return bands, {name: Bounds(**{_OPPOSITE[outwards[0][0]]: outwards[0][1]})}


def _comparison(name: str, input_spec: Input, finding: Finding) -> tuple[str, float]:
    found = _COMPARISON.fullmatch(str(finding))
    if not found or found[3] not in ("", input_spec.unit):
        unit = f", in {input_spec.unit}" if input_spec.unit else ""
        raise InputError(f"{name} is a number: say where its odds ratio applies, such as > 2 or <= 30{unit}.")
    return _SIDES[found[1]], float(found[2])
