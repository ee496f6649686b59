"""The combinations of values that some of a model's inputs can take."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model

_MOST_COMBINATIONS = 20_000
_POINTS_ALONG_A_NUMBER = (65, 17, 7)


def combinations(model: Model, names: Sequence[str]) -> dict[str, NDArray[Any]] | None:
    """Every combination of values of these inputs that the model can tell apart, a column an input.

    A number with a smooth effect is sampled along its whole possible range, since a difference of two
    risks can peak anywhere in it. None if there are too many combinations to list.
    """
    for points in _POINTS_ALONG_A_NUMBER:
        codes = [_distinct_codes(model, name, points) for name in names]
        if math.prod(map(len, codes)) <= _MOST_COMBINATIONS:
            values = [
                np.array([model.spec.inputs[name].decode(code) for code in column])
                for name, column in zip(names, codes, strict=True)
            ]
            return {name: grid.ravel() for name, grid in zip(names, np.meshgrid(*values), strict=True)}
    return None


def _distinct_codes(model: Model, name: str, points: int) -> Floats:
    input_spec, codes = model.spec.inputs[name], model.possibilities.candidates[name]
    if name not in model.possibilities.smooth:
        return codes
    along = np.r_[np.linspace(*input_spec.limits, points), np.linspace(*input_spec.span, points)]
    if input_spec.integer:
        along = along.round()
    return np.unique(np.r_[codes, along[input_spec.allows(along)]])
