"""The measures, one record each.

A record in MEASURES is all that a measure needs: the table, the bootstrap, the glossary, the pages and the
written report take everything from it.
"""

import math
from functools import partial
from typing import NamedTuple

from explorer.analysis.validation.measure import (
    CONCORDANCE,
    FIT,
    GAIN,
    MOVE,
    RANKING,
    RISK,
    CountedFit,
    Measure,
)
from explorer.stats import accuracy, calibration, improvement, roc
from explorer.stats.estimates import Estimate
from explorer.stats.fit import SEPARATED


class MeasureKey(NamedTuple):
    """A row of the table. With `against`, it is the model minus that one."""

    model: str
    against: str | None
    measure: str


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
        outcomes="timed",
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
        outcomes="timed",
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
        without_time=(
            "AUC",
            "The chance that a patient who had the event is ranked worse than one who did not. It is also "
            "called the c statistic. 0.5 is a coin toss and 1 is perfect.",
        ),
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
        outcomes="timed",
    ),
    "brier": Measure(
        "Brier score",
        "The mean squared gap between the predicted risk and what happened (1 or 0), allowing for any "
        "censoring. It rewards both ranking and calibration; 0 is perfect.",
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
        "The observed risk divided by the mean predicted risk. Above 1 the model predicts too "
        "few events, and below 1 too many.",
        "Calibration",
        calibration.observed_over_expected,
        RISK,
        "bootstrap",
        digits=2,
        best="near 1",
        is_ratio=True,
    ),
    "intercept": Measure(
        "Calibration intercept",
        "What must be added to every patient's predicted log odds to make the risks right on average. Above "
        "0 the model predicts too few events, and below 0 too many.",
        "Calibration",
        calibration.resampled_intercept,
        RISK,
        "bootstrap",
        digits=2,
        best="near 0",
        outcomes="binary",
        direct=calibration.intercept,
    ),
    "intercept_with_slope": Measure(
        "Intercept, fitted with the slope",
        "The intercept of the line whose slope is the calibration slope, as R's val.prob gives it. Unless "
        "that slope is 1, it speaks only of patients whose predicted risk is 50%.",
        "Calibration",
        partial(calibration.resampled_intercept, with_slope=True),
        RISK,
        "bootstrap",
        digits=2,
        best="near 0",
        outcomes="binary",
        direct=partial(calibration.intercept, with_slope=True),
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
        "Like AIC, with a penalty for each parameter that grows with the number of events (for a yes or no "
        "outcome, of patients).",
        "Overall accuracy",
        lambda outcomes, counted: _criterion(
            counted, math.log(outcomes.event_count if outcomes.has_time else len(outcomes))
        ),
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
