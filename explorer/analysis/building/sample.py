"""The patients that a model is built on: those with every covariate known, in order of time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import ClassVar

import numpy as np

from explorer.analysis.building.columns import input_for
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.patients import encode
from explorer.scoring.terms import Term
from explorer.stats.batches import turns
from explorer.stats.followup import Flags, FollowUp, Integers, follow_up
from explorer.stats.risk_sets import RiskSets

MOST_COVARIATES = 50


@dataclass(frozen=True, eq=False)
class Sample:
    cohort: Cohort
    inputs: Mapping[str, Input]
    codes: Mapping[str, Floats]
    outcomes: FollowUp
    competing: Flags
    left_out: tuple[str, ...] = ()
    """Who else is in the cohort, in sentences."""

    filled: ClassVar[None] = None
    """A fit never fills in an unknown input."""

    def __len__(self) -> int:
        return len(self.outcomes)

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets(self.outcomes.time, self.outcomes.event)

    @property
    def horizon(self) -> float | None:
        return self.outcomes.horizon

    @property
    def events(self) -> int:
        return self.outcomes.event_count

    def take(self, patients: Flags | Integers) -> "Sample":
        codes = {name: column[patients] for name, column in self.codes.items()}
        outcomes, competing = self.outcomes.take(patients), self.competing[patients]
        return Sample(self.cohort, self.inputs, codes, outcomes, competing, self.left_out)

    def without(self, patients: Flags, reason: str) -> "Sample":
        """`reason` completes "Left out: 12 patients ..."."""
        if not patients.any():
            return self
        if patients.all():
            raise InputError(f"No patient is left after leaving out those {reason}. Use fewer covariates.")
        sentence = f"Left out: {counted(int(patients.sum()), 'patient')} {reason}."
        return replace(self.take(~patients), left_out=(*self.left_out, sentence))

    def known(self, names: Sequence[str]) -> "Sample":
        """Those with a possible value for each of `names`."""
        sample = self
        for name in names:
            sample = sample.without(np.isnan(sample.codes[name]), f"whose {name} is unknown or impossible")
        return sample

    def design(self, terms: Sequence[Term]) -> Floats:
        """Patients by terms."""
        return np.array([term.column(self.codes, self.inputs) for term in terms]).reshape(-1, len(self)).T

    @property
    def summary(self) -> str:
        cut = f", with follow-up cut at {self.outcomes.horizon:g} years" if self.outcomes.horizon else ""
        patients = counted(len(self), "simulated patient" if self.cohort.simulated_from else "patient")
        return f"{patients} of {self.cohort.name} ({counted(self.events, 'event')}{cut})"


def everyone(
    cohort: Cohort, inputs: Mapping[str, Input], codes: Mapping[str, Floats], horizon: float | None
) -> Sample:
    """The whole cohort, with follow-up cut at `horizon`. `codes` are in the order of its rows."""
    if horizon is not None and not (isinstance(horizon, Real) and 0 < float(horizon) < math.inf):
        raise InputError(f"horizon must be a number of years above 0, or None, not {horizon!r}.")
    time, event = cohort.data["time"].to_numpy(dtype=float), cohort.data["event"].to_numpy(dtype=int)
    competing = follow_up(time, event == 2, horizon).event
    whole = Sample(cohort, inputs, codes, follow_up(time, event, horizon), competing)
    return whole.take(np.argsort(turns(whole.outcomes), kind="stable"))


def require_outcomes(cohort: Cohort) -> None:
    if not isinstance(cohort, Cohort):
        raise InputError("Give a cohort, from explorer.read_cohort or explorer.load_example.")
    if not cohort.has_outcomes or cohort.data.empty:
        raise InputError(f"{cohort.name} has no outcomes. A model needs each patient's time and event.")


def read_columns(cohort: Cohort, names: Sequence[str], horizon: float | None) -> Sample:
    """The whole cohort, with the codes of the named columns, known or not."""
    require_outcomes(cohort)
    if not 1 <= len(names) <= MOST_COVARIATES:
        raise InputError(f"Choose from 1 to {MOST_COVARIATES} covariates, not {len(names)}.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is given twice. Give each covariate once.")
    inputs = {name: input_for(cohort, name) for name in names}
    return everyone(cohort, inputs, encode(cohort.data, inputs)[0], horizon)
