"""Odds ratios as a user types them from a paper's table, turned into a score's terms."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from explorer.analysis.building.effects import term, wording
from explorer.errors import InputError
from explorer.scoring.conditions import Bounds, Condition
from explorer.scoring.inputs import Input, Value, plain, typed_number
from explorer.scoring.terms import Term

Finding = str | bool | tuple[str, ...]
Ratios = Mapping[str, float | Mapping[Finding, float]]

_YES_NO = Input(kind="boolean", label="")
_SIDES = {">": "above", ">=": "at_least", "≥": "at_least", "<": "below", "<=": "at_most", "≤": "at_most"}
_OPPOSITE = {"above": "at_most", "at_least": "below", "below": "at_least", "at_most": "above"}
_COMPARISON = re.compile(r"\s*(>=|<=|[<>≥≤])\s*([-−]?[.,]?\d.*)")
_BETWEEN_LEVELS = re.compile(r"\s*(?:,|/|\band\b|\bor\b)\s*", re.IGNORECASE)
_QUALIFIED = re.compile(r"(.+?)\s*(?:,\s*(.+)|\((.+)\))\s*")

_Weighted = tuple[list[tuple[Condition, float]], Condition]
"""Each finding's condition with its ratio, and the condition of everyone else (empty if there is nobody)."""


def input_named(heading: str, inputs: Mapping[str, Input]) -> str | None:
    """The one input that a table's heading stands for, such as "Tumour size, cm" or "Sex"."""
    found = [
        name
        for name, spec in inputs.items()
        if plain(heading) in map(plain, [name, spec.label, *spec.aliases])
    ]
    if len(found) == 1:
        return found[0]
    qualified = _QUALIFIED.fullmatch(str(heading))
    if found or not qualified or not (name := input_named(qualified[1], inputs)):
        return None
    unit = inputs[name].unit
    if unit and plain(qualified[2] or qualified[3]).removesuffix("s") != plain(unit).removesuffix("s"):
        raise InputError(
            f"{heading}: {inputs[name].label} is measured in {unit} here. Give its cut-offs in {unit}."
        )
    return name


def score_terms(ratios: Ratios, inputs: Mapping[str, Input], logarithms: bool) -> list[Term]:
    """A sum of ratios counts 1 for each reference level. Its logarithm is 0, and needs no term."""
    terms = []
    for name, given in ratios.items():
        findings = given if isinstance(given, Mapping) else {True: given}
        if not findings:
            raise InputError(f"Give {inputs[name].label} an odds ratio, or leave it out.")
        input_spec = inputs[name]
        weights = [_ratio(input_spec.label, ratio) for ratio in findings.values()]
        conditions = _bands if input_spec.kind == "number" else _sets_of_levels
        weighted, reference = conditions(name, input_spec, list(zip(findings, weights, strict=True)))
        if reference and not logarithms:
            weighted = [(reference, 1.0), *weighted]
        for level, weight in weighted:
            number = {"coefficient": None, "ratio": weight} if logarithms else {"coefficient": weight}
            terms.append(term(wording(level, inputs), when=level, status="user", **number))
    return terms


def _ratio(name: str, typed: Any) -> float:
    try:
        ratio = typed_number(typed) if isinstance(typed, str) else float(typed)
    except (TypeError, ValueError, InputError):
        ratio = math.nan
    if not 0 < ratio < math.inf:
        raise InputError(f"The odds ratio for {name} must be a number above 0, such as 2.69, not {typed!r}.")
    return ratio


def _sets_of_levels(name: str, input_spec: Input, rows: Sequence[tuple[Finding, float]]) -> _Weighted:
    """A row with a ratio of 1 joins the levels that no row names, as the reference."""
    sets = [(_levels_named(input_spec, finding), ratio) for finding, ratio in rows]
    named = [value for levels, _ in sets for value in levels]
    if len(set(named)) < len(named):
        raise InputError(f"A level of {input_spec.label} has two odds ratios. Give each level one.")
    sets = [(levels, ratio) for levels, ratio in sets if ratio != 1] or sets
    rest = [value for value in input_spec.choices if not any(value in levels for levels, _ in sets)]

    def condition(levels: list[Any]) -> Condition:
        if input_spec.kind == "boolean" and len(levels) > 1:
            raise InputError(f"Give yes and no of {input_spec.label} an odds ratio each, not one together.")
        return {name: levels[0] if input_spec.kind == "boolean" else levels}

    return [(condition(levels), ratio) for levels, ratio in sets], condition(rest) if rest else {}


