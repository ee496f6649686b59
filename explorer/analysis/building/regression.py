"""The first route: a Cox model on chosen covariates, with Fine-Gray regression beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.building import assumptions
from explorer.analysis.building.covariates import Covariate, Covariates, Effect, covariates_from, effect_of
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.origin import FitOrigin
from explorer.analysis.building.sample import Sample, read_columns
from explorer.analysis.building.selection import Selection, backward
from explorer.analysis.building.to_model_file import new_model, stored_fit, with_storable_names
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.kaplan_meier import StepCurve


@dataclass(frozen=True, eq=False, repr=False)
class Regression:
    """What every fitted regression offers."""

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
        return {
            effect.name: effect.reference_label for effect in self.fitted.effects if effect.reference_label
        }

    @property
    def left_out(self) -> tuple[str, ...]:
        """Who in the cohort is not in the fit, in sentences. `sample.left_out` has the records."""
        return tuple(record.text for record in self.sample.left_out)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What may bias the fit: the cohort's own warnings, and too few events."""
        return self.fitted.warnings

    @property
    def events_per_parameter(self) -> float:
        return self.fitted.events_per_parameter


@dataclass(frozen=True, eq=False, repr=False)
class FineGrayModel(Regression):
    """A Fine-Gray fit. Its ratios are subdistribution hazard ratios, with robust errors."""

    cox: "CoxModel | None"
    """The fit whose selection chose the terms, if one did."""
    covariates: Sequence[Covariate]

    def to_model(self, name: str = "My Fine-Gray model", times: Sequence[float] | None = None) -> Model:
        """A model of the real-world risk. Its `survival` is 1 - cumulative incidence.

        Parameters
        ----------
        name : str
        times : list of float, optional
            The years at which to store the curve. By default they are placed by the events.
        """
        terms, curve = stored_fit(self.fitted, times)
        summary = "A Fine-Gray model of the event's cumulative incidence."
        fields = new_model([self.fitted], name, summary, curve, (self.cox or self.fitted).parameters)

        def again(cohort: Cohort) -> Model:
            if self.cox:
                return self.cox.again(cohort).fine_gray().to_model(name)
            return fit_fine_gray(cohort, self.covariates, self.sample.horizon).to_model(name)

        model = model_from_fields(with_storable_names(fields | {"sums": {"score": terms}}))
        return model.with_origin(FitOrigin(self.sample, again))


@dataclass(frozen=True, eq=False, repr=False)
class CoxModel(Regression):
    """A Cox fit, with its checks. Get one from `fit_cox`."""

    covariates: Sequence[Covariate]
    candidates: Sequence[Effect]
    """Every covariate's terms, whether or not selection kept them."""
    selection: Selection | None

    def to_model(self, name: str = "My model", times: Sequence[float] | None = None) -> Model:
        """The fit as a model, whose score is the uncentred prognostic index.

        Parameters
        ----------
        name : str
        times : list of float, optional
            The years at which to store the curve. By default they are placed by the events.
        """
        terms, curve = stored_fit(self.fitted, times)
        how = "A Cox model after backward selection." if self.selection else "A Cox model."
        fields = new_model([self.fitted], name, how, curve, self.parameters)
        model = model_from_fields(with_storable_names(fields | {"sums": {"score": terms}}))
        return model.with_origin(FitOrigin(self.sample, lambda cohort: self.again(cohort).to_model(name)))

    def again(self, cohort: Cohort) -> "CoxModel":
        """The whole procedure on other patients."""
        return fit_cox(cohort, self.covariates, self.sample.horizon, select=self.selection is not None)

    @cached_property
    def alone(self) -> list[Fitted]:
        """Each covariate by itself, on the same patients."""
        return [fit_effects(self.sample, [effect]) for effect in self.candidates]

    def univariate(self) -> pd.DataFrame:
        """Like `table`, for each covariate by itself."""
        return pd.concat([fitted.table() for fitted in self.alone], ignore_index=True)

    def fine_gray(self) -> FineGrayModel:
        """The same terms, fitted to the cumulative incidence."""
        fitted = fit_effects(self.sample, self.fitted.effects, subdistribution=True)
        return FineGrayModel(fitted, self, self.covariates)

    def index(self) -> pd.Series:
        """The centred prognostic index of the patients in the fit, lowest first."""
        self.fitted.require_estimates()
        return pd.Series(np.sort(self.fitted.index(self.sample)), name="index")

    def baseline(self) -> pd.DataFrame:
        """time and survival at each event, for a patient with the mean index. It shows patients' times."""
        self.fitted.require_estimates()
        baseline = self.fitted.fit.baseline()
        return pd.DataFrame({"time": baseline.times, "survival": np.exp(-baseline.hazard)})

    def proportional_hazards(self) -> pd.DataFrame:
        """covariate, statistic, df, p, note, as R's `cox.zph`. The last row tests them all together."""
        return assumptions.proportional_hazards_table(self.fitted)

    def log_minus_log(self, name: str) -> dict[str, StepCurve]:
        """Kaplan-Meier curves for the levels, bands or thirds of the covariate `name`."""
        return assumptions.curves_by_level(self.sample, self._effect(name))

    def linearity(self, name: str) -> assumptions.Linearity:
        """The deciles of the covariate `name`, against the form that it was given."""
        return assumptions.linearity(self.fitted, self._effect(name))

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """How much the fit flatters itself, by Harrell's bootstrap.

        Each resample chooses its own knots, caps, cut-points and covariates, where the fit did.

        Parameters
        ----------
        resamples, seed : int
        progress : callable, optional
            Called with the resamples done and their total. It stops the work by raising.
        """
        fixed = not self.selection and not any(covariate.adapts for covariate in self.covariates)
        return optimism(self.fitted, self.refitted, self.sizes, resamples, seed, progress, fixed=fixed)

    @property
    def sizes(self) -> dict[str, int]:
        """The parameters that each candidate spends."""
        return {effect.name: effect.parameters for effect in self.candidates}

    @property
    def parameters(self) -> int:
        """All that were estimated, for the candidates that selection dropped as well."""
        return sum(self.sizes.values())

    def refitted(self, resample: Sample) -> Fitted:
        """The whole procedure on a resample of the same patients."""
        pairs = zip(self.covariates, self.candidates, strict=True)
        full = fit_effects(
            resample, [effect_of(each, resample) if each.adapts else own for each, own in pairs]
        )
        return backward(full).fitted if self.selection else full

    def _effect(self, name: str) -> Effect:
        effects = {effect.name: effect for effect in self.fitted.effects}
        name = self.sample.cohort.column_name(name)
        if name not in effects:
            raise InputError(f"{name} is not in the model. Choose from: {', '.join(effects)}.")
        return effects[name]


