"""Made-up models of any shape, and scoring them by brute force."""

import itertools

import numpy as np
import pandas as pd

from explorer import load_model

ASSUMED = {"status": "assumed"}
ABOUT = {
    "format": 2,
    "id": "made-up",
    "name": "Made up",
    "endpoint": "survival",
    "outcome": "all_cause",
    "time_zero": "entry",
    "eligible": "",
    "horizon": 5,
}


def term(coefficient, **fields):
    return {"label": "A term", "coefficient": coefficient} | ASSUMED | fields


def confidence(rng, terms, anchors):
    root = rng.normal(0, 0.15, (terms, terms))
    limits = {
        "covariance": (root @ root.T).tolist(),
        "variance": rng.uniform(0.01, 0.05, anchors).tolist(),
        "centres": rng.uniform(0, 1, (anchors, terms)).tolist(),
    }
    return {"kind": "confidence"} | limits | ASSUMED


def mixed_terms(rng):
    shapes = [
        {"input": "dose"},
        {"input": "count", "cap": 3},
        {"when": {"count": {"above": 1, "at_most": 2}}},
        {"when": {"site": ["b"]}},
        {"when": {"site": ["c"]}},
        {"when": {"smoker": True}},
        {"when": {"male": True}},
        {"when": {"male": True, "old": True}},
    ]
    return [term(rng.normal(0, 0.4), **shape) for shape in shapes]


def mixed(seed, two_causes=False):
    """Numbers, levels and an interaction, with a range that is widest away from the extreme scores."""
    rng = np.random.default_rng(seed)
    inputs = {
        "dose": {"kind": "number", "label": "Dose", "possible": [0, 4]},
        "count": {"kind": "number", "label": "Count", "possible": [0, 5], "integer": True},
        "site": {"kind": "category", "label": "Site", "levels": [{"value": level} for level in "abc"]},
        **{name: {"kind": "boolean", "label": name} for name in ("smoker", "male", "old")},
    }
    curve = {"times": [2, 5], "baseline": [0.9, 0.7], "range": confidence(rng, 8, 2)} | ASSUMED
    groups = [{"name": "high", "when": {"score": {"above": 0.3}}} | ASSUMED, {"name": "low"} | ASSUMED]
    fields = ABOUT | {"inputs": inputs, "sums": {"score": mixed_terms(rng)}, "curve": curve, "groups": groups}
    if two_causes:
        fields["sums"]["competing"] = mixed_terms(rng)
        competing = {"times": [1, 3, 5], "baseline": [0.9, 0.7, 0.4], "range": confidence(rng, 8, 3)}
        fields |= {"outcome": "real_world", "competing": competing | ASSUMED}
    return load_model(fields)


def values_of(input_spec):
    if input_spec.kind != "number":
        return input_spec.choices
    low, high = input_spec.limits
    return np.arange(low, high + 1) if input_spec.integer else np.linspace(low, high, 17)


def table_with_gaps(model, rows, seed, share=0.35):
    rng = np.random.default_rng(seed)
    columns = {name: rng.choice(values_of(each), rows) for name, each in model.spec.inputs.items()}
    return pd.DataFrame(columns).astype(object).mask(rng.random((rows, len(columns))) < share, None)


def every_completion(model, patient):
    options = {
        name: values_of(each) if patient[name] is None else [patient[name]]
        for name, each in model.spec.inputs.items()
    }
    return pd.DataFrame(itertools.product(*options.values()), columns=list(options))
