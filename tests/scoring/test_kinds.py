"""Every kind of model that a paper may print: its answers by hand, and its bounds by brute force."""

import math

import numpy as np
import pandas as pd
import pytest

from explorer import InputError, load_model
from explorer.scoring.catalog import model_from_bytes, model_from_fields
from tests.scoring.made_up import ABOUT, ASSUMED, KINDS, every_completion, of_kind, table_with_gaps, term

INPUTS = {
    "age": {"kind": "number", "label": "Age", "possible": [18, 100]},
    "size": {"kind": "number", "label": "Size", "possible": [0, 20]},
    "male": {"kind": "boolean", "label": "Male"},
}
PATIENT = {"age": 60, "size": 4, "male": True}
CURVE = {"times": [5], "baseline": [0.9]} | ASSUMED
BINARY = {key: ABOUT[key] for key in ("format", "id", "name", "eligible")} | {
    "endpoint": "death in hospital",
    "outcome": "binary",
    "probability": ASSUMED,
}


def fields(*terms, about=ABOUT, **more):
    return about | {"inputs": INPUTS, "sums": {"score": list(terms)}} | more


@pytest.mark.parametrize(
    ("shape", "value", "written"),
    [
        ({"input": "age", "scale": 10, "minus": 5}, 1, "(x / 10 − 5)"),
        ({"input": "age", "form": "power", "power": -2, "scale": 10}, 6**-2, "(x / 10)^−2"),
        ({"input": "size", "form": "power", "power": 0.5}, 2, "x^0.5"),
        ({"input": "age", "form": "power", "power": 2, "logs": 1}, 3600 * math.log(60), "x^2 × ln(x)"),
        ({"input": "size", "form": "log", "offset": 1, "scale": 10}, math.log(0.5), "ln((x + 1) / 10)"),
        ({"input": "age", "times": [{"input": "size", "minus": 1}], "when": {"male": True}}, 180, "x"),
    ],
)
def test_a_terms_value(shape, value, written):
    model = load_model(fields(term(2, **shape)))
    assert model.predict(PATIENT)["score"][0] == pytest.approx(2 * value)
    assert model.spec.sums["score"][0].written("x") == written


def test_a_centre_and_a_constant_say_the_same():
    centred = load_model(fields(term(0.1, input="age"), curve=CURVE | {"centre": 5.07}))
    constant = load_model(fields(term(0.1, input="age"), term(-5.07, form="constant"), curve=CURVE))
    for model in (centred, constant):
        assert model.predict(PATIENT)["survival"][0] == pytest.approx(0.9 ** math.exp(6 - 5.07))
    assert constant.explain(PATIENT)["uncentred"].sum() == pytest.approx(0.93)


def test_each_stratum_has_its_baseline():
    strata = [
        {"label": "Men", "when": {"male": True}, "baseline": [0.5]},
        {"label": "Women", "baseline": [0.8]},
    ]
    model = load_model(fields(term(0.1, input="size"), curve={"times": [5], "strata": strata} | ASSUMED))
    found = model.predict(pd.DataFrame([PATIENT | {"male": male} for male in (True, False, None)]))
    men, women = (base ** math.exp(0.4) for base in (0.5, 0.8))
    assert found["survival"].tolist() == pytest.approx([men, women, math.nan], nan_ok=True)
    assert found.loc[2, ["score", "low", "high"]].tolist() == pytest.approx([0.4, men, women])
    assert "unknown: male" in found["note"][2]


def test_a_table_gives_each_groups_survival_even_where_the_score_is_open():
    groups = [{"name": "high", "when": {"score": {"above": 30}}} | ASSUMED, {"name": "low"} | ASSUMED]
    curve = {"times": [2, 5], "by_group": {"low": [0.95, 0.9], "high": [0.7, 0.4]}} | ASSUMED
    model = load_model(fields(term(1, input="age"), term(1, input="size"), groups=groups, curve=curve))
    table = pd.DataFrame([PATIENT, PATIENT | {"age": 20}, PATIENT | {"size": None}])
    assert model.predict(table, 2)["survival"].tolist() == pytest.approx([0.7, 0.95, 0.7])


def test_a_logistic_model_has_a_risk_with_its_interval_and_no_time():
    probability = {"covariance": [[0.25, -0.01], [-0.01, 0.01]]} | ASSUMED
    groups = [{"name": "high", "when": {"risk": {"at_least": 0.25}}} | ASSUMED, {"name": "low"} | ASSUMED]
    terms = term(-3, form="constant"), term(0.5, input="size")
    model = load_model(fields(*terms, about=BINARY, probability=probability, groups=groups))
    row, half = model.predict(PATIENT).iloc[0], 1.959964 * math.sqrt(0.25 - 0.08 + 0.16)
    expected = [1 / (1 + math.exp(1 + step)) for step in (0, half, -half)]
    assert [row["risk"], 1 - row["high"], 1 - row["low"]] == pytest.approx(expected)
    assert (row["group"], row["note"]) == ("high", "")
    for needs_time in (lambda: model.predict(PATIENT, 5), lambda: model.curve(PATIENT)):
        with pytest.raises(InputError, match="no time axis"):
            needs_time()


