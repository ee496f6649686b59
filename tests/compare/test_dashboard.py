import io
import json
import shutil
import threading

import ipywidgets as w
import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.analysis.validation.eligibility import READY
from explorer.cohorts.examples import tcga
from explorer.widgets.compare import dashboard
from explorer.widgets.compare.dashboard import Compare
from explorer.widgets.compare.results import Results
from explorer.widgets.compare.right_of_way import RightOfWay
from explorer.widgets.compare.study import VIEWS
from tests.compare.helpers import click, read, sarcoma_table, saved, soup, totals, words


@pytest.fixture(autouse=True)
def _quick_and_offline(monkeypatch, tmp_path):
    monkeypatch.setattr(dashboard, "_PAUSE", 0)
    monkeypatch.setenv("EXPLORER_DATA", str(tmp_path / "cache"))


@pytest.fixture
def page():
    return Compare(resamples=0)


def library(horizon=10, resamples=0, **options):
    cohort = explorer.load_example("lund_simulated")
    return explorer.validate(cohort, ["sin", "sam"], horizon, resamples=resamples, **options)


def names(page):
    return list(page.report.predictions)


def test_opens_on_sin_against_sam_and_says_first_who_wins_by_construction(page):
    assert words(page.summary.blocks).startswith("These patients are simulated, with outcomes drawn from SAM")
    assert "Which ranks patients better? SAM (reconstructed) the data can tell" in words(page.summary.blocks)
    assert totals(page.panel.blocks) == library().reclassification("sam")["total"].tolist()
    assert "The cut-offs are published" in words(page.panel.blocks)


@pytest.mark.parametrize("position", range(len(READY)))
def test_every_view_of_every_ready_comparison_draws(page, position):
    click(page.cohorts.panel, f"ready:{position}")
    assert page.study.cohort.name in READY[position].examples
    assert page.study.models == READY[position].sources
    for view in VIEWS:
        page.study.view = view
        assert words(page.panel.blocks)
        assert not soup([*page.summary.blocks, *page.panel.blocks, *page.details.blocks]).select(".pe-error")


def test_thyroid_is_simulated_with_an_offer_until_tcga_is_cached(page, shared_data, tmp_path):
    click(page.cohorts.panel, "ready:1")
    assert page.study.cohort.name == "thyroid_simulated"
    assert "Download and use TCGA" in words(page.cohorts.panel.blocks)
    shutil.copytree(shared_data / "tcga_thyroid", tmp_path / "cache")
    click(page.cohorts.panel, "ready:1")
    assert (page.report.patients, page.report.events, page.study.horizon) == (365, 32, 5)
    assert "fitted on this cohort, so their calibration is flattered" in words(page.summary.blocks)
    page.toolbar.pair.choose(("rss1", "ata2015"))
    page.toolbar.by.choose("group")
    assert totals(page.panel.blocks) == [203, 68, 3, 22, 58, 11]
    assert totals(page.details.blocks) == [203, 68, 3, 23, 55, 12]
    page.study.view = "published"
    assert "RSS1 0.751 0.761 (0.680 to 0.842)" in words(page.panel.blocks)


def test_the_offer_of_tcga_fetches_it_and_a_failure_leaves_the_simulated_cohort(
    page, shared_data, monkeypatch
):
    def offline(_):
        raise explorer.InputError("There is no network.")

    click(page.cohorts.panel, "ready:1")
    monkeypatch.setattr(tcga, "fetch", offline)
    click(page.cohorts.panel, "tcga")
    picker = page.cohorts.picker
    picker.background.wait()
    assert "no network" in words(picker.background.errors.blocks)
    assert page.report.cohort.name == "thyroid_simulated"
    monkeypatch.setattr(tcga, "fetch", lambda _: shared_data / "tcga_thyroid")
    page.cohorts.reveal(False)
    click(page.cohorts.panel, "tcga")
    picker.background.wait()
    assert (page.report.cohort.name, names(page)) == ("tcga_thyroid", ["rss1", "ajcc8", "ata2015"])


def test_dragging_a_cut_off_gives_the_librarys_table_and_nri(page):
    first, second = page.toolbar.cut_offs.sliders
    for slider, value, cuts in [(first, 35, [0.35, 0.6]), (second, 10, [0.1, 0.35]), (second, 35, [0.35])]:
        slider.value = value
        moves = library(cuts=cuts).moves("sam")
        assert totals(page.panel.blocks) == moves.counts.total.ravel().tolist()
        assert f"NRI {moves.nri.nri.value:.2f}".replace("-", "−") in words(page.panel.blocks)
    page.toolbar.cut_offs.reset.click()
    assert (page.study.cuts, first.value, second.value) == (None, 20, 60)