def complete_sample(cohort: Cohort, covariates: Sequence[Covariate], horizon: float | None) -> Sample:
    """The patients for whom every covariate is known."""
    names = [covariate.name for covariate in covariates]
    return read_columns(cohort, names, horizon).complete_cases(names)


def cox_model(
    sample: Sample, covariates: Sequence[Covariate], select: bool, progress: Progress | None = None
) -> CoxModel:
    """`fit_cox` on a sample. Selection may leave no covariate."""
    effects = [effect_of(covariate, sample) for covariate in covariates]
    full = fit_effects(sample, effects)
    selection = backward(full, progress=progress) if select and sample.events else None
    return CoxModel(selection.fitted if selection else full, covariates, effects, selection)


def require_covariates(model: CoxModel) -> CoxModel:
    if not model.fitted.effects:
        raise InputError("Backward selection removed every covariate: none predicts the outcome. Try others.")
    return model


def fit_cox(
    cohort: Cohort,
    covariates: Covariates,
    horizon: float | None = None,
    select: bool = False,
    progress: Progress | None = None,
) -> CoxModel:
    """Fit a Cox model to the patients with every covariate known.

    Ties follow Efron's rule. Competing events are censored, so the model's risks are then net: for
    real-world risks use `fit_cause_specific`.

    Parameters
    ----------
    cohort : Cohort
    covariates : list of str or Covariate
        Columns, by our names or the file's. A `Covariate` gives one its form.
    horizon : float, optional
        Cut follow-up at this many years.
    select : bool
        Remove covariates backwards, by likelihood ratio at P ≥ 0.1.
    progress : callable, optional
        Called after each step of selection. It stops the work by raising.

    Returns
    -------
    CoxModel

    Examples
    --------
    >>> import explorer
    >>> explorer.fit_cox(explorer.load_example("gbsg"), ["age", "size_cm"]).table()["term"].tolist()
    ['age', 'size_cm']
    """
    chosen = covariates_from(covariates, cohort)
    return require_covariates(cox_model(complete_sample(cohort, chosen, horizon), chosen, select, progress))


def fit_fine_gray(cohort: Cohort, covariates: Covariates, horizon: float | None = None) -> FineGrayModel:
    """Fit a regression of the event's cumulative incidence (Fine and Gray, JASA 1999;94:496).

    It equals R's `survival::finegray` with robust errors.

    Parameters
    ----------
    cohort, covariates, horizon
        As for `fit_cox`.

    Returns
    -------
    FineGrayModel
    """
    chosen = covariates_from(covariates, cohort)
    sample = complete_sample(cohort, chosen, horizon)
    effects = [effect_of(covariate, sample) for covariate in chosen]
    return FineGrayModel(fit_effects(sample, effects, subdistribution=True), None, chosen)
