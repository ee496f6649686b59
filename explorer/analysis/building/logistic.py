"""A logistic model of an outcome with no follow-up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.analysis.building.covariate_model import CovariateModel
from explorer.analysis.building.fitted import ratio_table
from explorer.analysis.building.recipe import Predictors, recipe_for
from explorer.analysis.building.requirements import require_binary
from explorer.cohorts.cohort import Cohort
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.logistic import LogisticFit
from explorer.stats.pooled_fits import PooledLogisticFit

INTERCEPT = "(intercept)"


@dataclass(frozen=True, eq=False, repr=False)
class LogisticModel(CovariateModel):
    """A logistic fit, whose ratios are odds ratios. Get one from `fit_logistic`."""

    def table(self) -> pd.DataFrame:
        """term, coefficient, se, ratio with its 95% low and high, p, note. The intercept comes first."""
        fit = self.fitted.fit
        assert isinstance(fit, LogisticFit)
        value, se = (np.nan, np.nan) if fit.problem else (fit.intercept, np.sqrt(fit.full_covariance[-1, -1]))
        note = "Its ratio is the odds of a patient whose every term is 0."
        df = fit.intercept_df if isinstance(fit, PooledLogisticFit) else np.inf
        intercept = ratio_table([INTERCEPT], np.array([value]), np.array([se]), [note], df)
        return pd.concat([intercept, self.fitted.table()], ignore_index=True)

    def to_model(self, name: str = "My logistic model") -> Model:
        """The fit as a model, whose score is the log odds of the event.

        Parameters
        ----------
        name : str
        """
        return self._to_model(name, None, "A logistic model")


def fit_logistic(
    cohort: Cohort, covariates: Predictors, select: bool = False, progress: Progress | None = None
) -> LogisticModel:
    """Fit a logistic model to the patients with every covariate known, as R's `glm`.

    On a cohort from `Cohort.impute` the fit is pooled by Rubin's rules, beside its `complete_cases`.

    Parameters
    ----------
    cohort : Cohort
        With an outcome and no follow-up, from `read_cohort(..., time=False)`.
    covariates, select, progress
        As for `fit_cox`.

    Returns
    -------
    LogisticModel

    Examples
    --------
    >>> import explorer
    >>> frame = explorer.load_example("gbsg").data[["age", "positive_nodes", "event"]]
    >>> binary = explorer.read_cohort(frame, event="event", time=False, repeats="keep")
    >>> explorer.fit_logistic(binary, ["age"]).table()["term"].tolist()
    ['(intercept)', 'age']
    """
    require_binary(cohort)
    return LogisticModel.of(recipe_for(cohort, covariates, select=select), cohort, progress)
