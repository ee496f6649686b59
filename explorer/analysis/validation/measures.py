"""The measures, one record each.

A record in MEASURES is all that a measure needs: the table, the bootstrap, the glossary, the pages and the
written report take everything from it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from explorer.analysis.validation.comparison import Comparison
from explorer.stats import accuracy, calibration, improvement, roc
from explorer.stats.cox import SEPARATED, CoxFit
from explorer.stats.crosstab import risk_classes
from explorer.stats.estimates import Estimate
from explorer.stats.followup import Floats, FollowUp, Integers


class MeasureKey(NamedTuple):
    """A row of the table. With `against`, it is the model minus that one."""

    model: str
    against: str | None
    measure: str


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
    fit: CoxFit
    parameters: int
    """All that were fitted on these patients: in this regression, or in the model whose score it uses."""


def _counted_fit(comparison: Comparison, name: str) -> CountedFit:
    fit, prediction = comparison.fit(name), comparison[name]
    earlier = prediction.overlap.parameters if prediction.ranking_was_fitted else 0
    return CountedFit(fit, max(fit.parameters, earlier))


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
    best: Literal["higher", "lower", "near 1", ""] = ""
    needs_horizon: bool = True
    component: int = 0
    direct: Callable[[FollowUp, Any], Estimate] | None = None
    remark: Callable[[FollowUp, Any], str] | None = None
    papers_form: Callable[[FollowUp, Any], Estimate] | None = None

    @property
    def is_resampled(self) -> bool:
        return self.interval in ("bootstrap", "distance")


def _criterion(counted: CountedFit, penalty: float) -> Estimate:
    fit, note = counted.fit, ""
    if SEPARATED in fit.problems:
        note = "The fit has no finite estimate (separation); this is the value that it tends to."
    elif not fit.parameters:
        note = "The score does not vary, so this is the value for no model."
    return Estimate(-2 * fit.log_likelihood + penalty * counted.parameters, note=note)


def _nri_part(label: str, explanation: str, component: int) -> Measure:
    return Measure(
        label,
        explanation,
        "Reclassification",
        improvement.nri,
        MOVE,
        "bootstrap",
        digits=2,
        best="higher",
        component=component,
        remark=improvement.nri_note,
        papers_form=lambda outcomes, move: improvement.binary_nri(outcomes, move)[component],
    )


MEASURES: dict[str, Measure] = {
    "harrell_c": Measure(
        "Harrell's c",
        "Of the pairs of patients in which we know who had the event first, the share that the model ranks "
        "the right way round. 0.5 is a coin toss and 1 is perfect.",
        "Ranking",
        lambda outcomes, concordance: concordance.harrell,
        CONCORDANCE,
        "influence",
        best="higher",
        needs_horizon=False,
    ),
    "uno_c": Measure(
        "Uno's c",
        "Harrell's c with later pairs weighted up to stand for the patients lost by then, so that it depends "
        "less on how long this cohort happened to be followed.",
        "Ranking",
        lambda outcomes, concordance: concordance.uno,
        CONCORDANCE,
        "influence",
        best="higher",
        needs_horizon=False,
    ),
    "auc": Measure(
        "Time-dependent AUC",
        "The chance that a patient who has the event by the horizon is ranked worse than one who has not had "
        "it by then. Weights make up for those whose follow-up ended sooner.",
        "Ranking",
        roc.censored_auc,
        RANKING,
        "influence",
        best="higher",
    ),
    "auc_binary": Measure(
        "AUC, the papers' form",
        "The chance that a patient seen to have the event is ranked worse than any other patient. It counts "
        "someone followed for a month as a survivor, which the time-dependent AUC does not.",
        "Ranking",
        lambda outcomes, ranking: roc.binary_auc(outcomes.event, ranking),
        RANKING,
        "influence",
        best="higher",
        needs_horizon=False,
    ),
    "brier": Measure(
        "Brier score",
        "The mean squared gap between the predicted risk and what happened (1 or 0), weighted for censoring. "
        "It rewards both ranking and calibration; 0 is perfect.",
        "Overall accuracy",
        accuracy.brier,
        RISK,
        "influence",
        best="lower",
    ),
    "scaled_brier": Measure(
        "Scaled Brier score",
        "The share of the Brier score that the model saves against giving everyone the cohort's average "
        "risk. 1 is perfect, and below 0 is worse than that average.",
        "Overall accuracy",
        accuracy.scaled_brier,
        RISK,
        "bootstrap",
        best="higher",
    ),
    "oe": Measure(
        "Observed / expected",
        "The risk seen by the horizon divided by the mean predicted risk. Above 1 the model predicts too "
        "few events, and below 1 too many.",
        "Calibration",
        calibration.observed_over_expected,
        RISK,
        "bootstrap",
        digits=2,
        best="near 1",
    ),
    "slope": Measure(
        "Calibration slope",
        "Whether the predictions are spread as widely as the real risks. Below 1 they are too extreme, and "
        "above 1 too alike.",
        "Calibration",
        calibration.resampled_slope,
        RISK,
        "bootstrap",
        digits=2,
        best="near 1",
        direct=calibration.slope,
    ),
    "ici": Measure(
        "Integrated calibration index",
        "The mean gap between predicted risk and the smooth curve of observed risk: 0.03 is 3 percentage "
        "points. Chance alone keeps it above 0, the more so with few events.",
        "Calibration",
        calibration.resampled_ici,
        RISK,
        "distance",
        best="lower",
        direct=lambda outcomes, risk: Estimate(calibration.smooth_calibration(outcomes, risk).ici),
    ),
    "aic": Measure(
        "AIC",
        "How poorly a regression on the score or groups fits this cohort, with a penalty for each parameter. "
        "Only differences on the same patients mean anything, and those under 2 mean little.",
        "Overall accuracy",
        lambda outcomes, counted: _criterion(counted, 2),
        FIT,
        "none",
        digits=1,
        best="lower",
        needs_horizon=False,
    ),
    "bic": Measure(
        "BIC",
        "Like AIC, with a penalty for each parameter that grows with the number of events.",
        "Overall accuracy",
        lambda outcomes, counted: _criterion(counted, math.log(outcomes.event_count)),
        FIT,
        "none",
        digits=1,
        best="lower",
        needs_horizon=False,
    ),
    "nri": _nri_part(
        "Net reclassification improvement",
        "The sum of the net shares moved the right way among events and among the event-free, from −2 to 2. "
        "It is not a share of patients, and it changes with the cut-offs.",
        component=0,
    ),
    "nri_event": _nri_part(
        "NRI among events",
        "Of the patients who have the event, the share moved to a higher class of risk less the share moved "
        "to a lower.",
        component=1,
    ),
    "nri_nonevent": _nri_part(
        "NRI among the event-free",
        "Of the patients who do not have the event, the share moved to a lower class of risk less the share "
        "moved to a higher.",
        component=2,
    ),
    "idi": Measure(
        "Integrated discrimination improvement",
        "How much the model widens the gap in mean predicted risk between patients with and without the "
        "event. It needs no cut-offs, but a model can gain on it by exaggerating.",
        "Reclassification",
        improvement.idi,
        GAIN,
        "bootstrap",
        best="higher",
        papers_form=improvement.binary_idi,
    ),
}
"""By the name that the table gives each, and in its order."""


def by_section() -> dict[str, list[str]]:
    """The measures' names under their headings."""
    sections: dict[str, list[str]] = {}
    for name, measure in MEASURES.items():
        sections.setdefault(measure.section, []).append(name)
    return sections


def pair_measures() -> list[str]:
    """Those that only a pair of models has."""
    return [name for name, measure in MEASURES.items() if measure.needs.is_pair]
