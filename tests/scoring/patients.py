"""Example patients, and a strategy for any patient of a model."""

from hypothesis import strategies as st

from explorer import load_model

SARCOMA = {
    "size_cm": 10,
    "necrosis": True,
    "vascular_invasion": False,
    "grade": 4,
    "depth": "deep",
    "location": "extremity",
}
LIVER = {
    "tumour_count": 1,
    "size_cm": 3,
    "interval_months": 36,
    "bilobar": False,
    "positive_margin": False,
    "extrahepatic": False,
    "node_positive_primary": False,
    "cea": 5,
}
THYROID = {
    "age": 60,
    "sex": "female",
    "size_cm": 1,
    "extension": "none",
    "histology": "classical",
    "braf": False,
    "tert": False,
    "nodes": "n0",
    "distant_metastasis": False,
    "incomplete_resection": False,
    "vascular_invasion": False,
    "node_burden": "small",
    "postoperative_finding": "none",
}
BREAST = {"size_cm": 2, "positive_nodes": 0, "grade": 1}
BASE = {"sarcoma": SARCOMA, "liver": LIVER, "thyroid": THYROID, "breast": BREAST}


def predict(id, horizon=None, **changes):
    model = load_model(id)
    return model.predict(BASE[model.spec.disease] | changes, horizon).iloc[0]


def values(known):
    if known.kind != "number":
        return st.sampled_from(known.choices)
    low, high = known.span
    return (
        st.integers(int(low), int(high)) if known.integer else st.floats(low, high).map(lambda x: round(x, 1))
    )


def patients(model):
    return st.fixed_dictionaries(
        {name: st.none() | values(known) for name, known in model.spec.inputs.items()}
    )
