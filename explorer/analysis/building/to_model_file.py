"""A fit as the fields of a model file, which is meant to be passed on and so quotes no patient."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.building.anchor_times import anchor_times, stratum_ends
from explorer.analysis.building.columns import above_zero, fitted_to, levels_seen
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.origin import development
from explorer.analysis.building.outcome_fields import disease_horizon, fitted_kind, outcome_fields
from explorer.analysis.building.sample import Sample
from explorer.cohorts.privacy import shareable_range
from explorer.errors import InputError
from explorer.formats import listed, years
from explorer.scoring.catalog import model_ids
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Input
from explorer.scoring.names import input_names
from explorer.scoring.schema import FORMAT, UNSTATED_START
from explorer.stats.cox import CoxFit
from explorer.stats.followup import Floats
from explorer.stats.logistic import LogisticFit

Fields = dict[str, Any]

CITATION = "Built with Prognosis Explorer; not published"
SIMULATED = "Fitted on simulated patients: it shows the method, and says nothing about real ones."
_UNTESTED = "It has not been tested on other patients."


class Stored(NamedTuple):
    """A sum's terms, and the curve or probability that it drives."""

    terms: list[Fields]
    curve: Fields


def stored_fit(fitted: Fitted, times: Sequence[float] | None = None, centred: bool = True) -> Stored:
    """The fitted terms, and their curve for a patient at the means (if not `centred`, at zero)."""
    fitted.require_estimates()
    fit, sample = fitted.fit, fitted.sample
    means = fit.means if centred else np.zeros_like(fit.means)
    terms = [
        term.model_dump(mode="json", exclude_defaults=True)
        | {"coefficient": float(coefficient), "se": float(se), "mean": float(mean)}
        for term, coefficient, se, mean in zip(fitted.terms, fit.coefficients, fit.se, means, strict=True)
    ]
    if isinstance(fit, LogisticFit):
        return _stored_logistic(terms, fit, sample)
    note = f"{'Fine-Gray' if fitted.subdistribution else 'Cox'} fit on {sample.summary}."
    return Stored(terms, curve_fields(fitted, times, means, note))


def _stored_logistic(terms: list[Fields], fit: LogisticFit, sample: Sample) -> Stored:
    covariance = fit.full_covariance
    intercept = {"label": "Intercept", "form": "constant", "status": "derived", "coefficient": fit.intercept}
    probability = {"status": "derived", "note": f"Logistic fit on {sample.summary}."}
    intercept |= {"se": float(np.sqrt(covariance[-1, -1]))}
    return Stored([*terms, intercept], probability | {"covariance": covariance.tolist()})


def curve_fields(fitted: Fitted, times: Sequence[float] | None, at: Floats, note: str) -> Fields:
    """The baseline of each stratum, for a patient whose terms are `at`, with its confidence interval."""
    # A sum needs a term, so a cause that no covariate predicts is stored with one of no weight.
    covariance = fitted.fit.covariance if fitted.terms else np.zeros((1, 1))
    anchors, ends = anchor_times(fitted.sample, times), stratum_ends(fitted.sample, times)
    baselines = [
        _baseline(fit, anchors[anchors <= end], at) | ({"end": end} if end < anchors[-1] else {})
        for fit, end in zip(fitted.cox.strata, ends, strict=True)
    ]
    curve: Fields = {"status": "derived", "note": note, "times": anchors.tolist()}
    limits = {
        "kind": "confidence",
        "status": "derived",
        "note": "The 95% confidence interval of the fit.",
        "covariance": covariance.tolist(),
    }
    if not fitted.sample.strata:
        return curve | {"baseline": baselines[0].pop("baseline"), "range": limits | baselines[0]}
    strata = [each._asdict() | own for each, own in zip(fitted.sample.strata, baselines, strict=True)]
    strata[-1]["when"] = {}
    return curve | {"strata": strata, "range": limits}


def _baseline(fit: CoxFit, times: Floats, at: Floats) -> Fields:
    hazard, variance, centres = np.zeros(len(times)), np.zeros(len(times)), np.zeros((len(times), len(at)))
    if len(fit.sets.failed):
        _, hazard, variance, centres = fit.baseline(times, at)
    return {
        "baseline": np.exp(-np.minimum(hazard, 700)).tolist(),
        "variance": variance.tolist(),
        "centres": centres.tolist() if len(at) else [[0]] * len(times),
    }


def naming(name: str) -> Fields:
    """The name, and an id that no built-in model has."""
    if not isinstance(name, str) or not name.strip():
        raise InputError("Give the model a name.")
    id = re.sub(r"[^a-z0-9]+", "-", name.casefold()).strip("-")[:60] or "model"
    return {"name": name.strip(), "id": f"my-{id}" if id in model_ids() else id}


def sample_notes(sample: Sample) -> list[str]:
    """What a reader of a fitted curve must know about its patients."""
    notes = [record.text for record in sample.left_out]
    if sample.imputed:
        notes.insert(0, sample.imputation_note)
    return [SIMULATED, *notes] if sample.cohort.simulated_from else notes


