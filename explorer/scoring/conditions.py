"""Conditions, such as `{ size_cm = { above = 8 }, nodes = ["n1a", "n1b"], bilobar = true }`."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Discriminator, StrictBool, Tag, model_validator

from explorer.scoring.inputs import Floats, Input
from explorer.scoring.provenance import Part

_COMPARISONS = {
    "above": (np.greater, ">"),
    "at_least": (np.greater_equal, "≥"),
    "below": (np.less, "<"),
    "at_most": (np.less_equal, "≤"),
}


class Bounds(Part):
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.cuts:
            raise ValueError("give above, at_least, below or at_most")
        return self

    @property
    def cuts(self) -> dict[str, float]:
        return {side: cut for side in _COMPARISONS if (cut := getattr(self, side)) is not None}


def _kind(test: Any) -> str:
    return "yes/no" if isinstance(test, bool) else "levels" if isinstance(test, list) else "bounds"


Test = Annotated[
    Annotated[StrictBool, Tag("yes/no")]
    | Annotated[list[str], Tag("levels")]
    | Annotated[Bounds, Tag("bounds")],
    Discriminator(_kind),
]
Condition = dict[str, Test]


def holds(condition: Condition, codes: Mapping[str, Floats], inputs: Mapping[str, Input]) -> NDArray[Any]:
    """Where the condition holds, for known values."""
    passed = []
    for name, test in condition.items():
        if isinstance(test, Bounds):
            passed += [_COMPARISONS[side][0](codes[name], cut) for side, cut in test.cuts.items()]
        elif isinstance(test, bool):
            passed.append(codes[name] == test)
        else:
            # The code after the last level is that of an input's own unknown, which passes no test.
            accepted = np.array([*(choice in test for choice in inputs[name].choices), False])
            passed.append(accepted[np.asarray(codes[name]).astype(np.intp)])
    return reduce(np.logical_and, passed) if passed else np.array(True)


def degree(condition: Condition, codes: Mapping[str, Floats], inputs: Mapping[str, Input]) -> NDArray[Any]:
    """How much a term counts: `holds`, but for a yes/no input whose unknown counts as a share of yes."""
    parts = []
    for name, test in condition.items():
        own = inputs[name].unknown if name in inputs else None
        if own and own.share is not None:
            no, yes, unknown = (0, 1, own.share) if test else (1, 0, 1 - own.share)
            parts.append(np.array([no, yes, unknown])[np.asarray(codes[name]).astype(np.intp)])
        else:
            parts.append(holds({name: test}, codes, inputs))
    return reduce(np.multiply, parts)


def exclude_each_other(first: Condition, second: Condition) -> bool:
    """Whether they ask for different levels of some input, so that nobody meets both."""
    for name in first.keys() & second.keys():
        one, other = first[name], second[name]
        if isinstance(one, bool) and one != other:
            return True
        if isinstance(one, list) and isinstance(other, list) and set(one).isdisjoint(other):
            return True
    return False


def describe(condition: Condition, inputs: Mapping[str, Input]) -> str:
    return " and ".join(_clauses(condition, inputs))


def _clauses(condition: Condition, inputs: Mapping[str, Input]) -> Iterator[str]:
    for name, test in condition.items():
        input_spec = inputs.get(name)
        label = lower_first(input_spec.label) if input_spec else name.replace("_", " ")
        if isinstance(test, Bounds):
            unit = input_spec.unit if input_spec else ""
            for side, cut in test.cuts.items():
                yield f"{label} {_COMPARISONS[side][1]} {cut:g} {unit}".strip()
        elif isinstance(test, list):
            yield f"{label}: " + " or ".join(map(inputs[name].show, test))
        else:
            yield label if test else f"no {label}"


def lower_first(label: str) -> str:
    """A label for use inside a sentence. Abbreviations such as BRAF keep their capitals."""
    return label[:1].lower() + label[1:] if label[1:2].islower() else label


def check(condition: Condition, inputs: Mapping[str, Input], numbers: set[str], field: str) -> None:
    """Raise ValueError unless each test suits its subject: one of `inputs`, or a number in `numbers`."""
    for name, test in condition.items():
        if name not in inputs and name not in numbers:
            raise ValueError(f"{field}.{name}: not one of {', '.join([*inputs, *sorted(numbers)])}")
        kind = inputs[name].kind if name in inputs else "number"
        if kind == "number" and not isinstance(test, Bounds):
            raise ValueError(f"{field}.{name}: a number is tested with bounds, such as {{ above = 8 }}")
        if kind == "boolean" and not isinstance(test, bool):
            raise ValueError(f"{field}.{name}: give true or false")
        if kind == "category":
            levels = inputs[name].choices
            if not (isinstance(test, list) and test and set(test) <= set(levels)):
                raise ValueError(f"{field}.{name}: give a list of levels from {levels}")
