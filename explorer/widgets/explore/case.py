"""The state of an explorer: which patients, models, horizon and view. Controls and views both follow it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import traitlets as t

from explorer.cohorts.examples.catalog import examples
from explorer.errors import InputError
from explorer.formats import years
from explorer.scoring.diseases import Disease, disease_ids, load_disease
from explorer.scoring.inputs import Input, Value, defaults, typed_number
from explorer.scoring.model import Model, Patient
from explorer.widgets.core.binding import Changes
from explorer.widgets.explore.fields import Slider
from explorer.widgets.explore.patient_state import PatientState

VIEWS = {
    "result": "Result",
    "why": "Why",
    "what_if": "What if",
    "reclassification": "Reclassification",
    "nomogram": "Nomogram",
    "model": "The model",
    "share": "Share and print",
}
SETTINGS = ("patient", "pinned", "shown", "focus", "horizon", "view", "across", "rows", "columns", "by")
"""The traits that a link holds."""


class Case(PatientState):
    """One patient under some models, and how they are being looked at.

    Set a trait, or several with `update`. A value that the page does not offer raises InputError, and
    nothing changes.

    Parameters
    ----------
    models : sequence of Model
        Of one disease. The first leads.
    patient : mapping, optional
        The patient to start from, and to reset to. An input that it leaves out is unknown. By default
        the inputs' own defaults.
    horizon : float, optional
        In years. By default the first model's.
    views : sequence of str, optional
        The keys of `VIEWS` to offer, in order. By default all that apply.

    Attributes
    ----------
    models : dict of str to Model
        By id, with any opened model first.
    pinned : dict or None
        Patient A, while the controls edit patient B.
    shown : list of str
        The models that are switched on. The one in `focus`, whose answer leads, is shown in any event.
    across : str
        The input whose whole range the what-if view shows.
    rows, columns, by : str
        The reclassification table's models, and "group" or "risk".

    Examples
    --------
    >>> case = Case([explorer.load_model("sam")])
    >>> case.enter("size_cm", "8,5 cm")
    >>> case.patient["size_cm"]
    8.5
    """

    models: Any = t.Dict()
    pinned: Any = t.Dict(default_value=None, allow_none=True)
    shown: Any = t.List(t.Unicode())
    focus = t.Unicode()
    horizon = t.Float()
    view = t.Unicode()
    across = t.Unicode()
    rows = t.Unicode()
    columns = t.Unicode()
    by = t.Unicode("group")

    def __init__(
        self,
        models: Sequence[Model],
        patient: Patient | None = None,
        horizon: float | None = None,
        views: Sequence[str] | None = None,
    ) -> None:
        self._own_models, self._wanted_views = list(models), views
        self.disease = _disease(models)
        self.last_view = ""
        """The view last looked at, other than Share."""
        own_inputs = _inputs(models, self.disease)
        super().__init__(own_inputs, patient)
        self._start: dict[str, Any] = _line_up(models, own_inputs, self.disease)
        self._start |= {"patient": self.patient, "pinned": None}
        if horizon is not None:
            self._start["horizon"] = horizon
        self.update(**self._start)
        self.view = self.views[0]

    @property
    def views(self) -> list[str]:
        """The views on offer."""
        if self._wanted_views:
            return list(self._wanted_views)
        example = examples().get(self.disease.example or "") if self.disease else None
        can_cross = len(self._own_models) > 1 and example is not None and example.simulated
        return [view for view in VIEWS if can_cross or view != "reclassification"]

    @property
    def disease_id(self) -> str:
        return self.disease.id if self.disease else ""

    @property
    def defaults(self) -> dict[str, Value]:
        return defaults(self.inputs)

    @property
    def has_opened_model(self) -> bool:
        return len(self.models) > len(self._own_models)

    @property
    def visible_models(self) -> list[Model]:
        return [model for id, model in self.models.items() if id in self.shown or id == self.focus]

    @property
    def horizon_limit(self) -> float:
        """The latest time that any of the models speaks of."""
        specs = [model.spec for model in self.models.values()]
        return max(spec.curve.end if spec.curve else spec.horizon for spec in specs)

    @property
    def horizon_slider(self) -> Slider:
        limit = self.horizon_limit
        step = next((step for step in (1, 0.25) if limit > 3 * step), limit / 10)
        return Slider(step, math.floor(limit / step + 1e-9) * step, step)

    def reset(self) -> None:
        """Go back to the models, patient and settings of the start. The view stays."""
        self.update(**self._start)

    def open_model(self, model: Model) -> None:
        """Put a model ahead of the page's own, in place of any that was opened before. The patients stay."""
        models = [model, *self._own_models]
        _disease(models)
        inputs = _inputs(models, self.disease)
        kept = [name for name in inputs if name in self.inputs and _alike(inputs[name], self.inputs[name])]

        def carried_over(patient: Patient) -> Patient:
            return defaults(inputs) | {name: patient[name] for name in kept}

        self.update(
            **_line_up(models, inputs, self.disease),
            patient=carried_over(self.patient),
            pinned=None if self.pinned is None else carried_over(self.pinned),
            view=self.views[0],
        )

    def use_preset(self, name: str) -> None:
        """Enter one of the disease's example patients, and show the models that it is about."""
        presets = {preset.name: preset for preset in self.disease.presets} if self.disease else {}
        _require(name, list(presets))
        wanted = {*self.shown, *presets[name].show}
        self.update(
            patient=self.defaults | presets[name].values, shown=[id for id in self.models if id in wanted]
        )

    def toggle_pin(self) -> None:
        """Pin the patient as A, or let A go."""
        self.pinned = self.patient if self.pinned is None else None

    def switch_model(self, model_id: str, is_on: bool) -> None:
        """Show or hide a model. Hiding the one in focus passes that on; the last one stays."""
        visible = {model.id for model in self.visible_models}
        wanted = visible | {model_id} if is_on else visible - {model_id}
        if shown := [id for id in self.models if id in wanted]:
            self.update(shown=shown, focus=self.focus if self.focus in shown else shown[0])

    def type_horizon(self, text: str) -> None:
        self.horizon = typed_number(text, "years")

    def settings(self) -> dict[str, Any]:
        """The value of each of `SETTINGS`."""
        return {name: getattr(self, name) for name in SETTINGS}

    def lasting_settings(self) -> dict[str, Any]:
        """The settings that would outlive a reload: without an opened model or an impossible value."""
        settings = self.settings() | {"patient": self.possible_values()}
        if not self.has_opened_model:
            return settings
        own_inputs, own_ids = self._start["inputs"], self._start["models"]

        def own_part(patient: Patient | None) -> Patient | None:
            return None if patient is None else {name: patient[name] for name in own_inputs}

        return {
            "patient": own_part(settings["patient"]),
            "pinned": own_part(self.pinned),
            "shown": [id for id in self.shown if id in own_ids],
            "view": self.view,
        }

    def reconcile(self, changes: Changes) -> None:
        super().reconcile(changes)
        if self.view != "share" or not self.last_view:
            self.last_view = self.view

    @t.validate("pinned")
    def _check_pinned(self, proposal: Any) -> dict[str, Value] | None:
        return None if proposal["value"] is None else self._checked(proposal["value"])

    @t.validate("shown")
    def _check_shown(self, proposal: Any) -> list[str]:
        return [_require(id, list(self.models)) for id in proposal["value"]]

    @t.validate("focus", "rows", "columns")
    def _check_model(self, proposal: Any) -> str:
        return _require(proposal["value"], list(self.models))

    @t.validate("view")
    def _check_view(self, proposal: Any) -> str:
        return _require(proposal["value"], [view for view in self.views if view in VIEWS])

    @t.validate("across")
    def _check_across(self, proposal: Any) -> str:
        return _require(proposal["value"], list(self.inputs))

    @t.validate("by")
    def _check_by(self, proposal: Any) -> str:
        return _require(proposal["value"], ["group", "risk"])

    @t.validate("horizon")
    def _check_horizon(self, proposal: Any) -> float:
        horizon: float = proposal["value"]
        if not 0 < horizon <= self.horizon_limit:
            limit = years(self.horizon_limit)
            raise InputError(f"The horizon cannot be {horizon:g}: give a time above 0 and up to {limit}")
        return horizon


