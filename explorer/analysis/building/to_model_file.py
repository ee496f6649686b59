"""A fit as the fields of a model file.

A model file is meant to be passed on. A curve with a step at each event would let a reader work out
single patients' times and covariates, so the curve is stored at round times only.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.building.columns import above_zero, covered, levels_seen, storable
from explorer.analysis.building.fitted import Fitted
from explorer.analysis.building.sample import Sample
from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.scoring.catalog import load_model, model_ids
from explorer.scoring.conditions import lower_first
from explorer.scoring.diseases import load_disease
from explorer.scoring.inputs import Floats, Input
from explorer.scoring.schema import FORMAT
from explorer.stats.cox import Baseline

Fields = dict[str, Any]

FEWEST_PATIENTS = 5
"""At risk where a curve ends, and with an event between the anchors within a year."""
SIMULATED = "Fitted on simulated patients: it shows the method, and says nothing about real ones."
_UNTESTED = "It has not been tested on other patients."
_RESTRICTED = "restricted to "
_LONGEST = 200


class Stored(NamedTuple):
    terms: list[Fields]
    curve: Fields


def anchor_times(sample: Sample, times: Sequence[float] | None = None) -> Floats:
    """The given times; or each whole year, and the halves, quarters or months where events are many."""
    last = float(sample.outcomes.times[-1])
    if times is not None:
        anchors = np.unique(np.asarray(times, dtype=float))
        if not len(anchors) or not 0 < anchors[0] <= anchors[-1] <= last:
            raise InputError(f"Give times above 0 and within follow-up, which ends at {last:.4g} years.")
        return anchors
    end = _end(sample)
    if not 0 < end <= _LONGEST:
        raise InputError(f"Follow-up lasts {end:g} years, which cannot give a curve. Check the unit of time.")
    found = []
    for start, stop in pairwise([*range(math.ceil(end)), end]):
        splits = ([t for t in start + np.arange(1, parts) / parts if t < stop] for parts in (12, 4, 2))
        found += [*next((inner for inner in splits if _well_filled(sample, [start, *inner, stop])), []), stop]
    return np.array(found, dtype=float)


def _well_filled(sample: Sample, edges: list[float]) -> bool:
    events = np.searchsorted(sample.sets.time[sample.sets.failed], edges, side="right")
    return bool(np.diff(events).min() >= FEWEST_PATIENTS)


def _end(sample: Sample) -> float:
    """The horizon if anyone reached it, else the last round time with a few patients still followed."""
    if sample.outcomes.reaches_horizon:
        return float(sample.outcomes.times[-1])
    late = float(sample.sets.time[-min(max(len(sample) // 10, 1), FEWEST_PATIENTS)]) + 1e-9
    unit = 1 if late >= 2 else 0.25 if late >= 0.25 else 0.01
    return round(math.floor(late / unit) * unit, 2)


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
    return Stored(terms, curve_fields(sample, baseline, fit.covariance, f"Cox fit on {sample.summary}."))


def curve_fields(sample: Sample, baseline: Baseline, covariance: Floats, note: str) -> Fields:
    return {
        "status": "derived",
        "note": note,
        "fitted_on": sample.cohort.name,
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


def sample_notes(sample: Sample) -> list[str]:
    """What a reader of a fitted curve must know about its patients."""
    notes = [SIMULATED] * bool(sample.cohort.simulated_from) + list(sample.left_out)
    if sample.competing.any():
        notes.append("Competing events are censored, so this is survival as if they could not happen.")
    return notes


def outcome_fields(disease: str | None, endpoint: str | None) -> Fields:
    """The endpoint, in the words of a built-in model that shares it, and the disease's usual horizon."""
    specs = [load_model(id).spec for id in load_disease(disease).models] if disease else []
    fields: Fields = {
        "endpoint": endpoint or "event-free survival",
        "horizon": specs[0].horizon if specs else 5,
    }
    for spec in specs:
        if spec.endpoint == endpoint:
            return fields | {"event_free": spec.event_free, "event": spec.event}
    return fields


def new_model(fitted: Fitted, name: str, summary: str, curve: Fields) -> Fields:
    """Everything but the sums and groups of a model built on `fitted`'s sample."""
    sample, cohort = fitted.sample, fitted.sample.cohort
    outcome = outcome_fields(cohort.disease, cohort.endpoint)
    inputs = {storable(effect.name): _input(fitted, effect.name) for effect in fitted.effects}
    shares = zip(fitted.terms, fitted.fit.means, strict=True)
    return {
        "format": FORMAT,
        **naming(name),
        "disease": cohort.disease or "",
        **outcome,
        "horizon": min(sample.outcomes.horizon or outcome["horizon"], curve["times"][-1]),
        "time_zero": "the start of follow-up",
        "eligible": f"Patients like the {sample.summary}{_restrictions(cohort)}.",
        "citation": "Built with Prognosis Explorer; not published",
        "summary": f"{summary} {SIMULATED if cohort.simulated_from else _UNTESTED}",
        "notes": [*filter(None, [fitted.too_few_events]), *sample_notes(sample)],
        "inputs": inputs,
        "curve": curve,
        "cautions": [each for name, known in inputs.items() for each in _beyond(name, known, sample)],
        "case_mix": [
            {"when": term.when, "share": round(float(share), 3), "status": "derived"}
            for term, share in shares
            if term.when
        ],
    }


def _restrictions(cohort: Cohort) -> str:
    """Only those that describe a kind of patient: a list of values might be patients' names or numbers."""
    reasons = [why for why in cohort.excluded["reason"].unique() if why.startswith(_RESTRICTED)]
    said = []
    for why in (why for why in reasons if not why.endswith("value unknown")):
        column, listing, values = why.removeprefix(_RESTRICTED).partition(" = ")
        plain = not listing or column in cohort.inputs or values in ("yes", "no")
        said.append(f", {why}" if plain else f", restricted by {column}")
    return "".join(said)


def _input(fitted: Fitted, name: str) -> Input:
    known, codes = fitted.sample.inputs[name], fitted.sample.codes[name]
    if any(term.input == name and term.form == "log" and not term.offset for term in fitted.terms):
        return above_zero(known, codes)
    return levels_seen(known, codes) if known.kind == "category" else known


def _beyond(name: str, known: Input, sample: Sample) -> list[Fields]:
    if known.kind != "number":
        return []
    low, high = covered(sample.codes[name])
    sides = [("below", low)] * (low > known.limits[0]) + [("above", high)] * (high < known.limits[1])
    said = f"Beyond the data: no patient in the fit had {lower_first(known.label)}"
    return [
        {
            "when": {name: {side: cut}},
            "text": f"{said} {side} {cut:g} {known.unit}".strip() + ".",
            "status": "derived",
        }
        for side, cut in sides
    ]
