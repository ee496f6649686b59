"""What a model remembers of its fit while that is at hand."""

from collections.abc import Callable
from dataclasses import dataclass

from explorer.analysis.building.sample import Sample
from explorer.cohorts.cohort import Cohort
from explorer.scoring.model import Model
from explorer.scoring.provenance import Development


@dataclass(frozen=True, eq=False, repr=False)
class FitOrigin:
    """The patients fitted on, and the whole procedure, so that validation can cross-validate it."""

    sample: Sample
    procedure: Callable[[Cohort], Model]

    @property
    def cohort(self) -> Cohort:
        return self.sample.patients

    def refit(self, cohort: Cohort) -> Model:
        return self.procedure(cohort)


def development(sample: Sample, parameters: int, ranking: bool) -> Development:
    """The record of a fit for a model file. `ranking` says that it chose the order of patients too."""
    cohort = sample.cohort
    return Development(
        cohort=cohort.label,
        example=cohort.example or "",
        identity=sample.patients.identity.token,
        fitted="ranking" if ranking else "curve",
        parameters=parameters,
        simulated=bool(cohort.simulated_from),
    )
