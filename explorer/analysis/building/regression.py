"""A Cox model on chosen covariates, with Fine-Gray regression beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explorer.analysis.building import assumptions
from explorer.analysis.building.covariate_model import CovariateModel
from explorer.analysis.building.covariates import Covariates
from explorer.analysis.building.recipe import Predictors, recipe_for
from explorer.analysis.building.requirements import require_outcomes
from explorer.analysis.plotted import PlottedCurves, PlottedTable
from explorer.cohorts.cohort import Cohort
from explorer.presentation import View
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress


@dataclass(frozen=True, eq=False, repr=False)
class FineGrayModel(CovariateModel):
    """A Fine-Gray fit. Its ratios are subdistribution hazard ratios, with robust errors."""

    def to_model(self, name: str = "My Fine-Gray model", times: Sequence[float] | None = None) -> Model:
        """A model of the real-world risk. Its `survival` is 1 - cumulative incidence.

        Parameters
        ----------
        name : str
        times : list of float, optional
            The years at which to store the curve. By default they are placed by the events.
        """
        return self._to_model(name, times, "A Fine-Gray model of the event's cumulative incidence")


@dataclass(frozen=True, eq=False, repr=False)
class CoxModel(CovariateModel):
    """A Cox fit, with its checks. Get one from `fit_cox`."""

    def to_model(self, name: str = "My model", times: Sequence[float] | None = None) -> Model:
        """The fit as a model, whose score is the uncentred prognostic index.

        Parameters
        ----------
        name : str
        times : list of float, optional
            The years at which to store the curve. By default they are placed by the events.
        """
        return self._to_model(name, times, "A Cox model")

    def fine_gray(self) -> FineGrayModel:
        """The same terms, fitted to the cumulative incidence, and not shrunk."""
        recipe = replace(self.recipe, subdistribution=True, shrinkage=1)
        return FineGrayModel.of(recipe, self.sample.cohort).with_context(self)

    def baseline(self) -> PlottedTable:
        """time and survival at each event, for a patient with the mean index. It shows patients' times.

        With strata, each has its own rows, and the first column names it. `.plot()` draws the Build page's
        chart of the baseline, as the model stores it.
        """
        self.fitted.require_estimates()
        curves = {}
        for at, fit in enumerate(self.fitted.cox.strata):
            if len(fit.sets.failed):
                baseline = fit.baseline()
                curves[at] = pd.DataFrame({"time": baseline.times, "survival": np.exp(-baseline.hazard)})
        if self.sample.strata:
            named = {self.sample.strata[at].label: curve for at, curve in curves.items()}
            table = pd.concat(named, names=["stratum"]).reset_index("stratum").reset_index(drop=True)
        else:
            table = curves[0]
        return PlottedTable(table).drawn_as(View("baseline", self))

    def proportional_hazards(self) -> pd.DataFrame:
        """covariate, statistic, df, p, note, as R's `cox.zph`. The last row tests them all together."""
        return assumptions.proportional_hazards_table(self.fitted.unshrunk)

    def log_minus_log(self, name: str) -> PlottedCurves:
        """Kaplan-Meier curves by level, band or third of the covariate `name`. `.plot()` draws them."""
        effect = self._effect(name)
        curves = assumptions.curves_by_level(self.sample, effect)
        return PlottedCurves(curves, View("log_minus_log", self, effect.name))


def fit_cox(
    cohort: Cohort,
    covariates: Predictors,
    horizon: float | None = None,
    select: bool = False,
    progress: Progress | None = None,
    *,
    strata: Covariates | None = None,
) -> CoxModel:
    """Fit a Cox model to the patients with every covariate known.

    Ties follow Efron's rule. Competing events are censored, so the model's risks are then net: for
    real-world risks use `fit_cause_specific`.

    On a cohort from `Cohort.impute` the fit is pooled by Rubin's rules, beside its `complete_cases`.

    Parameters
    ----------
    cohort : Cohort
    covariates : list of str, Covariate or tuple
        Columns, by our names or the file's. A `Covariate` gives one its form. A tuple of two is
        their interaction, beside the effect of each.
    horizon : float, optional
        Cut follow-up at this many years.
    select : bool
        Remove covariates backwards, by likelihood ratio at P ≥ 0.1.
    progress : callable, optional
        Called after each step of selection. It stops the work by raising.
    strata : str, Covariate or a list of them, optional
        Columns whose levels or bands each have a baseline of their own, and so no ratio. With several
        columns, each combination has one.

    Returns
    -------
    CoxModel

    Examples
    --------
    >>> import explorer
    >>> explorer.fit_cox(explorer.load_example("gbsg"), ["age", "size_cm"]).table()["term"].tolist()
    ['age', 'size_cm']
    """
    require_outcomes(cohort)
    return CoxModel.of(recipe_for(cohort, covariates, horizon, select, strata), cohort, progress)


def fit_fine_gray(
    cohort: Cohort,
    covariates: Predictors,
    horizon: float | None = None,
    *,
    strata: Covariates | None = None,
) -> FineGrayModel:
    """Fit a regression of the event's cumulative incidence (Fine and Gray, JASA 1999;94:496).

    It equals R's `survival::finegray` with robust errors. Each stratum has its own chance of censoring.

    Parameters
    ----------
    cohort, covariates, horizon, strata
        As for `fit_cox`.

    Returns
    -------
    FineGrayModel
    """
    require_outcomes(cohort)
    recipe = recipe_for(cohort, covariates, horizon, strata=strata)
    return FineGrayModel.of(replace(recipe, subdistribution=True), cohort)
