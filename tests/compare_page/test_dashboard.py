import io
import json
import threading

import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances

import explorer
from explorer.scoring.catalog import model_from_fields
from explorer.widgets.compare import study
from explorer.widgets.compare.dashboard import Compare
from explorer.widgets.compare.results import Results
from tests.compare.helpers import click, read, sarcoma_table, saved, soup, totals, words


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


def test_dragging_a_cut_off_gives_the_librarys_table_and_nri(page):
    first, second = (each.slider.control for each in page.toolbar.cut_offs.each)
    for slider, value, cuts in [(first, 35, [0.35, 0.6]), (second, 10, [0.1, 0.35]), (second, 35, [0.35])]:
        slider.value = value
        moves = library(cuts=cuts).moves("sam")
        assert totals(page.panel.blocks) == moves.counts.total.ravel().tolist()
        assert f"NRI {moves.nri.nri.value:.2f}".replace("-", "−") in words(page.panel.blocks)
    page.toolbar.cut_offs.reset.click()
    assert (page.cuts, first.value, second.value) == (None, 20, 60)


def test_cut_offs_can_be_added_and_removed(page):
    page.toolbar.cut_offs.add.click()
    assert page.report.cuts.risks == (0.2, 0.6, 0.8)
    page.toolbar.cut_offs.remove.click()
    page.toolbar.cut_offs.remove.click()
    assert page.report.cuts.risks == (0.2,)
    assert page.toolbar.cut_offs.remove.disabled


@pytest.mark.parametrize(
    ("typed", "risk"), [("12,5", 0.125), (" 12.5 %", 0.125), ("7,25%", 0.0725), ("0.1", 0.001)]
)
def test_a_typed_cut_off_is_read_as_people_write_it_and_is_not_snapped(page, typed, risk):
    first = page.toolbar.cut_offs.each[0]
    first.typed.choose(typed)
    assert page.report.cuts.risks == (risk, 0.6)
    assert float(first.typed.value) == pytest.approx(100 * risk)
    assert first.slider.value == pytest.approx(100 * risk, abs=0.4)


@pytest.mark.parametrize("typed", ["", "low", "0", "100", "-5", "nan", "12,500"])
def test_a_typed_cut_off_that_cannot_be_used_says_so_and_the_box_shows_the_one_in_use(page, typed):
    cut_offs = page.toolbar.cut_offs
    cut_offs.each[0].typed.choose(typed)
    assert soup(cut_offs.messages.blocks).select(".pe-error")
    assert (page.cuts, cut_offs.each[0].typed.value) == (None, "20")
    cut_offs.each[0].typed.choose("25")
    assert not cut_offs.messages.blocks


def test_a_browsers_rounding_noise_is_not_a_drag(page):
    page.toolbar.cut_offs.each[1].slider.choose(60.00000000000001)
    assert page.cuts is None


def test_an_undragged_tertile_keeps_its_exact_value(page):
    page.sidebar.horizon.choose(5)
    tertiles = library(5).cuts.risks
    page.toolbar.cut_offs.each[0].slider.choose(5)
    assert page.report.cuts.risks == (0.05, tertiles[1])


def test_intervals_arrive_and_are_the_librarys():
    page = Compare(resamples=40)
    page.cuts = (0.3,)
    page.jobs.wait()
    expected = library(resamples=40, cuts=[0.3]).table()
    pd.testing.assert_frame_equal(page.report.table(), expected)
    nri = expected.set_index("measure").loc["nri"]
    assert f"({nri.low:.2f} to {nri.high:.2f})".replace("-", "−") in words(page.panel.blocks[:1])
    assert "Working out" not in words(page.summary.blocks)


def test_a_cell_lists_its_patients_and_one_opens_in_an_explorer(page):
    click(page.panel, "cell", row=1, column=2)
    patients = library().moves("sam").patients(1, 2)
    click(page.cell_list.panel, "page", number=1)
    listed = [button.text for button in soup(page.cell_list.panel.blocks).select("tbody button")]
    assert listed == [f"Row {index + 1}" for index in patients.index[10:20]]
    click(page.cell_list.panel, "patient", position=12)
    opened = page.cell_list.explorer
    assert opened.case.patient == patients.iloc[12].drop(["time", "event"]).to_dict()
    assert not opened.linked
    assert "share" not in opened.case.views
    click(page.cell_list.panel, "close")
    assert not page.cell_list.panel.blocks
    assert opened.form.comm is None