def _require(value: str, offered: Sequence[str]) -> str:
    if value not in offered:
        raise InputError(f"{value} is not one of {', '.join(offered)}")
    return value


def _line_up(models: Sequence[Model], inputs: Mapping[str, Input], disease: Disease | None) -> dict[str, Any]:
    """The traits that follow from the models, in an order in which they can be set."""
    ids, lead = [model.id for model in models], models[0]
    on_request = disease.on_request if disease and set(disease.models) <= set(ids) else []
    published = [(table.rows, table.columns) for table in disease.tables] if disease else []
    rival = ids[1] if len(ids) > 1 else lead.id
    rows, columns = next((pair for pair in published if set(pair) <= set(ids)), (rival, lead.id))
    return {
        "models": dict(zip(ids, models, strict=True)),
        "inputs": dict(inputs),
        "shown": [id for id in ids if id not in on_request],
        "focus": lead.id,
        "horizon": lead.spec.horizon,
        "across": next(name for name in inputs if name in lead.spec.inputs),
        "rows": rows,
        "columns": columns,
        "by": "group",
    }


def _disease(models: Sequence[Model]) -> Disease | None:
    """The catalog's disease that the models are for, having checked that they can share a page."""
    if not models or len({model.id for model in models}) < len(models):
        raise InputError("Give one or more models, each with an id of its own.")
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
        for name, input_spec in model.spec.inputs.items():
            first = inputs.setdefault(name, input_spec)
            if not _alike(first, input_spec):
                raise InputError(f"{model.title} defines {first.label} differently from the other models.")
    order = [name for name in disease.inputs if name in inputs] if disease else []
    return {name: inputs[name] for name in [*order, *inputs]}


def _alike(first: Input, second: Input) -> bool:
    """Whether a value of one means the same as a value of the other."""
    units = {first.unit.casefold(), second.unit.casefold()} - {""}
    return first.kind == second.kind and set(first.choices) == set(second.choices) and len(units) <= 1
