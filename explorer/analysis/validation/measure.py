"""What a measure is, and what it can ask to be given. `measures.py` holds the records."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from explorer.analysis.validation.comparison import Comparison
from explorer.stats.crosstab import risk_classes
from explorer.stats.estimates import Estimate
from explorer.stats.fit import Fit
from explorer.stats.followup import Floats, FollowUp, Integers
from explorer.stats.pooling import LOG, LOGIT, PLAIN, Scale


@dataclass(frozen=True)
class Needs:
    """What a measure's function is given beside the outcomes."""

    supply: Callable[..., Any]
    """Called with the comparison and a model's name; for a pair, also the other's name and the cut-offs."""
    rests_on: Literal["ranking", "fit", "risks"]
    is_pair: bool = False


def risk_gain(comparison: Comparison, name: str, against: str, cuts: Sequence[float] = ()) -> Floats:
    """Each patient's risk by the model less that by the reference."""
    return comparison.risk(name) - comparison.risk(against)


def class_move(comparison: Comparison, name: str, against: str, cuts: Sequence[float]) -> Integers:
    """Each patient's class of risk by the model less that by the reference."""
    return risk_classes(comparison.risk(name), cuts) - risk_classes(comparison.risk(against), cuts)


class CountedFit(NamedTuple):
    fit: Fit
    parameters: int
    """All that were fitted on these patients: in this regression, or in the model whose score it uses."""


def _counted_fit(comparison: Comparison, name: str) -> CountedFit:
    fit, prediction = comparison.fit(name), comparison[name]
    earlier = prediction.overlap.parameters if prediction.ranking_was_fitted else 0
    intercept = 0 if comparison.outcomes.has_time else 1
    return CountedFit(fit, max(fit.parameters, earlier) + intercept)


RANKING = Needs(Comparison.ranking, "ranking")
CONCORDANCE = Needs(Comparison.concordance, "ranking")
FIT = Needs(_counted_fit, "fit")
RISK = Needs(Comparison.risk, "risks")
MOVE = Needs(class_move, "risks", is_pair=True)
GAIN = Needs(risk_gain, "risks", is_pair=True)


@dataclass(frozen=True)
class Measure:
    """A measure of a model's performance.

    Attributes
    ----------
    label, explanation
        Its name, and a sentence or two for a reader who is no statistician.
    section
        The heading under which tables show it.
    function
        Called with the outcomes (a `FollowUp`) and what it `needs`. It raises `NotEstimable` with a reason,
        or returns what `interval` says.
    interval
        "influence": a `Proportion`, whose influence values give the intervals and paired tests.
        "bootstrap": a `Statistic`, which gives the value for each of a batch of resamples;
        `one_at_a_time` makes such a function from one that returns a number.
        "distance": the same, for a distance that noise can only lengthen, with that noise as a second row.
        "none": an `Estimate`.
    outcomes
        Whether it is for "timed" outcomes, "binary" ones, or "any".
    without_time
        The label and explanation for a binary outcome, where those differ.
    is_ratio
        Whether it is a ratio of two positive numbers, and so is pooled as its logarithm.
    component
        The row to take, of a `Statistic` that gives several measures at once.
    direct
        Gives one model's `Estimate` without resampling, where that is quicker or has an interval of its own.
    remark
        Says what must be known of the value, if anything.
    papers_form
        The `Estimate` as older papers computed it, with censored patients as survivors.

    Examples
    --------
    >>> MEASURES["mean_risk"] = Measure(
    ...     "Mean risk", "The average predicted risk.", "Calibration",
    ...     one_at_a_time(lambda outcomes, risk: risk.mean()), RISK, "bootstrap",
    ... )
    """

    label: str
    explanation: str
    section: str
    function: Callable[[FollowUp, Any], Any]
    needs: Needs
    interval: Literal["influence", "bootstrap", "distance", "none"]
    digits: int = 3
    best: Literal["higher", "lower", "near 1", "near 0", ""] = ""
    needs_horizon: bool = True
    outcomes: Literal["any", "timed", "binary"] = "any"
    without_time: tuple[str, str] | None = None
    is_ratio: bool = False
    component: int = 0
    direct: Callable[[FollowUp, Any], Estimate] | None = None
    remark: Callable[[FollowUp, Any], str] | None = None
    papers_form: Callable[[FollowUp, Any], Estimate] | None = None

    @property
    def is_resampled(self) -> bool:
        return self.interval in ("bootstrap", "distance")

    @property
    def pooled_on(self) -> Scale:
        """The scale on which its values in several imputations are pooled."""
        if self.interval == "influence":
            return LOGIT
        return LOG if self.is_ratio else PLAIN

    @property
    def limits(self) -> tuple[float, float]:
        """What a pooled interval may not pass."""
        if self.interval == "influence":
            return 0.0, 1.0
        return 0.0 if self.is_ratio or self.interval == "distance" else -math.inf, math.inf

    def suits(self, outcomes: FollowUp) -> bool:
        """Whether a table of these outcomes has it."""
        if self.needs_horizon and not outcomes.horizon:
            return False
        return self.outcomes in ("any", "timed" if outcomes.has_time else "binary")
