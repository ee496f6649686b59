"""The result of a regression. A coefficient that the data cannot give is NaN, and `problems` says why."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from explorer.stats import newton
from explorer.stats.followup import Floats
from explorer.stats.logrank import ChiSquare

NO_EVENTS = "No estimate: no patient had the event."
CONSTANT = "No estimate: it does not vary among the patients at risk when events occurred."
COLLINEAR = "No estimate: it repeats what the terms before it already say (collinearity)."
SEPARATED = (
    "No finite estimate: it separates those who had the event from those who did not, "
    "so the likelihood keeps rising as the ratio goes to zero or infinity."
)

_PROBLEMS = {
    newton.ESTIMATED: "",
    newton.IS_CONSTANT: CONSTANT,
    newton.IS_COLLINEAR: COLLINEAR,
    newton.IS_SEPARATED: SEPARATED,
}


@dataclass(frozen=True)
class Fit:
    """What a Cox, Fine-Gray and logistic fit share. Arrays over columns are in the order given."""

    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    problems: list[str]
    """For each column, why it has no estimate, or ""."""
    parameters: int
    """Columns that are neither constant nor collinear."""
    means: Floats
    events: int
    centred: Floats = field(repr=False)
    """The covariates less their means: a row each, patients along it."""
    index: Floats = field(repr=False)
    """Each patient's log hazard, or log odds, relative to one at the means."""
    inverse: Floats = field(repr=False)
    """The inverse information: like `covariance`, but with numbers where there is no estimate."""

    @property
    def problem(self) -> str:
        """The first problem, or "" if every coefficient was estimated."""
        return next(filter(None, self.problems), "")

    @property
    def se(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def df(self) -> Floats:
        """Of each coefficient's t distribution. Unless the fit is pooled, that is the normal."""
        return np.full(len(self.coefficients), np.inf)

    @property
    def low(self) -> Floats:
        """The lower 95% limit of each coefficient."""
        return self.coefficients - stdtrit(self.df, 0.975) * self.se

    @property
    def high(self) -> Floats:
        return self.coefficients + stdtrit(self.df, 0.975) * self.se

    @property
    def p(self) -> Floats:
        """Wald's two-sided test of each coefficient."""
        return 2 * stdtr(self.df, -np.abs(self.coefficients / self.se))

    @property
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * self.parameters if self.events else math.nan

    @property
    def bic(self) -> float:
        """Counts events, not patients."""
        return -2 * self.log_likelihood + math.log(self.events) * self.parameters if self.events else math.nan

    def against(self, smaller: "Fit") -> ChiSquare:
        """The likelihood-ratio test of what this fit adds to one nested in it."""
        gain = max(self.log_likelihood - smaller.log_likelihood, 0)
        return ChiSquare(2 * gain, self.parameters - smaller.parameters)

    def wald(self, columns: Sequence[int]) -> ChiSquare:
        """The test that these coefficients are all 0."""
        own, covariance = self.coefficients[list(columns)], self.covariance[np.ix_(columns, columns)]
        if np.isnan(own).any():
            return ChiSquare(math.nan, len(own))
        return ChiSquare(float(own @ np.linalg.solve(covariance, own)), len(own))

    @property
    def reach(self) -> float:
        """The most that a step of one standard error, in any direction, can move patients' indices apart."""
        return 2 * math.sqrt(np.vecdot(self.centred.T, (self.inverse @ self.centred).T).max())

    def with_coefficients(self, coefficients: Floats, covariance: Floats) -> Self:
        """With given weights, as after shrinkage or pooling. The baseline or intercept is fitted to them."""
        index = coefficients @ self.centred
        problems = [""] * len(coefficients)
        return replace(self, coefficients=coefficients, covariance=covariance, index=index, problems=problems)


def estimates(found: newton.Solution, spans: Floats) -> dict[str, Any]:
    """The fields of a `Fit` that the solver gives, for the first columns of its first fit."""
    count = len(spans)
    states = found.states[0, :count]
    coefficients = np.where(states == newton.ESTIMATED, found.beta[0, :count] / spans, np.nan)
    inverse = found.inverse[0, :count, :count] / np.outer(spans, spans)
    return {
        "coefficients": coefficients,
        "covariance": np.where(np.isnan(np.outer(coefficients, coefficients)), np.nan, inverse),
        "log_likelihood": float(found.log_likelihood[0]),
        "problems": [_PROBLEMS[state] for state in states],
        "parameters": int(np.count_nonzero((states == newton.ESTIMATED) | (states == newton.IS_SEPARATED))),
        "inverse": inverse,
    }


def no_estimates(rows: Floats, problem: str) -> dict[str, Any]:
    """The fields of a `Fit` to outcomes that are all alike. `rows` are columns by patients."""
    width = len(rows)
    return {
        "coefficients": np.full(width, np.nan),
        "covariance": np.full((width, width), np.nan),
        "log_likelihood": 0,
        "problems": [problem] * width,
        "parameters": 0,
        "means": np.zeros(width),
        "centred": rows,
        "index": np.zeros(rows.shape[1]),
        "inverse": np.zeros((width, width)),
    }


def centres_and_spans(columns: Floats) -> tuple[Floats, Floats]:
    """A column that varies only by rounding has an infinite span, which scales it to nothing."""
    means, spans = columns.mean(axis=-1), np.ptp(columns, axis=-1)
    return means, np.where(spans <= 1e-12 * np.abs(means), np.inf, spans)


def scaled_start(start: Floats | None, spans: Floats) -> Floats:
    if start is None:
        return np.zeros(spans.shape)
    scaled = np.nan_to_num(start) * np.where(np.isfinite(spans), spans, 0)
    # So far out, the information is too small to tell from none.
    return np.where(np.abs(scaled).max(axis=1, keepdims=True, initial=0) < 15, scaled, 0)
