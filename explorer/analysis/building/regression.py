"""The first route: a Cox model on chosen covariates, with Fine-Gray regression beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.building import assumptions
from explorer.analysis.building.covariates import Covariate, Effect, covariates_from, effect_of
from explorer.analysis.building.fitted import Fitted, Selection, backward, fit_effects
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.sample import Sample, read_columns
from explorer.analysis.building.to_model_file import new_model, stored_fit
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.kaplan_meier import StepCurve

Covariates = Sequence[str | Covariate]


@dataclass(frozen=True, eq=False, repr=False)
class Regression:
    fitted: Fitted

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.fitted.terms)} terms on {self.fitted.sample.summary}>"

    def table(self) -> pd.DataFrame:
        """term, coefficient, se, ratio with its 95% low and high, p, note."""
        return self.fitted.table()

    @property
    def left_out(self) -> tuple[str, ...]:
        return self.fitted.sample.left_out

    @property
    def events_per_parameter(self) -> float:
        return self.fitted.events_per_parameter


class FineGrayModel(Regression):
    """Its ratios are subdistribution hazard ratios, with robust errors."""

    def to_model(self, name: str = "My Fine-Gray model", times: Sequence[float] | None = None) -> Model:
        """A model whose `survival` is 1 - cumulative incidence, which is an endpoint of its own."""
        sample = self.fitted.sample
        terms, curve = stored_fit(self.fitted, times)
        curve |= {"range": None, "note": f"Fine-Gray fit on {sample.summary}."}
        fields = new_model(self.fitted, name, "A Fine-Gray model of the event's cumulative incidence.", curve)
        warning = (
            "The curve is 1 - cumulative incidence. It is not survival: those who first had a competing "
            "event, such as death from another cause, count among those without the event."
        )
        return model_from_fields(
            fields
            | {
                "endpoint": "1 − cumulative incidence of the event",
                "event_free": "have not had the event (some of them had a competing event first)",
                "notes": [warning, *(note for note in fields["notes"] if not note.startswith("Competing"))],
                "sums": {"score": terms},
            }
        )


@dataclass(frozen=True, eq=False, repr=False)
class CoxModel(Regression):
    covariates: Sequence[Covariate]
    candidates: Sequence[Effect]
    """Every covariate's terms, whether or not selection kept them."""
    selection: Selection | None

    def to_model(self, name: str = "My model", times: Sequence[float] | None = None) -> Model:
        """The score is the uncentred prognostic index. The baseline, at `times`, is for the mean index."""
        terms, curve = stored_fit(self.fitted, times)
        how = "A Cox model after backward selection." if self.selection else "A Cox model."
        return model_from_fields(new_model(self.fitted, name, how, curve) | {"sums": {"score": terms}})

    @cached_property
    def alone(self) -> list[Fitted]:
        """Each covariate by itself, on the same patients."""
        return [fit_effects(self.fitted.sample, [effect]) for effect in self.candidates]

    def univariate(self) -> pd.DataFrame:
        return pd.concat([fitted.table() for fitted in self.alone], ignore_index=True)

    def fine_gray(self) -> FineGrayModel:
        """The same terms, fitted to the cumulative incidence."""
        return FineGrayModel(fit_effects(self.fitted.sample, self.fitted.effects, competing=True))

    def index(self) -> pd.Series:
        """The centred prognostic index of the patients in the fit, lowest first."""
        self.fitted.require_estimates()
        return pd.Series(np.sort(self.fitted.index(self.fitted.sample)), name="index")

    def baseline(self) -> pd.DataFrame:
        """time and survival at each event, for a patient with the mean index."""
        self.fitted.require_estimates()
        baseline = self.fitted.fit.baseline()
        return pd.DataFrame({"time": baseline.times, "survival": np.exp(-baseline.hazard)})

    def proportional_hazards(self) -> pd.DataFrame:
        """covariate, statistic, df, p, note. The last row tests them all together."""
        return assumptions.proportional_hazards_table(self.fitted)

    def log_minus_log(self, name: str) -> dict[str, StepCurve]:
        """Kaplan-Meier curves for the levels, bands or thirds of a covariate."""
        return assumptions.curves_by_level(self.fitted.sample, self._effect(name))

    def linearity(self, name: str) -> assumptions.Linearity:
        return assumptions.linearity(self.fitted, self._effect(name))

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """Each resample chooses its own knots, caps, cut-points and covariates, where the fit did."""

        def procedure(sample: Sample) -> Fitted:
            pairs = zip(self.covariates, self.candidates, strict=True)
            full = fit_effects(
                sample, [effect_of(each, sample) if each.adapts else own for each, own in pairs]
            )
            return backward(full).fitted if self.selection else full

        sizes = {effect.name: len(effect.terms) + effect.searched for effect in self.candidates}
        fixed = not self.selection and not any(covariate.adapts for covariate in self.covariates)
        return optimism(self.fitted, procedure, sizes, resamples, seed, progress, fixed)

    def _effect(self, name: str) -> Effect:
        effects = {effect.name: effect for effect in self.fitted.effects}
        if name not in effects:
            raise InputError(f"{name} is not in the model. Choose from: {', '.join(effects)}.")
        return effects[name]


def _prepare(cohort: Cohort, given: Covariates, horizon: float | None) -> tuple[Sample, list[Effect]]:
    covariates = covariates_from(given)
    names = [covariate.name for covariate in covariates]
    sample = read_columns(cohort, names, horizon).known(names)
    return sample, [effect_of(covariate, sample) for covariate in covariates]


def fit_cox(
    cohort: Cohort, covariates: Covariates, horizon: float | None = None, select: bool = False
) -> CoxModel:
    """A Cox model on the patients with every covariate known. Competing events are censored.

    Follow-up is cut at `horizon` years, if given. With `select`, covariates are removed backwards
    by likelihood ratio.
    """
    sample, effects = _prepare(cohort, covariates, horizon)
    full = fit_effects(sample, effects)
    selection = backward(full) if select and sample.events else None
    if selection and not selection.kept:
        raise InputError("Backward selection removed every covariate: none predicts the outcome. Try others.")
    return CoxModel(selection.fitted if selection else full, covariates_from(covariates), effects, selection)


def fit_fine_gray(cohort: Cohort, covariates: Covariates, horizon: float | None = None) -> FineGrayModel:
    """Regression on the cumulative incidence of the event, when a competing event can prevent it."""
    return FineGrayModel(fit_effects(*_prepare(cohort, covariates, horizon), competing=True))
