import io
import json
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import explorer
from explorer.analysis.validation.recipe import to_python
from explorer.figures import report as written
from explorer.figures.validation.components import sheets
from explorer.scoring.catalog import model_from_fields
from explorer.widgets.compare.dashboard import Compare
from explorer.widgets.compare.study import VIEWS
from tests.compare.helpers import HOSTILE, charts, click, download, read, sarcoma_table, saved, soup, words

read_excel = partial(pd.read_excel, engine="openpyxl")


def repeated(script):
    space = {}
    exec(script, space)
    return space["report"]


def parsed(report, tmp_path):
    """The written report without its copy of plotly.js."""
    report.to_html(tmp_path / "report.html")
    text, library, _ = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<script>")
    assert library
    return BeautifulSoup(text, "html.parser")


def test_every_table_and_chart_names_simulated_data_and_a_restriction_when_downloaded():
    page = Compare(explorer.load_example("lund_simulated").where(depth="deep"), resamples=0)
    seen = 0
    for view in VIEWS:
        page.view = view
        for panel in (page.panel, page.details):
            for sheet in sheets(panel.blocks):
                click(panel, "save_table", kind="csv", key=sheet.key)
            files = saved(panel)
            assert len(files) >= len(soup(panel.blocks).select("table"))
            for name, data in files.items():
                assert "simulated" in name
                [source] = set(pd.read_csv(io.BytesIO(data))["source"])
                assert "simulated" in source
                assert page.cohort.restrictions[0].text in source
            for chart in charts(panel.blocks):
                assert "simulated" in chart.name
                stamps = " ".join(note["text"] for note in chart.layout["annotations"])
                assert "Simulated data" in stamps
                assert "deep" in stamps
            seen += len(files) + len(charts(panel.blocks))
    assert seen > 25


@pytest.mark.parametrize(("kind", "reader"), [("csv", pd.read_csv), ("xlsx", read_excel)])
def test_the_downloaded_measures_are_the_librarys_unrounded(kind, reader):
    page = Compare(resamples=0)
    page.view = "measures"
    click(page.panel, "save_table", kind=kind)
    table, expected = reader(io.BytesIO(*saved(page.panel).values())), page.report.table()
    assert table["measure"].tolist() == expected["measure"].tolist()
    np.testing.assert_allclose(
        table[["estimate", "low", "p"]], expected[["estimate", "low", "p"]], rtol=1e-12
    )


def test_columns_that_differ_only_in_case_download_their_own_tables():
    data = pd.DataFrame({"time": [1.0, 2, 3, 4], "event": 1, "score": [1, 1, 2, 2], "Score": [7, 8, 8, 8]})
    page = Compare(explorer.Cohort(data), [explorer.Column("score"), explorer.Column("Score")], resamples=0)
    page.view = "survival"
    click(page.panel, "save_table", kind="csv", key=[*sheets(page.panel.blocks)][1].key)
    assert pd.read_csv(io.BytesIO(*saved(page.panel).values()))["patients"].tolist() == [1, 3]


def test_the_python_repeats_an_analysis_of_an_upload_with_every_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = sarcoma_table().assign(**{'it\'s a "score"': lambda table: table["size_cm"] ** 2})
    table.loc[:9, "size_cm"] = np.nan
    table.to_csv("ours.csv", index=False)
    mine = model_from_fields(explorer.load_model("sam").fields() | {"name": "Mine"})
    models = ["sin", mine, explorer.Column("own_risk", "risk"), explorer.Column('it\'s a "score"')]
    page = Compare(read(tmp_path / "ours.csv").where(depth="deep"), models, resamples=20)
    page.update(horizon=5, cuts=(0.15, 0.425), favourable=True, anchor=True)
    name, data = download(page, "model_file")
    (tmp_path / name).write_bytes(data)
    script = download(page, "python")[1].decode()
    page.jobs.wait()
    assert soup(page.panel.blocks).select_one("pre").text == script
    pd.testing.assert_frame_equal(repeated(script).table(), page.report.table())