def test_an_inputs_own_value_for_unknown_is_not_used_for_an_impossible_one():
    inputs = INPUTS | {"size": INPUTS["size"] | {"unknown": {"value": 3} | ASSUMED}}
    model = load_model(fields(term(1, input="size"), inputs=inputs))
    found = model.predict(pd.DataFrame({"size": [None, 5, 99]}))
    assert found["score"].tolist() == pytest.approx([3, 5, math.nan], nan_ok=True)
    assert ["own value" in note for note in found["note"]] == [True, False, False]


def test_a_ratios_limits_give_its_standard_error():
    ratio = {"label": "Male", "when": {"male": True}, "ratio": 2, "limits": [1, 4], "mean": 0} | ASSUMED
    curve = CURVE | {"range": {"kind": "plausible", "baseline_se": 0} | ASSUMED}
    row = load_model(fields(ratio, curve=curve)).predict(PATIENT).iloc[0]
    assert [row["low"], row["high"]] == pytest.approx([0.9**4, 0.9], abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_bounds_are_those_of_every_completion(kind, seed):
    model = model_from_bytes(of_kind(kind, seed).to_toml().encode())
    table = table_with_gaps(model, 15, seed)
    for row, patient in zip(model.predict(table).itertuples(), table.to_dict("records"), strict=True):
        each = model.predict(every_completion(model, patient))
        ends = [each[["low", "survival"]].min(axis=None), each[["high", "survival"]].max(axis=None)]
        ours = np.nanmin([row.low, row.survival]), np.nanmax([row.high, row.survival])
        # The twin tries 17 doses, so the product may find a turning point between two of them.
        assert ends[0] - 0.01 <= ours[0] <= ends[0] + 1e-4
        assert ends[1] - 1e-4 <= ours[1] <= ends[1] + 0.01
        assert pd.isna(row.survival) == (each["survival"].nunique() > 1)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "logistic"])
def test_a_curve_agrees_with_each_horizon(kind):
    model = of_kind(kind, 0)
    for patient in table_with_gaps(model, 4, 0, share=0.15).to_dict("records"):
        curve, columns = model.curve(patient).set_index("time"), ["survival", "low", "high"]
        expected = model.predict(patient, 3).loc[0, columns].tolist()
        assert curve.loc[3.0, columns].tolist() == pytest.approx(expected, nan_ok=True)


def with_example(**curve):
    example = {"name": "Table 2", "patient": PATIENT, "survival": 0.77} | ASSUMED
    return fields(term(0.1, input="age"), curve=CURVE | curve, examples=[example])


def test_a_file_that_fails_its_worked_example_is_refused_with_both_figures():
    assert load_model(with_example(centre=5.07)).spec.examples
    with pytest.raises(
        InputError, match=r"“Table 2”: its survival should be 0.77, but the model gives 3.4\d*e-19"
    ):
        load_model(with_example())


def test_a_model_changed_in_a_form_loses_only_the_examples_that_it_fails():
    changed = {"changes": [{"kind": "edited", "text": "Another centre."}]}
    assert not model_from_fields(with_example(centre=4) | changed).spec.examples
    assert model_from_fields(with_example(centre=5.07) | changed).spec.examples


@pytest.mark.parametrize(
    ("faulty", "said"),
    [
        (fields(term(1, input="size", form="power", power=-1)), "size can be 0, which has no power -1"),
        (fields(term(1, input="age", times=[{"input": "male"}])), "male is not a numeric input"),
        (fields(term(1, input="age", power=2)), 'need form = "power"'),
        (fields(term(1, input="age", limits=[2, 3])), "1 is not within its limits"),
        (fields(term(1, input="age"), about=BINARY), "needs its intercept"),
        (fields(term(1, input="age"), probability=ASSUMED), 'needs outcome = "binary"'),
        (
            fields(term(1, input="age"), curve={"times": [5]} | ASSUMED),
            "one of baseline, strata and by_group",
        ),
        (fields(term(1, input="age"), examples=[{"patient": {"ag": 1}, "score": 1} | ASSUMED]), "ag is not"),
    ],
)
def test_a_fault_is_named(faulty, said):
    with pytest.raises(InputError, match=said):
        load_model(faulty)
