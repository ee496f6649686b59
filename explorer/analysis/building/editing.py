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
from explorer.scoring.provenance import Change
from explorer.scoring.terms import NUMBERS
from explorer.stats.estimates import Z

Path = tuple[str | int, ...]

_WORDS = {"se": "standard error"}
_CURVES = {"curve": "Curve", "competing": "Curve of the competing event"}
_CUTS = "Cut-points"
_EDITED = "An edited copy of {}. Figures marked as the user's are not the authors', whatever the text says."


class Figure(NamedTuple):
    """One number of a model that can be typed over."""

    key: str
    """As in the model file, counting from 1: `sums.score[2].ratio`."""
    section: str
    row: str
    quantity: str
    value: float
    status: str


def model_figures(model: Model | str) -> list[Figure]:
    """List every number of a model that decides a score, a group, a curve or a stated range.

    Parameters
    ----------
    model : Model or str

    Returns
    -------
    list of Figure
        Each has a `key` for `edit_model`, its `section`, `row` and `quantity` in words, `value` and `status`.
    """
    return [figure for figure, _ in _figures(load_model(model).fields())]


def edit_model(model: Model | str, changes: Mapping[str, float], name: str | None = None) -> Model:
    """Copy a model with some new numbers, which take the status "user".

    Parameters
    ----------
    model : Model or str
    changes : dict
        The new values, by the keys of `model_figures`.
    name : str, optional

    Returns
    -------
    Model
        Marked as edited, if any number differs.

    Examples
    --------
    >>> edit_model("sam", {"sums.score[1].ratio": 1.12}).changes[0].kind
    'edited'
    """
    model = load_model(model)
    fields = model.fields()
    figures = {figure.key: (figure, paths) for figure, paths in _figures(fields)}
    changed: list[Path] = []
    for key, value in changes.items():
        if key not in figures:
            raise InputError(
                f"{model.name} has no figure {key}. Choose from: {', '.join(list(figures)[:60])}."
            )
        figure, paths = figures[key]
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f"{figure.row}: the {figure.quantity} must be a number, not {value!r}.")
        for path in paths if value != figure.value else ():
            _at(fields, path[:-1])[path[-1]] = float(value)
            _owner(fields, path).update(status="user", note=f"Edited by the user, from {model.name}.")
            changed.append(path)
    _relabel(fields, changed, model)
    _drop_stale_limits(fields, changed, model)
    notes = [_drop_stale_range(fields, changed, field) for field in (*_CURVES, "probability")]
    fields["notes"] = list(dict.fromkeys(filter(None, [*notes, *model.spec.notes])))
    fields |= naming(name or f"{model.name}, edited")
    if changed:
        fields["changes"] = [*model.changes, Change(kind="edited", text=_EDITED.format(model.name))]
    if fields["id"] == model.id:
        fields["id"] = f"{model.id[:70]}-edited"
    edited = model_from_fields(fields, "The edited model")
    return edited.with_origin(model.origin) if model.origin and not changed else edited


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
        factors = [factor for factor in (each, *each.get("times", [])) if factor.get("input") in subjects]
        words = [_factor_words(factor, subjects[factor["input"]].label) for factor in factors]
        label = " × ".join([*words, describe(when, subjects)] if when else words)
        each["label"] = label[:1].upper() + label[1:]


def _factor_words(factor: Fields, label: str) -> str:
    words = [f"log({label})" if factor.get("form") == "log" else label]
    if "knots" in factor:
        words.append(f"bend {factor.get('basis', 1)}")
    if "cap" in factor:
        words.append(f"capped at {factor['cap']:g}")
    return ", ".join(words)


def _drop_stale_limits(fields: Fields, changed: list[Path], model: Model) -> None:
    """A weight's confidence limits were for the old weight. Their width stays, as its standard error."""
    for path in changed:
        if (
            path[0] == "sums"
            and path[3] in ("coefficient", "ratio")
            and _at(fields, path[:3]).pop("limits", None)
        ):
            error = model.spec.sums[str(path[1])][int(path[2])].standard_error
            _at(fields, path[:3]).setdefault("se", {"value": error, "status": "derived"})


