"""A model file's worked examples, set beside what the model gives."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from explorer.errors import InputError
from explorer.scoring.model import Model
from explorer.scoring.model_fields import WorkedExample

_FIGURES = ("score", "survival", "risk", "competing_risk")


@dataclass(frozen=True)
class Answer:
    """One figure of a worked example, as the source gives it and as the model does."""

    figure: str
    expected: float | str
    found: float | str | None
    agrees: bool

    def __str__(self) -> str:
        said, found = (_shown(value) for value in (self.expected, self.found))
        return f"its {self.figure.replace('_', ' ')} should be {said}, but the model gives {found}"


def answers(model: Model, example: WorkedExample) -> list[Answer]:
    """Each figure that the example states."""
    assessment = model.assess(example.patient, example.horizon)
    found = []
    for figure in _FIGURES:
        if (expected := getattr(example, figure)) is not None:
            ours = float(getattr(assessment, figure)[0])
            agrees = abs(ours - expected) <= (example.tolerance or _last_digit(expected))
            found.append(Answer(figure, expected, None if math.isnan(ours) else ours, agrees))
    if example.group is not None:
        rank = assessment.rank[0]
        group = None if math.isnan(rank) else model.spec.group_names[int(rank)]
        found.append(Answer("group", example.group, group, group == example.group))
    return found


def fault(model: Model, example: WorkedExample) -> str:
    """Why the model does not reproduce the example, or nothing if it does."""
    try:
        return "; ".join(str(answer) for answer in answers(model, example) if not answer.agrees)
    except InputError as error:
        return str(error).rstrip(".")


def check_examples(model: Model, name: str) -> None:
    """Refuse a model that does not reproduce its own examples. `name` is for the error."""
    for example in model.spec.examples:
        if reason := fault(model, example):
            raise InputError(
                f"{name} does not reproduce its worked example “{example.name}”: {reason}. "
                "Check the weights, their units, and the centre or constant. "
                "If you changed the model on purpose, remove the example."
            )


def _last_digit(figure: float) -> float:
    """One unit in the last decimal. A number forgets its trailing zeros, so it counts as having two."""
    exponent: Any = Decimal(repr(figure)).as_tuple().exponent
    return max(10.0 ** min(exponent, -2), 1e-9)


def _shown(value: float | str | None) -> str:
    if value is None:
        return "none"
    return value if isinstance(value, str) else f"{value:.8g}"
