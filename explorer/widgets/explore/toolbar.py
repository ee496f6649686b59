"""The description of the controls above an explorer's views, as plain data."""

from dataclasses import dataclass

from explorer.widgets.explore.case import Case


@dataclass(frozen=True)
class Selector:
    """A choice of value for one trait of the case."""

    trait: str
    label: str
    options: list[tuple[str, str]]
    """Labels and values."""
    views: tuple[str, ...]
    """The views in which it shows."""


HORIZON_VIEWS = ("result", "what_if", "nomogram", "share")
HORIZON_LABEL = "Horizon (years)"


def describe_selectors(case: Case) -> list[Selector]:
    """Those that offer a real choice, for the case's present models."""
    models = [(model.title, id) for id, model in case.models.items()]
    inputs = [(input_spec.label, name) for name, input_spec in case.inputs.items()]
    selectors = [
        Selector("focus", "Model", models, (*HORIZON_VIEWS, "model")),
        Selector("across", "Across the range of", inputs, ("what_if",)),
        Selector("rows", "Rows", models, ("reclassification",)),
        Selector("columns", "Columns", models, ("reclassification",)),
    ]
    if case.disease and case.disease.cuts:
        selectors.append(Selector("by", "By", [("group", "group"), ("risk", "risk")], ("reclassification",)))
    views = set(case.views)
    return [each for each in selectors if len(each.options) > 1 and not views.isdisjoint(each.views)]


def shows_horizon(case: Case) -> bool:
    return case.view in HORIZON_VIEWS and any(model.spec.curve for model in case.models.values())


def pin_label(case: Case) -> str:
    return "Pin as patient A" if case.pinned is None else "Unpin patient A"


def switchable_models(case: Case) -> list[tuple[str, str]]:
    """The titles and ids of the models that have a switch. Two need none."""
    return [(model.title, id) for id, model in case.models.items()] if len(case.models) > 2 else []
