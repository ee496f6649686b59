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


KINDS = ("centre", "powers", "products", "strata", "table", "logistic", "own unknown", "treatments")


def of_kind(kind, seed=0):
    """`mixed`, changed into one of the KINDS of model that a paper may print."""
    rng, fields = np.random.default_rng(seed), mixed(seed).fields()
    terms, curve, inputs = fields["sums"]["score"], fields["curve"], fields["inputs"]
    if kind == "centre":
        curve["centre"] = 0.7
    elif kind == "powers":
        terms[1] = term(rng.normal(0, 0.4), input="dose", form="power", power=-1, logs=1, offset=1)
        terms[2] = term(rng.normal(0, 0.4), input="count", form="power", power=0.5)
    elif kind == "products":
        terms[1] = term(rng.normal(0, 0.1), input="dose", minus=2, times=[{"input": "count", "minus": 2}])
    elif kind == "strata":
        del curve["baseline"], curve["range"]["variance"], curve["range"]["centres"]
        curve["strata"] = [
            {"label": "Smokers", "when": {"smoker": True}, "baseline": [0.95, 0.4]},
            {"label": "Others", "baseline": [0.9, 0.7]},
        ]
        for stratum in curve["strata"]:
            stratum |= {key: confidence(rng, 8, 2)[key] for key in ("variance", "centres")}
    elif kind == "table":
        fields["curve"] = {"times": [2, 5], "by_group": {"low": [0.9, 0.8], "high": [0.7, 0.4]}} | ASSUMED
    elif kind == "logistic":
        del fields["curve"], fields["horizon"], fields["time_zero"]
        terms.append(term(-1, form="constant", label="Intercept"))
        probability = {"covariance": confidence(rng, 9, 1)["covariance"]} | ASSUMED
        fields |= {"outcome": "binary", "endpoint": "complication", "probability": probability}
    elif kind == "own unknown":
        inputs["smoker"]["unknown"] = {"share": 0.3} | ASSUMED
        inputs["site"]["unknown"] = ASSUMED
    else:
        inputs["drug"] = {"kind": "boolean", "label": "Drug", "treatment": True}
        terms[5] = term(-0.4, when={"drug": True}, limits=[-0.6, -0.1])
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
        name: values_of(each) if patient[name] is None and not each.unknown else [patient[name]]
        for name, each in model.spec.inputs.items()
    }
    return pd.DataFrame(itertools.product(*options.values()), columns=list(options))
