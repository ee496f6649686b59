from itertools import product

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import explorer
from explorer import InputError
from explorer.cohorts.examples import tcga
from tests.building.cohorts import example

EXTENDED = ("microscopic", "strap_muscles", "adjacent_organs", "prevertebral_or_vessels")
TABLE_1 = {
    "sex": {"male": 1.53},
    "size_cm": {"> 2": 2.69},
    "extension": {EXTENDED: 2.83},
    "braf": 3.34,
    "tert": 5.73,
    "histology": {"follicular_variant": 0.52, "diffuse_sclerosing": 3.19},
    "nodes": {("n1a", "n1b"): 3.24},
    "distant_metastasis": 11.96,
}
AS_PRINTED = {
    "Sex": {"Female": 1, "Male": 1.53},
    "Tumour size, cm": {"≤2": 1, ">2": 2.69},
    "Extrathyroidal extension (microscopic)": {"No": 1, "Yes": 2.83},
    "BRAF mutation": {"No": 1, "Yes": 3.34},
    "TERT mutation": {"No": 1, "Yes": 5.73},
    "Histologic subtype": {"Classical and other": 1, "Follicular": 0.52, "Diffuse sclerosing": 3.19},
    "LN metastasis": {"No": 1, "Yes": 3.24},
    "Distant metastasis": {"No": 1, "Yes": 11.96},
}
BOTH = [False, True]
PROFILES = pd.DataFrame(
    product(
        ["female", "male"], [2, 2.1], ["none", "microscopic"], BOTH, BOTH,
        ["classical", "follicular_variant", "diffuse_sclerosing"], ["n0", "n1a"], BOTH,
    ),
    columns=list(TABLE_1),
)  # fmt: skip


@pytest.fixture(scope="module")
def thyroid(shared_data):
    return tcga.from_folder(shared_data / "tcga_thyroid")


@pytest.mark.parametrize(("id", "combine", "cut"), [("rss1", "sum", 13.93), ("rss2", "log", 2.03)])
def test_table_1_gives_the_published_scores_on_all_384_profiles(id, combine, cut):
    model = explorer.literature_score(TABLE_1, disease="thyroid", combine=combine, cut=cut).to_model()
    ours, theirs = model.predict(PROFILES), explorer.load_model(id).predict(PROFILES)
    assert len(PROFILES) == 384
    assert_allclose(ours["score"], theirs["score"], atol=1e-9)
    assert ours["group"].tolist() == theirs["group"].tolist()
    assert {figure.status for figure in explorer.model_figures(model)} == {"user"}


@pytest.mark.parametrize(
    ("combine", "cut", "auc", "coefficient", "baseline"),
    [
        ("sum", 13.825, 0.7609, 0.22328, [0.97559, 0.93340, 0.92148, 0.91030, 0.90276]),
        ("log", 3.22, 0.7551, 0.62316, [0.97897, 0.94279, 0.93248, 0.92229, 0.91483]),
    ],
)
def test_on_tcga_the_cut_off_and_curve_are_the_reference_ones(
    thyroid, combine, cut, auc, coefficient, baseline
):
    score = explorer.literature_score(TABLE_1, thyroid, combine=combine)
    assert score.cut == pytest.approx(cut, abs=0.005)
    assert score.auc().value == pytest.approx(auc, abs=6e-5)
    assert score.accuracy() == pytest.approx(score.roc().best[1:])
    spec = score.to_model(times=range(1, 6)).spec
    assert spec.sums[spec.curve.sum][0].weight == pytest.approx(coefficient, abs=6e-6)
    assert_allclose(spec.curve.baseline, baseline, atol=6e-6)


def test_a_cut_off_chosen_on_the_cohort_is_more_optimistic_than_one_given(thyroid):
    chosen = explorer.literature_score(TABLE_1, thyroid)
    searched, given = (
        chosen.optimism(100),
        explorer.literature_score(TABLE_1, thyroid, cut=chosen.cut).optimism(100),
    )
    assert searched.apparent_c == given.apparent_c
    assert searched.corrected_c < given.corrected_c - 0.01


@pytest.mark.parametrize("combine", ["sum", "log"])
@pytest.mark.parametrize("source", [{"disease": "thyroid"}, {"cohort": example("thyroid_simulated")}])
def test_table_1_can_be_given_in_its_own_words(source, combine):
    printed, coded = (
        explorer.literature_score(table, combine=combine, **source) for table in (AS_PRINTED, TABLE_1)
    )
    pd.testing.assert_frame_equal(printed.table(), coded.table())


def test_cuts_that_point_one_way_make_bands():
    ratios = {"size_cm": {"> 4 cm": 5, ">= 2": 3}, "age": {"< 20": 4, "≤ 40": 2}}
    model = explorer.literature_score(ratios, disease="thyroid").to_model()
    assert model.predict({"size_cm": [1.9, 2, 4, 4.1], "age": 60})["score"].tolist() == [2, 4, 4, 6]
    assert model.predict({"size_cm": 1, "age": [19, 20, 40, 41]})["score"].tolist() == [5, 3, 3, 2]


@pytest.mark.parametrize(
    ("ratios", "message"),
    [
        ({"braf": 0}, "number above 0"),
        ({"braf": "high"}, "number above 0"),
        ({"size_cm": 2.69}, "say where its odds ratio applies"),
        ({"size_cm": {"> 20 mm": 2.69}}, "in cm"),
        ({"size_cm": {"> 2": 2.69, "< 1": 0.5}}, "point the same way"),
        ({"sex": {"man or boy": 1.5}}, "one of female, male"),
        ({"nodes": {"n1a": 2, ("n1a", "n1b"): 3}}, "two odds ratios"),
        ({"Tumour size, mm": {"> 20": 2.69}}, "measured in cm"),
        ({"sex": {"Yes": 2}}, "one of female, male"),
        ({"sex": {"male": 2}, "Gender": {"male": 2}}, "given twice"),
        ({"colour": 2}, "not an input of thyroid"),
    ],
)
def test_a_bad_entry_gets_its_cause_and_remedy(ratios, message):
    with pytest.raises(InputError, match=message):
        explorer.literature_score(ratios, disease="thyroid")


def test_groups_are_anchored_with_pooling_as_asked_or_as_needed(thyroid):
    spec = explorer.anchor("ajcc8", thyroid, pool=[["III", "IVA", "IVB"]], times=range(1, 6)).spec
    assert_allclose([term.weight for term in spec.sums[spec.curve.sum]], [1.3579, 2.2408], atol=6e-5)
    assert_allclose(spec.curve.baseline, [0.97844, 0.94078, 0.92998, 0.91887, 0.91070], atol=6e-6)
    unasked = explorer.anchor("ajcc8", thyroid).spec
    assert ["III", "IVA"] in [term.when["group"] for term in unasked.sums[unasked.curve.sum]]
    assert "III, IVA share one curve" in unasked.notes[0]
