"""The cohort picker, without a browser."""

import json

import ipywidgets as w
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import explorer
from explorer.cohorts.io import limits
from explorer.figures.blocks import serialise
from explorer.widgets.core.cohort_picker import CohortPicker
from tests.cohorts.files import CLEAN, clean_rows, listed, workbook

MESSY = b"""\
id,size,grade,necrosis,vascular invasion,time,status,ward
Secret1,80,III,1,no,24,DOD,Hidden north
Secret2,45,1,2,no,36,NED,Hidden south
Secret3,120,2,2,yes,12,DOOC,Hidden south
Secret4,60,2,2,yes,-1,NED,Hidden south
"""


def html(blocks):
    return "".join(block["html"] if "html" in block else html(block["blocks"]) for block in blocks)


def page(picker):
    return BeautifulSoup(html(serialise([*picker.messages.blocks, *picker.panel.blocks])), "html.parser")


def choose(picker, label, option):
    """Pick an option as the browser would."""
    control = page(picker).find("select", attrs={"aria-label": label})
    value = next(each["value"] for each in control.find_all("option") if each.text.startswith(option))
    picker.upload._receive(None, {"kind": "control", "address": control["data-pick"], "value": value}, [])
    assert not picker.messages.blocks


@pytest.fixture
def picker():
    return CohortPicker("gbsg")


@pytest.fixture
def answered(picker):
    picker.open_file(MESSY, "messy.csv")
    answers = {
        "Time unit": "months",
        "Status DOD means": "the event",
        "Status DOOC means": "a competing",
        "Status NED means": "no event",
        "Unit of Tumour size": "mm",
        "Grade scale": "FNCLCC",
        "Necrosis 1 means": "no",
        "Necrosis 2 means": "yes",
        "Endpoint": "sarcoma",
    }
    assert {each["aria-label"] for each in page(picker).select("select.pe-open")} == set(answers) - {
        "Endpoint"
    }
    for label, option in answers.items():
        choose(picker, label, option)
    return picker


def test_examples_switch_from_either_side(picker):
    picker.example = "mgus2"
    assert (picker.cohort.name, picker.examples.value) == ("mgus2", "mgus2")
    picker.examples.value = "lund_simulated"
    assert picker.cohort.simulated_from == "sam"
    assert "simulated" in page(picker).h2.text


def test_answers_give_the_cohort_that_its_python_lines_give(answered, tmp_path, monkeypatch):
    assert not page(answered).select("select.pe-open")
    assert "3 patients, 1 event, 1 competing event, 1 row left out" in page(answered).text
    assert answered.cohort.name == "gbsg"
    answered.act("use")
    cohort = answered.cohort
    assert {
        name: listed(cohort.data[name]) for name in ["time", "event", "size_cm", "grade", "necrosis"]
    } == {
        "time": [2, 3, 1],
        "event": [1, 0, 2],
        "size_cm": [8, 4.5, 12],
        "grade": [4, 2, 3],
        "necrosis": [False, True, True],
    }
    assert (answered.example, cohort.endpoint) == (None, "sarcoma-specific survival")
    assert "a column for depth and location" in page(answered).text
    monkeypatch.chdir(tmp_path)
    (tmp_path / "messy.csv").write_bytes(MESSY)
    names = {"explorer": explorer}
    exec(cohort.to_python(), names)
    pd.testing.assert_frame_equal(names["cohort"].data, cohort.data)


def test_nothing_of_a_file_enters_widget_state(answered):
    answered.act("use")
    answered.act("restrict", "ward")
    assert "Hidden north" in page(answered).text
    state = json.dumps(w.Widget.get_manager_state(widgets=widgets_in(answered)), default=str)
    assert "Upload a file" in state
    assert not any(word in state for word in ["Secret", "Hidden", "messy", "DOOC"])


def widgets_in(widget):
    return [widget, *(inner for child in getattr(widget, "children", []) for inner in widgets_in(child))]


def test_cancelling_a_change_keeps_the_reading_in_use(answered):
    answered.act("use")
    answered.act("edit")
    choose(answered, "Time unit", "days")
    answered.act("cancel")
    answered.act("edit")
    answered.act("use")
    assert listed(answered.cohort.data["time"]) == [2, 3, 1]


