"""A patient as they are being entered."""

from collections.abc import Mapping
from typing import Any

import traitlets as t

from explorer.errors import InputError
from explorer.scoring.inputs import Input, Value, defaults
from explorer.scoring.model import Patient
from explorer.widgets.core.binding import Changes, State
from explorer.widgets.explore.fields import NumberField, describe_field, number_text


class PatientState(State):
    """The values of a form, whatever its controls are made of.

    Attributes
    ----------
    inputs : dict of str to Input
    patient : dict
        Each input's value, None where unknown. What was typed for a number and cannot be one stays as
        text, so that it can be corrected; `check` then raises.
    last_numbers : dict
        Each number's latest possible value. Its slider rests there, and it returns when "unknown" is
        taken back.
    """

    inputs: Any = t.Dict()
    patient: Any = t.Dict()
    last_numbers: Any = t.Dict()

    def __init__(self, inputs: Mapping[str, Input], patient: Patient | None = None) -> None:
        super().__init__()
        self.update(inputs=dict(inputs), patient=defaults(inputs) if patient is None else dict(patient))

    def enter(self, name: str, value: Any) -> None:
        """Give one input a chosen, dragged or typed value."""
        self.patient = self.patient | {name: value}

    def set_unknown(self, name: str, is_unknown: bool) -> None:
        """Tick or untick a number's "unknown"."""
        if is_unknown:
            self.enter(name, None)
        elif self.patient[name] is None:
            self.enter(name, self.last_numbers[name])

    def check(self) -> None:
        """Raise InputError, naming the input, if a value is impossible."""
        for name, value in self.patient.items():
            if self._is_unread(name, value):
                self._read(name, value)

    def possible_values(self) -> dict[str, Value]:
        """The patient, with anything impossible left unknown."""
        return {name: None if self._is_unread(name, value) else value for name, value in self.patient.items()}

    def _is_unread(self, name: str, value: Value) -> bool:
        return self.inputs[name].kind == "number" and isinstance(value, str)

    def _read(self, name: str, value: Any) -> Value:
        input_spec = self.inputs[name]
        return input_spec.decode(input_spec.encode(value, input_spec.label))

    def _checked(self, patient: Patient) -> dict[str, Value]:
        return {name: self._read(name, patient.get(name)) for name in self.inputs}

    @t.validate("patient")
    def _tidy(self, proposal: Any) -> dict[str, Value]:
        tidy = {}
        for name, input_spec in self.inputs.items():
            value = proposal["value"].get(name)
            try:
                tidy[name] = self._read(name, value)
            except InputError:
                if not isinstance(describe_field(name, input_spec), NumberField):
                    raise
                tidy[name] = number_text(value) if isinstance(value, float) else str(value).strip()
        return tidy

    def reconcile(self, changes: Changes) -> None:
        if "patient" not in changes and "inputs" not in changes:
            return
        earlier = {} if "inputs" in changes else self.last_numbers
        numbers = {}
        for name, value in self.possible_values().items():
            input_spec = self.inputs[name]
            if input_spec.kind == "number":
                numbers[name] = earlier.get(name, input_spec.typical) if value is None else value
        self.last_numbers = numbers
