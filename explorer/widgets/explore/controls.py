"""Controls for a patient, generated from the inputs of a model file."""

import math
import re
from collections.abc import Mapping
from typing import Any

import ipywidgets as w
import traitlets

from explorer.errors import InputError
from explorer.figures.html import render
from explorer.scoring.inputs import Input, Value, defaults
from explorer.widgets.core.layout import choice, make, text

_NAME = """{% if known.definition %}<details><summary>{{ known.title }}</summary>
<div>{{ known.definition }}</div></details>{% else %}{{ known.title }}{% endif %}"""


def typed_number(typed: str) -> Value:
    """A decimal comma is read as a point, except in "1,200", which could be either and stays text."""
    typed = typed.strip().replace("−", "-")
    try:
        return float(re.sub(r"^(-?0|-?\d+(?!,\d{3}$)),(?=\d+$)", r"\1.", typed))
    except ValueError:
        return typed or None


class Field(w.Box):
    """One input. `value` is None when unknown, and the text itself when what was typed is not a number."""

    value = traitlets.Any()

    def __init__(self, name: str, known: Input, controls: list[w.Widget], style: str) -> None:
        classes = ["pe-field", style, "pe-input-" + re.sub(r"\W", "-", name)]
        super().__init__([text(render(_NAME, known=known), "pe-name"), *controls], _dom_classes=classes)


class ChoiceField(Field):
    def __init__(self, name: str, known: Input) -> None:
        low, high = known.limits
        self._values = [*(known.decode(code) for code in range(int(low), int(high) + 1)), None]
        self.control = choice(known.title, [(known.show(value), at) for at, value in enumerate(self._values)])
        self.control.index = len(self._values) - 1
        super().__init__(name, known, [self.control], "pe-choice-field")
        self.control.observe(lambda change: self.set_trait("value", self._values[change.new]), "index")
        self.observe(lambda _: self.control.set_trait("index", self._values.index(self.value)), "value")


class NumberField(Field):
    """A slider over the usual range, and a box that takes any possible value."""

    def __init__(self, name: str, known: Input) -> None:
        self._known, self._quiet = known, False
        low, high = known.span
        step = known.step or (1 if known.integer else 10.0 ** math.floor(math.log10((high - low) / 30)))
        self.slider = make(
            w.FloatSlider, description=known.title, min=low, max=high, step=step, readout=False
        )
        self.typed = make(
            w.Text, description=f"{known.title}, typed", placeholder="?", continuous_update=False
        )
        self.unknown = make(w.Checkbox, description="unknown", value=True, indent=False)
        super().__init__(name, known, [self.typed, self.unknown, self.slider], "pe-number-field")
        self.slider.observe(self._slide, "value")
        self.typed.observe(lambda _: self._take(typed_number(self.typed.value)), "value")
        self.unknown.observe(lambda change: self._take(None if change.new else self._dragged()), "value")
        self.observe(lambda _: None if self._quiet else self._display(), "value")

    def _slide(self, change: Any) -> None:
        """The browser sends back a value that it is given, off by a rounding error. That is not a move."""
        if not math.isclose(change.new, change.old, abs_tol=1e-9):
            self._take(self._dragged())

    def _dragged(self) -> Value:
        return self._known.decode(round(self.slider.value, 9))

    def _take(self, value: Value) -> None:
        """Tell the page first and the other controls after, so that the answer is the first message out."""
        if not self._quiet:
            self._quiet = True
            try:
                self.value = value
            finally:
                self._display()

    def _display(self) -> None:
        self._quiet, value, slider = True, self.value, self.slider
        try:
            self.typed.value = f"{value:.10g}" if isinstance(value, int | float) else value or ""
            self.unknown.value = value is None
            # A handle that is being dragged is left alone: by now the browser has moved it further.
            if isinstance(value, int | float) and math.isfinite(value) and value != self._dragged():
                # The browser would snap the handle to a step, and send that back in place of a typed value.
                slider.value = round(slider.min + round((value - slider.min) / slider.step) * slider.step, 9)
        finally:
            self._quiet = False


class PatientForm(w.Box):
    """`patient` maps each input's name to its value. Set it, or observe it."""

    patient = traitlets.Dict()

    def __init__(self, inputs: Mapping[str, Input], patient: Mapping[str, Any] | None = None) -> None:
        self.inputs = dict(inputs)
        self.fields = {name: _field(name, known) for name, known in inputs.items()}
        super().__init__(list(self.fields.values()), _dom_classes=["pe-stack", "pe-form"])
        self.observe(self._display, "patient")
        self.patient = defaults(inputs) if patient is None else dict(patient)
        for name, field in self.fields.items():
            field.observe(lambda change, name=name: self._take(name, change.new), "value")

    @traitlets.validate("patient")
    def _tidy(self, proposal: Any) -> dict[str, Any]:
        tidy = {}
        for name, known in self.inputs.items():
            tidy[name] = value = proposal["value"].get(name)
            try:
                tidy[name] = known.decode(known.encode(value, name))
            except InputError:
                # A typed number stays as it is, for the views to say what is wrong with it.
                if isinstance(self.fields[name], ChoiceField):
                    raise
        return tidy

    def _take(self, name: str, value: Value) -> None:
        self.patient = self.patient | {name: value}

    def _display(self, _: Any) -> None:
        for name, value in self.patient.items():
            self.fields[name].value = value


def _field(name: str, known: Input) -> Field:
    low, high = known.limits
    few = known.kind != "number" or (known.integer and high - low < 5 and float(low).is_integer())
    return ChoiceField(name, known) if few else NumberField(name, known)
