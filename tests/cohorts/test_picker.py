"""The cohort picker and its bar, without a browser."""

import io
import json

import ipywidgets as w
import pandas as pd
import pytest

import explorer
from explorer.errors import InputError
from explorer.widgets.core.cohort_bar import CohortBar
from explorer.widgets.core.cohort_picker import CohortPicker
from tests.build_page.screen import Screen, fetched, widgets_in

FILE = b"""\
id,size (cm),depth,follow-up (months),status,ward
Secret1,8,deep,24,dead,Hidden north
Secret2,4.5,superficial,36,alive,Hidden south
Secret3,12,deep,12,dead,Hidden south
Secret4,6,deep,-1,alive,Hidden south
"""
RESTRICT = "Keep only some patients, by"


def screen(picker):
    return Screen(picker.messages, picker.panel)


def upload(picker, data=FILE, name="mine.csv"):
    picker.open_file(data, name)
    screen(picker).press("Use these patients")


@pytest.fixture
def picker():
    return CohortPicker("gbsg")


def test_examples_switch_from_either_side(picker):
    picker.example = "mgus2"
    assert (picker.cohort.name, picker.examples.value) == ("mgus2", "mgus2")
    picker.examples.choose("lund_simulated")
    assert picker.cohort.simulated_from == "sam"
    assert "simulated" in screen(picker).soup.h2.text
    picker.cohort = explorer.load_example("gbsg")
    assert picker.examples.value == "gbsg"


def test_a_file_is_used_only_once_confirmed_and_then_guards_the_page(picker):
    picker.open_file(FILE, "mine.csv")
    assert (picker.cohort.name, picker.panel.unsaved) == ("gbsg", True)
    screen(picker).press("Cancel")
    assert (picker.cohort.name, picker.panel.unsaved) == ("gbsg", False)
    upload(picker)
    assert (picker.example, picker.panel.unsaved) == (None, True)
    assert picker.cohort.data["time"].tolist() == [2, 3, 1]


def test_nothing_of_a_file_enters_widget_state(picker):
    upload(picker)
    screen(picker).choose(RESTRICT, "ward")
    assert "Hidden north" in screen(picker).text
    state = json.dumps(w.Widget.get_manager_state(widgets=widgets_in(picker)), default=str)
    assert "Upload a file" in state
    assert not any(word in state for word in ["Secret", "Hidden", "mine.csv"])


def test_restrictions(picker):
    data = picker.cohort.data
    screen(picker).choose(RESTRICT, "Grade")
    screen(picker).tick("1 (81)", False)
    screen(picker).choose(RESTRICT, "Age")
    screen(picker).type("from", "49,5")
    kept = ((data["grade"] > 1) & (data["age"] >= 50)).sum()
    assert len(picker.cohort.data) == kept
    with pytest.raises(InputError, match="No patient has"):
        screen(picker).type("from", "500")
    assert len(picker.cohort.data) == kept
    picker.panel.act("unrestrict", column="age")
    assert len(picker.cohort.data) == (data["grade"] > 1).sum()


def test_restrictions_by_year_and_by_id(picker):
    rows = "".join(f"P{at},25/06/{1950 + at},2022-01-01,dead\n" for at in range(70))
    upload(picker, f"id,surgery,last seen,status\n{rows}".encode())
    for name in ("id", "surgery"):
        screen(picker).choose(RESTRICT, name)
    assert len(picker.cohort.data) == 70
    screen(picker).type("leave out these values, with commas between", "P68, p69 ")
    screen(picker).type("from", "2016")
    assert picker.cohort.data["id"].tolist() == ["P66", "P67"]
    assert "P68" not in picker.cohort.label


def test_a_restriction_outlasts_a_look_at_an_example_a_second_upload_and_a_second_reading(picker):
    upload(picker)
    screen(picker).choose(RESTRICT, "Depth")
    screen(picker).tick("superficial (1)", False)
    picker.example = "mgus2"
    screen(picker).press("Back to “mine.csv")
    assert len(picker.cohort.data) == 2
    upload(picker)
    assert len(picker.cohort.data) == 2
    screen(picker).press("Change how the file is read")
    screen(picker).press("Use these patients")
    assert len(picker.cohort.data) == 2
    upload(picker, FILE.replace(b",24,", b",25,"), "another.csv")
    assert len(picker.cohort.data) == 3


def test_cancelling_a_change_keeps_the_reading_in_use(picker):
    upload(picker)
    screen(picker).press("Change how the file is read")
    screen(picker).choose("Time unit", "days")
    screen(picker).press("Cancel")
    screen(picker).press("Change how the file is read")
    screen(picker).press("Use these patients")
    assert picker.cohort.data["time"].tolist() == [2, 3, 1]


def test_scored_rows_hold_the_pages_models_and_say_that_they_are_restricted():
    lund = explorer.load_example("lund_simulated")
    picker = CohortPicker(lund.where(depth="deep"), lambda: (["sin"], 3))
    screen(picker).press("Scored rows (CSV)")
    name, data = fetched(picker.panel)
    header = " ".join(pd.read_csv(io.BytesIO(data)).columns).casefold()
    assert "restricted" in name
    assert "sin" in header
    assert "sam" not in header


def test_a_bad_file_leaves_the_cohort(picker):
    before = picker.cohort
    picker.open_file(b"\0\1\2", "scan.dcm")
    assert picker.cohort is before
    assert "The cohort in use is unchanged" in screen(picker).text


def test_users_text_stays_text(picker):
    tag = "<img src=x onerror=alert(1)>"
    upload(picker, f"size_cm,{tag},months,status\n3,{tag},1,dead\n3,b,2,alive\n3,b,-1,alive\n".encode(), tag)
    screen(picker).choose(RESTRICT, tag)
    assert f"{tag} (1)" in screen(picker).text
    assert not screen(picker).soup.img


def test_the_public_host_warning(monkeypatch):
    assert "public host" not in Screen(*widgets_in(CohortPicker("gbsg"))).text
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "http://127.0.0.1/")
    assert "public host" in Screen(*widgets_in(CohortPicker("gbsg"))).text


def test_the_bar_and_its_picker_follow_each_other_and_keep_an_upload():
    bar = CohortBar(explorer.load_example("gbsg"))
    upload(bar.picker)
    bar.picker.cohort = bar.cohort.where(depth="deep")
    assert "mine.csv, restricted to" in Screen(bar.panel).text
    bar.use("mgus2")
    assert bar.picker.example == "mgus2"
    screen(bar.picker).press("Back to")
    assert len(bar.cohort.data) == 2
