"""What a change of cohort keeps, and what it must not."""

import shutil

import pytest

import explorer
from explorer.analysis.validation.ready import ready_comparisons
from explorer.cohorts.examples import downloads
from explorer.widgets.compare.dashboard import Compare
from explorer.widgets.compare.study import FRESH, VIEWS
from tests.compare.helpers import click, read, sarcoma_table, soup, totals, words

CHOICES = {
    "horizon": 3,
    "cuts": (0.3,),
    "favourable": True,
    "anchor": True,
    "competing": "count",
    "by": "group",
}


def choices(page):
    return {name: getattr(page, name) for name in CHOICES}


def from_file(table, folder, name="ours.csv"):
    table.to_csv(folder / name, index=False)
    return read(folder / name)


def reloaded(page):
    again = Compare(resamples=0)
    again.address.restore(f"http://127.0.0.1/compare.ipynb?{page.address.panel.query}")
    return again


def test_choices_belong_to_the_patients_and_not_to_the_files_name(page, tmp_path):
    page.cohort = from_file(sarcoma_table(), tmp_path)
    fresh = choices(page)
    page.update(models=["sam", explorer.Column("own_risk")], **CHOICES)
    page.cohort = from_file(sarcoma_table(), tmp_path, "renamed.csv")
    assert (choices(page), list(page.report.predictions)) == (CHOICES, ["sam", "own_risk"])
    page.cohort = from_file(sarcoma_table(seed=4), tmp_path, "renamed.csv")
    assert (choices(page), list(page.report.predictions)) == (fresh, ["sin", "sam"])


def test_choices_that_come_with_a_cohort_are_kept_even_if_they_are_as_before(page):
    page.horizon = 3
    page.update(cohort=explorer.load_example("gbsg"), horizon=3)
    assert page.report.horizon == 3


@pytest.mark.parametrize("chosen", [None, 8])
def test_a_horizon_or_model_that_a_restriction_rules_out_returns_with_the_patients(page, chosen):
    table = sarcoma_table()
    table["site"] = (table["years"] < 4.5).map({True: "new", False: "old"})
    table.loc[table["site"] == "new", "depth"] = None
    page.cohort = whole = read(table)
    if chosen:
        page.update(horizon=chosen, models=["sam", "sin"])
    before = (page.horizon, page.models)
    page.cohort = whole.where(site="new")
    assert (page.report.horizon, list(page.report.predictions)) == (4, ["sin"])
    page.cohort = whole
    assert (page.horizon, page.models) == before


def test_a_ready_comparison_leaves_no_restriction_or_choice_behind(page):
    page.cohorts.bar.cohort = page.cohort.where(depth="deep")
    page.update(**CHOICES)
    assert not soup(page.cohorts.ready.blocks).select("[aria-pressed=true]")
    click(page.cohorts.ready, "ready", id="sin_sam")
    assert page.cohort.restrictions == page.cohorts.bar.cohort.restrictions == ()
    assert choices(page) == {name: FRESH.get(name, 10) for name in CHOICES}
    assert soup(page.cohorts.ready.blocks).select_one("[aria-pressed=true]").text == "SIN vs SAM"


def test_a_column_with_an_open_question_is_asked_about_when_it_is_wanted(page):
    table = sarcoma_table().rename(columns={"years": "follow-up years"})
    table["BMI"] = [999 if row < 9 else 20 + row % 31 / 2 for row in range(len(table))]
    table["grade"] = table["grade"].replace({4: "worst"})
    picker = page.cohorts.bar.picker
    picker.open_file(table.to_csv(index=False).encode(), "ours.csv")
    click(picker.panel, "use")
    page.horizon = 5
    assert list(page.report.predictions) == ["sin"]

    click(page.sidebar.models, "ask", column="grade")
    picker.panel.act("answer", field="level", name="grade", spelling="worst", value="4")
    assert list(page.report.predictions) == ["sin", "sam"]

    page.sidebar.column.choose(explorer.Column("BMI"))
    assert "Does 999" in words(picker.panel.blocks)
    click(picker.panel, "answer", value="Yes, unknown")
    assert (list(page.report.predictions), page.report.patients, page.horizon) == (
        ["sin", "sam", "BMI"],
        141,
        5,
    )
    assert not page.cohorts.bar.is_open


def test_ready_comparisons_cannot_displace_an_upload(page):
    page.cohort = read(sarcoma_table())
    assert not page.cohorts.ready.blocks


@pytest.mark.parametrize("ready", ready_comparisons(), ids=lambda ready: ready.id)
def test_every_view_of_every_ready_comparison_draws(page, ready):
    if ready.example_at_hand is None:
        assert f"{ready.label} (downloads" in words(page.cohorts.ready.blocks)
        return
    click(page.cohorts.ready, "ready", id=ready.id)
    assert (page.cohort.example, page.models) == (ready.example_at_hand, ready.sources)
    for page.view in VIEWS:
        assert words(page.panel.blocks)
        assert not soup([*page.summary.blocks, *page.panel.blocks, *page.details.blocks]).select(".pe-error")


@pytest.fixture
def add_comparison(tmp_path, monkeypatch):
    (tmp_path / "catalog" / "comparisons").mkdir(parents=True)
    monkeypatch.setenv("EXPLORER_CATALOG", str(tmp_path / "catalog"))
    return (tmp_path / "catalog" / "comparisons" / "mine.toml").write_text