def test_the_list_follows_the_cut_offs_and_agrees_with_the_cell(page):
    click(page.panel, "cell", row=1, column=2)
    page.cuts = (0.2, 0.55)
    click(page.cell_list.panel, "save_table", kind="csv")
    files, counts = saved(page.cell_list.panel), page.results.moves.counts
    outcomes = pd.read_csv(io.BytesIO(*files.values()))["Outcome"].value_counts()
    expected = [each[1, 2] for each in (counts.events, counts.event_free, counts.censored)]
    assert outcomes[["event", "event-free", "censored"]].tolist() == expected
    page.cuts = (0.2,)
    assert not page.cell_list.panel.blocks


def test_a_cells_patients_are_right_when_some_have_no_risk():
    page = Compare(explorer.load_example("liver_simulated"), resamples=0)
    page.sidebar.anchor.choose(True)
    row, column = np.argwhere(page.results.moves.counts.total > 3)[-1]
    click(page.panel, "cell", row=row, column=column)
    click(page.cell_list.panel, "patient", position=2)
    expected = page.results.moves.patients(row, column).iloc[2]
    assert page.cell_list.explorer.case.patient.items() <= expected.to_dict().items()


def test_anchoring_gives_fong_a_risk_and_says_that_it_is_flattered():
    page = Compare(explorer.load_example("liver_simulated"), resamples=0)
    assert page.cohorts is None
    assert "there is no NRI" in words(page.panel.blocks)
    page.sidebar.anchor.choose(True)
    assert words(page.panel.blocks).startswith("NRI")
    assert "Fong were fitted on these patients" in words(page.summary.blocks)


def test_models_columns_and_the_reference_are_chosen_in_the_sidebar():
    page = Compare(read(sarcoma_table()), resamples=0)
    page.sidebar.column.choose(explorer.Column("own_risk", "risk"))
    page.sidebar.reference.choose(explorer.load_model("sam"))
    assert names(page) == ["sam", "sin", "own_risk"]
    for position in range(3):
        click(page.sidebar.models, "model", position=position)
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
    assert soup(page.sidebar.models.blocks).select_one(".pe-offer").has_attr("disabled")
    page.sidebar.favourable.choose(True)
    click(page.sidebar.models, "model", position=0)
    assert "Depth as superficial in 150" in words(page.summary.blocks)
    assert "sensitivity analysis" in words(page.panel.blocks)


def test_a_cohort_without_outcomes_gets_an_explanation_and_no_old_numbers(page):
    page.cohort = explorer.read_cohort(sarcoma_table().drop(columns=["years", "event"]), disease="sarcoma")
    assert "no follow-up and status" in words(page.summary.blocks)
    assert not [*page.panel.blocks, *page.details.blocks]


def test_a_patients_values_are_in_widget_state_only_while_the_user_explores_them():
    def state():
        """Of every open widget. Children are left out, since another test may have closed some."""
        states = [each.get_state(set(each.keys) - {"children"}) for each in _instances.values()]
        return json.dumps(states, default=str)

    page = Compare(read(sarcoma_table().assign(size_cm=9.87654)), resamples=0)
    click(page.panel, "cell")
    assert "9.88" in words(page.cell_list.panel.blocks)
    assert not any(text in state() for text in ("9.87654", "9.88<", "MRN-"))
    click(page.cell_list.panel, "patient", position=0)
    assert "9.87654" in state()
    page.horizon = 5
    assert "9.87654" not in state()


def test_a_slow_bootstrap_neither_blocks_the_controls_nor_delivers_late(monkeypatch):
    started, release, real = threading.Event(), threading.Event(), Results.with_pair_intervals

    def held(results, progress):
        found = real(results, progress)
        started.set()
        assert release.wait(60)
        return found

    monkeypatch.setattr(Results, "with_pair_intervals", held)
    page, horizons = Compare(resamples=30), []
    assert started.wait(60)
    page.observe(lambda change: horizons.append(change.new.horizon), "report")
    page.horizon = 5
    assert "by 5 years" in words(page.panel.blocks)
    release.set()
    page.jobs.wait()
    assert (horizons, page.report.resamples) == ([5, 5], 30)


