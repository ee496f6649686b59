"""What every regression offers, whatever its outcome: tables, checks, the bootstrap and shrinkage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from os import PathLike
from typing import Self

import pandas as pd

from explorer.analysis.building import assumptions
from explorer.analysis.building.anova import anova
from explorer.analysis.building.calibration import CorrectedCalibration, calibrate
from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.effects import Effect
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.origin import FitOrigin
from explorer.analysis.building.recipe import Recipe
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.selection import Selection
from explorer.analysis.building.to_model_file import new_model, stored_fit, with_storable_names
from explorer.analysis.plotted import PlottedSeries
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.presentation import Plotted, View, present
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.pooling import typical_values


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Plotted):
    """Some terms, fitted to a cohort's patients."""

    fitted: Fitted

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.fitted.terms)} terms on {self.sample.summary}>"

    @property
    def sample(self) -> Sample:
        return self.fitted.sample

    def table(self) -> pd.DataFrame:
        """term, coefficient, se, ratio with its 95% low and high, p, note."""
        return self.fitted.table()

    @property
    def references(self) -> dict[str, str]:
        """For each category or banded number, the level that its ratios are compared with."""
        return {each.name: each.reference_label for each in self.fitted.effects if each.reference_label}

    @property
    def left_out(self) -> tuple[str, ...]:
        """Who in the cohort is not in the fit, in sentences. `sample.left_out` has the records."""
        return tuple(record.text for record in self.sample.left_out)

    @property
    def sizes(self) -> dict[str, int]:
        """The parameters that each candidate spends."""
        return {effect.name: effect.parameters for effect in self.fitted.effects}

    @property
    def parameters(self) -> int:
        """All that were estimated, for the candidates that selection dropped as well."""
        return sum(self.sizes.values())

    @property
    def events_per_parameter(self) -> float:
        return self.sample.events / self.parameters

    @property
    def warnings(self) -> tuple[str, ...]:
        """What may bias the fit: the cohort's own warnings, and too few patients by Riley's criteria."""
        return self.sample.warnings_for(self.parameters)


