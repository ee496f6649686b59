"""A Cox model for each of two competing causes, which together give real-world risks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor_times import curve_end
from explorer.analysis.building.calibration import CorrectedCalibration, calibrate
from explorer.analysis.building.cause_pair import CausePair
from explorer.analysis.building.covariates import Covariates
from explorer.analysis.building.effects import Effect
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.origin import FitOrigin
from explorer.analysis.building.recipe import Predictors, Recipe, recipe_for
from explorer.analysis.building.regression import CoxModel
from explorer.analysis.building.requirements import require_outcomes
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import (
    curve_notes,
    new_model,
    stored_fit,
    usual_horizon,
    with_storable_names,
)
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import listed
from explorer.presentation import Plotted, View, present
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.conditions import lower_first
from explorer.scoring.model import Model
from explorer.scoring.names import unused_name
from explorer.stats.bootstrap import Progress

CAUSES = ("event", "competing event")
_LEAST_FACTOR = 0.01
"""Covariates that say nothing of the competing event are shrunk almost away."""


@dataclass(frozen=True, eq=False, repr=False)
class CauseSpecificModel(Plotted):
    """Two Cox fits on the same patients. Get one from `fit_cause_specific`.

    Attributes
    ----------
    event, competing : CoxModel
        Each cause's own fit, with the other censored, and with all the checks of a `CoxModel`.
    unestimated : list of str
        The covariates that the competing events were too few to weigh, and that its fit leaves out.
    """

    event: CoxModel
    competing: CoxModel
    unestimated: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<CauseSpecificModel: two Cox models on {self.sample.summary}>"

    @property
    def sample(self) -> Sample:
        return self.event.sample

    @property
    def causes(self) -> dict[str, CoxModel]:
        return dict(zip(CAUSES, (self.event, self.competing), strict=True))

    @cached_property
    def complete_cases(self) -> "CauseSpecificModel | None":
        """As `CoxModel.complete_cases`."""
        event = self.event.complete_cases
        if event is None or not event.sample.competing.any():
            return None
        return CauseSpecificModel(event, *_competing_model(event.recipe, event.sample))

    @property
    def recipe(self) -> Recipe:
        """The event's. That of the competing event differs only in its shrinkage."""
        return self.event.recipe

    @property
    def shrinkage(self) -> float:
        """Of the event's coefficients."""
        return self.event.shrinkage

    @property
    def parameters(self) -> int:
        """Of the event's model, counting every candidate."""
        return self.event.parameters

    @property
    def left_out(self) -> tuple[str, ...]:
        """Who in the cohort is not in the fit, in sentences."""
        return self.event.left_out

    @property
    def events_per_parameter(self) -> float:
        """Of the event of interest."""
        return self.event.events_per_parameter

    @property
    def warnings(self) -> tuple[str, ...]:
        """What may bias the fit."""
        found = list(self.event.warnings)
        own, other = (model.sample.too_small_for(model.parameters) for model in self.causes.values())
        if other and not own:
            found.append("Too few competing events for their own model, by Riley's criteria.")
        if self.unestimated:
            labels = listed([lower_first(self.sample.label(name)) for name in self.unestimated])
            found.append(f"The competing event's model leaves out {labels}, for which it has no estimate.")
        return tuple(found)

    def table(self) -> pd.DataFrame:
        """cause ("event" or "competing event"), then the columns of `CoxModel.table`."""
        return _by_cause({cause: model.table() for cause, model in self.causes.items()})

    def beside_complete_cases(self) -> View:
        """The pooled ratios beside those of the complete cases. `.plot()` draws their forest plot."""
        return View("complete_cases", self)

    def univariate(self) -> pd.DataFrame:
        """Like `table`, for each covariate by itself."""
        return _by_cause({cause: model.univariate() for cause, model in self.causes.items()})

    def proportional_hazards(self) -> pd.DataFrame:
        """cause, then the columns of `CoxModel.proportional_hazards`."""
        fitted = {cause: model for cause, model in self.causes.items() if model.fitted.effects}
        return _by_cause({cause: model.proportional_hazards() for cause, model in fitted.items()})

    def anova(self) -> pd.DataFrame:
        """cause, then the columns of `CoxModel.anova`."""
        return _by_cause({cause: model.anova() for cause, model in self.causes.items()})

    def typical_risks(self) -> View:
        """A typical patient's two risks, beside the risk if nothing competed. `.plot()` draws them."""
        return View("typical_risks", self)

    def risks(self, horizon: float) -> pd.DataFrame:
        """risk and competing_risk of the patients in the fit, with a step at each event as in R's `survfit`.

        Parameters
        ----------
        horizon : float
            In years, within follow-up.
        """
        self.event.fitted.require_estimates()
        times = self.sample.outcomes.times
        if not 0 < horizon <= times[-1]:
            raise InputError(
                f"Give a horizon above 0 and within follow-up, which ends at {times[-1]:.4g} years."
            )
        times = np.append(times[times < horizon], horizon)
        found = np.mean([self._pair.risks(each, times) for each in self.sample.completed], axis=0)
        order = np.argsort(self.sample.positions)
        columns = {"risk": found[0, order], "competing_risk": found[1, order]}
        return pd.DataFrame(columns, index=self.sample.patients.data.index)

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """As `CoxModel.optimism`, for the real-world risk at the model's horizon. Both causes are refitted.

        A patient with a competing event counts as one who never has the event (Wolbers et al. 2009).
        """
        horizon = self._pair.horizon
        return optimism(
            self._pair, self._refitted, self.event.sizes, resamples, seed, progress, incidence_by=horizon
        )

    def calibration(
        self,
        horizon: float | None = None,
        resamples: int = 200,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> CorrectedCalibration:
        """As `CoxModel.calibration`, for the real-world risk against the cumulative incidence."""
        return calibrate(
            self._pair, self._refitted, horizon, resamples, seed, progress, counts_competing=True
        )

    def shrink(
        self,
        resamples: int = 200,
        seed: int = 0,
        progress: Progress | None = None,
        *,
        factor: float | tuple[float, float] | None = None,
    ) -> "CauseSpecificModel":
        """As `CoxModel.shrink`, each cause by its own slope. `factor` may give one for each."""
        own, other = factor if isinstance(factor, tuple) else (factor, factor)
        event, competing = self.event.shrink(resamples, seed, progress, factor=own), self.competing
        if competing.fitted.effects:
            if other is None:
                slope = competing.shrink(factor=1).optimism(resamples, seed, progress).corrected_slope
                other = float(np.clip(np.nan_to_num(slope, nan=1), _LEAST_FACTOR, 1))
            competing = competing.shrink(factor=other)
        return replace(self, event=event, competing=competing)

    def to_html(self, path: str | PathLike[str]) -> None:
        """As `CoxModel.to_html`."""
        present("write_development_report", self, path)

    def _refitted(self, resample: Sample) -> CausePair:
        competing = _competing_model(self.competing.recipe, resample, self.competing.candidates)[0]
        return CausePair.of(self.event.refitted(resample), competing.fitted, self._pair.horizon)

    @cached_property
    def _pair(self) -> CausePair:
        horizon = min(usual_horizon(self.sample), curve_end(self.sample))
        return CausePair.of(self.event.fitted, self.competing.fitted, horizon)

    def to_model(self, name: str = "My cause-specific model", times: Sequence[float] | None = None) -> Model:
        """A model that gives the real-world `risk` of the event, and the `competing_risk`.

        Its score is the event's own prognostic index.

        Parameters
        ----------
        name : str
        times : list of float, optional
            The years at which to store the curves. By default they are placed by each cause's events.
        """
        terms, curve = stored_fit(self.event.fitted.as_one_of_two_causes(), times)
        competing_terms, competing_curve = stored_fit(self.competing.fitted.as_one_of_two_causes(), times)
        if not competing_terms:
            competing_terms = [terms[0] | {"coefficient": 0, "se": 0}]
        summary = "A Cox model of the event and another of the competing event, which give real-world risks."
        parameters = self.event.parameters + self.competing.parameters
        fields = new_model([self.event.fitted, self.competing.fitted], name, summary, curve, parameters)
        competing_sum = unused_name("competing_score", fields["inputs"])
        fields |= {
            "notes": [*self.warnings, *curve_notes(self.sample, curve)],
            "sums": {"score": terms, competing_sum: competing_terms},
            "competing": competing_curve
            | {"sum": competing_sum, "event": "have had a competing event first"},
        }

        def again(cohort: Cohort) -> Model:
            return _both_causes(self.event.recipe, self.competing.recipe, cohort).to_model(name)

        return model_from_fields(with_storable_names(fields)).with_origin(FitOrigin(self.sample, again))


def _by_cause(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    filled = {cause: table for cause, table in tables.items() if len(table)}
    return pd.concat(filled, names=["cause"]).reset_index("cause").reset_index(drop=True)


def _estimable(fitted: Fitted) -> Fitted:
    """Without the covariates that have a term with no estimate."""
    while fitted.problem and fitted.sample.events:
        pairs = zip(fitted.effects, fitted.blocks, strict=True)
        kept = [effect for effect, block in pairs if not any(fitted.fit.problems[at] for at in block)]
        fitted = fit_effects(fitted.sample, kept)
    return fitted


def fit_cause_specific(
    cohort: Cohort,
    covariates: Predictors,
    horizon: float | None = None,
    select: bool = False,
    progress: Progress | None = None,
    *,
    strata: Covariates | None = None,
) -> CauseSpecificModel:
    """Fit a Cox model to the event, and another to the competing event.

    Together they give the real-world risk of each, as R's multi-state `survfit` does (Putter et al.,
    Stat Med 2007;26:2389). Where events of both causes are tied, as in whole years, they leave the risk
    set together, so that the risks follow the Aalen-Johansen estimate. Each cause has its own selection
    and its own searched cut-points.

    Parameters
    ----------
    cohort : Cohort
        With competing events.
    covariates, horizon, select, progress, strata
        As for `fit_cox`.

    Returns
    -------
    CauseSpecificModel

    Examples
    --------
    >>> import explorer
    >>> model = explorer.fit_cause_specific(explorer.load_example("mgus2"), ["age", "sex"]).to_model()
    >>> round(float(model.predict({"age": 70, "sex": "female"}, 10)["risk"][0]), 2)
    0.08
    """
    require_outcomes(cohort)
    recipe = recipe_for(cohort, covariates, horizon, select, strata)
    return _both_causes(recipe, recipe, cohort, progress)


def _both_causes(
    recipe: Recipe, competing: Recipe, cohort: Cohort, progress: Progress | None = None
) -> CauseSpecificModel:
    event = CoxModel.of(recipe, cohort, progress)
    if not event.sample.competing.any():
        raise InputError(
            f"None of the {event.sample.summary} had a competing event, so there is no second cause. "
            "Fit a Cox model instead."
        )
    return CauseSpecificModel(event, *_competing_model(competing, event.sample, progress=progress))


def _competing_model(
    recipe: Recipe, sample: Sample, earlier: Sequence[Effect] = (), progress: Progress | None = None
) -> tuple[CoxModel, list[str]]:
    """The competing event's fit, and the covariates that it has to do without."""
    fitted, candidates, selection = replace(recipe, shrinkage=1).follow(
        sample.of_competing_event(), earlier, progress
    )
    estimable = _estimable(fitted)
    kept = {effect.name for effect in estimable.effects}
    unestimated = [effect.name for effect in fitted.effects if effect.name not in kept]
    return CoxModel(estimable.shrunk(recipe.shrinkage), candidates, selection, recipe), unestimated
