"""How outcomes are observed, for each kind of outcome: the estimator, the regression, and their names.

Measures, curves and views ask an `Observation`, and never the kind itself. A new kind of outcome is one
more record here.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.outcomes import ALL_CAUSE, BINARY, NET, REAL_WORLD, OutcomeKind
from explorer.stats.followup import Flags, FollowUp, binary_outcomes, follow_up

Competing = Literal["count", "censor"]


@dataclass(frozen=True)
class Observation:
    kind: OutcomeKind
    estimator: str = "Kaplan-Meier"
    observed_risk: str = "1 − Kaplan-Meier"
    regression: str = "Cox"
    ratio: str = "Hazard ratio"
    test: str = "Log-rank"
    ranking_measure: str = "harrell_c"
    """The one that decides which model ranks better."""
    label: str = ""
    """What every table and chart says of competing events, in a few words."""
    meaning: str = ""
    """What follows from that for the observed risks."""
    other_kind: OutcomeKind | None = None
    """The kind of predicted risk that is bound to miss these observed ones."""
    mismatch: str = ""
    """Completes the name of a model of `other_kind`."""

    @property
    def notes(self) -> list[str]:
        """For a result to carry."""
        return [f"{self.label.capitalize()}."] if self.label else []

    def outcomes(self, cohort: Cohort, included: Flags, horizon: float | None) -> FollowUp:
        """What became of the `included` patients by the horizon."""
        if not self.kind.has_time:
            return binary_outcomes(cohort.data["event"].to_numpy()[included])
        time, event = cohort.data["time"].to_numpy(float), cohort.data["event"].to_numpy(np.intp)
        return follow_up(time[included], event[included], horizon, self.kind.counts_competing)


ONE_CAUSE = Observation(ALL_CAUSE)
CENSORED = Observation(
    NET,
    label="competing events censored",
    meaning="Observed risks are 1 − Kaplan-Meier: those if no one met a competing event.",
    other_kind=REAL_WORLD,
    mismatch="predicts a real-world risk, but competing events are censored here, so it will seem too low.",
)
COUNTED = Observation(
    REAL_WORLD,
    estimator="Aalen-Johansen",
    observed_risk="the cumulative incidence",
    regression="Fine-Gray",
    ratio="Subdistribution hazard ratio",
    test="Fine-Gray Wald",
    label="competing events counted",
    meaning="Observed risks are the cumulative incidence: the share who really have the event.",
    other_kind=NET,
    mismatch="predicts a net risk, as if no one met a competing event, which overstates the real-world risk.",
)
WITHOUT_TIME = Observation(
    BINARY,
    estimator="counting",
    observed_risk="the share who had the event",
    regression="logistic",
    ratio="Odds ratio",
    test="χ²",
    ranking_measure="auc",
)


def chosen_competing(competing: object, predicted: Iterable[OutcomeKind | None]) -> Competing:
    """The user's choice, or else "count" if any of the predicted risks is a real-world one."""
    if competing is None:
        return "count" if any(kind and kind.counts_competing for kind in predicted) else "censor"
    if competing == "count":
        return "count"
    if competing == "censor":
        return "censor"
    raise InputError(f'competing must be "count", "censor" or None, not {competing!r}.')


def observation_of(cohort: Cohort, competing: Competing) -> Observation:
    if not cohort.has_time:
        return WITHOUT_TIME
    if not cohort.has_competing:
        return ONE_CAUSE
    return COUNTED if competing == "count" else CENSORED