@dataclass(frozen=True, eq=False, repr=False)
class CovariateModel(Regression):
    """A regression on chosen covariates: what Cox, Fine-Gray and logistic fits share."""

    candidates: Sequence[Effect]
    """Every covariate's terms, whether or not selection kept them."""
    selection: Selection | None
    recipe: Recipe

    @classmethod
    def of(cls, recipe: Recipe, cohort: Cohort, progress: Progress | None = None) -> Self:
        """Follow the recipe on the cohort's complete cases, or on all whom its imputation completes."""
        model = cls(*recipe.follow(recipe.sample(cohort), progress=progress), recipe)
        if not model.fitted.effects:
            raise InputError(
                "Backward selection removed every covariate: none predicts the outcome. Try others."
            )
        return model

    def again(self, cohort: Cohort) -> Self:
        """The whole procedure on other patients."""
        return self.of(self.recipe, cohort)

    @cached_property
    def complete_cases(self) -> Self | None:
        """For a fit that rests on imputation, the same procedure without it, and not shrunk.

        None for any other fit, and if the complete cases are too few to fit.
        """
        if not self.sample.imputed:
            return None
        recipe = replace(self.recipe, shrinkage=1)
        try:
            return type(self)(*recipe.follow(self.sample.without_imputation()), recipe)
        except InputError:
            return None

    def refitted(self, resample: Sample) -> Fitted:
        """The whole procedure on a resample of the same patients."""
        return self.recipe.follow(resample, self.candidates).fitted

    @property
    def covariates(self) -> list[Covariate | tuple[str, str]]:
        return self.recipe.covariates

    @property
    def shrinkage(self) -> float:
        """What the coefficients have been multiplied by: 1 until `shrink` is called."""
        return self.recipe.shrinkage

    @property
    def sizes(self) -> dict[str, int]:
        return {effect.name: effect.parameters for effect in self.candidates}

    @cached_property
    def alone(self) -> list[Fitted]:
        """Each covariate by itself, on the same patients. An interaction means nothing alone."""
        main = (effect for effect in self.candidates if not effect.parents)
        return [fit_effects(self.sample, [effect], self.recipe.subdistribution) for effect in main]

    def beside_complete_cases(self) -> View:
        """The pooled ratios beside those of the complete cases. `.plot()` draws their forest plot."""
        return View("complete_cases", self)

    def univariate(self) -> pd.DataFrame:
        """Like `table`, for each covariate by itself."""
        return pd.concat([fitted.table() for fitted in self.alone], ignore_index=True)

    def anova(self) -> pd.DataFrame:
        """Joint Wald tests of each covariate, and of the whole model, as R's `rms::anova`.

        Returns
        -------
        DataFrame
            covariate, test, statistic, df, p. The test is of "all" its terms, its interactions among them;
            of its "interactions"; or of a spline's "non-linear" terms.
        """
        return anova(self.fitted.unshrunk)

    def index(self) -> PlottedSeries:
        """The centred prognostic index of the patients in the fit, lowest first. `.plot()` is its histogram.

        With imputed values, each is the imputations' median at that rank.
        """
        self.fitted.require_estimates()
        index = pd.Series(typical_values([*map(self.fitted.index, self.sample.completed)]), name="index")
        return PlottedSeries(index).drawn_as(View("index", self))

    def linearity(self, name: str) -> assumptions.Linearity:
        """The deciles of the covariate `name`, against the form that it was given."""
        return assumptions.linearity(self.fitted.unshrunk, self._effect(name)).with_context(
            self, self._effect(name).name
        )

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """How much the fit flatters itself, by Harrell's bootstrap.

        Each resample chooses its own knots, caps, cut-points and covariates, where the fit did. With
        imputed values, each is drawn from one imputation and judged on another.

        Parameters
        ----------
        resamples, seed : int
        progress : callable, optional
            Called with the resamples done and their total. It stops the work by raising.
        """
        return optimism(
            self.fitted, self.refitted, self.sizes, resamples, seed, progress, fixed=self.recipe.is_fixed
        )

    def calibration(
        self,
        horizon: float | None = None,
        resamples: int = 200,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> CorrectedCalibration:
        """The calibration curve, corrected for optimism as in R's `rms::calibrate`.

        Parameters
        ----------
        horizon : float, optional
            In years: by default the model's own. A binary outcome has none.
        resamples, seed, progress
            As for `optimism`.
        """
        return calibrate(
            self.fitted, self.refitted, horizon, resamples, seed, progress, self.recipe.subdistribution
        )

    def shrink(
        self,
        resamples: int = 200,
        seed: int = 0,
        progress: Progress | None = None,
        *,
        factor: float | None = None,
    ) -> Self:
        """Multiply every coefficient by the bootstrap's calibration slope, and fit the baseline again.

        This is uniform shrinkage (van Houwelingen and le Cessie, Stat Med 1990;9:1303). A slope above 1
        counts as 1. Shrinking a shrunk fit starts again from the original.

        Parameters
        ----------
        resamples, seed, progress
            As for `optimism`.
        factor : float, optional
            Use this, and no bootstrap.

        Returns
        -------
        The same kind of fit, whose `shrinkage` is the factor.
        """
        self.fitted.require_estimates()
        if factor is None:
            factor = min(self.shrink(factor=1).optimism(resamples, seed, progress).corrected_slope, 1)
            if not factor > 0:
                raise InputError(
                    "The bootstrap finds no slope to shrink by: the model predicts nothing in new patients, "
                    "or too many resamples failed. Use fewer covariates, or more patients."
                )
        if isinstance(factor, bool) or not isinstance(factor, Real) or not 0 < float(factor) <= 1:
            raise InputError(f"The factor must be above 0 and at most 1, not {factor!r}.")
        recipe = replace(self.recipe, shrinkage=float(factor))
        return replace(self, fitted=self.fitted.shrunk(recipe.shrinkage), recipe=recipe)

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write the development report: one self-contained page, which identifies no patient.

        Parameters
        ----------
        path : str or path
        """
        present("write_development_report", self, path)

    def _to_model(self, name: str, times: Sequence[float] | None, summary: str) -> Model:
        if self.selection:
            summary += " after backward selection"
        stored = stored_fit(self.fitted, times)
        fields = new_model([self.fitted], name, f"{summary}.", stored.curve, self.parameters)
        model = model_from_fields(with_storable_names(fields | {"sums": {"score": stored.terms}}))
        return model.with_origin(FitOrigin(self.sample, lambda cohort: self.again(cohort).to_model(name)))

    def to_model(self, name: str = "My model") -> Model:
        """The fit as a model that can be saved, validated and explored."""
        raise NotImplementedError

    def _effect(self, name: str) -> Effect:
        effects = {effect.name: effect for effect in self.fitted.effects if not effect.parents}
        name = self.sample.cohort.column_name(name)
        if name not in effects:
            raise InputError(f"{name} is not in the model. Choose from: {', '.join(effects)}.")
        return effects[name]
