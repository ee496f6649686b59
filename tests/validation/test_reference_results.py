"""The example cohorts' known results, through the public interface."""

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import explorer
from explorer.cohorts.examples import tcga
from tests.validation.helpers import numbers, row


def to_digits(value, digits=4):
    return approx(value, abs=0.51 * 10**-digits)


@pytest.fixture(scope="module")
def breast():
    return explorer.validate(explorer.load_example("gbsg"), ["rotterdam"], horizon=5, resamples=0)


@pytest.fixture(scope="module")
def thyroid(shared_data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EXPLORER_DATA", str(shared_data / "tcga_thyroid"))
        cohort = explorer.load_example("tcga_thyroid")
    return explorer.validate(cohort, ["rss1", "rss2", "ajcc8", "ata2015"])


@pytest.mark.parametrize(
    ("measure", "value"),
    {
        "harrell_c": 0.6524,
        "uno_c": 0.6354,
        "auc": 0.6807,
        "auc_binary": 0.6488,
        "brier": 0.2239,
        "scaled_brier": 0.1043,
        "oe": 1.0174,
        "slope": 1.0562,
    }.items(),
)
def test_rotterdam_on_gbsg(breast, measure, value):
    assert row(breast, "rotterdam", measure).estimate == approx(value, abs=1e-4)


def test_rotterdam_on_gbsg_as_mclernon_published(breast):
    assert (breast.patients, breast.events) == (686, 285)
    c = row(breast, "rotterdam", "harrell_c")
    assert (c.high - c.estimate) / 1.96 == to_digits(0.0167)
    assert row(breast, "rotterdam", "ici").estimate == to_digits(0.030, 3)
    assert breast.decision_curves([0.23]).models["rotterdam"][0] == to_digits(0.3615)
    assert not breast.caveats


@pytest.mark.parametrize(
    ("model", "auc", "p", "c", "aic"),
    [
        ("rss1", [0.7609, 0.6799, 0.8419], None, 0.7250, 331.08),
        ("rss2", [0.7551, 0.6736, 0.8366], 0.5499, 0.7163, 330.99),
        ("ajcc8", [0.6520, 0.5621, 0.7419], 0.0204, 0.6368, 340.35),
        ("ata2015", [0.6751, 0.5793, 0.7708], 0.0070, 0.6643, 341.50),
    ],
)
def test_the_thyroid_models_on_tcga(thyroid, model, auc, p, c, aic):
    table = thyroid.table()
    assert numbers(row(table, model, "auc_binary"))[:3] == to_digits(auc)
    assert row(table, model, "harrell_c").estimate == to_digits(c)
    assert row(table, model, "aic").estimate == to_digits(aic, 2)
    assert p is None or row(table, model, "auc_binary", "rss1").p == to_digits(p)


def test_the_thyroid_groups_on_tcga(thyroid):
    assert (thyroid.patients, thyroid.events) == (365, 32)
    sizes = {
        name: {each.name: each.patients for each in thyroid.survival(name).groups}
        for name in thyroid.predictions
    }
    assert (sizes["rss1"]["high"], sizes["rss2"]["high"]) == (91, 198)
    assert sizes["ajcc8"] == {"I": 315, "II": 41, "III": 5, "IVB": 4}
    assert list(sizes["ata2015"].values()) == [225, 126, 14]
    assert thyroid.reclassification("ata2015", by="group")["total"].tolist() == [203, 68, 3, 22, 58, 11]


def test_rss1_high_against_low(thyroid):
    found = thyroid.survival("rss1")
    assert found.groups[1].hazard_ratio.value == to_digits(4.361, 3)
    assert [found.log_rank.statistic, found.aic, found.bic] == to_digits([19.98, 339.25, 340.72], 2)


def test_youdens_cut_offs_on_tcga(thyroid):
    assert thyroid.roc("rss1").best.threshold == approx(13.825)
    assert thyroid.roc("rss2").best.threshold == to_digits(3.22, 2)


def test_the_description_of_tcga(thyroid):
    table = thyroid.describe("rss1").set_index(["variable", "level"])["All (n = 365)"]
    assert table["Sex", "male"] == "93 (25%)"
    assert table["BRAF mutation", "yes"] == "210 (58%)"
    assert table["TERT mutation", "yes"] == "1 (<1%)"


def test_the_papers_results_stand_beside_ours(thyroid):
    table = thyroid.published()
    auc = row(table, "rss1", "auc_binary")
    assert (auc.published, auc.estimate) == (0.751, to_digits(0.7609))
    pair = row(table, "ajcc8", "auc_binary", "rss1")
    assert (pair.published_p, pair.p) == (0.0349, to_digits(0.0204))
    assert row(table, "ajcc8", "auc_binary", "rss2").estimate == to_digits(0.6520 - 0.7551, 3)
    assert thyroid.published_counts("ata2015").counts == [[203, 68, 3], [23, 55, 12]]
    assert thyroid.published_counts("rss1", against="ata2015").counts == [[203, 23], [68, 55], [3, 12]]


def test_curves_fitted_on_tcga_are_called_flattered_there(thyroid):
    report = explorer.validate(thyroid.cohort, ["ata2015", "rss1"], horizon=5, resamples=0)
    table = report.table()
    assert "flattered" in row(table, "rss1", "oe").note
    assert "flattered" not in row(table, "rss1", "harrell_c").note
    assert "flattered" in " ".join(report.calibration("rss1").notes)
    assert report.cuts.risks == (0.1, 0.3)


def test_rss1_on_the_other_sequenced_papillary_patients(thyroid, shared_data):
    folder = shared_data / "tcga_thyroid"
    patients, variants = tcga._patients(folder).drop(thyroid.cohort.data.index), tcga._variants(folder)
    sequenced = patients["barcode"].isin(variants["Tumor_Sample_Barcode"].astype(str).str[:12])
    others = patients[
        sequenced & ~patients["histologic_diagnosis_other"].str.contains("Follicular C|Oncocytic")
    ]
    outcomes = pd.DataFrame({"time": others["PFI.time"] / 365.25, "event": others["PFI"].astype(int)})
    report = explorer.validate(explorer.Cohort(outcomes.join(tcga._inputs(others, variants))), ["rss1"])
    assert (report.patients, report.events) == (128, 16)
    assert numbers(row(report, "rss1", "auc_binary"))[:3] == approx([0.55, 0.38, 0.72], abs=0.01)


def test_mgus2_incidence_beside_one_minus_km():
    (everyone,) = explorer.validate(explorer.load_example("mgus2"), [explorer.Column("age")]).incidence()
    assert [everyone.incidence.at(year).value for year in (10, 20)] == to_digits([0.0637, 0.0998])
    assert [everyone.one_minus_km.at(year).value for year in (10, 20)] == to_digits([0.0952, 0.2096])


def test_predict_on_metabric(shared_data, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA", str(shared_data / "metabric"))
    for example, expected, observed in (("metabric", 0.228, 0.277), ("metabric_any_death", 0.356, 0.399)):
        report = explorer.validate(explorer.load_example(example), "predict21", 10, resamples=0)
        assert report.patients == 1768
        assert report.predictions["predict21"].risk.mean() == to_digits(expected, 3)
        assert 1 - report.survival().table()["survival"][0] == to_digits(observed, 3)
    assert row(report, "predict21", "harrell_c").estimate == to_digits(0.690, 3)
    assert "sum of its two risks" in str(report.summary())
