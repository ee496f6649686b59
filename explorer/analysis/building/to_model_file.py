"""A fit as the fields of a model file, which is meant to be passed on and so quotes no patient."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.building.anchor_times import anchor_times
from explorer.analysis.building.columns import above_zero, fitted_to, levels_seen
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.origin import development
from explorer.analysis.building.outcome_fields import disease_horizon, fitted_kind, outcome_fields
from explorer.analysis.building.sample import Sample
from explorer.cohorts.privacy import shareable_range
from explorer.errors import InputError
from explorer.scoring.catalog import model_ids
from explorer.scoring.conditions import lower_first
from explorer.scoring.inputs import Input
from explorer.scoring.schema import FORMAT, UNSTATED_START
from explorer.stats.cox import Baseline
from explorer.stats.followup import Floats

Fields = dict[str, Any]

CITATION = "Built with Prognosis Explorer; not published"
SIMULATED = "Fitted on simulated patients: it shows the method, and says nothing about real ones."
_UNTESTED = "It has not been tested on other patients."
_RESERVED = ("score", "group", "survival")
"""A model file's names for its own results."""


class Stored(NamedTuple):
    """A sum's terms, and the curve that it drives."""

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
    baseline = fit.baseline(anchor_times(sample, times), at=means)
    note = f"{'Fine-Gray' if fitted.subdistribution else 'Cox'} fit on {sample.summary}."
    return Stored(terms, curve_fields(baseline, fit.covariance, note))


def curve_fields(baseline: Baseline, covariance: Floats, note: str) -> Fields:
    return {
        "status": "derived",
        "note": note,
        "times": baseline.times.tolist(),
        "baseline": np.exp(-np.minimum(baseline.hazard, 700)).tolist(),
        "range": {
            "kind": "confidence",
            "status": "derived",
            "note": "The 95% confidence interval of the fit.",
            "covariance": covariance.tolist(),
            "variance": baseline.variance.tolist(),
            "centres": baseline.centres.tolist(),
        },
    }


def naming(name: str) -> Fields:
    """The name, and an id that no built-in model has."""
    if not isinstance(name, str) or not name.strip():
        raise InputError("Give the model a name.")
    id = re.sub(r"[^a-z0-9]+", "-", name.casefold()).strip("-")[:60] or "model"
    return {"name": name.strip(), "id": f"my-{id}" if id in model_ids() else id}


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """A name for a sum or an input that no other has."""
    numbered = (f"{wanted}_{count}" for count in range(2, len(taken) + 2))
    return next(name for name in (wanted, *numbered) if name not in taken)


def sample_notes(sample: Sample) -> list[str]:
    """What a reader of a fitted curve must know about its patients."""
    notes = [record.text for record in sample.left_out]
    return [SIMULATED, *notes] if sample.cohort.simulated_from else notes


def usual_horizon(sample: Sample) -> float:
    return sample.horizon or disease_horizon(sample.cohort.disease)


def new_model(fits: Sequence[Fitted], name: str, summary: str, curve: Fields, parameters: int) -> Fields:
    """Everything but the sums and groups of a model with a fit for each cause, the event's first.

    `parameters` counts all that the procedure estimated, for candidates that it then dropped as well.
    """
    sample, cohort = fits[0].sample, fits[0].sample.cohort
    kind = fitted_kind(cohort, counts_competing=fits[0].subdistribution or len(fits) > 1)
    inputs = {effect.name: _input(fits, effect.name) for fitted in fits for effect in fitted.effects}
    shares = zip(fits[0].terms, fits[0].fit.means, strict=True)
    return {
        "format": FORMAT,
        **naming(name),
        "disease": cohort.disease or "",
        **outcome_fields(cohort.disease, cohort.endpoint, kind),
        "horizon": min(usual_horizon(sample), curve["times"][-1]),
        "time_zero": UNSTATED_START,
        "eligible": f"Patients like the {sample.summary}.",
        "citation": CITATION,
        "summary": f"{summary} {SIMULATED if cohort.simulated_from else _UNTESTED}",
        "notes": [*fits[0].warnings, *sample_notes(sample)],
        "inputs": inputs,
        "curve": curve,
        "development": development(sample, parameters, ranking=True),
        "cautions": [each for column, spec in inputs.items() for each in _beyond(column, spec, sample)],
        "case_mix": [
            {"when": term.when, "share": round(float(share), 3), "status": "derived"}
            for term, share in shares
            if term.when
        ],
    }


def with_storable_names(fields: Fields) -> Fields:
    """Give another name to an input called score, group or survival. It still reads the same column.

    No term or condition of `fields` may be about the model's own score, group or survival yet.
    """
    inputs = fields["inputs"]
    names = {name: unused_name(f"{name}_column", inputs) for name in inputs if name in _RESERVED}

    def keyed(by_input: Fields) -> Fields:
        return {names.get(name, name): value for name, value in by_input.items()}

    def renamed(part: Fields) -> Fields:
        when = part.get("when", {})
        part = part | {"when": [*map(keyed, when)] if isinstance(when, list) else keyed(when)}
        return part | {"input": names[part["input"]]} if part.get("input") in names else part

    inputs = inputs | {name: inputs[name].model_copy(update={"column": name}) for name in names}
    sums = {name: [*map(renamed, terms)] for name, terms in fields["sums"].items()}
    others = {key: [*map(renamed, fields.get(key, []))] for key in ("groups", "cautions", "case_mix")}
    return fields | {"inputs": keyed(inputs), "sums": sums, **others}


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
