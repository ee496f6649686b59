"""The sum that drives a risk, with its variance: what a hazard and a log odds have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from explorer.scoring.inputs import Floats
from explorer.scoring.schema import ModelFile
from explorer.stats.estimates import Z

LARGEST_INDEX = 500
"""Keeps exp(index) a number."""


class LinearPredictor(ABC):
    """The terms of the sum called `total`. A table of groups has no sum, and an index of 0."""

    def __init__(self, spec: ModelFile, total: str | None) -> None:
        self.total, self._subjects = total, spec.subjects
        self.terms = spec.sums[total] if total else []
        self.centre = 0.0
        """The sum at which the index is 0."""

    def index(self, values: Mapping[str, Floats]) -> Floats:
        """The log hazard relative to the baseline, or the log odds."""
        return values[self.total] - self.centre if self.total else np.zeros(1)

    def design(self, values: Mapping[str, Floats]) -> Floats:
        """Each term before weighting, along a new first axis."""
        return np.stack(np.broadcast_arrays(*(term.column(values, self._subjects) for term in self.terms)))

    @cached_property
    def covariance(self) -> Floats | None:
        """Of the weights, if the model's range has one."""
        return None

    @property
    def quantile(self) -> float:
        """Standard errors in half the range."""
        return Z

    @abstractmethod
    def variance(self, values: Mapping[str, Floats], times: Floats) -> tuple[Floats, Floats]:
        """The variance on the scale of the index, and half its gradient with respect to the terms."""

    @abstractmethod
    def survival(self, values: Mapping[str, Floats], times: Floats, index: Any, shift: float = 0) -> Floats:
        """The chance of no event at this index, with any baseline survival first moved by `shift`."""

    def spread(self, values: Mapping[str, Floats], times: Floats) -> Floats:
        """Half the range of the index."""
        if self.covariance is None:
            return np.zeros(1)
        return self.quantile * np.sqrt(self.variance(values, times)[0])

    def _quadratic(self, distance: Floats) -> tuple[Floats, Floats]:
        assert self.covariance is not None
        gradient = np.tensordot(self.covariance, distance, 1)
        return np.maximum(np.einsum("i...,i...->...", distance, gradient), 0), gradient
