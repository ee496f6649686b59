"""The patients that a model is built on: those with every covariate known, in order of time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from explorer.analysis.building.imputed import Imputed
from explorer.analysis.sample_size import for_fit
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.records import Exclusion
from explorer.errors import InputError
from explorer.formats import counted
from explorer.scoring.conditions import Condition, lower_first
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.terms import Term
from explorer.stats.cox import fit_batch, fit_sets
from explorer.stats.fine_gray import CompetingSets
from explorer.stats.fit import Fit
from explorer.stats.followup import Flags, FollowUp, Integers, follow_up
from explorer.stats.logistic import logistic, logistic_batch
from explorer.stats.risk_sets import RiskSets, Sets, StratifiedSets


class LeftOut(NamedTuple):
    """Patients of the cohort who are not in the sample. The exclusion's detail completes `text`."""

    exclusion: Exclusion
    patients: int

    @property
    def text(self) -> str:
        return f"Left out: {counted(self.patients, 'patient')} {self.exclusion.detail}."


class Stratum(NamedTuple):
    """Patients with a baseline of their own."""

    label: str
    when: Condition


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Some of a cohort's patients, with their covariates as codes. It knows nothing of terms or fits."""

    cohort: Cohort
    inputs: Mapping[str, Input]
    codes: Mapping[str, Floats]
    outcomes: FollowUp
    """Competing events are censored here. An outcome with no follow-up has everyone at one time."""
    competing: Flags
    positions: Integers
    """Each patient's position in `cohort.data`."""
    left_out: tuple[LeftOut, ...] = ()
    identifying: frozenset[str] = frozenset()
    """The columns whose numbers might be patients' record numbers."""

    strata: tuple[Stratum, ...] = ()
    stratum: Integers | None = None
    """Each patient's position in `strata`, if there are any."""
    imputed: Imputed | None = None
    """If some codes rest on imputation. `codes` and `stratum` are then those of the first."""

    filled: ClassVar[None] = None
    """A fit never counts an unknown input as favourable."""

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def is_binary(self) -> bool:
        return not self.cohort.has_time

    @cached_property
    def sets(self) -> Sets:
        """For the cause-specific hazard."""
        return self._sets(RiskSets)

    @cached_property
    def subdistribution_sets(self) -> Sets:
        """For the cumulative incidence, as Fine and Gray model it."""
        return self._sets(CompetingSets)

    def _sets(self, kind: type[RiskSets]) -> Sets:
        if self.stratum is None:
            return kind(self.outcomes.time, self.cause)
        return StratifiedSets(self.outcomes.time, self.cause, self.stratum, len(self.strata), kind)

    def fit(self, design: Floats, subdistribution: bool = False, start: Floats | None = None) -> Fit:
        """The regression that suits the outcome: logistic, Cox, or Fine-Gray without its robust errors."""
        if self.is_binary:
            return logistic(self.outcomes.event, design, start=start)
        return fit_sets(self.subdistribution_sets if subdistribution else self.sets, design, start)

    def fit_batch(self, x: Floats, counts: Floats | None, start: Floats, subdistribution: bool) -> Floats:
        """The coefficients of many such regressions, as `stats.cox.fit_batch` takes them."""
        if self.is_binary:
            return logistic_batch(self.outcomes.event, x, counts, start).coefficients
        return fit_batch(
            self.subdistribution_sets if subdistribution else self.sets, x, counts, start
        ).coefficients

    @property
    def cause(self) -> Integers:
        """0 for censored, 1 for the event and 2 for a competing event."""
        return self.outcomes.event + 2 * self.competing

    @property
    def horizon(self) -> float | None:
        return self.outcomes.horizon

    @property
    def events(self) -> int:
        return self.outcomes.event_count

    @cached_property
    def patients(self) -> Cohort:
        """The cohort of exactly these patients."""
        return self.cohort.take(np.sort(self.positions))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the cohort's reading found that may bias any fit."""
        return tuple(note.text for note in self.cohort.warnings)

    def warnings_for(self, parameters: int) -> tuple[str, ...]:
        """`warnings`, and whether the patients are too few for so many parameters."""
        return tuple(filter(None, [*self.warnings, self.too_small_for(parameters)]))

    def too_small_for(self, parameters: int) -> str:
        """The verdict of Riley's criteria, if it goes against these patients."""
        time = None if self.is_binary else self.outcomes.time
        try:
            needed = for_fit(parameters, time, self.outcomes.event, self.horizon)
        except InputError:
            return ""  # no events or no follow-up, which the fit itself reports
        if len(self) >= needed.patients:
            return ""
        return f"Too few patients by Riley's criteria: {len(self):,}, where they ask for {needed.patients:,}."

    def take(self, patients: Flags | Integers) -> "Sample":
        return replace(
            self,
            codes={name: column[patients] for name, column in self.codes.items()},
            outcomes=self.outcomes.take(patients),
            competing=self.competing[patients],
            positions=self.positions[patients],
            stratum=None if self.stratum is None else self.stratum[patients],
            imputed=self.imputed and self.imputed.take(patients),
        )

    @cached_property
    def completed(self) -> "list[Sample]":
        """The plain sample of each imputation, or else this one alone."""
        if self.imputed is None:
            return [self]
        codes, _, stratum = self.imputed
        return [
            replace(
                self,
                codes={**self.codes, **{name: own[which] for name, own in codes.items()}},
                stratum=None if stratum is None else stratum[which],
                imputed=None,
            )
            for which in range(self.imputed.m)
        ]

    def in_each_imputation(self, name: str) -> Floats:
        """A column's codes, as imputations by patients. Without imputation there is one row."""
        return np.array([each.codes[name] for each in self.completed])

    def with_imputed(self, imputed: Imputed) -> "Sample":
        """`imputed` is over all the cohort's patients."""
        own = imputed.take(self.positions)
        return self if own is None else replace(self, codes={**self.codes, **own.first_codes}, imputed=own)

    def without_imputation(self) -> "Sample":
        """Those who have no imputed value."""
        sample = replace(self, cohort=self.cohort.without_imputation())
        while sample.imputed:
            name, gaps = next(iter(sample.imputed.gaps.items()))
            sample = sample.without(gaps, _unknown(name))
        return sample

    @property
    def imputed_columns(self) -> list[str]:
        return list(self.imputed.gaps) if self.imputed else []

    @property
    def imputation_note(self) -> str:
        if self.imputed is None or self.cohort.imputation is None:
            return ""
        return self.cohort.imputation.described(self.imputed.gaps, self.label)

    def stratified(self, strata: Sequence[Stratum], stratum_of: "Callable[[Sample], Integers]") -> "Sample":
        found = np.array([stratum_of(each) for each in self.completed])
        imputed = self.imputed and self.imputed._replace(stratum=found)
        return replace(self, strata=tuple(strata), stratum=found[0], imputed=imputed)

    def in_exit_order(self) -> "Sample":
        return self.take(np.argsort(self.outcomes.exit_order, kind="stable"))

    def by_stratum(self) -> "list[Sample]":
        """The patients of each stratum, or else everyone."""
        if self.stratum is None:
            return [self]
        return [self.unstratified().take(self.stratum == at) for at in range(len(self.strata))]

    def unstratified(self) -> "Sample":
        imputed = self.imputed and self.imputed._replace(stratum=None)
        return replace(self, strata=(), stratum=None, imputed=imputed)

    def require_events_in_each_stratum(self) -> None:
        for stratum, patients in zip(self.strata, self.by_stratum(), strict=False):
            if not patients.events:
                lack = f"in the stratum “{stratum.label}” had the event"
                if not len(patients):
                    lack = f"is in the stratum “{stratum.label}”"
                raise InputError(
                    f"No patient {lack}, so it has no curve. Merge it with another, or use more patients."
                )

    def cut_at(self, horizon: float) -> "Sample":
        """With follow-up censored earlier."""
        cut = follow_up(self.outcomes.time, self.cause, horizon, count_competing=True)
        return replace(self, outcomes=follow_up(cut.time, cut.event, horizon), competing=cut.competing)

    def of_competing_event(self) -> "Sample":
        """The same patients in the same order, with the two causes changing places."""
        outcomes = follow_up(self.outcomes.time, self.competing, self.horizon)
        return replace(self, outcomes=outcomes, competing=self.outcomes.event)

    def without(self, patients: Flags, exclusion: Exclusion) -> "Sample":
        if not patients.any():
            return self
        if patients.all():
            raise InputError(
                f"No patient is left after leaving out those {exclusion.detail}. Use fewer covariates."
            )
        record = LeftOut(exclusion, int(patients.sum()))
        return replace(self.take(~patients), left_out=(*self.left_out, record))

    def complete_cases(self, names: Sequence[str]) -> "Sample":
        """Those with a possible value for each of `names`."""
        sample = self
        for name in names:
            sample = sample.without(np.isnan(sample.codes[name]), _unknown(name))
        return sample

    def label(self, name: str) -> str:
        """A column's name for a reader, or those of an interaction's two."""
        parts = [name] if name in self.inputs else name.split(" × ")
        labels = [self.inputs[part].label if part in self.inputs else part.capitalize() for part in parts]
        return " × ".join([labels[0], *map(lower_first, labels[1:])])

    def design(self, terms: Sequence[Term]) -> Floats:
        """Patients by terms."""
        return np.array([term.column(self.codes, self.inputs) for term in terms]).reshape(-1, len(self)).T

    @property
    def summary(self) -> str:
        """Who they are, in words that are safe to share."""
        counts = [counted(self.events, "event")]
        if self.competing.any():
            counts.append(f"{int(self.competing.sum()):,} competing")
        if self.horizon:
            counts.append(f"with follow-up cut at {self.horizon:g} years")
        if self.imputed:
            counts.append(f"gaps imputed {self.imputed.m} times")
        patients = counted(len(self), "simulated patient" if self.cohort.simulated_from else "patient")
        return f"{patients} of {self.cohort.label} ({', '.join(counts)})"


def _unknown(name: str) -> Exclusion:
    return Exclusion("input", name, f"whose {name} is unknown or impossible")