def test_cut_offs_can_be_added_and_removed(page):
    page.toolbar.cut_offs.add.click()
    assert page.report.cuts.risks == (0.2, 0.6, 0.8)
    page.toolbar.cut_offs.remove.click()
    page.toolbar.cut_offs.remove.click()
    assert page.report.cuts.risks == (0.2,)
    assert page.toolbar.cut_offs.remove.disabled


def test_a_browsers_rounding_noise_is_not_a_drag(page):
    page.toolbar.cut_offs.sliders[1].value = 60.00000000000001
    assert page.study.cuts is None


def test_an_undragged_tertile_keeps_its_exact_value(page):
    page.sidebar.horizon.choose(5)
    tertiles = library(5).cuts.risks
    page.toolbar.cut_offs.sliders[0].value = 5
    assert page.report.cuts.risks == (0.05, tertiles[1])


def test_intervals_arrive_and_are_the_librarys():
    page = Compare(resamples=40)
    page.study.cuts = (0.3,)
    page.background.wait()
    expected = library(resamples=40, cuts=[0.3]).table()
    pd.testing.assert_frame_equal(page.report.table(), expected)
    nri = expected.set_index("measure").loc["nri"]
    assert f"({nri.low:.2f} to {nri.high:.2f})".replace("-", "−") in words(page.panel.blocks[:1])
    assert "Working out" not in words(page.summary.blocks)


def test_a_slow_bootstrap_neither_blocks_the_controls_nor_delivers_late(monkeypatch):
    started, release, slow, real = threading.Event(), threading.Event(), [], Results.with_all_intervals

    def held(results, progress):
        found = real(results, progress)
        if results.report.horizon == 10:
            slow.append(threading.current_thread())
            started.set()
            assert release.wait(60)
        return found

    monkeypatch.setattr(Results, "with_all_intervals", held)
    page = Compare(resamples=30)
    assert started.wait(60)
    assert "Working out the interval" in words(page.summary.blocks)
    page.study.horizon = 5
    assert "by 5 years" in words(page.panel.blocks)
    page.background.wait()
    release.set()
    slow[0].join()
    assert (page.report.horizon, page.report.resamples) == (5, 30)
    assert library(5, 30).summary().calibration[0] in words(page.summary.blocks)


def test_background_work_stands_still_while_the_user_has_the_way():
    way, steps = RightOfWay(), []
    job = threading.Thread(
        target=way.yielding(lambda tell: tell(1, 1)), args=[lambda *step: steps.append(step)]
    )
    with way.taken():
        job.start()
        job.join(0.1)
        assert not steps
    job.join()
    assert steps == [(1, 1)]


def test_a_cell_lists_its_patients_and_one_opens_in_an_explorer(page):
    click(page.panel, "cell:1:2")
    patients = library().moves("sam").patients(1, 2)
    click(page.cell.panel, "page:1")
    listed = [button.text for button in soup(page.cell.panel.blocks).select("tbody button")]
    assert listed == [f"Row {index + 1}" for index in patients.index[10:20]]
    click(page.cell.panel, "patient:12")
    opened = page.cell.explorer
    assert opened.case.patient == patients.iloc[12].drop(["time", "event"]).to_dict()
    assert not opened.linked
    assert "share" not in opened.case.views
    click(page.cell.panel, "close")
    assert not page.cell.panel.blocks
    assert opened.form.comm is None


def test_the_list_follows_the_cut_offs_and_agrees_with_the_cell(page):
    click(page.panel, "cell:1:2")
    page.study.cuts = (0.2, 0.55)
    files, counts = saved(page.cell.panel), page.results.moves.counts
    click(page.cell.panel, "save:csv")
    outcomes = pd.read_csv(io.BytesIO(*files.values()))["Outcome"].value_counts()
    expected = [each[1, 2] for each in (counts.events, counts.event_free, counts.censored)]
    assert outcomes[["event", "event-free", "censored"]].tolist() == expected
    page.study.cuts = (0.2,)
    assert not page.cell.panel.blocks


