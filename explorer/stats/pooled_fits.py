"""Regressions pooled over imputations, which answer as an ordinary fit does.

Coefficients, baseline and intercept are pooled together, so that a predicted risk's interval allows for
the gaps as well. Arrays over patients are those of the first imputation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.cox import Baseline, CoxFit
from explorer.stats.fit import Fit
from explorer.stats.followup import Floats
from explorer.stats.logistic import LogisticFit
from explorer.stats.logrank import ChiSquare
from explorer.stats.pooling import Pooled, pool, pool_tests


@dataclass(frozen=True)
class PooledFit(Fit):
    """A term that has no estimate in one imputation has none here."""

    parts: Sequence[Fit] = field(repr=False)
    """The fit on each imputation."""
    pooled: Pooled = field(repr=False)

    @property
    def df(self) -> Floats:
        return self.pooled.df(self._complete_df)

    @property
    def _complete_df(self) -> int:
        return max(self.events - self.parameters, 1)

    def wald(self, columns: Sequence[int]) -> ChiSquare:
        return self.pooled.wald(columns, self._complete_df)

    def against(self, smaller: Fit) -> ChiSquare:
        assert isinstance(smaller, PooledFit)
        return pool_tests([own.against(other) for own, other in zip(self.parts, smaller.parts, strict=True)])

    def with_coefficients(self, coefficients: Floats, covariance: Floats) -> Self:
        """Each imputation's fit moves to the new coefficients, and is scaled as their errors are."""
        scale = np.nan_to_num(np.sqrt(np.diag(covariance)) / self.se)
        parts = [
            part.with_coefficients(
                coefficients + scale * np.nan_to_num(part.coefficients - self.coefficients),
                np.outer(scale, scale) * np.nan_to_num(part.covariance),
            )
            for part in self.parts
        ]
        return cast(Self, pool_fits(parts))


@dataclass(frozen=True)
class PooledCoxFit(PooledFit, CoxFit):
    parts: Sequence[CoxFit] = field(repr=False)

    def as_one_of_two_causes(self) -> Self:
        return replace(self, parts=[part.as_one_of_two_causes() for part in self.parts])

    @cached_property
    def strata(self) -> list[CoxFit]:
        by_stratum = zip(*(part.strata for part in self.parts), strict=True)
        return [cast(CoxFit, pool_fits(parts)) for parts in by_stratum]

    def baseline(self, times: ArrayLike | None = None, at: ArrayLike | None = None) -> Baseline:
        """The mean cumulative hazard at the means. Its logarithm's variance is by Rubin's rules."""
        parts = [part for part in self.parts if len(part.sets.failed)]
        if times is None:
            times = np.unique(np.concatenate([part.sets.time[part.sets.failed] for part in parts]))
        curves = [part.baseline(times, self.means) for part in parts]
        m, hazard = len(self.parts), np.sum([curve.hazard for curve in curves], axis=0) / len(self.parts)

        # The variance of log H at the means, and its covariance with the coefficients, a row a time.
        variance, across = np.zeros(len(hazard)), np.zeros((len(hazard), len(self.means)))
        for part, curve in zip(parts, curves, strict=True):
            distance = self.means - curve.centres
            own = distance @ np.nan_to_num(part.covariance)
            apart = np.divide(curve.hazard - hazard, hazard, out=np.zeros(len(hazard)), where=hazard > 0)
            between = (1 + 1 / m) / (m - 1) * apart
            variance += (curve.variance + np.vecdot(own, distance)) / m + between * apart
            across += own / m + np.outer(between, np.nan_to_num(part.coefficients - self.coefficients))
        distance = across @ _generalised_inverse(np.nan_to_num(self.covariance))
        shift = 0 if at is None else self.coefficients @ (np.asarray(at, dtype=float) - self.means)
        least = np.maximum(variance - np.vecdot(across, distance), 0)
        return Baseline(curves[0].times, hazard * np.exp(shift), least, self.means - distance)


@dataclass(frozen=True)
class PooledLogisticFit(PooledFit, LogisticFit):
    parts: Sequence[LogisticFit] = field(repr=False)

    @property
    def _complete_df(self) -> int:
        return max(len(self.index) - self.parameters - 1, 1)

    @property
    def full_covariance(self) -> Floats:
        return self._with_intercept.covariance

    @property
    def intercept_df(self) -> float:
        return float(self._with_intercept.df(self._complete_df)[-1])

    @cached_property
    def _with_intercept(self) -> Pooled:
        estimates = [np.append(part.coefficients, part.intercept) for part in self.parts]
        return pool(estimates, [part.full_covariance for part in self.parts])


def pool_fits(parts: Sequence[Fit]) -> PooledFit:
    """One fit from those of the same terms on each imputation of the same patients."""
    first = parts[0]
    pooled = pool([part.coefficients for part in parts], [part.covariance for part in parts])
    means = np.mean([part.means for part in parts], axis=0)
    centred = first.centred + (first.means - means)[:, None]
    problems = zip(*(part.problems for part in parts), strict=True)
    found: dict[str, Any] = {each.name: getattr(first, each.name) for each in fields(first)} | {
        "coefficients": pooled.estimates,
        "covariance": pooled.covariance,
        "log_likelihood": float(np.mean([part.log_likelihood for part in parts])),
        "problems": [next(filter(None, own), "") for own in problems],
        "means": means,
        "centred": centred,
        "index": np.nan_to_num(pooled.estimates) @ centred,
        "parts": tuple(parts),
        "pooled": pooled,
    }
    if isinstance(first, CoxFit):
        return PooledCoxFit(**found)
    levels = [
        part.level + np.nan_to_num(part.coefficients) @ (means - part.means)
        for part in cast(Sequence[LogisticFit], parts)
    ]
    found["level"] = float(np.mean(levels))
    return PooledLogisticFit(**found)


def _generalised_inverse(covariance: Floats) -> Floats:
    """By way of the correlations, so that the terms' units do not decide what counts as zero."""
    se = np.sqrt(np.diag(covariance))
    scales = np.outer(*2 * [np.where(se > 0, se, 1)])
    return np.linalg.pinv(covariance / scales, hermitian=True) / scales