def test_a_model_that_waits_for_refits_is_judged_once_for_the_last_choices():
    cohort = explorer.load_example("lund_simulated")
    fitted = explorer.fit_cox(cohort, ["size_cm", "necrosis"]).to_model()
    page = Compare(cohort, ["sin", fitted], resamples=0)
    for horizon in (3, 4, 5):
        page.horizon = horizon
    assert (page.report, page.panel.blocks) == (None, [])
    page.jobs.wait()
    expected = explorer.validate(cohort, ["sin", fitted], 5, resamples=0)
    pd.testing.assert_frame_equal(page.report.table(), expected.table())


def test_superseded_fits_stop_and_never_run_side_by_side(monkeypatch):
    cohort, events, first_began = explorer.load_example("lund_simulated"), [], threading.Event()
    fitted = explorer.fit_cox(cohort, ["size_cm", "necrosis"]).to_model()

    def validate(cohort, models, horizon, progress, **options):
        events.append(("began", horizon))
        first_began.set()
        try:
            while horizon == 10:
                progress(0, 1)
            return explorer.validate(cohort, models, horizon, **options)
        finally:
            events.append(("ended", horizon))

    monkeypatch.setattr(study, "validate", validate)
    page = Compare(cohort, ["sin", fitted], resamples=0, horizon=10, view="download")
    assert first_began.wait(60)
    for horizon in (2, 3, 4, 5):
        page.horizon = horizon
    page.jobs.wait()
    assert events == [("began", 10), ("ended", 10), ("began", 5), ("ended", 5)]
    assert "the Python gives apparent figures" in words(page.panel.blocks)


def test_competing_events_can_be_counted_or_censored_where_there_are_any():
    cohort, column = explorer.load_example("mgus2"), explorer.Column("mspike")
    page = Compare(cohort, [column], resamples=0, horizon=20)
    assert page.sidebar.competing.control.label == "censored, as suits the models"
    for treatment in ("count", "censor"):
        page.sidebar.competing.choose(treatment)
        expected = explorer.validate(cohort, [column], 20, resamples=0, competing=treatment)
        pd.testing.assert_frame_equal(page.report.table(), expected.table())
    page.cohort = explorer.load_example("gbsg")
    assert page.competing is None
    assert "pe-hidden" in page.sidebar.competing.control._dom_classes


def test_a_model_is_offered_for_the_patients_whom_a_comparison_keeps():
    table = sarcoma_table()
    table["necrosis"] = table["necrosis"].mask(table.index < 40)
    page = Compare(read(table), ["sin"], resamples=0)
    assert page.report.patients == 110
    assert "Its inputs are known for 110 of 150 patients." in words(page.sidebar.models.blocks)
    page.cohort = read(table.drop(columns="necrosis"))
    assert not any(each.usable for each in page.offers if "necrosis" in each.source.spec.inputs)


def test_a_changed_model_is_marked_in_the_sidebar_and_the_results(page):
    fields = explorer.load_model("sam").fields()
    fields["curve"]["baseline"] = [each**2 for each in fields["curve"]["baseline"]]
    page.sidebar.upload.load("sam.toml", model_from_fields(fields).to_toml().encode())
    page.view = "measures"
    assert "edited" in words(page.sidebar.models.blocks)
    assert "edited" in page.sidebar.reference.options[-1][0]
    assert "edited" in words(page.panel.blocks)
    assert page.address.panel.unsaved


@pytest.mark.parametrize("faulty", [{"horizon": -1}, {"cuts": (2,)}, {"models": ["no such model"]}])
def test_a_faulty_choice_is_refused_and_changes_nothing(page, faulty):
    before = page.report
    with pytest.raises(explorer.InputError):
        page.update(view="measures", **faulty)
    assert (page.report, page.view, page.horizon) == (before, "reclassification", 10)


def test_closing_stops_the_work():
    page = Compare(explorer.load_example("lund_simulated"), resamples=100_000)
    page.close()
    page.jobs.wait()
    assert (page.report.resamples, page.panel.comm) == (0, None)
