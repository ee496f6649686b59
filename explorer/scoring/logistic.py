"""A probability with no time axis: the logistic function of a sum."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.curves import Probability
from explorer.scoring.inputs import Floats
from explorer.scoring.linear_predictor import LARGEST_INDEX, LinearPredictor
from explorer.scoring.schema import ModelFile


class Logistic(LinearPredictor):
    """The index is the log odds of the event. Times are ignored."""

    def __init__(self, spec: ModelFile, probability: Probability) -> None:
        super().__init__(spec, probability.sum)
        self.probability = probability

    @cached_property
    def covariance(self) -> Floats | None:
        return np.array(self.probability.covariance) if self.probability.covariance else None

    def variance(self, values: Mapping[str, Floats], times: Floats) -> tuple[Floats, Floats]:
        return self._quadratic(self.design(values))

    def survival(self, values: Mapping[str, Floats], times: Floats, index: Any, shift: float = 0) -> Floats:
        return 1 / (1 + np.exp(np.minimum(index, LARGEST_INDEX)))
