"""An unknown input against brute force: every value that it could take, scored one by one."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import load_model
from explorer.scoring import shifts
from explorer.scoring.catalog import model_from_fields, model_ids
from tests.scoring import twins
from tests.scoring.patients import patients, predict

ANSWERS = ["score", "group", "survival"]
INNER = {
    "size_cm": [1, 2, 2.01, 4, 4.01, 5, 5.01, 7, 7.01, 8, 8.01, 15, 25],
    "age": [20, 39.9, 40, 44.9, 45, 54.9, 55, 80],
    "interval_months": [11.9, 12, 30, 30.1],
    "tumour_count": [2, 3, 7],
    "cea": [200, 200.1],
    "positive_nodes": range(1, 21),
    "grade": [2, 3],
}


def completions(model, patient):
    options = {
        name: [patient[name]]
        if patient[name] is not None
        else [*known.possible, *INNER[name]]
        if known.kind == "number"
        else known.choices
        for name, known in model.spec.inputs.items()
    }
    return [
        dict(zip(options, combination, strict=True)) for combination in itertools.product(*options.values())
    ]


def only(answers):
    distinct = {round(a, 9) if isinstance(a, float) else a for a in answers}
    return distinct.pop() if len(distinct) == 1 else None


def same(found, expected):
    return pd.isna(found) if pd.isna(expected) else found == pytest.approx(expected, abs=1e-8)


# PREDICT has too many completions for this. Its own tests bound a few inputs at a time.
@pytest.mark.parametrize("id", [id for id in model_ids() if id != "predict21"])
@settings(max_examples=40)
@given(data=st.data())
def test_the_answer_is_what_every_possibility_gives(id, data):
    model = load_model(id)
    patient = data.draw(patients(model))
    row, possible = model.predict(patient).iloc[0], completions(model, patient)
    scores, groups = zip(*map(getattr(twins, id), possible), strict=True)
    assert same(row["score"], only(scores))
    assert same(row["group"], only(groups))

    each = model.predict(pd.DataFrame(possible))
    assert same(
        row["survival"], only(each["survival"].fillna(-1)) if each["survival"].notna().all() else None
    )
    assert same(row["low"], each["low"].min(skipna=False))
    assert same(row["high"], each["high"].max(skipna=False))

    outcomes = pd.DataFrame(possible).assign(
        answer=each[ANSWERS].astype(str).fillna("").agg("|".join, axis=1)
    )
    for name in [name for name, value in patient.items() if value is None]:
        others = [other for other in model.spec.inputs if other != name]
        matters = outcomes.groupby(others)["answer"].nunique().max() > 1
        assert (name in row["note"].partition("unknown: ")[2].partition(".")[0].split(", ")) == matters


@given(patients(load_model("sam")))
def test_sam_range_matches_its_twin(patient):
    model = load_model("sam")
    _, lows, highs = zip(*map(twins.sam_survival, completions(model, patient)), strict=True)
    assert model.predict(patient).iloc[0][["low", "high"]].tolist() == pytest.approx(
        [min(lows), max(highs)], abs=1e-8
    )


@pytest.mark.parametrize("unknown", [None, math.nan, pd.NA, ""])
def test_unknown_is_never_no(unknown):
    row = predict("sin", size_cm=3, vascular_invasion=unknown)
    assert row[ANSWERS].isna().all()
    assert "vascular_invasion" in row["note"]


def test_an_answer_that_no_unknown_could_change_stands():
    row = load_model("ajcc8").predict({"age": 40, "distant_metastasis": False}).iloc[0]
    assert row["group"] == "I"
    assert row["survival"] == pytest.approx(0.9107, abs=1e-4)
    assert "unknown" not in row["note"]
    assert predict("ajcc8", age=None)["group"] == "I"


def test_no_range_is_given_when_a_possibility_has_no_curve():
    assert predict("pittsburgh", positive_margin=None)[[*ANSWERS, "low", "high"]].isna().all()


@pytest.mark.parametrize("id", model_ids())
def test_a_large_table_gives_each_row_what_it_gets_alone(id):
    model, rng, size = load_model(id), np.random.default_rng(3), 30_000
    table = pd.DataFrame(index=rng.permutation(size))
    for at, (name, known) in enumerate(model.spec.inputs.items()):
        drawn = (
            rng.uniform(*known.span, size).round(0 if known.integer else 2)
            if known.kind == "number"
            else rng.choice(known.choices, size)
        )
        table[name] = pd.Series(drawn, table.index).mask(rng.random(size) < (0.9 if at % 2 else 0.1))
    found = model.predict(table)
    assert found.index.equals(table.index)
    alone = pd.concat([model.predict(row) for row in table.head(60).to_dict("records")])
    pd.testing.assert_frame_equal(found.head(60), alone.set_index(table.index[:60]))


def many_findings(count):
    """A Cox-like model with weak, correlated effects, whose range is widest away from its extreme scores."""
    rng = np.random.default_rng(count)
    root = rng.normal(0, 0.1, (count, count))
    sourced = {"status": "assumed"}
    confidence = {"covariance": (root @ root.T).tolist(), "variance": [0.01], "centres": [[0.4] * count]}
    return model_from_fields(
        {
            "format": 1,
            "id": "many",
            "name": "Many",
            "endpoint": "survival",
            "time_zero": "entry",
            "eligible": "",
            "horizon": 5,
            "inputs": {f"x{at}": {"kind": "boolean", "label": f"x{at}"} for at in range(count)},
            "sums": {
                "score": [
                    {"label": "", "when": {f"x{at}": True}, "coefficient": rng.normal(0, 0.3)} | sourced
                    for at in range(count)
                ]
            },
            "curve": {"times": [5], "baseline": [0.7], "range": {"kind": "confidence"} | confidence | sourced}
            | sourced,
        }
    )


@pytest.mark.parametrize("count", [12, 13, 14])
def test_with_too_many_unknowns_to_list_the_range_still_covers_them_all(count):
    model = many_findings(count)
    patient = dict.fromkeys(model.spec.inputs) | {"x0": True}
    assert shifts.FULL_GRID < 2**11
    row, each = model.predict(patient).iloc[0], model.predict(pd.DataFrame(completions(model, patient)))
    assert 0 <= row["low"] <= each["low"].min()
    assert each["high"].max() <= row["high"] < 1


def test_fifty_unknown_inputs_are_bounded_without_listing_them():
    row = many_findings(50).predict({}).iloc[0]
    assert row["low"] < 0.7 < row["high"]
    assert "x49" in row["note"]
