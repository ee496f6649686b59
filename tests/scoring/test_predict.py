"""What predict, curve and explain accept, refuse and keep."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import InputError, load_model
from explorer.scoring.catalog import model_ids
from tests.scoring.patients import SARCOMA, THYROID, patients, predict

IMPOSSIBLE = [
    ("size_cm", -1),
    ("size_cm", np.inf),
    ("size_cm", "large"),
    ("grade", 7),
    ("grade", 2.5),
    ("depth", "shallow"),
    ("depth", 1),
    ("necrosis", 2),
    ("necrosis", "maybe"),
]


@pytest.mark.parametrize(("name", "value"), IMPOSSIBLE)
def test_an_impossible_value_is_an_error_in_a_dict_and_a_blank_row_in_a_table(name, value):
    with pytest.raises(InputError, match=f"{name} cannot be .*: give"):
        predict("sam", **{name: value})
    rows = load_model("sam").predict(pd.DataFrame([SARCOMA, SARCOMA | {name: value}], index=["a", "b"]))
    assert rows.loc["a", "survival"] == predict("sam")["survival"]
    assert rows.loc["b"].drop("note").isna().all()
    assert name in rows.loc["b", "note"]


def test_inputs_that_a_model_does_not_use_are_ignored():
    assert predict("sin", grade=7, colour="blue")["group"] == "high"


def test_levels_are_read_in_any_case_and_no_is_not_true():
    typed = {"necrosis": " Yes", "vascular_invasion": "NO", "depth": "Deep ", "grade": "4", "size_cm": "10"}
    assert predict("sam", **typed).equals(predict("sam"))


@pytest.mark.parametrize(
    "convert", [lambda t: t.astype(object), lambda t: t.convert_dtypes(), lambda t: t.astype("category")]
)
def test_column_types_make_no_difference(convert):
    table = pd.DataFrame([SARCOMA, SARCOMA | {"necrosis": None, "size_cm": None, "depth": None}])
    pd.testing.assert_frame_equal(load_model("sam").predict(convert(table)), load_model("sam").predict(table))


def test_an_empty_table_gives_an_empty_result():
    found = load_model("sam").predict(pd.DataFrame([SARCOMA]).iloc[:0])
    assert found.shape == (0, 7)
    assert list(found.columns) == ["score", "group", "survival", "low", "high", "note", "risk"]


@pytest.mark.parametrize("horizon", [-1, np.nan, "5", True, [1, 2]])
def test_a_bad_horizon_is_named(horizon):
    with pytest.raises(InputError, match="horizon"):
        predict("sam", horizon)


@pytest.mark.parametrize("id", [id for id in model_ids() if load_model(id).spec.curve])
@settings(max_examples=15)
@given(data=st.data())
def test_a_curve_falls_within_its_range_and_agrees_with_predict(id, data):
    model = load_model(id)
    patient = data.draw(patients(model))
    curve = model.curve(patient).set_index("time")
    assert not (curve[["survival", "low", "high"]].diff() > 1e-12).any(axis=None)
    assert not ((curve["low"] > curve["survival"]) | (curve["survival"] > curve["high"])).any()
    time = data.draw(st.sampled_from(list(curve.index)))
    expected = model.predict(patient, time).iloc[0][list(curve.columns)].tolist()
    assert curve.loc[time].tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("id", model_ids())
@settings(max_examples=15)
@given(data=st.data())
def test_the_explanation_adds_up_to_the_score_and_names_the_group(id, data):
    model = load_model(id)
    patient = data.draw(patients(model))
    row, parts = model.predict(patient).iloc[0], model.explain(patient)
    points = parts.loc[parts["kind"] == "term", "uncentred"]
    assert (points.sum(skipna=False) if len(points) else np.nan) == pytest.approx(
        row["score"], nan_ok=True
    ) or (id == "pittsburgh" and None in (patient["positive_margin"], patient["extrahepatic"]))
    assert set(parts.loc[parts["kind"] == "rule", "value"]) == (
        {row["group"]} if pd.notna(row["group"]) else set()
    )


def test_explain_gives_the_rule_that_decided_the_stage():
    rule = load_model("ajcc8").explain(THYROID | {"extension": "adjacent_organs", "nodes": "n1b"})
    assert rule[["label", "value"]].to_numpy().tolist() == [
        ["age ≥ 55 years and extension: adjacent organs (T4a)", "III"]
    ]


def test_a_curve_is_for_one_patient():
    with pytest.raises(InputError, match="one patient, not 2"):
        load_model("sam").curve(pd.DataFrame([SARCOMA] * 2))
