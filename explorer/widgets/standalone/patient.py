"""One patient: a form alone, and a form beside what some models say."""

from collections.abc import Mapping, Sequence
from os import PathLike
from types import MappingProxyType
from typing import Any

import ipywidgets as w
import traitlets as t

from explorer.errors import InputError
from explorer.figures.html import CAVEAT, aside
from explorer.scoring.catalog import load_model
from explorer.scoring.model import Model, Patient
from explorer.widgets.core.binding import Changes
from explorer.widgets.core.layout import text
from explorer.widgets.explore import controls, explorer
from explorer.widgets.explore.case import Case
from explorer.widgets.frame import frame

ModelSource = str | PathLike[str] | Model


def loaded(models: ModelSource | Sequence[ModelSource]) -> list[Model]:
    """One model or several, as a list of Models."""
    if isinstance(models, str) or not isinstance(models, Sequence):
        return [load_model(models)]
    return [load_model(each) for each in models]


def checked_patient(case: Case, patient: Patient) -> dict[str, Any]:
    """A patient given in Python, where a misspelt name or an impossible value is an error and not a blank.

    A table's row may have any other columns.
    """
    if not hasattr(patient, "keys"):
        raise InputError(f"Give a patient as a dict of these inputs: {', '.join(case.inputs)}.")
    known = {*case.inputs, *(case.disease.inputs if case.disease else ())}
    strangers = [name for name in patient if name not in known] if isinstance(patient, Mapping) else []
    if strangers:
        raise InputError(f"There is no input called {strangers[0]!r}. Choose from: {', '.join(case.inputs)}.")
    return {
        name: input_spec.decode(input_spec.encode(patient.get(name), name))
        for name, input_spec in case.inputs.items()
    }


class _OnACase(w.Box):
    """A widget whose traits mirror a Case's, so that they can be linked like those of any other widget."""

    _MIRRORED: Mapping[str, str]
    """For each of the widget's traits, the case's."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self.case = case
        case.on_change(self._mirror, self._MIRRORED.values())
        self._mirror({})

    def _mirror(self, _: Changes) -> None:
        for own, theirs in self._MIRRORED.items():
            self.set_trait(own, getattr(self.case, theirs))

    def _pass_on(self, proposal: Any) -> Any:
        name, value = self._MIRRORED[proposal.trait.name], proposal.value
        if value is not getattr(self.case, name):
            is_patient = name == "patient" or (name == "pinned" and value is not None)
            self.case.update(**{name: checked_patient(self.case, value) if is_patient else value})
        return getattr(self.case, name)


class PatientForm(_OnACase):
    """Controls for one patient, made from the inputs of some models.

    Parameters
    ----------
    models : str, path, Model, or a list of them
        Of one disease.
    patient : dict, optional
        The values to start from. None or a missing key is unknown. By default the inputs' defaults.

    Attributes
    ----------
    value : dict
        Trait. The patient, ready for `Model.predict`; unknown values are None. Something typed that is no
        possible number stays as text, which `predict` refuses with the reason.

    Examples
    --------
    >>> import explorer
    >>> from explorer.widgets import PatientForm, live
    >>> sam = explorer.load_model("sam")
    >>> form = PatientForm(sam)
    >>> calculator = live(lambda patient: sam.predict(patient, horizon=5), form)
    >>> form.value = form.value | {"size_cm": 4}
    """

    _MIRRORED = MappingProxyType({"value": "patient"})
    value = t.Any()

    def __init__(self, models: ModelSource | Sequence[ModelSource], patient: Patient | None = None) -> None:
        super().__init__(Case(loaded(models)))
        if patient is not None:
            self.value = patient
        frame(self, [controls.PatientForm(self.case)], "pe-stack pe-sidebar")
        self.add_class("pe-form-frame")

    @t.validate("value")
    def _set(self, proposal: Any) -> Any:
        return self._pass_on(proposal)


class Explorer(_OnACase):
    """A form for one patient, beside what some models say: a disease's page, for any models.

    Parameters
    ----------
    models : str, path, Model, or a list of them
        Of one disease. The first leads.
    patient : dict, optional
        The patient to start from and reset to. None or a missing key is unknown. By default the inputs'
        defaults.
    horizon : float, optional
        In years. By default the first model's.
    view : str, optional
        The view to open on.
    views : list of str, optional
        The views to offer, from "result", "why", "what_if", "reclassification", "nomogram", "model" and
        "share". By default all that apply.

    Attributes
    ----------
    patient : dict
        Trait. Assign a whole patient: `explorer.patient = explorer.patient | {"size_cm": 4}`.
    pinned : dict or None
        Trait. Patient A of the what-if view.
    horizon : float
        Trait.
    view : str
        Trait.
    lead : str
        Trait. The id of the model whose answer leads.
    shown : list of str
        Trait. The ids of the models that are switched on.

    Examples
    --------
    >>> from explorer.widgets import Explorer
    >>> sarcoma = Explorer(["sam", "sin"], horizon=5, views=["result", "why"])
    >>> sarcoma.observe(lambda change: print(change.new["size_cm"]), "patient")
    >>> sarcoma.patient = sarcoma.patient | {"size_cm": 4}
    4.0
    """

    _MIRRORED = {"lead": "focus"} | {name: name for name in ("patient", "pinned", "horizon", "view", "shown")}
    patient = t.Any()
    pinned = t.Any()
    horizon = t.Float()
    view = t.Unicode()
    lead = t.Unicode()
    shown = t.Any()

    def __init__(
        self,
        models: ModelSource | Sequence[ModelSource],
        patient: Patient | None = None,
        horizon: float | None = None,
        view: str | None = None,
        views: Sequence[str] | None = None,
    ) -> None:
        models = loaded(models)
        if patient is not None:
            patient = checked_patient(Case(models), patient)
        content = explorer.Explorer(models, patient=patient, views=views, horizon=horizon)
        super().__init__(content.case)
        self.panel = content.panel
        if view is not None:
            self.view = view
        frame(self, [content, text(aside(CAVEAT))])

    @t.validate(*_MIRRORED)
    def _set(self, proposal: Any) -> Any:
        return self._pass_on(proposal)
