"""The Report that `validate` returns. Each result is computed when first asked for."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import Literal

import pandas as pd

from explorer.analysis.plotted import PlottedTable
from explorer.analysis.validation import curves, description, estimation, groups, published, resampling
from explorer.analysis.validation.arguments import (
    MOST_RESAMPLES,
    checked_horizon,
    checked_whole,
)
from explorer.analysis.validation.caveats import FEW_EVENTS, Caveat
from explorer.analysis.validation.comparison import Comparison
from explorer.analysis.validation.measure import MOVE
from explorer.analysis.validation.measures import MEASURES, MeasureKey
from explorer.analysis.validation.observation import COUNTED
from explorer.analysis.validation.predicted_observed import PredictedObserved, predicted_observed
from explorer.analysis.validation.predictions import Column
from explorer.analysis.validation.reclassification import (
    CutOffs,
    Reclassification,
    checked_cuts,
    default_cuts,
)
from explorer.analysis.validation.scored_cohort import ScoredCohort
from explorer.analysis.validation.subgroups import Subgroups, subgroup_table
from explorer.analysis.validation.summary import Summary, caveats_of, summarise
from explorer.analysis.validation.verdicts import Verdicts, verdicts
from explorer.formats import counted
from explorer.presentation import Shown, View, present
from explorer.scoring.diseases import Disease, PublishedTable
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.estimates import Estimate
from explorer.stats.kaplan_meier import median_follow_up
from explorer.stats.roc import Roc

Name = str | Model | Column
"""A model of the report: its name in the table, or the object that was given."""

_LABELS = {
    "simulated": "Simulated cohort.",
    "sensitivity": "Sensitivity analysis: unknown counted as favourable.",
    "imputed": "Pooled over multiple imputations.",
    "few_events": f"Under {FEW_EVENTS} events.",
}


class Report(Shown):
    """How some models perform on a cohort. Get one from `validate`.

    A result that the data or the model cannot give at all raises InputError, with the reason.

    Attributes
    ----------
    patients, events
        How many are compared, and how many of them had the event by the horizon.
    competing
        "count" or "censor": how competing events are treated. `has_competing` says whether there are any.
    has_time
        False for a binary outcome.
    judges_risks
        Whether predicted risks are judged as well as rankings: there is a horizon, or no need of one.
    """

    def __init__(
        self, scored: ScoredCohort, comparison: Comparison, cuts: CutOffs | None, resamples: int, seed: int
    ) -> None:
        self._scored, self._comparison, self._cuts = scored, comparison, cuts
        self._resampled: dict[MeasureKey, Estimate] | None = None
        self.resamples, self.seed, self.options = resamples, seed, scored.options
        self.competing, self.has_competing = scored.options.competing, comparison.cohort.has_competing
        self.observation = comparison.observation
        self.cohort, self.horizon = comparison.cohort, comparison.horizon
        self.has_time, self.judges_risks = (
            comparison.outcomes.has_time,
            comparison.outcomes.horizon is not None,
        )
        self.patients, self.events = len(comparison.outcomes), comparison.outcomes.event_count
        self.predictions = {each.name: each for each in comparison.predictions}
        """By name, the reference first: `.title`, `.model` (None for a Column), `.risk`, `.no_risk`, ..."""
        self.reference = comparison.predictions[0].name
        self.filled = comparison.filled
        """With missing="favourable": each input that was filled, its level and its number of patients."""

    def __repr__(self) -> str:
        counts = f"{counted(self.patients, 'patient')}, {counted(self.events, 'event')}"
        lines = [f"<Report on {self.cohort.label}: {', '.join(self.predictions)}; {counts}>"]
        return "\n".join(lines + [caveat.text for caveat in self.caveats])

    @cached_property
    def complete_cases(self) -> "Report | None":
        """For a report that rests on imputation, the same without it. Else, or if no one is left, None."""
        scored = self._scored.complete_cases
        if scored is None:
            return None
        comparison = self._comparison.once("complete cases", lambda: self._same_part(scored.at(self.horizon)))
        return (
            Report(scored, comparison, self.cuts, self.resamples, self.seed)
            if len(comparison.outcomes)
            else None
        )

    @property
    def imputed_columns(self) -> list[str]:
        """Those whose imputed values the results rest on."""
        return list(self._comparison.imputed)

    @property
    def is_pooled(self) -> bool:
        return bool(self._comparison.imputations)

    @property
    def first_imputation(self) -> "Report":
        """The report on the first imputation alone, by which patients are described. Else this one."""
        # Kept on itself, a report and its arrays would outlive their use until a full garbage collection.
        return self._unpooled if self.is_pooled else self

    @cached_property
    def _unpooled(self) -> "Report":
        return Report(self._scored, self._comparison.imputations[0], self.cuts, 0, self.seed)

    def _same_part(self, comparison: Comparison) -> Comparison:
        kept = self._comparison.included[comparison.included]
        return comparison if kept.all() else comparison.take(kept)

    def using(self, cuts: Sequence[float] | None = None, resamples: int | None = None) -> "Report":
        """The same report with other cut-offs or resamples. Work already done is shared."""
        chosen = self._cuts if cuts is None else checked_cuts(cuts)
        resamples = (
            self.resamples if resamples is None else checked_whole(resamples, "resamples", MOST_RESAMPLES)
        )
        return Report(self._scored, self._comparison, chosen, resamples, self.seed)

    def at(self, horizon: float | None) -> "Report":
        """The same report at another horizon. No patient is scored again, and no model refitted."""
        horizon = checked_horizon(horizon)
        if horizon == self.horizon:
            return self
        comparison = self._same_part(self._scored.at(horizon))
        return Report(self._scored, comparison, self._cuts, self.resamples, self.seed)

    @cached_property
    def cuts(self) -> CutOffs:
        """The cut-offs in use (`.risks`), and where they come from (`.origin`)."""
        return self._cuts or default_cuts(self._comparison)

    @property
    def disease(self) -> Disease | None:
        return self._comparison.disease

    @cached_property
    def median_follow_up(self) -> float:
        """In years, by reverse Kaplan-Meier, over all follow-up. NaN if it is not reached."""
        self._comparison.require_time()
        return median_follow_up(COUNTED.outcomes(self.cohort, self._comparison.included, None))

    # The measures

    @cached_property
    def _analytic(self) -> dict[MeasureKey, Estimate]:
        return {row: self._estimate(row) for row in estimation.rows(self._comparison)}

    def _estimate(self, row: MeasureKey) -> Estimate:
        return estimation.estimate(
            self._comparison, row, self.cuts.risks if MEASURES[row.measure].needs is MOVE else ()
        )

    def estimates(self, progress: Progress | None = None) -> dict[MeasureKey, Estimate]:
        """The table by (model, against, measure). The first call runs the bootstrap.

        `progress(done, total)` is called after each resample. If it raises, nothing partial is kept.
        """
        if not self.resamples:
            return self._analytic
        if self._resampled is None:
            self._resampled = resampling.with_intervals(
                self._comparison, self._analytic, self.cuts.risks, self.resamples, self.seed, progress
            )
        return self._resampled

    def estimate(self, row: tuple[str, str | None, str]) -> Estimate:
        """One row of the table, by (model, against, measure). Without the bootstrap, it alone is computed."""
        row = MeasureKey(*row)
        found = self.estimates().get(row) if self.resamples else None
        return found or self._estimate(row)

    def table(self, progress: Progress | None = None, labelled: bool = True) -> pd.DataFrame:
        """model, against, measure, estimate, low, high, p, note. With `against`, it is model minus reference.

        `labelled=False` leaves out of the notes what holds for every row, for a page that shows `caveats`.
        """
        return self._frame(self.estimates(progress), labelled)

    def papers_forms(self, labelled: bool = True) -> pd.DataFrame:
        """Like `table`, for NRI, its parts and IDI with censored patients counted as survivors."""
        rows = [row for row in estimation.rows(self._comparison) if MEASURES[row.measure].papers_form]
        found = {row: estimation.papers_form(self._comparison, row, self.cuts.risks) for row in rows}
        return self._frame(found, labelled)

    def _frame(self, estimates: dict[MeasureKey, Estimate], labelled: bool) -> pd.DataFrame:
        labels = []
        if labelled:
            labels = [_LABELS[caveat.kind] for caveat in self.caveats if caveat.kind in _LABELS]
            labels += self.observation.notes
        return estimation.as_frame({row: found.noting(*labels) for row, found in estimates.items()})

    def verdicts(self) -> Verdicts:
        """The conclusions as records: `.ranking` and `.calibration` by pair, and `.risks` by model."""
        return verdicts(self._comparison, self.estimate)

    def summary(self) -> Summary:
        """Which model ranks better, whether each one's risks are right, and whether the data can tell."""
        return summarise(self._comparison, self.estimate, self.verdicts(), self.caveats)

    @cached_property
    def caveats(self) -> list[Caveat]:
        """What the reader must bear in mind, each with its `.kind` and `.text`."""
        return caveats_of(self._comparison, self.options.missing == "settled")

    def parts(self, column: str) -> "Subgroups[Report]":
        """A report, without the bootstrap, on each level or third of a column."""

        def divide() -> dict[str, Comparison]:
            classes = self._comparison.variable(column).classes()
            return {label: self._comparison.take(members) for label, members in classes.members()}

        parts = self._comparison.once(("parts", column), divide)
        reports = {
            label: Report(self._scored, part, self.cuts, 0, self.seed) for label, part in parts.items()
        }
        return Subgroups(reports).with_context(self, column)

    def subgroups(self, column: str, labelled: bool = True) -> PlottedTable:
        """`table` without the bootstrap, within each level or third of a column.

        It begins with the columns subgroup, patients and events. `.plot()` draws the forest plot of c.
        """
        return subgroup_table(self.parts(column), labelled)

    @cached_property
    def subgroup_columns(self) -> dict[str, str]:
        """The columns that `subgroups` can take, with their labels."""
        return {each.name: each.label for each in description.usable_variables(self._comparison)}

    def published(self) -> pd.DataFrame:
        """The papers' results (published, published_low, published_high, published_p) beside ours.

        A pair is given as in `table`, whichever way the paper had it. NRI and IDI are in the papers' form.
        """
        return published.results(self._comparison, self.cuts.risks, self.estimate)

    # Reclassification

    def moves(
        self,
        model: Name,
        by: Literal["risk", "group"] | None = None,
        cuts: Sequence[float] | None = None,
        against: Name | None = None,
    ) -> Reclassification:
        """`model` against the reference: `.counts`, `.nri`, `.papers_nri`, `.patients(row, column)`.

        By default it is by risk if both models predict one, else by group.
        """
        pair = self._name(model), self._name(against)
        return Reclassification.of(self._comparison, *pair, by, cuts, self.cuts).with_context(self)

    def reclassification(
        self,
        model: Name,
        by: Literal["risk", "group"] | None = None,
        cuts: Sequence[float] | None = None,
        against: Name | None = None,
    ) -> pd.DataFrame:
        """The counts of `moves`, a row a cell: reference, model, events, event_free, censored, total."""
        return self.moves(model, by, cuts, against).table()

    def published_counts(self, model: Name, against: Name | None = None) -> PublishedTable | None:
        """A paper's table of the two models' groups, if there is one, with the reference's as its rows."""
        return published.counts(self._comparison, self._name(model), self._name(against))

    # Curves. Where `model` is optional, None means everyone together.

    def survival(self, model: Name | None = None) -> groups.GroupSurvival:
        """The observed curves of the model's groups, with a test and hazard ratios.

        They are Kaplan-Meier's, or 1 - the cumulative incidence where competing events are counted.
        """
        name = self._name_or_none(model)
        return groups.survival(self._comparison, name).with_context(self, name)

    def group_names(self, model: Name) -> list[str]:
        """The model's groups, best first, whether or not they have patients. Without any, its thirds."""
        return self._comparison.classes(self._name(model))[0].labels

    def risk_groups(self, model: Name) -> PlottedTable:
        """Each group's observed and mean predicted risk, and its hazard or odds `ratio`.

        `.plot()` draws the groups' outcomes.
        """
        found = groups.risks(self._comparison, self._name(model))
        return PlottedTable(found).drawn_as(View("risk_groups", self, self._name(model)))

    def predicted_observed(self, model: Name) -> PredictedObserved:
        """Each group's mean predicted curve beside the observed one, with the 10-point check."""
        name = self._name(model)
        return predicted_observed(self._comparison, name).with_context(self, name)

    def incidence(self, model: Name | None = None) -> groups.Incidences:
        """Cumulative incidence with competing events, beside 1 - Kaplan-Meier, in each group."""
        name = self._name_or_none(model)
        return groups.incidence(self._comparison, name).with_context(self, name)

    def roc(self, model: Name, censored: bool = False) -> Roc:
        """The curve under which lies `auc_binary`, or with `censored` `auc`. `.best` is Youden's cut-off."""
        name = self._name(model)
        return curves.roc(self._comparison, name, censored).with_context(self, name, censored)

    def calibration(self, model: Name) -> curves.Calibration:
        """Observed against predicted risk in ten groups and as a smooth curve, with the tests of fit."""
        return curves.calibration(self._comparison, self._name(model)).with_context(self, self._name(model))

    def decision_curves(self, thresholds: Sequence[float] | None = None) -> curves.DecisionCurves:
        """The net benefit of each model and of treating all, by default at risks of 1% to 99%."""
        return curves.decision_curves(self._comparison, thresholds).with_context(self)

    # The patients

    def flow(self) -> pd.DataFrame:
        """step ("start", "left out", "compared", "no risk"), reason, patients."""
        return description.flow(self._comparison)

    def excluded(self) -> pd.DataFrame:
        """row and reason: the cohort's own exclusions, then the patients whom a model cannot score."""
        parts = [self.cohort.excluded, description.unscored(self._comparison)]
        parts = [part[["row", "reason"]] for part in parts]
        return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)

    def describe(self, model: Name | None = None, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The patients as text: variable, level, a column for all and one for each group, test, p.

        The variables are the inputs that the cohort holds, unless `columns` names others. With imputation
        they are as recorded, and the groups are those of the first imputation.
        """
        classes = self._comparison.classes(self._name_or_none(model))[0]
        return description.describe(self._comparison, classes, columns)

    def correlations(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Pearson's r for each pair of variables: first, second, r, p, patients, p_bonferroni."""
        return description.correlations(self._comparison, columns)

    def case_mix(self) -> pd.DataFrame:
        """Shares where each model was developed and here: model, feature, development, cohort, known."""
        return description.case_mix(self._comparison)

    def to_html(self, path: str | PathLike[str], subgroups: Sequence[str] | None = None) -> None:
        """Write the whole report as one self-contained page, which holds nothing that identifies a patient.

        Parameters
        ----------
        path
            The file to write.
        subgroups
            The columns to give results within. By default, sex and age where the cohort has them.
        """
        present("write_validation_report", self, path, subgroups)

    def _name(self, model: Name | None) -> str:
        return self.reference if model is None else self._comparison[model].name

    def _name_or_none(self, model: Name | None) -> str | None:
        return None if model is None else self._name(model)
