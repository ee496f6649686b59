"""Simulated patients' inputs. Each stated share is met exactly; which patient has what is random."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.cohorts.examples.catalog import Level, Marginal, Simulation
from explorer.errors import InputError
from explorer.scoring.inputs import Floats

Columns = dict[str, NDArray[Any]]


def draw_case_mix(simulation: Simulation, rng: "np.random.Generator", n: int) -> Columns:
    """The inputs of `n` patients, linked by a Gaussian copula."""
    factors = _latent_factors(simulation, rng, n)
    patients: Columns = {}
    for name, marginal in simulation.inputs.items():
        if marginal.constant is not None:
            patients[name] = np.full(n, marginal.constant)
            continue
        patients[name] = _values(marginal, factors[marginal.factor or name])
        for other, levels in marginal.only_where.items():
            assert marginal.levels
            patients[name][~np.isin(patients[other], levels)] = marginal.levels[0][0]
    return patients


def _latent_factors(simulation: Simulation, rng: "np.random.Generator", n: int) -> Columns:
    names = simulation.factors
    matrix = np.eye(len(names))
    for first, second, correlation in simulation.correlations:
        row, column = names.index(first), names.index(second)
        matrix[row, column] = matrix[column, row] = correlation
    try:
        root = np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise InputError("The simulation's correlations contradict each other. Make them weaker.") from None
    return dict(zip(names, root @ rng.standard_normal((len(names), n)), strict=True))


def _values(marginal: Marginal, factor: Floats) -> NDArray[Any]:
    if marginal.share is not None:
        return _rank_shares(factor) > 1 - marginal.share
    if marginal.levels:
        return _levels(marginal.levels, factor)
    if marginal.normal:
        mean, deviation = marginal.normal
        numbers = mean + deviation * factor
    elif marginal.log_normal:
        median, log_deviation = marginal.log_normal
        numbers = median * np.exp(log_deviation * factor)
    else:
        # Rounding up keeps the share at or below each stated value exact.
        step = 10.0**-marginal.decimals
        shares, values = np.transpose(marginal.quantiles or [])
        numbers = np.ceil(np.interp(_rank_shares(factor), shares, values) / step) * step
    return np.clip(np.round(numbers, marginal.decimals), *marginal.limits)


def _rank_shares(factor: Floats) -> Floats:
    return (np.argsort(np.argsort(factor)) + 0.5) / len(factor)


def _levels(weighted: Sequence[tuple[Level, float]], factor: Floats) -> NDArray[Any]:
    """Levels in these proportions, the first going to the lowest of the factor."""
    edges = np.cumsum([weight for _, weight in weighted])
    levels = np.array([level for level, _ in weighted])
    return levels[np.searchsorted(edges / edges[-1], _rank_shares(factor))]
