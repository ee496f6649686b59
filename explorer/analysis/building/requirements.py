"""What a fit requires of its cohort and horizon. Each refusal says what to do instead."""

import math
from numbers import Real

from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError


def require_horizon(horizon: float | None) -> None:
    if horizon is not None and not (isinstance(horizon, Real) and 0 < float(horizon) < math.inf):
        raise InputError(f"horizon must be a number of years above 0, or None, not {horizon!r}.")


def require_events(cohort: Cohort) -> None:
    """The cohort needs an outcome, with or without follow-up."""
    if not isinstance(cohort, Cohort):
        raise InputError("Give a cohort, from explorer.read_cohort or explorer.load_example.")
    if not cohort.has_events or cohort.data.empty:
        raise InputError(f"{cohort.name} has no outcomes. A model needs each patient's event, and any time.")


def require_outcomes(cohort: Cohort) -> None:
    """The cohort needs events with their times."""
    require_events(cohort)
    if not cohort.has_time:
        raise InputError(f"{cohort.name} has an outcome with no follow-up. Fit a logistic model instead.")


def require_binary(cohort: Cohort) -> None:
    """The cohort needs an outcome with no follow-up."""
    require_events(cohort)
    if cohort.has_time:
        raise InputError(
            f"{cohort.name} has follow-up times, and a logistic model would take the censored as event-free. "
            "Fit a Cox model or, if everyone's outcome is final, read the file with time=False."
        )


def refuse_imputed(cohort: Cohort, what: str) -> None:
    """For a procedure that chooses cut-offs or groups, which differ from one imputation to the next."""
    if cohort.imputation:
        raise InputError(
            f"{what} cannot be pooled over imputations. Fit a regression, or use complete cases: "
            "cohort.without_imputation()."
        )