def curve_notes(sample: Sample, curve: Fields) -> list[str]:
    """`sample_notes`, and why the curves of some strata end before the others'."""
    notes = sample_notes(sample)
    if early := [each for each in curve.get("strata", []) if "end" in each]:
        ends = listed([f"at {years(each['end'])} for “{each['label']}”" for each in early])
        notes.append(f"The curve ends {ends}, because too few such patients were followed for longer.")
    return notes


def usual_horizon(sample: Sample) -> float:
    return sample.horizon or disease_horizon(sample.cohort.disease)


def new_model(fits: Sequence[Fitted], name: str, summary: str, curve: Fields, parameters: int) -> Fields:
    """Everything but the sums and groups of a model with a fit for each cause, the event's first.

    `parameters` counts all that the procedure estimated, for candidates that it then dropped as well.
    """
    sample, cohort = fits[0].sample, fits[0].sample.cohort
    kind = fitted_kind(cohort, counts_competing=fits[0].subdistribution or len(fits) > 1)
    sample.require_events_in_each_stratum()
    columns = [column for fitted in fits for effect in fitted.effects for column in effect.columns]
    columns += [column for stratum in sample.strata for column in stratum.when]
    inputs = {column: _input(fits, column) for column in dict.fromkeys(columns)}
    if sample.is_binary:
        prediction: Fields = {"probability": curve}
    else:
        horizon = min(usual_horizon(sample), curve["times"][-1])
        prediction = {"curve": curve, "horizon": horizon, "time_zero": UNSTATED_START}
    shrunk = [f"{fitted.shrinkage:.3g}" for fitted in fits]
    if any(fitted.shrinkage != 1 for fitted in fits):
        summary += f" Its coefficients are shrunk by {listed(shrunk)}, which its range takes as exact."
    shares = zip(fits[0].terms, fits[0].fit.means, strict=True)
    return {
        "format": FORMAT,
        **naming(name),
        "disease": cohort.disease or "",
        **outcome_fields(cohort.disease, cohort.endpoint, kind),
        **prediction,
        "eligible": f"Patients like the {sample.summary}.",
        "citation": CITATION,
        "summary": f"{summary} {SIMULATED if cohort.simulated_from else _UNTESTED}",
        "notes": [*sample.warnings_for(parameters), *curve_notes(sample, curve)],
        "inputs": inputs,
        "development": development(sample, parameters, ranking=True),
        "cautions": [each for column, spec in inputs.items() for each in _beyond(column, spec, sample)],
        "case_mix": [
            {"when": term.when, "share": round(float(share), 3), "status": "derived"}
            for term, share in shares
            if term.when and not term.input
        ],
    }


def with_storable_names(fields: Fields) -> Fields:
    """Give another name to an input whose name is reserved. It still reads the same column.

    No term or condition of `fields` may be about the model's own results yet.
    """
    inputs = fields["inputs"]
    names = {column: name for column, name in input_names(inputs).items() if name != column}

    def keyed(by_input: Fields) -> Fields:
        return {names.get(name, name): value for name, value in by_input.items()}

    def renamed(part: Fields) -> Fields:
        part = dict(part)
        if when := part.get("when"):
            part["when"] = [*map(keyed, when)] if isinstance(when, list) else keyed(when)
        if part.get("input") in names:
            part["input"] = names[part["input"]]
        if "times" in part:
            part["times"] = [*map(renamed, part["times"])]
        return part

    inputs = inputs | {name: inputs[name].model_copy(update={"column": name}) for name in names}
    sums = {name: [*map(renamed, terms)] for name, terms in fields["sums"].items()}
    others = {key: [*map(renamed, fields.get(key, []))] for key in ("groups", "cautions", "case_mix")}
    curves = {
        key: fields[key] | {"strata": [*map(renamed, fields[key].get("strata", []))]}
        for key in ("curve", "competing")
        if key in fields
    }
    return fields | {"inputs": keyed(inputs), "sums": sums} | others | curves


def _input(fits: Sequence[Fitted], name: str) -> Input:
    sample = fits[0].sample
    codes = sample.codes[name]
    input_spec = fitted_to(sample.inputs[name], codes)
    terms = (term for fitted in fits for term in fitted.terms)
    if any(term.input == name and term.form == "log" and not term.offset for term in terms):
        return above_zero(input_spec, codes)
    return levels_seen(input_spec, codes) if input_spec.kind == "category" else input_spec


def _beyond(name: str, input_spec: Input, sample: Sample) -> list[Fields]:
    """Cautions for values that no patient in the fit came near."""
    if input_spec.kind != "number":
        return []
    low, high = shareable_range(sample.codes[name])
    sides = {}
    if low > input_spec.limits[0]:
        sides["below"] = low
    if high < input_spec.limits[1]:
        sides["above"] = high
    said = f"Beyond the data: no patient in the fit had {lower_first(input_spec.label)}"
    return [
        {
            "when": {name: {side: cut}},
            "text": f"{said} {side} {cut:g} {input_spec.unit}".strip() + ".",
            "status": "derived",
        }
        for side, cut in sides.items()
    ]