def test_the_python_reads_an_uploaded_file_as_the_user_confirmed_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sarcoma_table().rename(columns={"years": "follow-up years"}).to_csv("ours.csv", index=False, sep=";")
    page = Compare(resamples=0)
    page.cohorts.bar.picker.open_file((tmp_path / "ours.csv").read_bytes(), "ours.csv")
    click(page.cohorts.bar.picker.panel, "use")
    assert page.report.patients == 150
    pd.testing.assert_frame_equal(repeated(download(page, "python")[1]).table(), page.report.table())


@pytest.mark.parametrize("horizon", [None, 4, 10])
def test_the_python_repeats_an_analysis_of_an_example(horizon):
    report = explorer.validate(
        explorer.load_example("helsinki_simulated"), ["sam", "sin"], horizon, resamples=0
    )
    pd.testing.assert_frame_equal(repeated(to_python(report)).table(), report.table())


def test_the_report_has_the_reporting_items_and_the_estimates(tmp_path):
    report = explorer.validate(explorer.load_example("gbsg"), "rotterdam", 5, resamples=20)
    page = parsed(report, tmp_path)
    text = " ".join(page.main.get_text(" ").split())
    for item in ["686 in the source", "285 events", "Missing data", "20 bootstrap resamples", "SHA-256"]:
        assert item in text
    assert "0.652 (0.620 to 0.685)" in text
    assert f"numpy {np.__version__}" in text
    assert "By subgroup: Age" in text
    assert not page.select("[src], [href]")


def test_the_report_prints_a_confirmed_mapping(tmp_path):
    table = sarcoma_table().assign(grade=lambda table: table["grade"].clip(upper=3))
    cohort = explorer.read_cohort(
        table,
        time="years",
        time_unit="years",
        event="event",
        disease="sarcoma",
        levels={"grade": {1: 2, 2: 3, 3: 4}},
    )
    assert cohort.mappings[0] in parsed(explorer.validate(cohort, "sam", 5, resamples=0), tmp_path).main.text


def test_the_report_holds_no_id_and_no_patients_time_or_risk(tmp_path):
    table = sarcoma_table()
    cohort = read(table).where(patient_id=table["patient_id"][5:])
    report = explorer.validate(cohort, ["sin", explorer.Column("own_risk", "risk")], 10, resamples=0)
    page = parsed(report, tmp_path)
    assert "MRN-" not in str(page)
    assert "restricted to patient_id" in page.main.text
    figures = [json.loads(node["data-figure"]) for node in page.select("[data-figure]")]
    across = {round(x, 5) for figure in figures for trace in figure["data"] for x in trace["x"] if x}
    assert len(figures) >= 8
    assert not across & set(table["years"].round(5))
    assert len(across & set(table["own_risk"].round(5))) < 3


def test_numeric_ids_are_not_described_in_the_report(tmp_path):
    data = sarcoma_table()[["years", "event", "own_risk"]].assign(patient_id=range(880001, 880151))
    cohort = explorer.read_cohort(data, time="years", time_unit="years", event="event")
    page = parsed(explorer.validate(cohort, explorer.Column("own_risk"), 5, resamples=0), tmp_path)
    assert "880,0" not in page.main.text


def test_users_text_stays_text_in_the_report_and_the_workbook(tmp_path):
    table = sarcoma_table().rename(columns={"own_risk": HOSTILE}).assign(sex=["=1+1", "</script>"] * 75)
    model = model_from_fields(explorer.load_model("sam").fields() | {"name": HOSTILE, "citation": HOSTILE})
    report = explorer.validate(read(table), [model, explorer.Column(HOSTILE, "risk")], 5, resamples=0)
    page = parsed(report, tmp_path)
    assert HOSTILE in page.h1.text
    assert "</script>" in page.main.text
    assert not page.select("img")
    assert not any("<img" in node["data-figure"] for node in page.select("[data-figure]"))
    book = openpyxl.load_workbook(io.BytesIO(download(Compare(report.cohort, [model], 0), "tables")[1]))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}