def test_a_comparison_is_added_as_data_alone(add_comparison):
    add_comparison(
        'label = "Older"\nexample = "mgus2"\nmodels = [{column = "age"}]\nhorizon = 7\n'
        'competing = "count"\nview = "survival"\nwhere = {age = {at_least = 70}}'
    )
    page = Compare(resamples=0)
    click(page.cohorts.ready, "ready", id="mine")
    assert (page.report.horizon, page.report.competing, page.view) == (7, "count", "survival")
    assert page.report.patients == (explorer.load_example("mgus2").data["age"] >= 70).sum()
    assert soup(page.cohorts.ready.blocks).select_one("[aria-pressed=true]").text == "Older"


def test_a_faulty_comparison_names_its_file_and_field(add_comparison):
    add_comparison('label = "Mine"\nexample = "mgus2"\nmodels = ["sin"]\nhorizon = -1')
    with pytest.raises(explorer.InputError, match=r"mine\.toml.*horizon"):
        ready_comparisons()


def test_a_comparison_that_must_be_downloaded_says_so_and_starts_when_it_arrives(
    add_comparison, shared_data, monkeypatch
):
    def offline(*_):
        raise explorer.InputError("There is no network.")

    add_comparison(
        'label = "Real"\nexample = "tcga_thyroid"\nmodels = ["rss2"]\nhorizon = 3\nwhere = {sex = "male"}'
    )
    page = Compare(resamples=0)
    assert "Real (downloads" in words(page.cohorts.ready.blocks)
    monkeypatch.setattr(downloads, "fetch", offline)
    click(page.cohorts.ready, "ready", id="mine")
    jobs = page.cohorts.bar.picker.jobs
    jobs.wait()
    assert "no network" in words(jobs.errors.blocks)
    assert page.cohort.example == "lund_simulated"
    monkeypatch.setattr(downloads, "fetch", lambda *_: shared_data / "tcga_thyroid")
    click(page.cohorts.ready, "ready", id="mine")
    jobs.wait()
    assert (list(page.report.predictions), page.horizon, page.report.patients) == (["rss2"], 3, 93)
    assert page.cohorts.bar.cohort is page.cohort


def test_a_stand_in_serves_until_the_real_patients_are_downloaded(page, shared_data, tmp_path):
    click(page.cohorts.ready, "ready", id="rss_ajcc_ata")
    assert page.cohort.example == "thyroid_simulated"
    assert "Download and use them" in words(page.cohorts.offer.blocks)
    shutil.copytree(shared_data / "tcga_thyroid", tmp_path / "cache")
    click(page.cohorts.ready, "ready", id="rss_ajcc_ata")
    assert (page.report.patients, page.report.events, page.horizon) == (365, 32, 5)
    assert not page.cohorts.offer.blocks
    page.toolbar.pair.choose(("rss1", "ata2015"))
    page.toolbar.by.choose("group")
    assert totals(page.panel.blocks) == [203, 68, 3, 22, 58, 11]
    assert totals(page.details.blocks) == [203, 68, 3, 23, 55, 12]


@pytest.mark.parametrize("ready_id", ["predict_npi", "predict_npi_any_death"])
def test_predict_against_npi_opens_on_the_real_patients(page, shared_data, tmp_path, ready_id):
    shutil.copytree(shared_data / "metabric", tmp_path / "cache")
    click(page.cohorts.ready, "ready", id=ready_id)
    assert (list(page.report.predictions), page.report.patients) == (["predict21", "npi"], 1768)
    assert (page.report.has_competing and page.report.competing == "count") == (ready_id == "predict_npi")
    for page.view in VIEWS:
        assert not soup([*page.summary.blocks, *page.panel.blocks, *page.details.blocks]).select(".pe-error")


def test_reload_keeps_every_choice_about_an_example(page):
    page.cohort = explorer.load_example("gbsg").where(age={"at_least": 50}, grade=[2, 3])
    page.update(
        models=[explorer.Column("pgr"), "rotterdam"], pair=("rotterdam", "pgr"), subgroup="er", **CHOICES
    )
    again = reloaded(page)
    assert again.cohort.label == again.cohorts.bar.cohort.label == page.cohort.label
    assert (choices(again), again.models, again.pair) == (CHOICES, page.models, page.pair)
    assert words(again.panel.blocks) == words(page.panel.blocks)


def test_an_address_holds_nothing_of_an_upload_and_its_choices_return_with_the_file(page, tmp_path):
    table = sarcoma_table()
    page.cohort = from_file(table, tmp_path).where(patient_id=list(table["patient_id"][5:]))
    page.update(models=["sam", explorer.Column("own_risk")], subgroup="own_risk", **CHOICES)
    assert not any(text in page.address.panel.query for text in ("ours", "MRN", "patient_id", "own_risk"))
    again = reloaded(page)
    assert "Upload it again" in words(again.address.panel.blocks)
    again.cohorts.bar.cohort = from_file(table, tmp_path)
    assert (choices(again), list(again.report.predictions)) == (CHOICES, ["sam"])
    assert not again.address.panel.blocks


@pytest.mark.parametrize(
    "saved",
    [
        "{",
        "[]",
        '{"example":"none","models":[]}',
        '{"example":"gbsg","models":["mine.toml"]}',
        '{"example":"gbsg","models":[],"horizon":-2}',
        '{"example":"gbsg","models":[],"view":"none"}',
        '{"example":"gbsg","models":[],"pair":[[1]]}',
        '{"example":"tcga_thyroid","models":[]}',
    ],
)
def test_a_faulty_address_says_so_and_changes_nothing(page, saved):
    before = page.report
    page.address.restore(f"http://127.0.0.1/compare.ipynb?compare={saved}")
    assert "cannot be restored" in words(page.address.panel.blocks)
    assert page.report is before
