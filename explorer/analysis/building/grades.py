"""The second route: screen for risk factors, keep the fewest that predict well, and count them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np
import pandas as pd

from explorer.analysis.building.covariate_model import Regression
from explorer.analysis.building.covariates import Covariate, Covariates, covariates_from
from explorer.analysis.building.fitted import fit_effects
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.origin import FitOrigin
from explorer.analysis.building.requirements import refuse_imputed, require_outcomes
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.screening import SCREENING_P, Screened, screen
from explorer.analysis.building.selection import Selection, backward
from explorer.analysis.building.smallest_set import Trial, judged_years, observed, predicted, smallest_set
from explorer.analysis.building.to_model_file import (
    Fields,
    new_model,
    stored_fit,
    with_storable_names,
)
from explorer.analysis.building.to_sample import read_columns
from explorer.analysis.plotted import PlottedCurves, PlottedTable
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.records import Exclusion
from explorer.errors import InputError
from explorer.presentation import View
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.conditions import lower_first
from explorer.scoring.model import Model
from explorer.scoring.names import unused_name
from explorer.stats.bootstrap import Progress
from explorer.stats.calibration import greenwood_nam_dagostino, hosmer_lemeshow
from explorer.stats.distinct import distinct
from explorer.stats.estimates import NotEstimable
from explorer.stats.followup import Integers, follow_up
from explorer.stats.kaplan_meier import kaplan_meier

PERMUTATIONS = 99, 100_000


@dataclass(frozen=True)
class _Recipe:
    covariates: Sequence[Covariate]
    tolerance: float
    permutations: int
    seed: int

    def follow(
        self, sample: Sample, progress: Progress | None = None
    ) -> tuple[list[Screened], Selection, list[Trial]]:
        screened = screen(sample, self.covariates, self.permutations, self.seed, progress)
        passed = [row.factor for row in screened if row.factor and row.passed]
        selection = backward(fit_effects(sample, passed), risks_only=True)
        return screened, selection, smallest_set(selection.fitted, self.tolerance)


@dataclass(frozen=True, eq=False, repr=False)
class RiskGrades(Regression):
    """Risk grades, and the steps that led to them. `table` is the Cox fit on the final factors."""

    screened: list[Screened]
    selection: Selection
    trials: list[Trial]
    set_aside: Sequence[str]
    recipe: _Recipe

    @property
    def factors(self) -> list[str]:
        return [effect.name for effect in self.fitted.effects]

    @property
    def sizes(self) -> dict[str, int]:
        return {row.name: 1 + (row.search is not None) for row in self.screened}

    def table(self) -> PlottedTable:
        """The Cox fit on the final factors, as `CoxModel.table`. `.plot()` draws its forest plot."""
        return PlottedTable(super().table()).drawn_as(View("factors", self))

    def cut_points(self, name: str) -> View:
        """The search for the best cut-point of the number `name`. `.plot()` draws it."""
        column = self.sample.cohort.column_name(name)
        for row in self.screened:
            if row.name == column and row.search:
                return View("cut_points", self, row)
        raise InputError(f"No cut-point was searched for in {name}. `screening()` lists what was screened.")

    def screening(self) -> pd.DataFrame:
        """covariate, factor, p, corrected_p (for the search), passed, note."""
        rows = [
            (row.name, row.factor.keys[0] if row.factor else "", row.p, row.corrected_p, row.passed, row.note)
            for row in self.screened
        ]
        return pd.DataFrame(rows, columns=["covariate", "factor", "p", "corrected_p", "passed", "note"])

    def subsets(self) -> pd.DataFrame:
        """The closest set of each size: factors, gap (its largest miss of Kaplan-Meier), within."""
        rows = [
            (", ".join(effect.name for effect in fitted.effects), gap, gap <= self.recipe.tolerance)
            for fitted, gap in self.trials
        ]
        return pd.DataFrame(rows, columns=["factors", "gap", "within"])

    @cached_property
    def _grades(self) -> Integers:
        return self.fitted.design.sum(axis=1).astype(np.intp) + 1

    def curves(self) -> PlottedCurves:
        """Kaplan-Meier for each grade that has patients. `.plot()` draws them."""
        outcomes = self.sample.outcomes
        curves = {str(g): kaplan_meier(outcomes.take(self._grades == g)) for g in np.unique(self._grades)}
        return PlottedCurves(curves, self)

    def by_grade(self) -> pd.DataFrame:
        """grade, patients, year, predicted, observed. Observed is missing where few are still followed."""
        self.fitted.require_estimates()
        sample, index = self.sample, self.fitted.index(self.sample)
        years, frames = np.r_[1, judged_years(sample)], []
        for grade in np.unique(self._grades):
            members = self._grades == grade
            first, kind = distinct([index[members]], int(members.sum()))
            mean = np.bincount(kind) @ predicted(self.fitted, index[members][first], years) / len(kind)
            survival = {"predicted": mean, "observed": observed(sample, members, years)}
            frames.append(
                pd.DataFrame({"grade": str(grade), "patients": len(kind), "year": years, **survival})
            )
        return pd.concat(frames, ignore_index=True)

    def goodness_of_fit(self, horizon: float | None = None) -> pd.DataFrame:
        """test, horizon, statistic, df, p, note. A small P says that the model does not fit."""
        horizon = horizon or self.to_model().spec.horizon
        sample = self.sample
        outcomes = follow_up(sample.outcomes.time, sample.outcomes.event, horizon)
        risk = 1 - predicted(self.fitted, self.fitted.index(sample), np.array([horizon]))[:, 0]
        tests = {
            "Greenwood-Nam-D'Agostino": (greenwood_nam_dagostino, "Allows for censoring."),
            "Hosmer-Lemeshow": (hosmer_lemeshow, "The paper's test. It counts the censored as survivors."),
        }
        rows = []
        for name, (test, note) in tests.items():
            try:
                found = test(outcomes, risk)
                rows.append((name, horizon, found.statistic, found.df, found.p, note))
            except NotEstimable as reason:
                rows.append((name, horizon, math.nan, 0, math.nan, str(reason)))
        return pd.DataFrame(rows, columns=["test", "horizon", "statistic", "df", "p", "note"])

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """Cut-points, screening and both selections are repeated in each resample."""
        return optimism(
            self.fitted,
            lambda sample: self.recipe.follow(sample)[2][-1].fitted,
            self.sizes,
            resamples,
            seed,
            progress,
        )

    def to_model(self, name: str = "My risk grades", times: Sequence[float] | None = None) -> Model:
        """Grade 1 has no risk factor, and is the baseline. The curve follows the Cox score."""
        terms, curve = stored_fit(self.fitted, times, centred=False)
        summary = "The grade is one more than the number of risk factors."
        fields = new_model([self.fitted], name, summary, curve, self.parameters)
        factors = unused_name("risk_factors", self.sample.inputs)
        counted = [
            {key: each[key] for key in ("label", "when", "status")} | {"coefficient": 1} for each in terms
        ]
        groups: list[Fields] = [
            {
                "name": str(count + 1),
                "when": {factors: {"at_least": count}} if count else [],
                "status": "derived",
            }
            for count in range(len(terms), -1, -1)
        ]
        aside = {
            column: self.sample.inputs[column].model_copy(update={"default": False})
            for column in self.set_aside
        }
        if aside:
            who = " or ".join(lower_first(input_spec.label) for input_spec in aside.values())
            withheld = f"No score or curve: patients with {who} were set aside before the model was fitted."
            when = [{column: True} for column in aside]
            groups.insert(
                0, {"name": str(len(terms) + 2), "when": when, "status": "user", "withholds": withheld}
            )
        sums = {"score": terms, factors: counted}
        fields |= {"inputs": fields["inputs"] | aside, "sums": sums, "groups": groups, "group_word": "grade"}

        def again(cohort: Cohort) -> Model:
            return _grades(cohort, self.sample.horizon, self.set_aside, self.recipe).to_model(name)

        return model_from_fields(with_storable_names(fields)).with_origin(FitOrigin(self.sample, again))


def fit_grades(
    cohort: Cohort,
    covariates: Covariates,
    horizon: float | None = None,
    *,
    set_aside: Sequence[str] = (),
    tolerance: float = 0.1,
    permutations: int = 999,
    seed: int = 0,
    progress: Progress | None = None,
) -> RiskGrades:
    """Make risk grades as Pittsburgh's were made: screen, select, and count the factors that remain.

    Parameters
    ----------
    cohort, horizon
        As for `fit_cox`.
    covariates : list of str or Covariate
        The candidates. `Covariate(name, "threshold", cuts=[8])` fixes a cut; else the best is searched for.
    set_aside : list of str
        Yes/no columns. Patients with any of them form a worst grade, outside the fit.
    tolerance : float
        The fewest factors are kept whose survival stays this close to Kaplan-Meier.
    permutations, seed : int
        For the P of a searched cut-point.
    progress : callable, optional
        Called with the permutations done and their total. It stops the work by raising.

    Returns
    -------
    RiskGrades
    """
    require_outcomes(cohort)
    refuse_imputed(cohort, "Risk grades")
    candidates = covariates_from(covariates, cohort)
    _check(candidates, tolerance, permutations)
    aside = [each.name for each in covariates_from(set_aside, cohort)]
    return _grades(cohort, horizon, aside, _Recipe(candidates, tolerance, permutations, seed), progress)


def _grades(
    cohort: Cohort,
    horizon: float | None,
    set_aside: Sequence[str],
    recipe: _Recipe,
    progress: Progress | None = None,
) -> RiskGrades:
    names = [candidate.name for candidate in recipe.covariates]
    sample = read_columns(cohort, [*names, *set_aside], horizon)
    for name in set_aside:
        if sample.inputs[name].kind != "boolean":
            raise InputError(f"Patients are set aside by a yes/no column, which {name} is not.")
        why = Exclusion("set_aside", name, f"set aside ({lower_first(sample.inputs[name].label)})")
        sample = sample.without(sample.codes[name] == 1, why)
    screened, selection, trials = recipe.follow(sample.complete_cases([*set_aside, *names]), progress)
    if not selection.fitted.effects:
        closest = min(screened, key=lambda row: np.nan_to_num(row.corrected_p, nan=2))
        detail = closest.note or f"P = {closest.corrected_p:.2g}."
        raise InputError(
            f"No covariate is a risk factor here: none passes screening at P < {SCREENING_P} and then "
            f"selection. The closest is {closest.name}: {detail} Try others, or a larger cohort."
        )
    return RiskGrades(trials[-1].fitted, screened, selection, trials, set_aside, recipe)


def _check(candidates: Sequence[Covariate], tolerance: float, permutations: int) -> None:
    if not candidates:
        raise InputError("Choose at least one covariate.")
    for each in candidates:
        if each.form not in (None, "threshold") or len(each.cuts or ()) > 1:
            raise InputError(
                f"{each.name}: a risk factor is present or absent, so it takes one cut-point at most."
            )
    if not isinstance(tolerance, Real) or not 0 <= float(tolerance) < 1:
        raise InputError("tolerance is a difference in survival from 0 to 1: 0.1 is 10 percentage points.")
    if not isinstance(permutations, Integral) or not PERMUTATIONS[0] <= permutations <= PERMUTATIONS[1]:
        raise InputError(
            f"permutations must be a whole number from {PERMUTATIONS[0]} to {PERMUTATIONS[1]:,}."
        )
