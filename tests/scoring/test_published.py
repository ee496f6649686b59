"""The published examples, and both sides of every boundary."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import load_model
from tests.scoring import twins
from tests.scoring.patients import LIVER, SARCOMA, predict

PAPER_EXAMPLE = {
    "sex": "male",
    "age": 63,
    "size_cm": 2.8,
    "extension": "microscopic",
    "nodes": "n1a",
    "braf": True,
}


def test_the_catalog_lists_its_cited_models():
    listed = explorer.list_models()
    assert list(listed.columns) == ["id", "name", "disease", "endpoint", "citation"]
    expected = "sam sin pittsburgh fong rss1 rss2 ajcc8 ajcc7 ata2015 macis rotterdam predict21 npi"
    assert sorted(listed["id"]) == sorted(expected.split())
    assert listed["citation"].str.len().min() > 10
    assert load_model("sam").name == "SAM (reconstructed)"
    assert "reconstructed" in load_model("pittsburgh").name


def test_sam_example():
    row = predict("sam")
    assert row["score"] == pytest.approx(4.4006, abs=5e-5)
    assert math.log(row["survival"]) / math.log(0.79) == pytest.approx(2.746, abs=5e-4)
    assert row["survival"] == pytest.approx(0.5235, abs=5e-5)
    assert [row["low"], row["high"]] == pytest.approx([0.283, 0.717], abs=5e-4)
    assert (row["group"], row["note"]) == ("moderate", "")


@pytest.mark.parametrize(
    ("cut", "below", "above"), [(0.4, "poor", "moderate"), (0.8, "moderate", "favourable")]
)
def test_sam_groups_change_at_the_published_survival_whatever_the_horizon(cut, below, above):
    changes = {"necrosis": False, "grade": 3, "size_cm": 0}
    size = math.log(math.log(cut) / math.log(predict("sam", **changes)["survival"])) / math.log(1.1)
    for horizon in (10, 2):
        assert predict("sam", horizon, **changes | {"size_cm": size + 1e-6})["group"] == below
        assert predict("sam", horizon, **changes | {"size_cm": size - 1e-6})["group"] == above


def test_thin_evidence_is_flagged():
    assert predict("sam", size_cm=15, grade=2)["note"] == ""
    assert "15 cm" in predict("sam", size_cm=15.1)["note"]
    assert "grade 1" in predict("sam", grade=1)["note"]
    worst = PAPER_EXAMPLE | {"distant_metastasis": True}
    for id in ("rss1", "rss2"):
        assert predict(id, **worst)["note"] == ""
        assert "Beyond the data" in predict(id, **worst, tert=True)["note"]


@pytest.mark.parametrize(
    ("id", "changes", "score", "group"),
    [
        ("sin", {"size_cm": 8}, 1, "low"),
        ("sin", {"size_cm": 8.01}, 2, "high"),
        ("sin", {"size_cm": 0, "necrosis": False}, 0, "low"),
        ("pittsburgh", {"tumour_count": 2, "size_cm": 8, "interval_months": 30.01}, 0, "1"),
        ("pittsburgh", {"tumour_count": 3}, 0.4512, "2"),
        ("pittsburgh", {"size_cm": 8.01, "interval_months": 30}, 0.9024, "3"),
        ("pittsburgh", {"size_cm": 9, "interval_months": 0, "bilobar": True}, 1.3536, "4"),
        ("pittsburgh", {"tumour_count": 3, "size_cm": 9, "interval_months": 0, "bilobar": True}, 1.8048, "5"),
        ("pittsburgh", {"positive_margin": True}, np.nan, "6"),
        ("pittsburgh", {"extrahepatic": True}, np.nan, "6"),
        ("fong", {"interval_months": 12, "size_cm": 5, "cea": 200}, 0, "low"),
        ("fong", {"interval_months": 11.9, "tumour_count": 2}, 2, "low"),
        ("fong", {"size_cm": 5.1, "cea": 201, "node_positive_primary": True}, 3, "high"),
        ("rss1", PAPER_EXAMPLE, 16.63, "high"),
        ("rss2", PAPER_EXAMPLE, 4.8366, "high"),
        ("rss1", {"size_cm": 2}, 8, "low"),
        (
            "rss1",
            {"histology": "follicular_variant", "extension": "microscopic", "braf": True, "nodes": "n1b"},
            13.93,
            "high",
        ),
        ("rss2", {"size_cm": 2.1, "extension": "strap_muscles"}, 2.0298, "low"),
        ("rss1", {"histology": "follicular_variant", "distant_metastasis": True}, 18.48, "high"),
        ("rss2", {"histology": "follicular_variant", "distant_metastasis": True}, 1.8276, "low"),
        ("ajcc8", {"age": 54.9, "extension": "prevertebral_or_vessels"}, np.nan, "I"),
        ("ajcc8", {"age": 54.9, "distant_metastasis": True}, np.nan, "II"),
        ("ajcc8", {"age": 55, "distant_metastasis": True}, np.nan, "IVB"),
        ("ajcc8", {"size_cm": 4, "extension": "microscopic"}, np.nan, "I"),
        ("ajcc8", {"size_cm": 4.01}, np.nan, "II"),
        ("ajcc7", {"age": 44.9, "nodes": "n1b"}, np.nan, "I"),
        ("ajcc7", {"age": 45, "nodes": "n1b"}, np.nan, "IVA"),
        ("ajcc7", {"size_cm": 2}, np.nan, "I"),
        ("ajcc7", {"size_cm": 4}, np.nan, "II"),
        ("ajcc7", {"size_cm": 4.01}, np.nan, "III"),
        ("ata2015", {"node_burden": "bulky"}, np.nan, "low"),
        ("ata2015", {"nodes": "n1a"}, np.nan, "low"),
        ("ata2015", {"nodes": "n1a", "node_burden": "extensive"}, np.nan, "intermediate"),
        ("ata2015", {"nodes": "n1b", "node_burden": "bulky"}, np.nan, "high"),
        ("macis", {"age": 39.9}, 3.4, "1"),
        ("macis", {"age": 40}, 3.5, "1"),
        ("macis", {"size_cm": 3.9}, 5.97, "1"),
        ("macis", {"size_cm": 4}, 6, "2"),
        ("macis", {"size_cm": 4, "extension": "strap_muscles"}, 7, "3"),
        ("macis", {"age": 55, "size_cm": 2, "distant_metastasis": True}, 8, "4"),
    ],
)
def test_boundaries(id, changes, score, group):
    row = predict(id, **changes)
    assert row["score"] == pytest.approx(score, abs=5e-5, nan_ok=True)
    assert row["group"] == group


def test_all_384_rss_profiles_match_exact_arithmetic():
    levels = {
        "sex": ["female", "male"],
        "size_cm": [2, 2.1],
        "extension": ["none", "microscopic"],
        "braf": [False, True],
        "tert": [False, True],
        "histology": ["classical", "follicular_variant", "diffuse_sclerosing"],
        "nodes": ["n0", "n1a"],
        "distant_metastasis": [False, True],
    }
    profiles = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    assert len(profiles) == 384
    found = {id: load_model(id).predict(profiles) for id in ("rss1", "rss2")}
    for id, rows in found.items():
        scores, groups = zip(*map(getattr(twins, id), profiles.to_dict("records")), strict=True)
        assert rows["score"].tolist() == pytest.approx(scores, abs=1e-9)
        assert rows["group"].tolist() == list(groups)
    assert (found["rss1"]["group"] != found["rss2"]["group"]).sum() == 30


@pytest.mark.parametrize(("horizon", "baseline"), [(3, 0.63), (5, 0.53), (10, 0.49)])
def test_pittsburgh_range_combines_the_extremes(horizon, baseline):
    factors = [{"tumour_count": 3}, {"size_cm": 9}, {"interval_months": 0}, {"bilobar": True}]
    extremes = [(0, 0), (0.239, 0.629), (0.629, 1.101), (1.101, 1.490), (1.730, 1.880)]
    for count, (least, most) in enumerate(extremes):
        row = predict(
            "pittsburgh", horizon, **{k: v for factor in factors[:count] for k, v in factor.items()}
        )
        expected = [
            (baseline + shift) ** math.exp(r)
            for shift, r in [(0, 0.4512 * count), (-0.06, most), (0.06, least)]
        ]
        assert row[["survival", "low", "high"]].tolist() == pytest.approx(expected)


def test_what_a_model_cannot_give_is_missing_with_the_reason():
    grade_6 = predict("pittsburgh", positive_margin=True)
    assert grade_6[["score", "survival", "low", "high"]].isna().all()
    assert "set aside" in grade_6["note"]
    assert "before year 3" in predict("pittsburgh", 2)["note"]
    assert math.isnan(predict("fong")["survival"])
    assert "no survival curve" in predict("fong")["note"]
    with pytest.raises(explorer.InputError, match="no survival curve"):
        load_model("fong").curve(LIVER)


def test_rotterdam_baseline_is_for_a_score_of_zero():
    rows = [predict("rotterdam", year) for year in range(1, 6)]
    assert [row["score"] for row in rows] == [0] * 5
    assert [row["survival"] for row in rows] == pytest.approx(
        [0.9687, 0.9167, 0.8719, 0.8354, 0.8038], abs=5e-5
    )
    assert (
        predict("rotterdam", positive_nodes=19)["score"] == predict("rotterdam", positive_nodes=40)["score"]
    )


def test_a_curve_starts_at_one_passes_its_anchors_and_ends_at_the_last():
    curve = load_model("sam").curve(SARCOMA).set_index("time")
    assert list(curve.columns) == ["survival", "low", "high"]
    assert curve.iloc[0].tolist() == [1, 1, 1]
    assert curve.index[-1] == 10
    assert curve.loc[[5, 10], "survival"].tolist() == pytest.approx([0.83**2.746, 0.79**2.746], abs=1e-4)
    with pytest.raises(explorer.InputError, match="ends at 10 years"):
        predict("sam", 10.01)
