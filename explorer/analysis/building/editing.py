"""Changing the numbers of a copy of any model. Each changed figure takes the status "user"."""

import math
from collections.abc import Mapping
from numbers import Real

from explorer.analysis.building.model_figures import CURVES, Path, part_at, placed_figures, status_holder
from explorer.analysis.building.to_model_file import Fields, naming
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_from_fields
from explorer.scoring.conditions import Bounds, describe
from explorer.scoring.model import Model
from explorer.scoring.provenance import Change
from explorer.scoring.terms import NUMBERS
from explorer.stats.estimates import Z

_EDITED = "An edited copy of {}. Figures marked as the user's are not the authors', whatever the text says."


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
    figures = {figure.key: (figure, paths) for figure, paths in placed_figures(fields)}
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
            part_at(fields, path[:-1])[path[-1]] = float(value)
            status_holder(fields, path).update(status="user", note=f"Edited by the user, from {model.name}.")
            changed.append(path)
    _relabel(fields, changed, model)
    _drop_stale_limits(fields, changed, model)
    notes = [_drop_stale_range(fields, changed, field) for field in (*CURVES, "probability")]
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
        each, subjects = part_at(fields, path), model.spec.subjects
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
            and part_at(fields, path[:3]).pop("limits", None)
        ):
            error = model.spec.sums[str(path[1])][int(path[2])].standard_error
            part_at(fields, path[:3]).setdefault("se", {"value": error, "status": "derived"})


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
        or (on_groups and path[0] not in CURVES)
        for path in changed
    )
    if kind == "confidence" and (moved or any(path[0] == field for path in changed)):
        # The range of a real-world risk needs both causes' own.
        for name in CURVES:
            fields.get(name, {}).pop("range", None)
        curve.pop("covariance", None)
        return "The confidence interval belonged to the original fit, and is dropped. Recalibrate to get one."
    if kind == "extremes" and moved and not any(path[:3] == (field, "range", "sums") for path in changed):
        curve["range"].pop("sums", None)
        return (
            "The range now covers the baseline only: each group's extremes belonged to the original numbers."
        )
    return ""