def test_a_cells_patients_are_right_when_some_have_no_risk():
    page = Compare(explorer.load_example("liver_simulated"), resamples=0)
    page.sidebar.anchor.value = True
    row, column = np.argwhere(page.results.moves.counts.total > 3)[-1]
    click(page.panel, f"cell:{row}:{column}")
    click(page.cell.panel, "patient:2")
    expected = page.results.moves.patients(row, column).iloc[2]
    assert page.cell.explorer.case.patient.items() <= expected.to_dict().items()


def test_anchoring_gives_fong_a_risk_and_says_that_it_is_flattered():
    page = Compare(explorer.load_example("liver_simulated"), resamples=0)
    assert page.cohorts is None
    assert "there is no NRI" in words(page.panel.blocks)
    page.sidebar.anchor.value = True
    assert words(page.panel.blocks).startswith("NRI")
    assert "Fong was fitted on this cohort" in words(page.summary.blocks)


def test_models_columns_and_the_reference_are_chosen_in_the_sidebar():
    page = Compare(read(sarcoma_table()), resamples=0)
    page.sidebar.column.choose(explorer.Column("own_risk", "risk"))
    page.sidebar.reference.choose(explorer.load_model("sam"))
    assert names(page) == ["sam", "sin", "own_risk"]
    for position in range(3):
        click(page.sidebar.models, f"model:{position}")
    assert "Tick a model" in words(page.summary.blocks)
    assert not page.panel.blocks


def test_an_edited_copy_of_a_model_is_compared_under_a_name_of_its_own(page):
    page.sidebar.upload.load("sam.toml", explorer.load_model("sam").to_toml().encode())
    assert names(page) == ["sin", "sam", "sam-copy"]
    page.sidebar.upload.load("bad.toml", b"format = 1")
    assert "needs correcting" in words(page.sidebar.upload.messages.blocks)
    assert len(names(page)) == 3


def test_a_model_says_what_it_lacks_and_the_sensitivity_analysis_is_labelled():
    page = Compare(read(sarcoma_table().drop(columns=["depth"])), resamples=0)
    assert names(page) == ["sin"]
    assert "Lacks: Depth" in words(page.sidebar.models.blocks)
    assert soup(page.sidebar.models.blocks).select_one('[data-pick="model:0"][disabled]')
    page.sidebar.favourable.value = True
    click(page.sidebar.models, "model:0")
    assert "depth as superficial in 150" in words(page.summary.blocks)
    assert "sensitivity analysis" in words(page.panel.blocks)


def test_another_cohort_brings_its_own_models_and_horizon_and_a_restriction_keeps_the_choices(page):
    page.study.horizon, page.study.cuts = 7, (0.3,)
    page.study.lead_with(explorer.load_model("sam"))
    page.study.use(page.study.cohort.where(depth="deep"))
    assert (names(page), page.report.horizon, page.report.cuts.risks) == (["sam", "sin"], 7, (0.3,))
    page.cohorts.picker.example = "gbsg"
    assert (names(page), page.report.horizon, page.study.cuts) == (["rotterdam"], 5, None)
    assert "0.652 (0.620 to 0.685)" in words(page.panel.blocks)
    assert "Harrell's c 0.65" in words(page.summary.blocks)


def test_a_cohort_without_outcomes_gets_an_explanation_and_no_old_numbers(page):
    page.study.use(explorer.read_cohort(sarcoma_table().drop(columns=["years", "event"]), disease="sarcoma"))
    assert "no follow-up and status" in words(page.summary.blocks)
    assert not [*page.panel.blocks, *page.details.blocks]


def test_ready_comparisons_cannot_discard_an_upload(page):
    page.study.use(read(sarcoma_table()))
    assert not soup(page.cohorts.panel.blocks).select('[data-pick^="ready"]')


def test_a_patients_values_are_in_widget_state_only_while_the_user_explores_them():
    def state():
        return json.dumps(w.Widget.get_manager_state(), default=str)

    page = Compare(read(sarcoma_table().assign(size_cm=9.87654)), resamples=0)
    click(page.panel, "cell:")
    assert "9.88" in words(page.cell.panel.blocks)
    assert not any(text in state() for text in ("9.87654", "9.88<", "MRN-"))
    click(page.cell.panel, "patient:0")
    assert "9.87654" in state()
    page.study.horizon = 5
    assert "9.87654" not in state()