def test_the_workbook_lists_each_of_the_reports_tables():
    page = Compare(resamples=0)
    name, data = download(page, "tables")
    book = read_excel(io.BytesIO(data), sheet_name=None)
    assert name == "validation-tables-simulated-data.xlsx"
    expected = written.tables(page.report, page.results.reported_subgroups(page))
    assert list(book) == list(expected) == ["Contents", *book["Contents"]["sheet"]]


def test_a_report_that_cannot_be_written_says_why(tmp_path):
    report = explorer.validate(explorer.load_example("lund_simulated"), "sin", resamples=0)
    with pytest.raises(explorer.InputError, match="cannot be written"):
        report.to_html(tmp_path / "no such folder" / "report.html")


def test_a_restriction_is_named_in_the_sidebar_and_in_every_file(page):
    page.cohort = page.cohort.where(depth="deep")
    restriction = page.cohort.restrictions[0].text
    assert restriction in words(page.cohorts.bar.panel.blocks)
    files = dict(download(page, what) for what in ("report", "tables", "scored", "python"))
    assert all("restricted" in name for name in files)
    report, tables, scored, script = files.values()
    assert restriction in BeautifulSoup(report.partition(b"<script>")[0], "html.parser").h1.text
    for sheet in read_excel(io.BytesIO(tables), sheet_name=None).values():
        assert restriction in sheet.to_csv()
    assert restriction in scored.decode()
    assert repeated(script).cohort.restrictions == page.cohort.restrictions


@pytest.mark.parametrize(("kind", "reader"), [("csv", pd.read_csv), ("xlsx", read_excel)])
def test_scored_rows_hold_the_models_and_horizon_on_screen(kind, reader):
    mine = model_from_fields(explorer.load_model("sam").fields() | {"id": "mine", "name": "Mine"})
    page = Compare(read(sarcoma_table()), ["sin", mine], resamples=0, horizon=3)
    table = reader(io.BytesIO(download(page, "scored", kind=kind)[1]))
    assert [name for name in table if "_survival_" in name] == ["sin_survival_3y", "mine_survival_3y"]
    np.testing.assert_allclose(table["mine_survival_3y"], mine.predict(page.cohort.data, 3)["survival"])


def test_the_cohort_bar_scores_with_the_same_models_and_horizon(page):
    page.update(models=["sam"], horizon=4)
    page.cohorts.bar.reveal(True)
    picker = page.cohorts.bar.picker
    click(picker.panel, "scored", kind="csv")
    table = pd.read_csv(io.BytesIO(*saved(picker.panel).values()))
    assert [name for name in table if "_survival_" in name] == ["sam_survival_4y"]


def test_the_report_has_the_subgroups_of_the_page(page):
    page.view = "subgroups"
    first = page.toolbar.subgroup.control.label
    assert f"By subgroup: {first}".lower() in download(page, "report")[1].decode().lower()
    page.view = "subgroups"
    for column in ("depth", "necrosis"):
        page.toolbar.subgroup.choose(column)
    report = download(page, "report")[1].decode().lower()
    for column in ("depth", "necrosis"):
        assert f"By subgroup: {page.report.subgroup_columns[column]}".lower() in report


def test_downloads_queue_and_each_holds_what_was_on_screen_when_it_was_asked_for():
    page = Compare(resamples=20, view="download")
    click(page.panel, "tables")
    click(page.panel, "report")
    page.horizon = 5
    click(page.panel, "tables")
    page.jobs.wait()
    first, report, second = (each.read() for each in page.panel.downloads.values())
    assert b"by 10 years" in report
    horizons = [set(read_excel(io.BytesIO(book), sheet_name=1)["horizon_years"]) for book in (first, second)]
    assert horizons == [{10}, {5}]


def test_the_python_warns_before_it_is_saved_only_if_it_holds_identifying_values():
    table = sarcoma_table()
    page = Compare(read(table).where(depth="deep"), resamples=0, view="download")
    assert "identif" not in words(page.panel.blocks)
    page.cohort = read(table).where(patient_id=list(table["patient_id"][5:]))
    assert "Download the Python, with identifying values" in words(page.panel.blocks)
    assert "MRN-" not in words(page.panel.blocks)
    assert b"MRN-7005" in download(page, "python")[1]
