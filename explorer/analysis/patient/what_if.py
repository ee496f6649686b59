"""A patient's result with one input changed and the rest held."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.analysis.patient.result import quotable
from explorer.scoring.inputs import Floats, Input, Value
from explorer.scoring.model import Model, Patient


@dataclass(frozen=True, eq=False)
class Sweep:
    """Risks are of the event by the horizon, and NaN where the model quotes none."""

    values: list[Value]
    risk: Floats
    low: Floats
    high: Floats
    score: Floats
    groups: list[str | None]


def vary(model: Model, patient: Patient, name: str, values: list[Any], horizon: float) -> Sweep:
    quoted = quotable(model, horizon)
    found = model.assess({**patient, name: np.array(values)}, horizon if quoted else None)

    def each(array: Floats) -> Floats:
        return np.broadcast_to(array, len(values))

    risks = (each(1 - s if quoted else np.array(np.nan)) for s in (found.survival, found.high, found.low))
    groups = [None if math.isnan(rank) else model.spec.group_names[int(rank)] for rank in each(found.rank)]
    return Sweep(values, next(risks), next(risks), next(risks), each(found.score), groups)


def whole_range(models: list[Model], name: str, known: Input, current: Any) -> list[Value]:
    """Every level; or the slider's range, with both sides of each cut-point so that steps are upright."""
    if known.kind != "number":
        return known.choices
    cuts = np.array([cut for m in models if name in m.spec.inputs for cut in m.possibilities.cuts(name)])
    ends = [*known.span, *([] if current is None else [current])]
    steps = round((known.span[1] - known.span[0]) / (known.step or 1))
    along = np.linspace(*known.span, steps + 1 if 20 <= steps <= 250 else 101).round(9)
    values = np.r_[along, ends, cuts, cuts - 1e-7, cuts + 1e-7]
    if known.integer:
        values = np.r_[np.floor(values), np.ceil(values)]
    return [known.decode(value) for value in np.unique(values[(values >= min(ends)) & (values <= max(ends))])]


def each_alone(model: Model, patient: Patient, horizon: float) -> dict[str, Sweep]:
    """For each input, the results at its other levels, or at the two ends of its slider."""
    found = {}
    for name, known in model.spec.inputs.items():
        values = [known.decode(end) for end in known.span] if known.kind == "number" else known.choices
        others = [value for value in values if value != patient.get(name)]
        found[name] = vary(model, patient, name, others, horizon)
    return found