def _drop_stale_range(fields: Fields, changed: list[Path], field: str) -> str:
    """Drop a curve's range if it was worked out for the old numbers, and return the note that says so."""
    curve = fields.get(field, {})
    kind = "confidence" if "covariance" in curve else curve.get("range", {}).get("kind")
    own = curve.get("sum", "score")
    feeding = {own}
    for name, terms in reversed(fields.get("sums", {}).items()):
        if name in feeding:
            feeding |= {each.get("input") for each in terms}
    on_groups = any("group" in each.get("when", {}) for each in fields.get("sums", {}).get(own, []))
    moved = any(
        (path[0] == "sums" and path[1] in feeding and path[3] != "se")
        or (on_groups and path[0] not in _CURVES)
        for path in changed
    )
    if kind == "confidence" and (moved or any(path[0] == field for path in changed)):
        # The range of a real-world risk needs both causes' own.
        for name in _CURVES:
            fields.get(name, {}).pop("range", None)
        curve.pop("covariance", None)
        return "The confidence interval belonged to the original fit, and is dropped. Recalibrate to get one."
    if kind == "extremes" and moved and not any(path[:3] == (field, "range", "sums") for path in changed):
        curve["range"].pop("sums", None)
        return (
            "The range now covers the baseline only: each group's extremes belonged to the original numbers."
        )
    return ""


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
    of_curves = (place for field in _CURVES for place in _of_curve(fields, field))
    for section, row, quantity, path in (*_of_sums(fields), *_of_cuts(fields), *of_curves):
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
                quantity = side.replace("_", " ") + ("" if name in fields["inputs"] else purpose)
                places.append((_CUTS, title(name), quantity, (*path, name, side)))

    def add_factor(path: Path, factor: Fields) -> None:
        if "cap" in factor:
            places.append((_CUTS, f"{title(factor['input'])}, cap", "cap", (*path, "cap")))
        for knot in range(len(factor.get("knots", []))):
            places.append(
                (_CUTS, f"{title(factor['input'])}, knots", f"knot {knot + 1}", (*path, "knots", knot))
            )

    for name, terms in fields.get("sums", {}).items():
        for at, each in enumerate(terms):
            add(("sums", name, at, "when"), each.get("when", {}), "")
            add_factor(("sums", name, at), each)
            for place, factor in enumerate(each.get("times", [])):
                add_factor(("sums", name, at, "times", place), factor)
    for field in _CURVES:
        for at, stratum in enumerate(fields.get(field, {}).get("strata", [])):
            add((field, "strata", at, "when"), stratum.get("when", {}), "")
    for at, group in enumerate(fields.get("groups", [])):
        for alternative, when in enumerate(group.get("when", [])):
            add(("groups", at, "when", alternative), when, f", for {group['name']}")
    return sorted(places, key=lambda place: place[1])


def _of_curve(fields: Fields, field: str) -> Iterator[_Place]:
    curve, section = fields.get(field, {}), _CURVES[field]
    baselines: dict[Path, str] = {("baseline",): "Baseline survival"} if "baseline" in curve else {}
    for at, stratum in enumerate(curve.get("strata", [])):
        baselines["strata", at, "baseline"] = f"Baseline survival: {stratum['label']}"
    for group in curve.get("by_group", {}):
        baselines["by_group", group] = f"Survival: {group}"
    for path, row in baselines.items():
        for at, time in enumerate(curve["times"]):
            yield section, row, f"year {time:.3g}", (field, *path, at)
    if "centre" in curve:
        yield section, "The score that the baseline describes", "centre", (field, "centre")
    spread = curve.get("range", {})
    for key, quantity in (("baseline_se", "standard error"), ("baseline_margin", "margin")):
        if key in spread:
            yield section, "Range of the baseline", quantity, (field, "range", key)
    for group in spread.get("sums", {}):
        for at, end in enumerate(("lowest", "highest")):
            yield section, f"Range of the score in {group}", end, (field, "range", "sums", group, at)
