"""The outcomes of many resamples of one cohort, as arrays with a row for each resample.

With a few hundred patients, an estimator spends its time calling numpy and not in it. Written against
`Resamples`, it does hundreds of resamples in the same calls, and the cohort itself as a batch of one.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Flags, Floats, FollowUp, Integers, sum_onwards
from explorer.stats.regression import Design


@dataclass(frozen=True, eq=False)
class Resamples:
    """Each row holds its patients in the order of `FollowUp.by_exit`.

    Taking tied patients one at a time in that order gives exactly the product-limit estimates.
    """

    cohort: FollowUp
    patients: Integers
    """Resamples by patients: their positions in `cohort`."""

    @classmethod
    def whole(cls, cohort: FollowUp) -> "Resamples":
        """The cohort itself, as a batch of one."""
        return cls(cohort, cohort.by_exit[None])

    def __len__(self) -> int:
        return len(self.patients)

    @cached_property
    def event(self) -> Flags:
        return self.cohort.event[self.patients]

    @cached_property
    def ended(self) -> Flags:
        return self.cohort.ended[self.patients] if self.cohort.has_competing else self.event

    @cached_property
    def non_case(self) -> Flags:
        return self.cohort.non_case[self.patients]

    @cached_property
    def reaches_horizon(self) -> Flags:
        return self.cohort.time[self.patients[:, -1]] == self.cohort.horizon

    @cached_property
    def weights(self) -> Floats:
        """Inverse probability of censoring weights, from each resample's own censorings."""
        known = self.event | self.non_case
        later = np.arange(known.shape[1])[::-1]
        # A censored patient's weight is shared among all who leave later.
        return known * (1 + ~known / np.maximum(later, 1)).cumprod(axis=1)

    @cached_property
    def case_weights(self) -> Floats:
        return self.weights * self.event

    @cached_property
    def risk(self) -> Floats:
        """Each resample's observed risk by the horizon. NaN where no one was followed to it."""
        return np.where(self.reaches_horizon, self.case_weights.mean(axis=1), np.nan)

    @cached_property
    def inner_risk(self) -> Floats:
        """`risk`, but NaN unless the resample has both a case and a non-case."""
        return np.where(self.event.any(axis=1) & self.non_case.any(axis=1), self.risk, np.nan)

    @cached_property
    def designs(self) -> list[Design]:
        """For regressions. Resamples smaller than the cohort share few patients, so each goes alone."""
        count = len(self.cohort)
        if self.patients.shape[1] < count:
            return [Design(self.cohort.take(drawn), drawn, None) for drawn in self.patients]
        cells = self.patients + count * np.arange(len(self))[:, None]
        counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        return [Design(self.cohort, np.arange(count), counts.astype(float))]

    def risk_among(self, members: Flags) -> Floats:
        """The observed risk of some of each resample's patients, at the end of their follow-up."""
        share = members / np.maximum(sum_onwards(members.astype(np.int32)), 1)
        if not self.cohort.has_competing:
            return 1 - (1 - share * self.event).prod(axis=1)
        unharmed = (1 - share * self.ended).cumprod(axis=1)
        hazard = share * self.event
        return hazard[:, 0] + np.vecdot(unharmed[:, :-1], hazard[:, 1:])


Statistic = Callable[[Resamples], Floats]
"""Gives a value for each resample, or several rows of them. NaN is for one that has none."""


def one_at_a_time(function: Callable[[FollowUp, Floats], float]) -> Callable[[FollowUp, Floats], Statistic]:
    """Make a measure fit for the bootstrap from a plain function of the outcomes and a value a patient."""

    def prepare(outcomes: FollowUp, values: Floats) -> Statistic:
        function(outcomes, values)  # raises the reason, if the cohort itself has no estimate

        def statistic(resamples: Resamples) -> Floats:
            found = np.full(len(resamples), np.nan)
            for row, patients in enumerate(resamples.patients):
                with suppress(NotEstimable):
                    found[row] = function(outcomes.take(patients), values[patients])
            return found

        return statistic

    return prepare
