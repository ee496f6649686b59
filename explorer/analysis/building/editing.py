"""Changing the numbers of a copy of any model. Each changed figure takes the status "user"."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

from explorer.analysis.building.to_model_file import Fields, naming
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.conditions import Bounds, describe
from explorer.scoring.model import Model
from explorer.scoring.terms import NUMBERS
from explorer.stats.estimates import Z

Path = tuple[str | int, ...]

_WORDS = {"se": "standard error"}
_CUTS = "Cut-points"
_EDITED = "An edited copy of {}. Figures marked as the user's are not the authors', whatever the text says."


class Figure(NamedTuple):
    key: str
    """As in the model file, counting from 1: `sums.score[2].ratio`."""
    section: str
    row: str
    quantity: str
    value: float
    status: str


def model_figures(model: Model | str) -> list[Figure]:
    """Every number that decides a score, a group, a curve or a stated range."""
    return [figure for figure, _ in _figures(load_model(model).fields())]


def edit_model(model: Model | str, changes: Mapping[str, float], name: str | None = None) -> Model:
    """A copy with new numbers, by the keys of `model_figures`. The original is not touched."""
    model = load_model(model)
    fields = model.fields()
    known = {figure.key: (figure, paths) for figure, paths in _figures(fields)}
    changed: list[Path] = []
    for key, value in changes.items():
        if key not in known:
            raise InputError(f"{model.name} has no figure {key}. Choose from: {', '.join(list(known)[:60])}.")
        figure, paths = known[key]
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f"{figure.row}: the {figure.quantity} must be a number, not {value!r}.")
        for path in paths if value != figure.value else ():
            _at(fields, path[:-1])[path[-1]] = float(value)
            _owner(fields, path).update(status="user", note=f"Edited by the user, from {model.name}.")
            changed.append(path)
    _relabel(fields, changed, model)
    notes = [_EDITED.format(model.name), *_drop_stale_range(fields, changed)] if changed else []
    fields |= naming(name or f"{model.name}, edited") | {"notes": [*notes, *model.spec.notes]}
    if changed:
        fields["summary"] = (
            f"Edited by the user. {model.spec.summary.removeprefix('Edited by the user. ')}".strip()
        )
    if fields["id"] == model.id:
        fields["id"] = f"{model.id[:70]}-edited"
    return model_from_fields(fields, "The edited model")


def se_of_ratio(low: float, high: float) -> float:
    """The standard error of a coefficient, from the 95% interval of its ratio."""
    if not 0 < low < high:
        raise InputError(f"A ratio's interval runs from above 0 to a higher number, not {low:g} to {high:g}.")
    return math.log(high / low) / (2 * Z)


def _relabel(fields: Fields, changed: list[Path], model: Model) -> None:
    """A label such as "Size above 8 cm" must not outlive its number."""
    for path in {path[:3] for path in changed if path[0] == "sums" and path[3] not in NUMBERS}:
        each, subjects = _at(fields, path), model.spec.subjects
        when = {
            name: Bounds(**test) if isinstance(test, dict) else test
            for name, test in each.get("when", {}).items()
        }
        words = [subjects[each["input"]].label] if each.get("input") in subjects else []
        words += [f"bend {each.get('basis', 1)}"] * ("knots" in each) + [describe(when, subjects)] * bool(
            when
        )
        label = ", ".join(words + [f"capped at {each.get('cap', 0):g}"] * ("cap" in each))
        each["label"] = label[:1].upper() + label[1:]


def _drop_stale_range(fields: Fields, changed: list[Path]) -> list[str]:
    """A range that was worked out for the old numbers says nothing about the new ones."""
    curve = fields.get("curve", {})
    kind, own = curve.get("range", {}).get("kind"), curve.get("sum", "score")
    feeding = {own, *(each.get("input") for each in fields.get("sums", {}).get(own, []))}
    on_groups = any("group" in each.get("when", {}) for each in fields.get("sums", {}).get(own, []))
    moved = any(
        (path[0] == "sums" and path[1] in feeding and path[3] != "se") or (on_groups and path[0] != "curve")
        for path in changed
    )
    if kind == "confidence" and (moved or any(path[0] == "curve" for path in changed)):
        del curve["range"]
        return [
            "The confidence interval belonged to the original fit, and is dropped. Recalibrate to get one."
        ]
    if kind == "extremes" and moved and not any(path[:3] == ("curve", "range", "sums") for path in changed):
        curve["range"].pop("sums", None)
        return [
            "The range now covers the baseline only: each group's extremes belonged to the original numbers."
        ]
    return []


def _at(fields: Fields, path: Path) -> Any:
    found: Any = fields
    for step in path:
        found = found[step]
    return found


def _owner(fields: Fields, path: Path) -> Fields:
    """The innermost part around a number that has a status."""
    parts = (_at(fields, path[:length]) for length in range(len(path) - 1, 0, -1))
    return next(part for part in parts if isinstance(part, dict) and isinstance(part.get("status"), str))


def _figures(fields: Fields) -> list[tuple[Figure, list[Path]]]:
    """Each figure with its places. A cut-point that several terms or rules share is one figure."""
    found: dict[object, tuple[Figure, list[Path]]] = {}
    for section, row, quantity, path in (*_of_sums(fields), *_of_cuts(fields), *_of_curve(fields)):
        steps, value = path[:-1] if path[-1] == "value" else path, _at(fields, path)
        key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]
        figure = Figure(
            key, section, row, _WORDS.get(quantity, quantity), value, _owner(fields, path)["status"]
        )
        found.setdefault((row, value) if section == _CUTS else key, (figure, []))[1].append(path)
    return list(found.values())


_Place = tuple[str, str, str, Path]


def _of_sums(fields: Fields) -> Iterator[_Place]:
    for name, terms in fields.get("sums", {}).items():
        section = name.replace("_", " ").capitalize()
        for at, each in enumerate(terms):
            path, row = ("sums", name, at), each["label"]
            yield from ((section, row, key, (*path, key, "value")) for key in NUMBERS if key in each)


def _of_cuts(fields: Fields) -> list[_Place]:
    """Thresholds, caps and knots, together by what they cut."""
    places: list[_Place] = []

    def title(name: str) -> str:
        return fields["inputs"].get(name, {}).get("label", name.replace("_", " ").capitalize())

    def add(path: Path, when: Fields, purpose: str) -> None:
        for name, test in when.items():
            for side in test if isinstance(test, dict) else ():
                quantity = side.replace("_", " ") + purpose * (name not in fields["inputs"])
                places.append((_CUTS, title(name), quantity, (*path, name, side)))

    for name, terms in fields.get("sums", {}).items():
        for at, each in enumerate(terms):
            add(("sums", name, at, "when"), each.get("when", {}), "")
            if "cap" in each:
                places.append((_CUTS, f"{title(each['input'])}, cap", "cap", ("sums", name, at, "cap")))
            for knot in range(len(each.get("knots", []))):
                path = ("sums", name, at, "knots", knot)
                places.append((_CUTS, f"{title(each['input'])}, knots", f"knot {knot + 1}", path))
    for at, group in enumerate(fields.get("groups", [])):
        for alternative, when in enumerate(group.get("when", [])):
            add(("groups", at, "when", alternative), when, f", for {group['name']}")
    return sorted(places, key=lambda place: place[1])


def _of_curve(fields: Fields) -> Iterator[_Place]:
    curve = fields.get("curve", {})
    for at, time in enumerate(curve.get("times", [])):
        yield "Curve", "Baseline survival", f"year {time:.3g}", ("curve", "baseline", at)
    spread = curve.get("range", {})
    for key, quantity in (("baseline_se", "standard error"), ("baseline_margin", "margin")):
        if key in spread:
            yield "Curve", "Range of the baseline", quantity, ("curve", "range", key)
    for group in spread.get("sums", {}):
        for at, end in enumerate(("lowest", "highest")):
            yield "Curve", f"Range of the score in {group}", end, ("curve", "range", "sums", group, at)
