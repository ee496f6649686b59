"""The bundled examples, the simulated cohorts, examples added as data, and real files."""

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import InputError
from explorer.cohorts.examples import tcga
from explorer.cohorts.examples.catalog import examples
from explorer.cohorts.examples.simulate import simulate
from tests.cohorts.files import CLEAN, reasons

TCIA = "tcia_liver/Colorectal-Liver-Metastases-Clinical-data-April-2023.xlsx"


@pytest.mark.parametrize(
    ("id", "patients", "events", "competing"),
    [("rotterdam", 2982, 1713, 0), ("gbsg", 686, 299, 0), ("mgus2", 1384, 115, 860)],
)
def test_classic_examples(id, patients, events, competing):
    event = explorer.load_example(id).data["event"]
    assert (len(event), (event == 1).sum(), (event == 2).sum()) == (patients, events, competing)


def test_gbsg_is_in_years_and_cm():
    data = explorer.load_example("gbsg").data
    assert ((data["event"] == 1) & (data["time"] <= 5)).sum() == 285
    assert data["size_cm"].median() == 2.5


def test_simulated_examples_say_so():
    listed = explorer.list_examples().set_index("id")
    for id in [id for id, example in examples().items() if not example.downloads]:
        cohort = explorer.load_example(id)
        assert bool(cohort.simulated_from) == listed["simulated"][id] == id.endswith("_simulated")
        assert list(cohort.data.columns[:2]) == ["time", "event"]
    with pytest.raises(InputError, match="Choose from"):
        explorer.load_example("lund")


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_any_draw_of_the_liver_cohort_has_the_published_counts(seed):
    drawn = pd.DataFrame(simulate("liver_simulated", seed=seed))
    assert len(drawn) == 305
    assert (drawn["positive_margin"] | drawn["extrahepatic"]).sum() == 62
    assert drawn["tumour_count"].clip(upper=3).value_counts().to_dict() == {1: 137, 2: 75, 3: 93}
    assert [(drawn["interval_months"] <= months).sum() for months in (12, 30)] == [132, 235]
    assert drawn["node_positive_primary"].sum() == 154


def test_adverse_liver_findings_go_together():
    drawn = pd.DataFrame(simulate("liver_simulated", 20_000))
    adverse = drawn[["tumour_count", "bilobar", "cea"]].assign(early=-drawn["interval_months"])
    assert (adverse.corr("spearman") > 0.1).all(axis=None)
    report = explorer.validate(explorer.Cohort(drawn), ["fong", "pittsburgh"], resamples=0)
    fong, pittsburgh = report.table().query("measure == 'harrell_c'")["estimate"][:2]
    assert 0.55 < fong < pittsburgh


def test_an_example_can_be_added_as_data(tmp_path, monkeypatch):
    folder = tmp_path / "examples"
    folder.mkdir()
    (folder / "mine.csv").write_text(CLEAN + "P4,3,,no,deep,20,alive\n", encoding="utf-8")
    (folder / "mine.toml").write_text(
        'title = "Mine"\ndescription = "Made up."\ndisease = "sarcoma"\n'
        '[file]\nname = "mine.csv"\nrequire = ["grade"]\nexclude = { grade = [2] }\n'
    )
    monkeypatch.setenv("EXPLORER_CATALOG", str(tmp_path))
    cohort = explorer.load_example("mine")
    assert (cohort.label, cohort.rows.tolist()) == ("Mine", [2, 4])
    assert reasons(cohort) == {5: "grade is unknown", 3: "grade is 2"}


def test_a_column_that_only_shares_an_inputs_name_stays_an_ordinary_one():
    """The receptors are concentrations here, and chemotherapy is yes or no."""
    rotterdam = explorer.load_example("rotterdam")
    rich = rotterdam.where(er={"at_least": 10}, chemotherapy=True, hormone_therapy=False, age={"below": 50})
    data = rotterdam.data
    by_hand = (data["er"] >= 10) & data["chemotherapy"] & ~data["hormone_therapy"] & (data["age"] < 50)
    assert np.array_equal(rich.data.index, data.index[by_hand])
    assert not {"er", "chemotherapy"} & {*rotterdam.inputs, *rotterdam.where(er={"at_most": 1}).inputs}

    fit = explorer.fit_cox(rotterdam, ["er", "age", "chemotherapy", "hormone_therapy"])
    model = fit.to_model()
    assert model.predict(data)["score"].notna().all()
    assert [model.spec.inputs[name].kind for name in ("er", "chemotherapy")] == ["number", "boolean"]


def test_the_tcia_workbook_gives_the_known_concordance(shared_data):
    cohort = explorer.read_cohort(
        shared_data / TCIA, time="months_to_DFS_progression", event="vital_status_DFS"
    )
    assert (len(cohort.data), cohort.disease) == (197, "liver")
    cohort = cohort.where(extrahepatic=False, clinrisk_score={"at_least": 0})
    assert len(cohort.data) == 155
    table = explorer.validate(cohort, [explorer.Column("clinrisk_score", kind="score")], resamples=0).table()
    assert table.set_index("measure")["estimate"]["harrell_c"] == pytest.approx(0.569, abs=5e-4)


def test_the_raw_tcga_file_keeps_none_as_a_level(shared_data):
    cohort = explorer.read_cohort(shared_data / "tcga_thyroid" / tcga.CLINICAL, outcomes=False)
    assert (len(cohort.data), cohort.disease) == (507, "thyroid")
    assert (cohort.data["extension"] == "none").sum() == 336
    assert cohort.data["extension"].isna().sum() == 18
