"""Two causes' fits together, as a predictor of real-world risk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.analysis.building.effects import Effect
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.errors import InputError
from explorer.scoring.inputs import Floats
from explorer.stats.cox_incidence import incidence

_COARSE_STEPS = 40
"""A resample's risks are worked out on this many steps, which keeps the bootstrap linear in time."""


@dataclass(frozen=True, eq=False)
class CausePair:
    """Both causes' fits, as the bootstrap judges them: by the real-world risk at the horizon."""

    event: Fitted
    competing: Fitted
    horizon: float

    @classmethod
    def of(cls, event: Fitted, competing: Fitted, horizon: float) -> "CausePair":
        """From each cause's own fit."""
        return cls(event.as_one_of_two_causes(), competing.as_one_of_two_causes(), horizon)

    @property
    def sample(self) -> Sample:
        return self.event.sample

    @property
    def effects(self) -> Sequence[Effect]:
        return self.event.effects

    @property
    def problem(self) -> str:
        return self.event.problem

    def require_estimates(self) -> None:
        self.event.require_estimates()

    def risks(self, sample: Sample, times: Floats) -> Floats:
        """Causes by patients, at the last of `times`."""
        if not (self.event.sample.events and self.competing.sample.events):
            raise InputError("Each cause needs an event.")
        fits, found = (self.event, self.competing), np.empty((2, len(sample)))
        hazards = np.array([each.hazards_by_stratum(times) for each in fits])
        indices = np.array([each.index(sample) for each in fits])
        stratum = np.zeros(len(sample), int) if sample.stratum is None else sample.stratum
        for at in np.unique(stratum):
            found[:, stratum == at] = incidence(hazards[:, at], indices[:, stratum == at])
        return found

    def risk(self, sample: Sample, horizon: float | None) -> Floats:
        return self.risks(sample, np.linspace(0, horizon or self.horizon, _COARSE_STEPS + 1))[0]

    def index(self, sample: Sample) -> Floats:
        """log(-log(1 - risk)), on which a well calibrated model has a Fine-Gray slope of 1."""
        risk = self.risk(sample, self.horizon)
        return np.log(-np.log1p(-risk.clip(1e-12, 1 - 1e-12))).round(10)
