"""How many patients it takes to develop a model, or to validate one."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.errors import InputError
from explorer.formats import counted, number, percent, years
from explorer.scoring.outcomes import USUAL_YEARS
from explorer.stats import sample_size as riley
from explorer.stats.estimates import NotEstimable

Purpose = Literal["develop", "validate"]

_EXPLAINED = 0.15
"""The share of the largest possible R² that Riley et al. (BMJ 2020;368:m441) assume when nothing is known."""
_MARGIN = 0.05


class Criterion(NamedTuple):
    """One aim, and the fewest patients that meet it."""

    aim: str
    patients: int


@dataclass(frozen=True)
class SampleSizeResult:
    """What `sample_size` gives.

    Attributes
    ----------
    criteria : list of Criterion
    assumption : str
        What the figures rest on, as a sentence.
    """

    purpose: Purpose
    criteria: list[Criterion]
    event_share: float
    assumption: str

    @property
    def patients(self) -> int:
        """The fewest that meet every criterion."""
        return max(criterion.patients for criterion in self.criteria)

    @property
    def events(self) -> int:
        """The events expected among `patients`."""
        return math.ceil(self.patients * self.event_share - 1e-9)

    @property
    def sentence(self) -> str:
        return (
            f"To {self.purpose} such a model takes at least {counted(self.patients, 'patient')}, "
            f"with about {counted(self.events, 'event')}."
        )

    def verdict(self, patients: int) -> str:
        """Whether so many patients are enough, as a sentence."""
        needed = (
            f"by Riley's criteria, which ask for {self.patients:,} with about {counted(self.events, 'event')}"
        )
        size = "large enough" if patients >= self.patients else "too small"
        return f"A cohort of {patients:,} is {size} to {self.purpose} this model {needed}. {self.assumption}"

    def table(self) -> pd.DataFrame:
        """A row a criterion: aim, patients."""
        return pd.DataFrame(self.criteria)

    def __repr__(self) -> str:
        return "\n".join(
            [self.sentence, *(f"{count:>9,}  {aim}" for aim, count in self.criteria), self.assumption]
        )


class _Outcome(NamedTuple):
    """A binary outcome has only `event_share`."""

    event_share: float
    event_rate: float | None = None
    follow_up: float = math.nan
    horizon: float = math.nan


def sample_size(
    purpose: Purpose = "develop",
    *,
    parameters: int | None = None,
    prevalence: float | None = None,
    event_rate: float | None = None,
    follow_up: float | None = None,
    horizon: float | None = None,
    c: float | None = None,
    r_squared: float | None = None,
    shrinkage: float = 0.9,
    oe_width: float = 0.2,
    slope_width: float = 0.2,
    c_width: float = 0.1,
) -> SampleSizeResult:
    """The fewest patients with whom to develop a model, or to validate one, by Riley's criteria.

    Parameters
    ----------
    purpose : {"develop", "validate"}
    parameters : int
        To develop: all the candidate coefficients, those that selection may drop too.
    prevalence : float
        For a binary outcome: the share of patients with the event.
    event_rate, follow_up, horizon : float
        For a time to event: events per person-year; the mean years until the event or censoring; and the
        years for which the model predicts.
    c : float
        The c statistic to expect, from a similar model. It is needed to validate.
    r_squared : float
        To develop, in place of `c`: the Cox-Snell R² to expect. With neither, 15% of the largest possible.
    shrinkage : float
        To develop: the least acceptable calibration slope in new patients.
    oe_width, slope_width, c_width : float
        To validate: the widest acceptable 95% intervals.

    Returns
    -------
    SampleSizeResult
        With `patients`, `events`, `table()` and `verdict(n)`.

    References
    ----------
    Riley et al., Stat Med 2019;38:1276, 2021;40:4230 and 2022;41:1280.

    Examples
    --------
    >>> explorer.sample_size(parameters=24, prevalence=0.174, r_squared=0.288).patients
    662
    """
    outcome = _outcome(prevalence, event_rate, follow_up, horizon)
    if c is not None:
        c = _between("The c statistic", c, 0.5, 0.99)
    if purpose == "develop":
        return _to_develop(outcome, parameters, c, r_squared, _between("shrinkage", shrinkage, 0.5, 1))
    if purpose != "validate":
        raise InputError(f'purpose must be "develop" or "validate", not {purpose!r}.')
    if c is None:
        raise InputError("To validate a model, give the c statistic that you expect of it.")
    widths = (_between("An interval's width", width, 0, 2) for width in (oe_width, slope_width, c_width))
    return _to_validate(outcome, c, *widths)


def for_fit(
    parameters: int, time: ArrayLike | None, event: ArrayLike, horizon: float | None = None
) -> SampleSizeResult:
    """What a fit with so many candidate parameters needs, in a cohort like this. `time` is None if binary.

    The fit's own R² is not used: it is highest just where the cohort is too small.
    """
    share = float(np.mean(np.equal(event, 1)))
    if time is None:
        return sample_size(parameters=parameters, prevalence=share)
    mean_time = float(np.mean(np.asarray(time, dtype=float)))
    if not mean_time:
        raise InputError("Nobody was followed for any time, so no sample size can be given.")
    horizon = horizon or min(USUAL_YEARS, float(np.max(np.asarray(time))))
    return sample_size(
        parameters=parameters, event_rate=share / mean_time, follow_up=mean_time, horizon=horizon
    )


def _between(what: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise InputError(f"{what} must be a number above {low:g} and below {high:g}, not {value}.")
    return float(value)


def _outcome(
    prevalence: float | None, event_rate: float | None, follow_up: float | None, horizon: float | None
) -> _Outcome:
    timed = [value is not None for value in (event_rate, follow_up, horizon)]
    if prevalence is not None and not any(timed):
        return _Outcome(_between("The share with the event", prevalence, 0, 1))
    if prevalence is not None or not all(timed):
        raise InputError("Give either prevalence, or all of event_rate, follow_up and horizon.")
    rate = _between("The event rate", event_rate, 0, 1000)
    mean_time = _between("The mean follow-up", follow_up, 0, 200)
    if rate * mean_time > 1 + 1e-9:
        raise InputError(
            f"A rate of {rate:g} a year over {years(mean_time)} is more than one event a patient. "
            "Follow-up ends at the event, so give a shorter one."
        )
    return _Outcome(rate * mean_time, rate, mean_time, _between("The horizon", horizon, 0, 200))


def _to_develop(
    outcome: _Outcome, parameters: int | None, c: float | None, r_squared: float | None, shrinkage: float
) -> SampleSizeResult:
    if _between("The number of parameters", parameters, 0, 10_000) % 1 or parameters is None:
        raise InputError(f"The number of parameters must be whole, not {parameters}.")
    share, is_binary = outcome.event_share, outcome.event_rate is None
    largest = riley.largest_r_squared_binary(share) if is_binary else riley.largest_r_squared_survival(share)
    if c is not None and r_squared is not None:
        raise InputError("Give c or r_squared, not both.")
    if c is not None:
        r_squared = riley.r_squared_binary(c, share) if is_binary else riley.r_squared_survival(c, share)
        assumption = (
            f"This assumes a c statistic of {number(c)}, or a Cox-Snell R² of {number(r_squared, 3)}."
        )
    elif r_squared is None:
        r_squared = _EXPLAINED * largest
        assumption = (
            f"This assumes a modest model, which explains {percent(_EXPLAINED)} of the most that one could. "
            "A stronger one needs fewer."
        )
    else:
        assumption = f"This assumes a Cox-Snell R² of {r_squared}."
    r_squared = _between("With this outcome, the Cox-Snell R²", r_squared, 0, min(largest, shrinkage))
    if outcome.event_rate is None:
        overall = riley.for_overall_proportion(share, _MARGIN)
    else:
        overall = riley.for_overall_risk(outcome.event_rate, outcome.follow_up, outcome.horizon, _MARGIN)
    criteria = [
        Criterion(
            f"Little overfitting: a calibration slope of {shrinkage:g} or more",
            riley.for_shrinkage(parameters, r_squared, shrinkage),
        ),
        Criterion(
            f"Little optimism: Nagelkerke's R² too high by {_MARGIN:g} at most",
            riley.for_shrinkage(parameters, r_squared, r_squared / (r_squared + _MARGIN * largest)),
        ),
        Criterion(f"The overall risk to within {_MARGIN * 100:g} percentage points", overall),
    ]
    return SampleSizeResult("develop", criteria, share, assumption)


def _to_validate(
    outcome: _Outcome, c: float, oe_width: float, slope_width: float, c_width: float
) -> SampleSizeResult:
    assumption = f"This assumes a well-calibrated model with a c statistic of {number(c)}"
    if outcome.event_rate is None:
        precision = riley.precision_binary(c, outcome.event_share)
        assumption += "."
    else:
        try:
            precision = riley.precision_survival(c, outcome.event_rate, outcome.follow_up, outcome.horizon)
        except NotEstimable:
            raise InputError("Too few patients would have the event by the horizon to give a size.") from None
        assumption += ", and constant rates of events and of censoring. It comes from a simulated study."
    criteria = [
        Criterion(
            f"Observed / expected: an interval {oe_width:g} wide",
            riley.for_ratio_width(precision.log_oe, oe_width),
        ),
        Criterion(
            f"Calibration slope: an interval {slope_width:g} wide",
            riley.for_width(precision.slope, slope_width),
        ),
        Criterion(f"c statistic: an interval {c_width:g} wide", riley.for_width(precision.c, c_width)),
    ]
    return SampleSizeResult("validate", criteria, outcome.event_share, assumption)
