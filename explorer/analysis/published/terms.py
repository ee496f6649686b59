"""A published table's rows and their meanings, as the inputs and terms of a model file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.analysis.building.to_model_file import Fields
from explorer.analysis.published.bands import read_bands
from explorer.analysis.published.meanings import KINDS, PRODUCT_SIGN, Meaning
from explorer.analysis.published.table import PastedRow, Scale, is_reference
from explorer.errors import InputError
from explorer.scoring.inputs import plain, typed_number
from explorer.scoring.names import input_name

INPUT_KINDS = {
    "per": "number",
    "band": "number",
    "log": "number",
    "power": "number",
    "yes": "boolean",
    "level": "category",
}


@dataclass(frozen=True)
class Variable:
    """What a table does not say about one of its variables.

    Attributes
    ----------
    range : (float, float), optional
        For a number: the lowest and highest value that the model is for.
    unit : str
    measured_from : float
        For a number that the paper centred: the 60 of (age - 60).
    reference : str
        For a category whose reference level is not a row of the table.
    """

    range: tuple[float, float] | None = None
    unit: str = ""
    measured_from: float = 0
    reference: str = ""


class Entry(NamedTuple):
    row: PastedRow
    meaning: Meaning


def by_variable(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The rows of each variable, under the first spelling of its name."""
    found: dict[str, list[Entry]] = {}
    for entry in entries:
        name = entry.meaning.variable.strip()
        if entry.meaning.kind in INPUT_KINDS and name:
            first = next((each for each in found if each.casefold() == name.casefold()), name)
            found.setdefault(first, []).append(entry)
    return found


def levels_of(entries: Sequence[Entry], scale: Scale | None, reference: str) -> list[str]:
    """A category's levels, the reference first."""
    references = [str(meaning.detail).strip() for row, meaning in entries if is_reference(row, scale)]
    others = [str(meaning.detail).strip() for _, meaning in entries]
    return list(dict.fromkeys(filter(None, [*(references or [reference.strip()]), *others])))


def inputs_and_terms(
    entries: Sequence[Entry], variables: Mapping[str, Variable], scale: Scale
) -> tuple[dict[str, Fields], list[Fields]]:
    """The model's inputs by their names, and the terms of its score."""
    for row, meaning in entries:
        if meaning.kind not in KINDS:
            raise InputError(f"“{row.title}” cannot be {meaning.kind!r}. Choose from: {', '.join(KINDS)}.")
        if meaning.kind in INPUT_KINDS and not meaning.variable.strip():
            raise InputError(f"Name the variable that “{row.title}” is about.")
    inputs: dict[str, Fields] = {}
    shapes: dict[str, Fields] = {}
    for label, own in by_variable(entries).items():
        slug = re.sub(r"\W+", "_", label.casefold()).strip("_") or "input"
        name, variable = input_name(slug, inputs), variables.get(label, Variable())
        inputs[name] = _input(label, own, variable, scale)
        shapes |= _shapes(name, label, own, variable)
    terms: list[tuple[PastedRow, Fields]] = []
    for row, meaning in entries:
        if meaning.kind == "ignore" or is_reference(row, scale):
            continue
        if meaning.kind == "product":
            shape = _product(row.title, str(meaning.detail), shapes)
        else:
            shape = {"form": "constant"} if meaning.kind == "intercept" else shapes[row.title]
        if any(shape == each[1] for each in terms):
            raise InputError(f"“{row.title}” means the same as another row. Change one, or leave it out.")
        terms.append((row, shape))
    return inputs, [_term(row, shape, scale) for row, shape in terms]


def _term(row: PastedRow, shape: Fields, scale: Scale) -> Fields:
    return {
        "label": row.title,
        "status": "user",
        scale: row.value,
        "limits": row.limits,
        "se": row.se,
    } | shape


def _input(label: str, entries: Sequence[Entry], variable: Variable, scale: Scale) -> Fields:
    kind, *others = dict.fromkeys(INPUT_KINDS[meaning.kind] for _, meaning in entries)
    if others:
        meant = " and ".join(dict.fromkeys(KINDS[meaning.kind] for _, meaning in entries))
        raise InputError(f"{label} cannot be both {meant}. Give one of them another name.")
    fields: Fields = {"kind": kind, "label": label[:1].upper() + label[1:]}
    if kind == "boolean":
        return fields | {"default": False}
    if kind == "category":
        if not all(str(meaning.detail).strip() for _, meaning in entries):
            raise InputError(f"Name each level of {label}.")
        levels = levels_of(entries, scale, variable.reference)
        if len(levels) == len(entries) and not any(is_reference(row, scale) for row, _ in entries):
            raise InputError(f"Name the level of {label} that the others are compared with.")
        return fields | {"levels": [{"value": level} for level in levels], "default": levels[0]}
    if variable.range is None or not variable.range[0] < variable.range[1]:
        raise InputError(f"Give the lowest and then the highest {label} that the model is for.")
    low, high = variable.range
    unit = variable.unit or next((meaning.unit for _, meaning in entries if meaning.unit), "")
    middle = min(max(float(f"{(low + high) / 2:.2g}"), low), high)
    return fields | {"unit": unit, "possible": [low, high], "default": middle}


def _shapes(name: str, label: str, entries: Sequence[Entry], variable: Variable) -> dict[str, Fields]:
    """By each row's title, what its figure multiplies."""
    banded = {row.title: str(meaning.detail) for row, meaning in entries if meaning.kind == "band"}
    bounds = dict(zip(banded, read_bands(label, list(banded.values())), strict=True))
    shapes: dict[str, Fields] = {}
    for row, meaning in entries:
        match meaning.kind:
            case "yes":
                shape: Fields = {"when": {name: True}}
            case "level":
                shape = {"when": {name: [str(meaning.detail).strip()]}}
            case "band":
                shape = {"when": {name: bounds[row.title]}}
            case "per":
                units = _number(row, meaning, default=1)
                if units <= 0:
                    raise InputError(f"“{row.title}” must be per more than 0 units.")
                shape = {"input": name, "scale": units, "minus": variable.measured_from / units}
            case "log":
                shape = {"input": name, "form": "log", "offset": _number(row, meaning, default=0)}
            case _:
                power = _number(row, meaning, default=2)
                shape = {"input": name, "form": "power", "power": power, "offset": -variable.measured_from}
        shapes[row.title] = shape
    return shapes


def _number(row: PastedRow, meaning: Meaning, default: float) -> float:
    try:
        return typed_number(str(meaning.detail), meaning.unit) if str(meaning.detail).strip() else default
    except InputError as error:
        raise InputError(f"{row.title}: {error}") from None


def _product(title: str, written: str, shapes: Mapping[str, Fields]) -> Fields:
    by_name = {plain(each): shape for each, shape in shapes.items()}
    parts = [shapes.get(each) or by_name.get(plain(each)) for each in PRODUCT_SIGN.split(written.strip())]
    found = [part for part in parts if part]
    if len(found) < max(len(parts), 2):
        raise InputError(f"Say which rows “{title}” multiplies, as in: {' × '.join(list(shapes)[:2])}")
    when = {name: test for part in found for name, test in part.get("when", {}).items()}
    first, *others = [part for part in found if "input" in part] or [{}]
    return {**first, "times": others, "when": when}
