"""Kaplan-Meier survival and Aalen-Johansen incidence, with log-log intervals as in R's `survfit`."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.estimates import Estimate, Z, follow_up_ends
from explorer.stats.followup import NOISE, Floats, FollowUp, Integers, tolerance


@dataclass(frozen=True, eq=False, repr=False)
class StepCurve:
    """A probability at each distinct follow-up time. It holds until the next, and stops at the last."""

    time: Floats
    value: Floats
    se: Floats
    low: Floats
    high: Floats
    """The interval is NaN where the value is 0 or 1."""
    at_risk: Integers
    events: Integers
    censored: Integers
    start: float
    """The value before the first time: 1 for survival, 0 for incidence."""

    def __repr__(self) -> str:
        return f"<StepCurve of {len(self.time):,} times>"

    @property
    def end(self) -> float:
        return float(self.time[-1])

    def at(self, time: float) -> Estimate:
        """Past the last follow-up there is no estimate, unless no one was left to follow."""
        if time > self.end + tolerance(self.end) and self.censored[-1]:
            return Estimate(note=f"{follow_up_ends(self.end)}.")
        step = np.searchsorted(self.time, time + tolerance(time), side="right") - 1
        if step < 0:
            return Estimate(self.start)
        return Estimate(float(self.value[step]), float(self.low[step]), float(self.high[step]))

    def at_risk_at(self, times: ArrayLike) -> Integers:
        """The number still followed at each of `times`."""
        return np.append(self.at_risk, 0)[np.searchsorted(self.time, np.asarray(times) - tolerance(times))]

    @property
    def median(self) -> float:
        """When the curve passes one half (the middle of a stretch at exactly one half); NaN if never."""
        remaining = self.value if self.start else 1 - self.value
        reached, passed = self.time[remaining < 0.5 + NOISE], self.time[remaining < 0.5 - NOISE]
        if not len(reached):
            return math.nan
        return float(reached[0] + (passed[0] if len(passed) else reached[0])) / 2

    def complement(self) -> "StepCurve":
        """1 - the curve."""
        return replace(self, value=1 - self.value, low=1 - self.high, high=1 - self.low, start=1 - self.start)

    def thinned(self, most: int = 500) -> "StepCurve":
        """At most `most` evenly spaced steps, for drawing. Events and censorings are pooled."""
        if len(self.time) <= most:
            return self
        grid = np.linspace(self.time[0], self.end, most)
        kept = np.unique(np.searchsorted(self.time, grid, side="right") - 1)
        events, censored = (np.diff(each.cumsum()[kept], prepend=0) for each in (self.events, self.censored))
        time, value, se, low, high = (a[kept] for a in (self.time, self.value, self.se, self.low, self.high))
        return StepCurve(time, value, se, low, high, self.at_risk[kept], events, censored, self.start)


def kaplan_meier(outcomes: FollowUp) -> StepCurve:
    """Survival, with Greenwood's variance."""
    survival = outcomes.survival
    se = survival * np.sqrt(_greenwood(outcomes.events, outcomes.at_risk).cumsum())
    return _curve(outcomes, survival, se, start=1)


def median_follow_up(outcomes: FollowUp) -> float:
    """By reverse Kaplan-Meier, in which censoring is the event. NaN if it is not reached."""
    reverse = replace(outcomes, event=~outcomes.ended, competing=np.zeros(len(outcomes), bool))
    return kaplan_meier(reverse).median


def risk_curve(outcomes: FollowUp) -> StepCurve:
    """The observed risk over time: the incidence if competing events are counted, else 1 - Kaplan-Meier."""
    return aalen_johansen(outcomes) if outcomes.has_competing else kaplan_meier(outcomes).complement()


def survival_curve(outcomes: FollowUp) -> StepCurve:
    """1 - `risk_curve`."""
    return aalen_johansen(outcomes).complement() if outcomes.has_competing else kaplan_meier(outcomes)


def aalen_johansen(outcomes: FollowUp) -> StepCurve:
    """Cumulative incidence of the event, when those with a competing event can no longer have it."""
    at_risk = outcomes.at_risk.astype(float)
    before = np.concatenate([[1.0], (1 - outcomes.endings / at_risk).cumprod()[:-1]])
    rise = before * outcomes.events / at_risk
    incidence = rise.cumsum()
    # The delta-method variance has terms in (F(t) - F(s)) for s <= t; expanded, each is a running sum.
    spread, cross = _greenwood(outcomes.endings, at_risk), rise / at_risk
    own = cross * before * (at_risk - outcomes.events) / at_risk
    variance = (
        incidence**2 * spread.cumsum()
        - 2 * incidence * (spread * incidence + cross).cumsum()
        + (spread * incidence**2 + 2 * cross * incidence + own).cumsum()
    )
    return _curve(outcomes, incidence, np.sqrt(np.maximum(variance, 0)), start=0)


def _greenwood(events: Integers, at_risk: Integers | Floats) -> Floats:
    left = at_risk - events
    return np.divide(events / at_risk, left, out=np.zeros(len(left)), where=left > 0)


def log_log_limits(value: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """Limits that stay between 0 and 1, for a `margin` of so many standard errors. NaN at 0 and 1."""
    inner = np.where((value > 0) & (value < 1 - 1e-12), value, np.nan)
    power = np.exp(np.minimum(margin / (inner * -np.log(inner)), 500))
    return inner**power, inner ** (1 / power)


def _curve(outcomes: FollowUp, value: Floats, se: Floats, start: float) -> StepCurve:
    low, high = log_log_limits(value, Z * se)
    censored = outcomes.leaving - outcomes.endings
    return StepCurve(outcomes.times, value, se, low, high, outcomes.at_risk, outcomes.events, censored, start)
