"""The description of a patient's form, as plain data: which controls, ranges and labels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from explorer.scoring.inputs import Input, Value

_MOST_BUTTONS = 5
"""A whole number with no more possible values than this is chosen, not typed."""


@dataclass(frozen=True)
class Slider:
    """The usual range of a number. A typed value may lie beyond it, or between its steps."""

    low: float
    high: float
    step: float

    def position(self, value: float) -> float:
        """The step nearest to a value. A browser would move a handle there, and report that as a change."""
        last_step = math.floor((self.high - self.low) / self.step + 1e-9)
        steps = min(max(round((value - self.low) / self.step), 0), last_step)
        return round(self.low + steps * self.step, 9)


@dataclass(frozen=True)
class ChoiceField:
    """One of a few values."""

    name: str
    title: str
    definition: str
    options: list[tuple[str, Value]]
    """Labels and values. The last is unknown."""
    is_treatment: bool = False


@dataclass(frozen=True)
class NumberField:
    """A box to type in, a slider, and a tick for unknown."""

    name: str
    title: str
    definition: str
    slider: Slider


Field = ChoiceField | NumberField


def describe_form(inputs: Mapping[str, Input]) -> list[Field]:
    """A field for each input, in order."""
    return [describe_field(name, input_spec) for name, input_spec in inputs.items()]


def describe_field(name: str, input_spec: Input) -> Field:
    low, high = input_spec.limits
    has_few_values = input_spec.integer and high - low < _MOST_BUTTONS
    if input_spec.kind != "number" or has_few_values:
        values = [input_spec.decode(code) for code in range(math.ceil(low), math.floor(high) + 1)]
        options = [(input_spec.show(value), value) for value in [*values, None]]
        return ChoiceField(name, input_spec.title, input_spec.definition, options, input_spec.treatment)
    low, high = input_spec.span
    step = input_spec.step or (1 if input_spec.integer else 10.0 ** math.floor(math.log10((high - low) / 30)))
    return NumberField(name, input_spec.title, input_spec.definition, Slider(low, high, step))


def number_text(value: Value) -> str:
    """What a number's box shows. Text that could not be read stays as it was typed."""
    if value is None:
        return ""
    return value if isinstance(value, str) else f"{value:.10g}"
