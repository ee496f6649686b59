"""The state of an explorer: which patients, models, horizon and view. Controls and views both follow it."""

import math
from collections.abc import Sequence
from typing import Any

import traitlets as t

from explorer.cohorts.examples.catalog import examples
from explorer.errors import InputError
from explorer.formats import years
from explorer.scoring.inputs import Value, defaults, typed_number
from explorer.scoring.model import Model, Patient
from explorer.widgets.core.binding import Changes
from explorer.widgets.explore.fields import Slider
from explorer.widgets.explore.line_up import alike, common_disease, line_up, page_inputs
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
SETTINGS = (
    "patient",
    "pinned",
    "shown",
    "focus",
    "horizon",
    "view",
    "across",
    "rows",
    "columns",
    "by",
    "ratio",
)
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
    ratio : float or None
        The hazard ratio of a treatment that the what-if view supposes.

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
    ratio = t.Float(None, allow_none=True)

    def __init__(
        self,
        models: Sequence[Model],
        patient: Patient | None = None,
        horizon: float | None = None,
        views: Sequence[str] | None = None,
    ) -> None:
        self._own_models, self._wanted_views = list(models), views
        self.disease = common_disease(models)
        self.last_view = ""
        """The view last looked at, other than Share."""
        own_inputs = page_inputs(models, self.disease)
        super().__init__(own_inputs, patient)
        self._start: dict[str, Any] = line_up(models, own_inputs, self.disease)
        self._start |= {"patient": self.patient, "pinned": None, "ratio": None}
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
        """The latest time that any of the models speaks of. It is 0 if none has a time axis."""
        specs = [model.spec for model in self.models.values()]
        return max(spec.curve.end if spec.curve else spec.horizon for spec in specs)

    @property
    def horizon_slider(self) -> Slider:
        limit = self.horizon_limit or 1
        step = next((step for step in (1, 0.25) if limit > 3 * step), limit / 10)
        return Slider(step, math.floor(limit / step + 1e-9) * step, step)

    def reset(self) -> None:
        """Go back to the models, patient and settings of the start. The view stays."""
        self.update(**self._start)

    def open_model(self, model: Model) -> None:
        """Put a model ahead of the page's own, in place of any that was opened before. The patients stay."""
        models = [model, *self._own_models]
        common_disease(models)
        inputs = page_inputs(models, self.disease)
        kept = [name for name in inputs if name in self.inputs and alike(inputs[name], self.inputs[name])]

        def carried_over(patient: Patient) -> Patient:
            return defaults(inputs) | {name: patient[name] for name in kept}

        self.update(
            **line_up(models, inputs, self.disease),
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

    def type_ratio(self, value: str) -> None:
        """Nothing typed takes the treatment away."""
        self.ratio = typed_number(value) if value.strip() else None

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
            "ratio": self.ratio,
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
        if self.horizon_limit == 0:
            if horizon:
                raise InputError("This outcome has no time axis, so it takes no horizon")
        elif not 0 < horizon <= self.horizon_limit:
            limit = years(self.horizon_limit)
            raise InputError(f"The horizon cannot be {horizon:g}: give a time above 0 and up to {limit}")
        return horizon

    @t.validate("ratio")
    def _check_ratio(self, proposal: Any) -> float | None:
        ratio: float | None = proposal["value"]
        if ratio is not None and not 0.01 <= ratio <= 10:
            raise InputError(f"The hazard ratio cannot be {ratio:g}: give a number from 0.01 to 10.")
        return ratio


def _require(value: str, offered: Sequence[str]) -> str:
    if value not in offered:
        raise InputError(f"{value} is not one of {', '.join(offered)}")
    return value
