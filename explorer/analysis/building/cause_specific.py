"""A Cox model for each of two competing causes, which together give real-world risks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor_times import curve_end
from explorer.analysis.building.covariates import Covariates, Effect, covariates_from
from explorer.analysis.building.fitted import Fitted, fit_effects
from explorer.analysis.building.optimism import Optimism, optimism
from explorer.analysis.building.origin import FitOrigin
from explorer.analysis.building.regression import CoxModel, complete_sample, cox_model, require_covariates
from explorer.analysis.building.sample import Sample
from explorer.analysis.building.to_model_file import (
    Stored,
    new_model,
    stored_fit,
    unused_name,
    usual_horizon,
    with_storable_names,
)
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.formats import listed
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.stats.bootstrap import Progress
from explorer.stats.cox_incidence import incidence

CAUSES = ("event", "competing event")
_COARSE_STEPS = 40
"""A resample's risks are worked out on this many steps, which keeps the bootstrap linear in time."""


@dataclass(frozen=True, eq=False)
class _Pair:
    """Both causes' fits, as the bootstrap judges them: by the real-world risk at the horizon."""

    event: Fitted
    competing: Fitted
    horizon: float

    @property
    def sample(self) -> Sample:
        return self.event.sample

    @property
    def effects(self) -> Sequence[Effect]:
        return self.event.effects

    @property
    def problem(self) -> str:
        return self.event.problem

    def require_estimates(self) -> None:
        self.event.require_estimates()

    def risks(self, sample: Sample, times: Floats) -> Floats:
        """Causes by patients, at the last of `times`."""
        if not (self.event.sample.events and self.competing.sample.events):
            raise InputError("Each cause needs an event.")
        fits = (self.event, self.competing)
        hazards = np.array([each.fit.baseline(times).hazard for each in fits])
        return incidence(hazards, np.array([each.index(sample) for each in fits]))

    def index(self, sample: Sample) -> Floats:
        """log(-log(1 - risk)), on which a well calibrated model has a Fine-Gray slope of 1."""
        risk = self.risks(sample, np.linspace(0, self.horizon, _COARSE_STEPS + 1))[0]
        return np.log(-np.log1p(-risk.clip(1e-12, 1 - 1e-12))).round(10)


