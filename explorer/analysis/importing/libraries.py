"""What each library's fit says of itself. None of them is imported: a fit is known by its class's name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from explorer.errors import InputError
from explorer.scoring.inputs import Floats

ACCEPTED = (
    "a lifelines CoxPHFitter, a scikit-survival CoxPHSurvivalAnalysis, "
    "or the results of a statsmodels Logit or binomial GLM"
)


@dataclass(frozen=True, eq=False)
class ForeignFit:
    """Times are in the fit's own unit."""

    library: str
    coefficients: pd.Series
    """By the names of the design matrix's columns."""
    linear_predictor: Callable[[pd.DataFrame], Any]
    """The library's own, up to a constant in a Cox model."""
    covariance: Floats | None = None
    cumulative_hazard: Callable[[pd.DataFrame, Floats], Floats] | None = None
    """Of the frame's one patient, at some times. None in a logistic model."""
    strata: list[str] = field(default_factory=list)
    time: Floats | None = None
    event: Floats | None = None
    stratum: pd.Index | None = None
    """For each of `time`, its stratum's level, or a tuple of levels."""
    has_outcomes: bool = True
    """False where `time` and `event` are only the distinct times, and whether anyone had the event then."""
    outcome_column: str | None = None
    """Where the fit names it. Patients who lack it were not fitted on."""
    sd_ddof: int = 1


def describe(fitted: Any, data: pd.DataFrame) -> ForeignFit:
    """Refuse, by name, anything that a model file cannot reproduce exactly."""
    if _is(fitted, "lifelines", "CoxPHFitter"):
        return _lifelines(fitted)
    if _is(fitted, "sksurv", "CoxPHSurvivalAnalysis"):
        return _scikit_survival(fitted, fitted, data)
    if _is(fitted, "sklearn", "Pipeline") and _is(fitted[-1], "sksurv", "CoxPHSurvivalAnalysis"):
        return _scikit_survival(fitted[-1], fitted, data)
    if _is(fitted, "statsmodels", "ResultsWrapper"):
        return _statsmodels(fitted)
    raise InputError(f"A {type(fitted).__name__} cannot be imported. Give {ACCEPTED}.")


def _is(thing: Any, package: str, name: str) -> bool:
    kinds = type(thing).__mro__
    return any(kind.__name__ == name and kind.__module__.startswith(f"{package}.") for kind in kinds)


def _require_fitted(fitted: Any, attribute: str) -> None:
    if not hasattr(fitted, attribute):
        raise InputError(f"This {type(fitted).__name__} has not been fitted yet. Call its fit first.")


def _lifelines(fitted: Any) -> ForeignFit:
    _require_fitted(fitted, "params_")
    if fitted.baseline_estimation_method != "breslow":
        raise InputError(
            f"A {fitted.baseline_estimation_method} baseline cannot be imported. Fit with lifelines' default."
        )
    return ForeignFit(
        library="lifelines",
        coefficients=fitted.params_,
        linear_predictor=lambda patients: fitted.predict_log_partial_hazard(patients).loc[patients.index],
        covariance=fitted.variance_matrix_.to_numpy(),
        cumulative_hazard=lambda one, times: fitted.predict_cumulative_hazard(one, times=times).to_numpy()[
            :, 0
        ],
        strata=np.atleast_1d(fitted.strata or []).tolist(),
        time=fitted.durations.to_numpy(dtype=float),
        event=fitted.event_observed.to_numpy(dtype=float),
        stratum=_lifelines_strata(fitted) if fitted.strata else None,
    )


def _lifelines_strata(fitted: Any) -> pd.Index:
    """lifelines keeps its patients in order of stratum, and their strata only beside their fitted hazards."""
    return fitted._predicted_partial_hazards_.index


def _scikit_survival(cox: Any, whole: Any, data: pd.DataFrame) -> ForeignFit:
    """`whole` is the estimator itself, or the pipeline that ends with it."""
    _require_fitted(cox, "coef_")
    given = list(getattr(whole, "feature_names_in_", data.columns))
    names = getattr(cox, "feature_names_in_", given)
    if len(names) != len(cox.coef_):
        raise InputError(
            f"The fit has {len(cox.coef_)} unnamed columns, and the data {len(names)}. Fit it on a DataFrame."
        )

    def matrix(patients: pd.DataFrame) -> Any:
        if absent := [name for name in given if name not in patients]:
            raise InputError(f"The data has no column {absent[0]}. Give the DataFrame that was fitted on.")
        return patients[given] if hasattr(whole, "feature_names_in_") else patients[given].to_numpy()

    baseline = cox.cum_baseline_hazard_
    return ForeignFit(
        library="scikit-survival",
        coefficients=pd.Series(cox.coef_, index=names),
        linear_predictor=lambda patients: whole.predict(matrix(patients)),
        cumulative_hazard=lambda one, times: whole.predict_cumulative_hazard_function(matrix(one))[0](times),
        time=baseline.x,
        event=(np.diff(baseline.y, prepend=0) > 0).astype(float),
        has_outcomes=False,
    )


def _statsmodels(results: Any) -> ForeignFit:
    model = results.model
    is_glm = _is(model, "statsmodels", "GLM")
    if is_glm:
        kind = (
            f"GLM with a {type(model.family).__name__} family and a {type(model.family.link).__name__} link"
        )
        is_logistic = (
            _is(model.family, "statsmodels", "Binomial") and type(model.family.link).__name__ == "Logit"
        )
    else:
        kind, is_logistic = type(model).__name__, _is(model, "statsmodels", "Logit")
    if not is_logistic:
        raise InputError(f"A statsmodels {kind} cannot be imported. Give {ACCEPTED}.")
    if getattr(model, "offset", None) is not None:
        raise InputError("A fit with an offset cannot be imported: a new patient has none.")
    names = list(model.exog_names)

    def linear_predictor(patients: pd.DataFrame) -> Any:
        if not hasattr(model, "formula"):
            patients = patients.assign(const=1.0)[names].astype(float)
        return results.predict(patients, which="linear")

    return ForeignFit(
        library="statsmodels",
        coefficients=pd.Series(np.asarray(results.params), index=names),
        linear_predictor=linear_predictor,
        covariance=np.asarray(results.cov_params()),
        event=np.asarray(model.endog, dtype=float),
        outcome_column=str(model.endog_names),
        sd_ddof=0,
    )
