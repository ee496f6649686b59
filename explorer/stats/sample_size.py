"""Riley's criteria for the number of patients that a prediction model needs.

Development: Riley et al., Stat Med 2019;38:1276. Validation: Stat Med 2021;40:4230 for a binary outcome, and
Stat Med 2022;41:1280, which simulates the study, for a time to event.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri, xlogy

from explorer.stats.concordance import concordance
from explorer.stats.cox import cox
from explorer.stats.followup import Floats, follow_up
from explorer.stats.kaplan_meier import risk_curve
from explorer.stats.ranking import ranking

_Z = 1.96
"""As the papers round it."""
_SIMULATED = 40_000


class Precision(NamedTuple):
    """Variances times the number of patients, for a model that is well calibrated."""

    log_oe: float
    slope: float
    c: float


def largest_r_squared_binary(prevalence: float) -> float:
    """The Cox-Snell R² of a perfect model."""
    return 1 - math.exp(2 * (xlogy(prevalence, prevalence) + xlogy(1 - prevalence, 1 - prevalence)))


def largest_r_squared_survival(event_share: float) -> float:
    """The same, by the exponential likelihood. `event_share` of the patients are seen to have the event."""
    return 1 - math.exp(2 * event_share * (math.log(event_share) - 1))


def for_shrinkage(parameters: int, r_squared: float, shrinkage: float) -> int:
    """The patients for whom van Houwelingen's heuristic shrinkage is expected to be `shrinkage`."""
    return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))


def for_overall_proportion(prevalence: float, margin: float) -> int:
    """The patients who give the share with the event to within `margin`."""
    return math.ceil((_Z / margin) ** 2 * prevalence * (1 - prevalence))


def for_overall_risk(event_rate: float, mean_follow_up: float, horizon: float, margin: float) -> int:
    """The patients who give the risk by the horizon to within `margin`, if the hazard is constant."""
    risk = -math.expm1(-event_rate * horizon)
    highest_rate = -math.log(1 - risk - margin) / horizon if risk + margin < 1 else math.inf
    lowest_rate = -math.log(1 - risk + margin) / horizon if risk > margin else -math.inf
    allowed = min(highest_rate - event_rate, event_rate - lowest_rate)
    return math.ceil(event_rate * (_Z / allowed) ** 2 / mean_follow_up)


def _binormal(c: float, prevalence: float) -> tuple[Floats, Floats]:
    """Log odds and their weights: normal among cases and among non-cases, as far apart as `c` requires."""
    spread = math.sqrt(2) * ndtri(c)
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    weights = weights / weights.sum()
    log_odds = [logit(prevalence) + side * spread**2 / 2 + spread * nodes for side in (-1, 1)]
    return np.concatenate(log_odds), np.r_[(1 - prevalence) * weights, prevalence * weights]


def r_squared_binary(c: float, prevalence: float) -> float:
    """The Cox-Snell R² that goes with a c statistic (Riley et al., Stat Med 2021;40:859), by quadrature."""
    log_odds, weights = _binormal(c, prevalence)
    risk = expit(log_odds)
    fitted = weights @ (xlogy(risk, risk) + xlogy(1 - risk, 1 - risk))
    null = xlogy(prevalence, prevalence) + xlogy(1 - prevalence, 1 - prevalence)
    return 1 - math.exp(-2 * (fitted - null))


def _index_spread(c: float) -> float:
    """The standard deviation of a normal prognostic index, from Jinks's approximation to Royston's D."""
    royston_d = 5.50 * (c - 0.5) + 10.26 * (c - 0.5) ** 3
    return royston_d / math.sqrt(8 / math.pi)


def r_squared_survival(c: float, event_share: float) -> float:
    """The Cox-Snell R² that goes with a c statistic, through Royston's and O'Quigley's R²."""
    return 1 - (1 + _index_spread(c) ** 2) ** -event_share


def precision_binary(c: float, prevalence: float) -> Precision:
    """In closed form, with Newcombe's variance of c for a large sample."""
    log_odds, weights = _binormal(c, prevalence)
    information = [weights @ (log_odds**power * expit(log_odds) * expit(-log_odds)) for power in (0, 1, 2)]
    return Precision(
        log_oe=(1 - prevalence) / prevalence,
        slope=information[0] / (information[0] * information[2] - information[1] ** 2),
        c=c * (1 - c) * ((1 - c) / (2 - c) + c / (1 + c)) / (2 * prevalence * (1 - prevalence)),
    )


def precision_survival(c: float, event_rate: float, mean_follow_up: float, horizon: float) -> Precision:
    """From one large simulated study: a normal index, constant hazards, and censoring at a constant rate."""
    # Every fit imports this module, and scipy.optimize is slow to load.
    from scipy.optimize import brentq

    rng = np.random.default_rng(0)
    index = _index_spread(c) * rng.standard_normal(_SIMULATED)
    risk = -math.expm1(-event_rate * horizon)
    level = brentq(lambda log_rate: np.mean(-np.expm1(-horizon * np.exp(log_rate + index))) - risk, -40, 40)
    event_time = rng.standard_exponential(_SIMULATED) / np.exp(level + index)
    censoring = rng.standard_exponential(_SIMULATED) / max(1 / mean_follow_up - event_rate, 1e-12)
    time = np.minimum(np.minimum(event_time, censoring), horizon)
    event = (event_time <= time).astype(np.int8)
    outcomes = follow_up(time, event)
    observed = risk_curve(outcomes)
    influence = concordance(outcomes, ranking(index)).harrell.influence
    variances = (observed.se[-1] / observed.value[-1]) ** 2, cox(time, event, index[:, None]).se[0] ** 2
    return Precision(*(_SIMULATED * float(each) for each in (*variances, influence @ influence)))


def for_width(variance: float, width: float) -> int:
    """The patients who give a 95% interval of this width. `variance` is one of a `Precision`."""
    return math.ceil(variance * (2 * _Z / width) ** 2)


def for_ratio_width(log_variance: float, width: float) -> int:
    """The same for a ratio of 1, whose interval is symmetric on the log scale."""
    return for_width(log_variance, 2 * math.asinh(width / 2))