@dataclass(frozen=True, eq=False, repr=False)
class CauseSpecificModel:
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
        if self.competing.fitted.too_few_events:
            found.append(f"For the competing event. {self.competing.fitted.too_few_events}")
        if self.unestimated:
            labels = listed([lower_first(self.sample.inputs[name].label) for name in self.unestimated])
            found.append(f"The competing event's model leaves out {labels}, for which it has no estimate.")
        return tuple(found)

    def table(self) -> pd.DataFrame:
        """cause ("event" or "competing event"), then the columns of `CoxModel.table`."""
        return _by_cause({cause: model.table() for cause, model in self.causes.items()})

    def univariate(self) -> pd.DataFrame:
        """Like `table`, for each covariate by itself."""
        return _by_cause({cause: model.univariate() for cause, model in self.causes.items()})

    def proportional_hazards(self) -> pd.DataFrame:
        """cause, then the columns of `CoxModel.proportional_hazards`."""
        fitted = {cause: model for cause, model in self.causes.items() if model.fitted.effects}
        return _by_cause({cause: model.proportional_hazards() for cause, model in fitted.items()})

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
        found = self._pair.risks(self.sample, np.append(times[times < horizon], horizon))
        order = np.argsort(self.sample.positions)
        columns = {"risk": found[0, order], "competing_risk": found[1, order]}
        return pd.DataFrame(columns, index=self.sample.patients.data.index)

    def optimism(self, resamples: int = 200, seed: int = 0, progress: Progress | None = None) -> Optimism:
        """As `CoxModel.optimism`, for the real-world risk at the model's horizon. Both causes are refitted.

        A patient with a competing event counts as one who never has the event (Wolbers et al. 2009).
        """

        def procedure(resample: Sample) -> _Pair:
            competing = self.competing.refitted(resample.of_competing_event())
            return _Pair(self.event.refitted(resample), _estimable(competing), self._pair.horizon)

        return optimism(
            self._pair,
            procedure,
            self.event.sizes,
            resamples,
            seed,
            progress,
            incidence_by=self._pair.horizon,
        )

    @cached_property
    def _pair(self) -> _Pair:
        horizon = min(usual_horizon(self.sample), curve_end(self.sample))
        return _Pair(self.event.fitted, self.competing.fitted, horizon)

    def to_model(self, name: str = "My cause-specific model", times: Sequence[float] | None = None) -> Model:
        """A model that gives the real-world `risk` of the event, and the `competing_risk`.

        Its score is the event's own prognostic index.

        Parameters
        ----------
        name : str
        times : list of float, optional
            The years at which to store the curves. By default they are placed by each cause's events.
        """
        terms, curve = stored_fit(self.event.fitted, times)
        competing_terms, competing_curve = stored_fit(self.competing.fitted, times)
        if not competing_terms:
            competing_terms, competing_curve = _same_for_everyone(terms[0], competing_curve)
        summary = "A Cox model of the event and another of the competing event, which give real-world risks."
        parameters = self.event.parameters + self.competing.parameters
        fields = new_model([self.event.fitted, self.competing.fitted], name, summary, curve, parameters)
        competing_sum = unused_name("competing_score", fields["inputs"])
        fields |= {
            "notes": list(dict.fromkeys([*self.warnings, *fields["notes"]])),
            "sums": {"score": terms, competing_sum: competing_terms},
            "competing": competing_curve
            | {"sum": competing_sum, "event": "have had a competing event first"},
        }

        def again(cohort: Cohort) -> Model:
            select = self.event.selection is not None
            return fit_cause_specific(cohort, self.event.covariates, self.sample.horizon, select).to_model(
                name
            )

        return model_from_fields(with_storable_names(fields)).with_origin(FitOrigin(self.sample, again))


def _by_cause(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    filled = {cause: table for cause, table in tables.items() if len(table)}
    return pd.concat(filled, names=["cause"]).reset_index("cause").reset_index(drop=True)


def _same_for_everyone(term: dict[str, object], curve: dict[str, dict[str, object]]) -> Stored:
    """A sum needs a term. One with no weight stands for a cause that no covariate predicts."""
    spread = curve["range"] | {"covariance": [[0]], "centres": [[0]] * len(curve["times"])}
    return Stored([term | {"coefficient": 0, "se": 0}], curve | {"range": spread})


def _estimable(fitted: Fitted) -> Fitted:
    """Without the covariates that have a term with no estimate."""
    while fitted.problem and fitted.sample.events:
        pairs = zip(fitted.effects, fitted.blocks, strict=True)
        kept = [effect for effect, block in pairs if not any(fitted.fit.problems[at] for at in block)]
        fitted = fit_effects(fitted.sample, kept)
    return fitted


def fit_cause_specific(
    cohort: Cohort,
    covariates: Covariates,
    horizon: float | None = None,
    select: bool = False,
    progress: Progress | None = None,
) -> CauseSpecificModel:
    """Fit a Cox model to the event, and another to the competing event.

    Together they give the real-world risk of each, as R's multi-state `survfit` does (Putter et al.,
    Stat Med 2007;26:2389). Each cause has its own selection and its own searched cut-points.

    Parameters
    ----------
    cohort : Cohort
        With competing events.
    covariates, horizon, select, progress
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
    chosen = covariates_from(covariates, cohort)
    sample = complete_sample(cohort, chosen, horizon)
    if not sample.competing.any():
        raise InputError(
            f"None of the {sample.summary} had a competing event, so there is no second cause. "
            "Fit a Cox model instead."
        )
    event = require_covariates(cox_model(sample, chosen, select, progress))
    competing = cox_model(sample.of_competing_event(), chosen, select, progress)
    estimable = _estimable(competing.fitted)
    kept = {effect.name for effect in estimable.effects}
    unestimated = [effect.name for effect in competing.fitted.effects if effect.name not in kept]
    return CauseSpecificModel(event, replace(competing, fitted=estimable), unestimated)
