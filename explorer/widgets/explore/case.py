"""The state of an explorer: which patients, models, horizon and view. Controls and views both follow it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import traitlets as t

from explorer.cohorts.examples.simulate import SIMULATED
from explorer.errors import InputError
from explorer.scoring.diseases import Disease, disease_ids, load_disease
from explorer.scoring.inputs import Input, defaults
from explorer.scoring.model import Model, Patient

VIEWS = {
    "result": "Result",
    "why": "Why",
    "what_if": "What if",
    "reclassification": "Reclassification",
    "nomogram": "Nomogram",
    "model": "The model",
    "share": "Share and print",
}


class Case(t.HasTraits):
    patient = t.Dict()
    pinned: Any = t.Dict(default_value=None, allow_none=True)
    """Patient A, while the controls edit patient B."""
    shown: Any = t.List(t.Unicode())
    focus = t.Unicode()
    horizon = t.Float()
    view = t.Unicode("result")
    across = t.Unicode()
    """The input whose whole range the what-if view shows."""
    rows = t.Unicode()
    columns = t.Unicode()
    by = t.Unicode("group")

    def __init__(self, models: Sequence[Model], start: Patient | None = None) -> None:
        super().__init__()
        self.models = {model.id: model for model in models}
        if not models or len(self.models) < len(models):
            raise InputError("Give one or more models, each with an id of its own.")
        self.disease = _disease(models)
        self.inputs = _inputs(models, self.disease)
        self.horizons = _horizons(models)
        crossed = len(models) > 1 and self.disease is not None and self.disease.example in SIMULATED
        self.views = [view for view in VIEWS if crossed or view != "reclassification"]
        self.defaults = defaults(self.inputs)
        self._start = self.defaults if start is None else {name: start.get(name) for name in self.inputs}
        self.reset()

    def reset(self) -> None:
        ids, disease = list(self.models), self.disease
        later = disease.on_request if disease and set(disease.models) <= set(ids) else []
        published = [[table.rows, table.columns] for table in disease.tables] if disease else []
        rows, columns = next((pair for pair in published if set(pair) <= set(ids)), [ids[:2][-1], ids[0]])
        used = (name for name in self.inputs if name in self.models[ids[0]].spec.inputs)
        self.update(
            patient=self._start,
            pinned=None,
            shown=[id for id in ids if id not in later],
            focus=ids[0],
            horizon=self.models[ids[0]].spec.horizon,
            across=next(used),
            rows=rows,
            columns=columns,
            by="group",
        )

    def update(self, **values: Any) -> None:
        """Set several traits at once, or none if one of them is wrong."""
        with self.hold_trait_notifications():
            offered = self._offered()
            for name, value in values.items():
                wrong = [one for one in np.atleast_1d(value).tolist() if one not in offered.get(name, [one])]
                if wrong:
                    raise InputError(f"{wrong[0]} is not one of {', '.join(map(str, offered[name]))}")
            for name, value in values.items():
                setattr(self, name, value)

    def _offered(self) -> dict[str, list[Any]]:
        offered: dict[str, list[Any]] = {
            name: list(self.models) for name in ("shown", "focus", "rows", "columns")
        }
        others = {"view": self.views, "across": list(self.inputs), "by": ["group", "risk"]}
        return offered | others | {"horizon": self.horizons}

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.trait_names()}


def _disease(models: Sequence[Model]) -> Disease | None:
    named = {model.spec.disease for model in models} - {""}
    if len(named) > 1:
        raise InputError(
            f"These models are for different diseases ({', '.join(sorted(named))}). Explore one at a time."
        )
    return next((load_disease(id) for id in named if id in disease_ids()), None)


def _inputs(models: Sequence[Model], disease: Disease | None) -> dict[str, Input]:
    """Every input that a model uses, in the disease's order."""
    inputs: dict[str, Input] = {}
    for model in models:
        for name, known in model.spec.inputs.items():
            first = inputs.setdefault(name, known)
            if (first.kind, set(first.choices)) != (known.kind, set(known.choices)):
                raise InputError(f"{model.name} defines {name} differently from the other models.")
    order = [name for name in disease.inputs if name in inputs] if disease else []
    return {name: inputs[name] for name in [*order, *inputs]}


def _horizons(models: Sequence[Model]) -> list[float]:
    end = max((model.spec.curve.end for model in models if model.spec.curve), default=0)
    step = 1 if end > 3 else 0.25
    steps = np.arange(step, min(end, 100) + 1e-9, step).tolist()
    return sorted({*map(float, steps), *(model.spec.horizon for model in models)})
