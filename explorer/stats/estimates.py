"""Estimates, their 95% intervals, and the way a measure says that it has no answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from explorer.errors import InputError
from explorer.formats import years
from explorer.stats.followup import Floats, FollowUp, tolerance

Z = 1.959963984540054
"""The normal deviate of a 95% interval."""
_ROUNDING = 1e-12


class NotEstimable(InputError):
    """The data cannot give this measure. The message is the reason, for the reader."""


@dataclass(frozen=True)
class Estimate:
    """What is not known is NaN. If that is the value, `note` says why."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    note: str = ""
    apparent: bool = False
    """It rests on patients to whom a model was fitted, so it flatters that model and decides nothing."""

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def tells_apart(self) -> bool:
        """For a paired difference: whether the data can tell the two models apart."""
        return self.excludes_zero and not self.apparent

    def noting(self, *notes: str) -> "Estimate":
        """With more notes, unless there is no value for them to qualify."""
        if math.isnan(self.value) or not any(notes):
            return self
        return replace(self, note=" ".join(dict.fromkeys(filter(None, (self.note, *notes)))))


def attempt(measure: Callable[[], Estimate | float]) -> Estimate:
    """The measure's result, or a missing one with the reason."""
    try:
        found = measure()
    except NotEstimable as reason:
        return Estimate(note=str(reason))
    return found if isinstance(found, Estimate) else Estimate(found)


def wald(value: float, se: float) -> Estimate:
    """A normal interval, and the two-sided P for a true value of 0."""
    if abs(value) < _ROUNDING and not se > _ROUNDING:
        return Estimate(0.0, 0.0, 0.0, 1.0)
    if not se > _ROUNDING:
        return Estimate(value, note="Too few patients for an interval.")
    return Estimate(value, value - Z * se, value + Z * se, math.erfc(abs(value) / se / math.sqrt(2)))


def wilson(events: int, patients: int) -> Estimate:
    """A share with Wilson's score interval, as R's `prop.test(correct = FALSE)`."""
    centre = (events + Z * Z / 2) / (patients + Z * Z)
    margin = Z * math.sqrt(events * (patients - events) / patients + Z * Z / 4) / (patients + Z * Z)
    return Estimate(events / patients, max(centre - margin, 0), min(centre + margin, 1))


@dataclass(frozen=True, eq=False)
class Proportion:
    """A measure from 0 to 1 with each patient's influence on it, from which paired differences follow."""

    value: float
    influence: Floats
    """Scaled so that the squares sum to the variance."""

    @property
    def se(self) -> float:
        return _length(self.influence)

    def estimate(self) -> Estimate:
        se = self.se
        if math.isnan(se):
            return Estimate(self.value, note="Too few patients for an interval.")
        return Estimate(self.value, max(self.value - Z * se, 0), min(self.value + Z * se, 1))

    def minus(self, other: "Proportion") -> Estimate:
        """The difference from the same measure of another model on the same patients."""
        return wald(self.value - other.value, _length(self.influence - other.influence))


def _length(values: Floats) -> float:
    return math.sqrt((values * values).sum())


def sample_scale(count: int) -> float:
    """Turns the influences on a mean of `count` values into those of its unbiased variance."""
    return math.sqrt(count / (count - 1)) if count > 1 else math.nan


def require_events(outcomes: FollowUp) -> None:
    if not outcomes.event_count:
        has_horizon = outcomes.horizon and outcomes.has_time
        raise NotEstimable("There are no events by the horizon." if has_horizon else "There are no events.")


def require_horizon(outcomes: FollowUp) -> None:
    if outcomes.horizon is None:
        raise NotEstimable("This needs a horizon.")
    if not len(outcomes):
        raise NotEstimable("There are no patients.")
    if not outcomes.reaches_horizon:
        ends = follow_up_ends(outcomes.times[-1])
        raise NotEstimable(f"{ends}, before the horizon of {outcomes.horizon:g}.")


def follow_up_ends(time: float) -> str:
    """Rounded down to a tenth of a year, since the exact end is one patient's time."""
    tenths = math.floor(10 * (time + tolerance(time)))
    return f"Follow-up ends at {years(tenths / 10)}" if tenths else "Follow-up ends within 0.1 years"


def require_both_outcomes(outcomes: FollowUp) -> None:
    require_horizon(outcomes)
    require_events(outcomes)
    if not outcomes.non_case.any():
        raise NotEstimable(
            "No patient is event-free at the horizon."
            if outcomes.has_time
            else "Every patient had the event."
        )
