"""`import_model`: a fit from lifelines, scikit-survival or statsmodels, as a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.building.anchor_times import anchor_times, stratum_ends
from explorer.analysis.building.outcome_fields import disease_horizon
from explorer.analysis.building.sample import Sample, Stratum
from explorer.analysis.building.to_model_file import Fields, naming
from explorer.analysis.importing.design_columns import Product, Unreadable, read_column
from explorer.analysis.importing.libraries import ForeignFit, describe
from explorer.analysis.importing.terms import Inputs, columns_of
from explorer.analysis.seen_patients import inputs_token
from explorer.cohorts.cohort import DAYS_A_YEAR, Cohort
from explorer.errors import InputError
from explorer.formats import listed
from explorer.scoring.catalog import model_from_fields
from explorer.scoring.conditions import describe as describe_condition
from explorer.scoring.inputs import Floats
from explorer.scoring.model import Model
from explorer.scoring.outcomes import BINARY, kind_of_endpoint
from explorer.scoring.schema import FORMAT, UNSTATED_START
from explorer.scoring.terms import Term
from explorer.stats.followup import follow_up

_UNITS_A_YEAR = {"days": DAYS_A_YEAR, "weeks": DAYS_A_YEAR / 7, "months": 12.0, "years": 1.0}
_AGREEMENT = 1e-7


def import_model(
    fitted: Any,
    data: pd.DataFrame,
    name: str = "Imported model",
    time_unit: str | None = None,
    *,
    endpoint: str | None = None,
    times: Sequence[float] | None = None,
) -> Model:
    """Carry a fit over from another library, exactly or not at all.

    Categories, strata, interactions, logarithms, powers, thresholds, centring and scaling are carried over.
    Any other term is refused by name. The model is checked against the library's own predictions on `data`.

    Parameters
    ----------
    fitted
        A lifelines CoxPHFitter; a scikit-survival CoxPHSurvivalAnalysis, alone or after an encoder in a
        pipeline; or the results of a statsmodels Logit or binomial GLM.
    data : DataFrame
        What it was fitted on, for the inputs' kinds and ranges. The model holds none of its rows.
    name : str
    time_unit : {"days", "weeks", "months", "years"}
        Of a Cox fit's times. It is never guessed.
    endpoint : str, optional
        Such as "overall survival". One that leaves out some deaths makes the risk a net one.
    times : sequence of float, optional
        The curve's anchors, in years. By default round times that show no single patient's.

    Returns
    -------
    Model

    Examples
    --------
    >>> fitted = lifelines.CoxPHFitter().fit(frame, "days", "died", formula="age + np.log(bili)")
    >>> explorer.import_model(fitted, frame, name="Mine", time_unit="days").save("mine.toml")
    """
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Give the DataFrame that the model was fitted on, not a {type(data).__name__}.")
    data = data.rename(columns=str).reset_index(drop=True)
    fit = describe(fitted, data)
    products = _products(fit, data)
    strata = [Product(levels=dict.fromkeys(fit.strata))]
    if absent := [column for column in fit.strata if column not in data]:
        raise InputError(f"The data has no column {absent[0]}. Give the DataFrame that was fitted on.")
    patients = data.dropna(subset=columns_of([*products, *strata]))
    inputs = Inputs([*products, *strata], patients)
    fields = {
        "format": FORMAT,
        **naming(name),
        "eligible": "Patients like those that it was fitted on.",
        "citation": f"Fitted with {fit.library}; not published",
        "summary": "An imported model. It has not been tested on other patients.",
        "inputs": inputs.specs,
        "sums": {"score": _terms(fit, products, inputs)},
    }
    if fit.cumulative_hazard is None:
        fields |= _logistic(fit, products, fields["sums"]["score"], endpoint)
        model = model_from_fields(fields | {"development": _development(fit, inputs, patients, None)})
        _checked_scores(model, fit, patients)
        return model.with_origin(_ForeignOrigin(Cohort(patients)))

    endpoint = endpoint or "event-free survival"
    fields |= {"endpoint": endpoint, "outcome": kind_of_endpoint(endpoint).id, "time_zero": UNSTATED_START}
    scores = _checked_scores(model_from_fields(fields | {"horizon": 1}), fit, patients)
    per_year = _units_a_year(time_unit)
    assert fit.time is not None
    outcomes = Cohort(pd.DataFrame({"time": fit.time / per_year, "event": np.asarray(fit.event, np.int8)}))
    anchors, ends = _anchors(outcomes, fit, times)
    curve = _curve(fit, inputs, patients, scores, anchors, ends, per_year)
    horizon = min(disease_horizon(None), float(anchors[-1]))
    development = _development(fit, inputs, patients, outcomes)
    model = model_from_fields(fields | {"development": development, "curve": curve, "horizon": horizon})
    return model if fit.has_outcomes else model.with_origin(_ForeignOrigin(Cohort(patients)))


@dataclass(frozen=True, eq=False)
class _ForeignOrigin:
    """The patients of a fit that kept no follow-up, so that validation can know even a part of them."""

    cohort: Cohort

    def refit(self, cohort: Cohort) -> Model:
        raise InputError("An imported model cannot be fitted again.")


def _products(fit: ForeignFit, data: pd.DataFrame) -> list[Product]:
    products, refused = [], []
    for column in map(str, fit.coefficients.index):
        try:
            products.append(read_column(column, data, fit.sd_ddof))
        except Unreadable:
            refused.append(column)
    if refused:
        raise InputError(
            f"{listed(refused[:4])} cannot be carried over exactly, or names no column of the data. "
            "Use a category, an interaction, a logarithm, a power or a threshold, "
            "or make it a column of its own."
        )
    return products


def _terms(fit: ForeignFit, products: list[Product], inputs: Inputs) -> list[Fields]:
    terms = []
    for at, product in enumerate(products):
        term = inputs.term(product)
        term |= {
            "label": _label(term, inputs),
            "coefficient": float(fit.coefficients.iloc[at]) * product.multiplier,
            "status": "derived",
            "note": f"{fit.coefficients.index[at]}, in {fit.library}",
        }
        if fit.covariance is not None:
            term["se"] = float(np.sqrt(fit.covariance[at, at])) * abs(product.multiplier)
        terms.append(term)
    return terms


def _label(term: Fields, inputs: Inputs) -> str:
    if term.get("form") == "constant":
        return "Intercept"
    read = Term.model_validate(term | {"label": "", "coefficient": 0, "status": "derived"})
    parts = [factor.written(inputs.specs[str(factor.input)].label) for factor in read.factors]
    if read.when:
        parts.append(describe_condition(read.when, inputs.specs))
    label = " × ".join(parts)
    return label if label.startswith("ln") else label[:1].upper() + label[1:]


def _logistic(fit: ForeignFit, products: list[Product], terms: list[Fields], endpoint: str | None) -> Fields:
    assert fit.covariance is not None
    multipliers = np.array([product.multiplier for product in products])
    covariance = fit.covariance * np.outer(multipliers, multipliers)
    if not any(product.is_number for product in products):
        terms = [*terms, {"label": "Intercept", "form": "constant", "coefficient": 0, "status": "derived"}]
        covariance = np.pad(covariance, (0, 1))
    probability = {
        "status": "derived",
        "note": f"Fitted with {fit.library}.",
        "covariance": covariance.tolist(),
    }
    return {
        "endpoint": endpoint or "the event",
        "outcome": BINARY.id,
        "sums": {"score": terms},
        "probability": probability,
    }


def _checked_scores(model: Model, fit: ForeignFit, patients: pd.DataFrame) -> Floats:
    """Our score for each patient, once it is seen to be the library's."""
    scores = model.scored(patients).score
    differences = scores - np.asarray(fit.linear_predictor(patients), dtype=float)
    if fit.cumulative_hazard is not None:
        differences = differences - differences[0]
    if not np.all(np.abs(differences) <= _AGREEMENT):
        columns = listed([str(name) for name in fit.coefficients.index[:12]])
        raise InputError(
            f"{fit.library} does not predict from {columns} as their names say, so the fit cannot be carried "
            "over exactly. Give the DataFrame that was fitted on, "
            "and fit with no step that rescales it unseen."
        )
    return scores