def test_restrictions(picker):
    data = picker.cohort.data
    choose(picker, "Keep only some patients, by", "Grade")
    picker.act("keep", False, "grade", "0")
    choose(picker, "Keep only some patients, by", "age")
    picker.act("bound", "50", "age", "at_least")
    kept = ((data["grade"] > 1) & (data["age"] >= 50)).sum()
    assert len(picker.cohort.data) == kept
    picker.act("bound", "500", "age", "at_least")
    assert "No patient has" in page(picker).text
    assert len(picker.cohort.data) == kept
    picker.act("unrestrict", "", "age")
    assert len(picker.cohort.data) == (data["grade"] > 1).sum()


def test_restrictions_by_year_and_by_id(picker):
    rows = "".join(f"P{at},25/06/{1950 + at},2022-01-01,dead\n" for at in range(70))
    picker.open_file(f"id,surgery,last seen,status\n{rows}".encode(), "dated.csv")
    picker.act("use")
    for name in ("id", "surgery"):
        choose(picker, "Keep only some patients, by", name)
    assert len(picker.cohort.data) == 70
    picker.act("drop", "P68, p69 ", "id")
    picker.act("bound", "2016", "surgery", "at_least")
    assert listed(picker.cohort.data["id"]) == ["P66", "P67"]
    assert set(picker.cohort.excluded["reason"]) == {
        "restricted to id ≠ the chosen values",
        "restricted to year of surgery ≥ 2016",
    }


def test_a_look_at_an_example_loses_no_answers(answered):
    answered.act("use")
    answered.example = "mgus2"
    assert "Back to “messy.csv”" in page(answered).text
    answered.act("edit")
    answered.act("use")
    assert listed(answered.cohort.data["size_cm"]) == [8, 4.5, 12]


def test_dates_and_sheets_are_chosen(picker):
    dated = [
        ["id", "size_cm", "necrosis", "grade", "depth", "A", "B", "status"],
        ["x", 3, "no", 4, "deep", "01/02/2016", "01/03/2016", "dead"],
    ]
    picker.open_file(workbook(One=[row[:5] + row[6:] for row in clean_rows()], Two=dated), "two.xlsx")
    assert page(picker).find("button", string="Use these patients").has_attr("disabled")
    for label, option in [
        ("Sheet", "Two"),
        ("Follow-up, or start date", "A"),
        ("End date", "B"),
        ("Date order", "day"),
    ]:
        choose(picker, label, option)
    picker.act("use")
    assert listed(picker.cohort.data["time"]) == [29 / 365.25]


def test_a_column_can_move_from_one_use_to_another(picker):
    picker.open_file(CLEAN.encode(), "clean.csv")
    choose(picker, "Necrosis yes means", "no")
    choose(picker, "Column for Vascular invasion", "necrosis")
    picker.act("use")
    assert listed(picker.cohort.data["vascular_invasion"]) == [True, False, True]
    assert "necrosis" not in picker.cohort.data


def test_a_bad_file_leaves_the_cohort(picker):
    before = picker.cohort
    picker.open_file(b"\0\1\2", "scan.dcm")
    assert picker.cohort is before
    assert "not a table" in page(picker).text


def test_users_text_stays_text(picker):
    tag = "<img src=x onerror=alert(1)>"
    picker.open_file(
        f"size_cm,depth,{tag},months,status\n3,{tag},{tag},1,dead\n3,deep,b,-1,alive\n".encode(), tag
    )
    for step in [("answer", tag, "endpoint"), ("use",), ("restrict", tag)]:
        assert tag in page(picker).text
        assert not page(picker).img
        picker.act(*step)
    assert not page(picker).img


def test_the_kernel_stops_taking_pieces_at_the_limit(picker, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    picker.upload.limit = 10
    for at in (0, 8):
        picker.upload._receive(
            None, {"kind": "piece", "id": "a", "name": "x", "at": at, "last": False}, [b"age\n1\n2\n"]
        )
    assert "larger than the limit" in page(picker).text


def test_the_public_host_warning(monkeypatch):
    def says_public():
        return any(
            "public host" in getattr(each, "value", "")
            for each in widgets_in(CohortPicker("gbsg"))
            if isinstance(each, w.HTML)
        )

    assert not says_public()
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "http://127.0.0.1/")
    assert says_public()
