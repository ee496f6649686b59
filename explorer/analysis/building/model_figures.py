"""Every number of a model that can be typed over, with its places among the model's fields."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from explorer.analysis.building.to_model_file import Fields
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Model
from explorer.scoring.terms import NUMBERS

Path = tuple[str | int, ...]

_WORDS = {"se": "standard error"}
CURVES = {"curve": "Curve", "competing": "Curve of the competing event"}
_CUTS = "Cut-points"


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
    return [figure for figure, _ in placed_figures(load_model(model).fields())]


def part_at(fields: Fields, path: Path) -> Any:
    found: Any = fields
    for step in path:
        found = found[step]
    return found


def status_holder(fields: Fields, path: Path) -> Fields:
    """The innermost part around a number that has a status."""
    parts = (part_at(fields, path[:length]) for length in range(len(path) - 1, 0, -1))
    return next(part for part in parts if isinstance(part, dict) and isinstance(part.get("status"), str))


def placed_figures(fields: Fields) -> list[tuple[Figure, list[Path]]]:
    """Each figure with its places. A cut-point that several terms or rules share is one figure."""
    found: dict[object, tuple[Figure, list[Path]]] = {}
    of_curves = (place for field in CURVES for place in _of_curve(fields, field))
    for section, row, quantity, path in (*_of_sums(fields), *_of_cuts(fields), *of_curves):
        steps, value = path[:-1] if path[-1] == "value" else path, part_at(fields, path)
        key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]
        figure = Figure(
            key, section, row, _WORDS.get(quantity, quantity), value, status_holder(fields, path)["status"]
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
    for field in CURVES:
        for at, stratum in enumerate(fields.get(field, {}).get("strata", [])):
            add((field, "strata", at, "when"), stratum.get("when", {}), "")
    for at, group in enumerate(fields.get("groups", [])):
        for alternative, when in enumerate(group.get("when", [])):
            add(("groups", at, "when", alternative), when, f", for {group['name']}")
    return sorted(places, key=lambda place: place[1])


def _of_curve(fields: Fields, field: str) -> Iterator[_Place]:
    curve, section = fields.get(field, {}), CURVES[field]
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