def _levels_named(input_spec: Input, finding: Finding) -> list[Value]:
    """The levels that a row stands for: "Male", ("n1a", "n1b"), "Classical and other", or "Yes"."""
    if isinstance(finding, tuple):
        parts = [_levels_of_word(input_spec, each) for each in finding]
    elif whole := _levels_of_word(input_spec, finding):
        parts = [whole]
    else:
        parts = [_levels_of_word(input_spec, each) for each in _BETWEEN_LEVELS.split(str(finding)) if each]
    if not parts or not all(parts):
        offered = ", ".join(map(input_spec.show, input_spec.choices))
        raise InputError(f"Say which finding of {input_spec.label} the odds ratio is for: one of {offered}.")
    return list(dict.fromkeys(value for levels in parts for value in levels))


def _levels_of_word(input_spec: Input, word: str | bool) -> list[Value]:
    """A level by any of its names or by its first word. "Yes" is every level but the one that means no."""
    if (level := _level(input_spec, word)) is not None:
        return [level]
    if _level(_YES_NO, word) and (absent := _level(input_spec, "no")) is not None:
        return [value for value in input_spec.choices if value != absent]
    beginning: list[Value] = [
        each.value for each in input_spec.levels if plain(each.title.split()[0]) == plain(word)
    ]
    return beginning if len(beginning) == 1 else []


def _level(input_spec: Input, word: str | bool) -> Value:
    try:
        return input_spec.decode(input_spec.encode(word, input_spec.label))
    except InputError:
        return None


def _bands(name: str, input_spec: Input, rows: Sequence[tuple[Finding, float]]) -> _Weighted:
    """Cuts that point the same way make bands: with "> 2" and "> 5", the first ratio holds up to 5."""
    cuts = [(_comparison(input_spec, finding), ratio) for finding, ratio in rows]
    # A table's own row for the reference, such as "≤ 2" beside "> 2", says nothing new.
    opposites = {(_OPPOSITE[side], cut) for (side, cut), ratio in cuts if ratio != 1}
    cuts = [(cut, ratio) for cut, ratio in cuts if ratio != 1 or cut not in opposites]
    upwards = {side in ("above", "at_least") for (side, _), _ in cuts}
    if len(upwards) > 1 or len({value for (_, value), _ in cuts}) < len(cuts):
        raise InputError(
            f"The cuts of {input_spec.label} must differ and point the same way, such as > 2 and > 5. "
            "The reference level, whose ratio is 1, can be left out."
        )
    outwards = sorted((cut for cut, _ in cuts), key=lambda cut: cut[1], reverse=upwards == {False})
    inside = {cut: {_OPPOSITE[further[0]]: further[1]} for cut, further in pairwise(outwards)}
    bands: list[tuple[Condition, float]] = [
        ({name: Bounds(**{cut[0]: cut[1]}, **inside.get(cut, {}))}, ratio) for cut, ratio in cuts
    ]
    return bands, {name: Bounds(**{_OPPOSITE[outwards[0][0]]: outwards[0][1]})}


def _comparison(input_spec: Input, finding: Finding) -> tuple[str, float]:
    unit = f", in {input_spec.unit}" if input_spec.unit else ""
    remedy = f"{input_spec.label} is a number: say where its odds ratio applies, such as > 2 or <= 30{unit}."
    found = _COMPARISON.fullmatch(str(finding))
    if not found:
        raise InputError(remedy)
    try:
        return _SIDES[found[1]], typed_number(found[2], input_spec.unit)
    except InputError as reason:
        raise InputError(f"{reason} {remedy}") from None
