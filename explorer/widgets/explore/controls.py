"""A patient's form as ipywidgets, made from its description in `fields`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as w
import traitlets

from explorer.figures.html import template
from explorer.scoring.inputs import Input
from explorer.scoring.model import Patient
from explorer.widgets.core.binding import Binding, State, bind
from explorer.widgets.core.layout import box, choice, dispose, make, text
from explorer.widgets.explore.fields import ChoiceField, Field, Slider, describe_form, number_text
from explorer.widgets.explore.patient_state import PatientState


def bind_slider(
    slider: Slider,
    label: str,
    state: State,
    read: Callable[[], float],
    write: Callable[[float], object],
    follows: list[str],
) -> Binding:
    """A slider whose handle shows the step nearest to a value, and never rounds the value itself."""
    ends: dict[str, Any] = {"min": slider.low, "max": slider.high, "value": slider.position(read())}
    control = make(w.FloatSlider, description=label, step=slider.step, readout=False, **ends)
    return bind(
        control,
        state,
        read=lambda: slider.position(read()),
        write=lambda value: write(round(value, 9)),
        follows=follows,
    )


def typing_box(label: str) -> w.Text:
    """A box for a number, which reports on Enter or on leaving it."""
    return make(w.Text, description=f"{label}, typed", placeholder="?", continuous_update=False)


class FieldControls:
    """The controls of one input: `chosen` for a choice; `typed`, `unknown` and `slider` for a number."""

    def __init__(self, field: Field, state: PatientState) -> None:
        name, follows = field.name, ["patient", "last_numbers"]

        def value() -> Any:
            return state.patient[name]

        def enter(entered: Any) -> None:
            state.enter(name, entered)

        if isinstance(field, ChoiceField):
            options, style = (
                field.options,
                "pe-choice-field pe-treatment" if field.is_treatment else "pe-choice-field",
            )
            control = choice(field.title, [(label, at) for at, (label, _) in enumerate(options)])
            self.chosen = bind(
                control, state, read=value, write=enter, options=lambda: options, follows=follows
            )
            self.bindings = [self.chosen]
        else:
            style = "pe-number-field"
            self.typed = bind(
                typing_box(field.title),
                state,
                read=lambda: number_text(value()),
                write=enter,
                follows=follows,
            )
            self.unknown = bind(
                make(w.Checkbox, description="unknown", indent=False),
                state,
                read=lambda: value() is None,
                write=lambda is_ticked: state.set_unknown(name, is_ticked),
                follows=follows,
            )
            self.slider = bind_slider(
                field.slider, field.title, state, lambda: state.last_numbers[name], enter, follows
            )
            self.bindings = [self.typed, self.unknown, self.slider]
        title = text(
            template("patient/field_name", title=field.title, definition=field.definition), "pe-name"
        )
        own_class = "pe-input-" + re.sub(r"\W", "-", name)
        controls = [binding.control for binding in self.bindings]
        self.box = box([title, *controls], f"pe-field {style} {own_class}")


class PatientForm(w.Box):
    """Controls for one patient, generated from a model's inputs.

    Parameters
    ----------
    inputs : mapping of str to Input, or PatientState
        Such as `model.spec.inputs`; or a state that the form is to edit.
    patient : mapping, optional
        The values to start from. By default the inputs' own.

    Attributes
    ----------
    patient : dict
        A trait: set it, or observe it. Unknown values are None.
    fields : dict of str to FieldControls

    Examples
    --------
    >>> form = PatientForm(explorer.load_model("sin").spec.inputs)
    >>> form.patient
    {'size_cm': 10.0, 'vascular_invasion': False, 'necrosis': True}
    """

    patient = traitlets.Dict()

    def __init__(self, inputs: Mapping[str, Input] | PatientState, patient: Patient | None = None) -> None:
        super().__init__(_dom_classes=["pe-stack", "pe-form"])
        self.state = state = inputs if isinstance(inputs, PatientState) else PatientState(inputs, patient)
        self.fields: dict[str, FieldControls] = {}
        state.on_change(lambda _: self._make_fields(), ["inputs"])
        state.on_change(lambda _: self.set_trait("patient", state.patient), ["patient"])
        self._make_fields()
        self.patient = state.patient

    @traitlets.validate("patient")
    def _pass_on(self, proposal: Any) -> dict[str, Any]:
        if proposal["value"] is not self.state.patient:
            self.state.patient = proposal["value"]
        return self.state.patient

    def _make_fields(self) -> None:
        replaced = list(self.fields.values())
        for binding in (binding for field in replaced for binding in field.bindings):
            binding.unbind()
        self.fields = {
            field.name: FieldControls(field, self.state) for field in describe_form(self.state.inputs)
        }
        self.children = [field.box for field in self.fields.values()]
        dispose(field.box for field in replaced)
