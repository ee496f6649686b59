"""Tables in which nearly every row lacks other inputs, bounds in place of values, and who is complete."""

import numpy as np
import pandas as pd
import pytest

from explorer import load_model
from explorer.scoring.formula import Formula
from explorer.scoring.patients import bound_columns
from tests.scoring.made_up import every_completion, mixed, table_with_gaps
from tests.scoring.patients import LIVER, SARCOMA, THYROID


@pytest.mark.parametrize("seed", range(4))
def test_each_rows_range_is_that_of_all_its_completions(seed):
    model = mixed(seed)
    table = table_with_gaps(model, 25, seed)
    found = model.predict(table, 3)
    for row, patient in zip(found.itertuples(), table.to_dict("records"), strict=True):
        each = model.predict(every_completion(model, patient), 3)
        assert [row.low, row.high] == pytest.approx([each["low"].min(), each["high"].max()], abs=1e-8)
        assert pd.isna(row.group) == (each["group"].nunique() > 1)
        assert pd.isna(row.survival) == (each["survival"].nunique() > 1)


def test_a_curves_range_with_unknown_inputs_is_the_range_at_each_time():
    model, patient = mixed(0), {"dose": 1, "old": True}
    curve = model.curve(patient).set_index("time")
    for time in (1.0, 2.0, 4.5):
        expected = model.predict(patient, time).loc[0, ["low", "high"]].tolist()
        assert curve.loc[time, ["low", "high"]].tolist() == pytest.approx(expected)


def test_a_new_horizon_scores_nobody_again(monkeypatch):
    model = mixed(1)
    table = table_with_gaps(model, 200, 1, share=0.1)
    expected, scored = model.predict(table, 2)["risk"], model.scored(table)
    monkeypatch.delattr(Formula, "values")
    np.testing.assert_allclose(scored.at(2).risk, expected)
    np.testing.assert_allclose(scored.risk_over_time(np.array([1, 2]))[:, 1], expected)


def bounded(patient, name, *limits):
    table = pd.DataFrame([patient | {name: None}] * len(limits))
    table[list(bound_columns(name))] = np.array(limits, dtype=float)
    return table


def test_a_bound_scores_a_model_that_it_settles():
    table = bounded(LIVER, "cea", (None, 2), (1000, None), (None, 500), (None, None))
    fong = load_model("fong")
    assert fong.predict(table)["score"].fillna(-1).tolist() == [0, 1, -1, -1]
    assert fong.scored(table).complete.tolist() == [True, True, False, False]


def test_a_bound_that_settles_nothing_narrows_the_range():
    sam = load_model("sam")
    row = sam.predict(bounded(SARCOMA, "size_cm", (5, 10))).iloc[0]
    ends = sam.predict(pd.DataFrame([SARCOMA | {"size_cm": size} for size in (5, 10)]))
    assert pd.isna(row["survival"])
    assert [row["low"], row["high"]] == pytest.approx([ends["low"].min(), ends["high"].max()])


def test_a_bound_that_spans_a_band_is_not_settled_by_its_ends_alone():
    rotterdam = load_model("rotterdam")
    table = bounded({"positive_nodes": 0, "grade": 1}, "size_cm", (3, 4), (3, 10), (50, None))
    found = rotterdam.predict(table)
    assert found["score"].fillna(-1).tolist() == pytest.approx([0.34184, -1, -1])
    assert found["note"][2].startswith("Impossible size_cm")


def test_complete_is_not_whoever_is_settled():
    young = pd.DataFrame([THYROID | {"age": 30, "size_cm": None}])
    scored = load_model("ajcc8").scored(young)
    assert scored.rank[0] == 0
    assert not scored.complete[0]


def test_an_input_that_does_not_apply_or_only_cautions_is_not_needed():
    table = pd.DataFrame([THYROID | {"node_burden": None, "nodes": nodes} for nodes in ("n0", "n1a", None)])
    assert load_model("ata2015").scored(table).complete.tolist() == [True, False, False]
    liver = pd.DataFrame([LIVER]).drop(columns=["positive_margin", "extrahepatic"])
    assert load_model("fong").scored(liver).complete.all()
