"""PREDICT 2.1 and the Nottingham index, which are catalog files alone."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest

from explorer import InputError, load_model
from explorer.scoring.inputs import defaults

PREDICT = load_model("predict21")
WOMAN = defaults(PREDICT.spec.inputs)
UNTREATED = {"hormone_therapy": False, "chemotherapy": "none", "trastuzumab": False, "bisphosphonates": False}


def by_hand(p, year):
    """The authors' equations, written out again: breast-cancer deaths and other deaths."""
    age, size, nodes = p["age"] / 10, p["size_cm"] / 10, math.log((p["positive_nodes"] + 1) / 10)
    if p["er"]:
        index = 34.53642 * (age**-2 - 0.0287449295) - 34.20342 * (age**-2 * math.log(age) - 0.0510121013)
        index += 0.7530729 * (math.log(size) + 1.545233938) + 0.7060723 * (nodes + 1.387566896)
        index += 0.746655 * p["grade"] + {True: 0.14904, False: -0.11333, None: 0}[p["ki67"]]
        index -= 0.22763366 * {True: 1, False: 0, None: 0.204}[p["screen_detected"]]
        index -= 0.3857 * p["hormone_therapy"]
    else:
        index = 0.0089827 * (p["age"] - 56.3254902) + 2.093446 * (math.sqrt(size) - 0.5090456276)
        index += 0.6260541 * (nodes + 1.086916249) + 1.129091 * (p["grade"] > 1)
    index += {True: 0.2413 - 0.3567 * p["trastuzumab"], False: -0.0762, None: 0}[p["her2"]]
    index -= {"none": 0, "second": 0.248, "third": 0.446}[p["chemotherapy"]] + 0.198 * p["bisphosphonates"]
    t = np.arange(1, year + 1.0)
    if p["er"]:
        log_hazard = 0.7424402 - 7.527762 / t**0.5 - 1.812513 * np.log(t) / t**0.5
    else:
        log_hazard = -1.156036 + 0.4707332 / t**2 - 3.51355 / t
    log_other = -6.052919 + 1.079863 * np.log(t) + 0.3255321 * t**0.5 + 0.0698252 * (age**2 - 34.23391957)
    breast, other = np.r_[1, np.exp(-np.exp(log_hazard + index))], np.r_[1, np.exp(-np.exp(log_other))]
    deaths = -np.diff(breast * other)
    of_cancer = (deaths * np.diff(breast) / (np.diff(breast) + np.diff(other))).sum()
    return of_cancer, deaths.sum() - of_cancer


def women(count, seed):
    rng = np.random.default_rng(seed)
    levels = {
        "age": range(25, 86),
        "size_cm": [0.2, 1, 2.5, 9],
        "positive_nodes": range(12),
        "grade": [1, 2, 3],
    }
    for name, each in PREDICT.spec.inputs.items():
        levels.setdefault(name, each.choices + [None] * bool(each.unknown))
    return [{name: each[rng.integers(len(each))] for name, each in levels.items()} for _ in range(count)]


@pytest.mark.parametrize("year", [1, 5, 15])
def test_it_follows_the_authors_equations(year):
    patients = women(200, year)
    found = PREDICT.predict(pd.DataFrame(patients), year)[["risk", "competing_risk"]]
    np.testing.assert_allclose(found, [by_hand(each, year) for each in patients], atol=1e-9)


def test_it_gives_the_answers_of_the_authors_code(shared_data):
    for year, rows in pd.read_csv(shared_data / "predict" / "reference.csv").groupby("year"):
        found, untreated = PREDICT.predict(rows, year), PREDICT.predict(rows.assign(**UNTREATED), year)
        ours = [
            found["score"],
            found["risk"],
            found["competing_risk"],
            untreated.eval("1 - risk - competing_risk"),
        ]
        theirs = rows[["index", "breast_death", "other_death", "alive_surgery_only"]]
        np.testing.assert_allclose(np.transpose(ours), theirs, atol=1e-8, equal_nan=False)


def test_the_authors_own_unknowns_give_an_answer_and_a_note():
    table = pd.DataFrame([WOMAN]).drop(columns=["her2", "screen_detected"])
    row = PREDICT.predict(table).iloc[0]
    assert row["risk"] > 0
    assert "own value for unknown is used for “HER2 positive” and “Found by screening”" in row["note"]
    assert PREDICT.scored(table).complete.all()


@pytest.mark.parametrize(
    "unknown", [["grade"], ["er", "chemotherapy"], ["age", "er"], ["positive_nodes", "size_cm"]]
)
@pytest.mark.parametrize("seed", range(3))
def test_any_other_unknown_gives_the_range_of_all_it_could_be(unknown, seed):
    (woman,) = women(1, seed)
    could_be = {
        "age": np.linspace(25, 85, 601),
        "grade": [1, 2, 3],
        "er": [False, True],
        "chemotherapy": ["none", "second", "third"],
        "positive_nodes": range(101),
        "size_cm": np.geomspace(0.01, 40, 30),
    }
    every = [woman | dict(zip(unknown, each, strict=True)) for each in product(*map(could_be.get, unknown))]
    survivals = PREDICT.predict(pd.DataFrame(every))["survival"]
    row = PREDICT.predict(woman | dict.fromkeys(unknown)).iloc[0]
    assert math.isnan(row["risk"])
    assert [row["low"], row["high"]] == pytest.approx([survivals.min(), survivals.max()], abs=1e-4)


def test_it_refuses_an_age_that_it_was_not_made_for():
    with pytest.raises(InputError, match="from 25 to 85"):
        PREDICT.predict(WOMAN | {"age": 90})


def test_a_treatments_limits_replace_its_weight_and_no_other():
    treated = WOMAN | {"hormone_therapy": True, "chemotherapy": "third"}
    for side, weight in (("low", -0.502), ("high", -0.212)):
        same = PREDICT.with_hazard_ratio(math.exp(weight)).predict(treated | {"hormone_therapy": False})
        found = PREDICT.at_limits(side, ["hormone_therapy"]).predict(treated)
        assert found["risk"][0] == pytest.approx(same["risk"][0])


def test_why_compares_within_the_patients_own_stratum():
    why = PREDICT.explain(WOMAN | {"er": False, "size_cm": 6}).set_index("input")
    assert why["points"].drop("size_cm").tolist() == pytest.approx([0] * (len(why) - 1))
    assert why["points"]["size_cm"] == pytest.approx(2.093446 * (0.6**0.5 - 0.3**0.5))


@pytest.mark.parametrize(
    ("size", "nodes", "grade", "score", "group"),
    [
        (2, 0, 2, 3.4, "good"),
        (2.1, 0, 2, 3.42, "moderate"),
        (2, 3, 3, 5.4, "moderate"),
        (2.5, 4, 2, 5.5, "poor"),
    ],
)
def test_the_nottingham_index(size, nodes, grade, score, group):
    row = load_model("npi").predict({"size_cm": size, "positive_nodes": nodes, "grade": grade}).iloc[0]
    assert (row["score"], row["group"]) == (score, group)


@pytest.mark.parametrize("column", [[0, 1, *range(20, 40)], [1, 1, 2] * 5])
def test_a_one_is_not_yes_in_a_column_of_something_else(column):
    found = PREDICT.predict(pd.DataFrame([WOMAN | {"er": value} for value in column]))
    assert found["risk"].isna().all()
    assert found["note"].str.startswith("Impossible er").all()