def _units_a_year(time_unit: str | None) -> float:
    unit = f"{str(time_unit).strip().casefold().removesuffix('s')}s"
    if unit not in _UNITS_A_YEAR:
        raise InputError(f"Give time_unit, the unit of the fit's times: {listed([*_UNITS_A_YEAR], 'or')}.")
    return _UNITS_A_YEAR[unit]


def _anchors(
    outcomes: Cohort, fit: ForeignFit, times: Sequence[float] | None
) -> tuple[Floats, dict[Any, float]]:
    """Times that show no single patient, and the last of them for each stratum, by its levels."""
    count = len(outcomes.data)
    followed = follow_up(outcomes.data["time"].to_numpy(), outcomes.data["event"].to_numpy())
    sample = Sample(outcomes, {}, {}, followed, np.zeros(count, bool), np.arange(count))
    if fit.stratum is None:
        return anchor_times(sample, times), {}
    positions, levels = fit.stratum.factorize()
    sample = replace(sample, strata=(Stratum("", {}),) * len(levels), stratum=positions)
    return anchor_times(sample, times), dict(zip(levels, stratum_ends(sample, times), strict=True))


def _curve(
    fit: ForeignFit,
    inputs: Inputs,
    patients: pd.DataFrame,
    scores: Floats,
    anchors: Floats,
    ends: dict[Any, float],
    per_year: float,
) -> Fields:
    """The library's own curve for one patient of each stratum, moved to the mean score."""
    assert fit.cumulative_hazard is not None
    centre = float(scores.mean())
    members = patients.groupby(fit.strata or np.zeros(len(patients)), observed=True).indices
    strata = []
    for key, rows in members.items():
        row = int(rows[int(np.argmin(np.abs(scores[rows] - centre)))])
        patient = patients.iloc[[row]]
        end = ends[key] if fit.strata else anchors[-1]
        hazard = fit.cumulative_hazard(patient, anchors[anchors <= end] * per_year) / np.exp(
            scores[row] - centre
        )
        levels = {column: patient[column].iloc[0] for column in fit.strata}
        strata.append(
            {
                "label": ", ".join(f"{column} {level}" for column, level in levels.items()),
                "when": inputs.condition(levels),
                "end": end if end < anchors[-1] else None,
                "baseline": np.exp(-np.minimum(hazard, 700)).tolist(),
            }
        )
    curve = {
        "status": "derived",
        "note": f"The baseline of {fit.library}, at the mean score.",
        "centre": centre,
        "times": anchors.tolist(),
    }
    if len(strata) == 1:
        return curve | {"baseline": strata[0]["baseline"]}
    _require_every_stratum(fit, patients, len(strata))
    return curve | {"strata": [*strata[:-1], strata[-1] | {"when": {}}]}


def _require_every_stratum(fit: ForeignFit, patients: pd.DataFrame, found: int) -> None:
    """The last stratum takes the rest, so a combination that nobody had would get another's baseline."""
    if found < np.prod([patients[column].nunique() for column in fit.strata]):
        raise InputError(
            f"Some combinations of {listed(fit.strata)} have no patients, and so no baseline. "
            "Make one column of the combinations that occur, and stratify by that."
        )


def _development(fit: ForeignFit, inputs: Inputs, patients: pd.DataFrame, outcomes: Cohort | None) -> Fields:
    """Its patients are recognised by their follow-up where the fit kept that, and else by their inputs."""
    development = {
        "cohort": "the imported fit's patients",
        "fitted": "ranking",
        "parameters": len(fit.coefficients),
    }
    if outcomes is not None and fit.has_outcomes:
        return development | {"identity": outcomes.identity.token}
    if fit.outcome_column in patients:
        patients = patients.dropna(subset=fit.outcome_column)
    return development | {
        "identity": inputs_token(inputs.specs, patients),
        "identity_inputs": [*inputs.specs],
    }
