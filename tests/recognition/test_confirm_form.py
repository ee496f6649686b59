"""Every question can be answered on the page, and gives the cohort that the keywords give."""

import json
from copy import copy

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import explorer
from explorer.cohorts.recognition.draft import Draft
from explorer.figures.blocks import serialise
from explorer.figures.cohort import confirm
from tests.cohorts.files import listed

MESSY = b"""\
Patient,Size,Grade,Necrosis,Vascular invasion,FU,Status
A,80,III,1,no,24,DOD
B,45,1,2,no,36,NED
C,120,2,2,yes,12,DOOC
D,60,2,2,yes,-1,NED
"""


def html(blocks):
    return "".join(block["html"] if "html" in block else html(block["blocks"]) for block in blocks)


def page(draft, column=None):
    blocks = confirm.column_question(draft, column) if column else confirm.form(draft)
    return BeautifulSoup(html(serialise(blocks)), "html.parser")


def choose(draft, label, option):
    control = page(draft).find("select", attrs={"aria-label": label})
    value = next(each["value"] for each in control.find_all("option") if each.text.startswith(option))
    draft.answer(**json.loads(control["data-arguments"]), value=value)


def press(draft, text, column=None):
    button = next(each for each in page(draft, column).find_all("button") if text in each.text)
    arguments = json.loads(button["data-arguments"])
    draft.answer(**arguments)
    return arguments


@pytest.fixture
def assert_scripted(tmp_path, monkeypatch):
    def check(draft, data):
        monkeypatch.chdir(tmp_path)
        (tmp_path / draft.table.name).write_bytes(data)
        names = {"explorer": explorer}
        exec(draft.cohort.to_python(), names)
        pd.testing.assert_frame_equal(names["cohort"].data, draft.cohort.data)

    return check


def test_units_codes_and_scales(assert_scripted):
    draft = Draft(MESSY, "messy.csv")
    answers = {
        "Time unit": "months",
        "Status DOD means": "the event",
        "Status DOOC means": "a competing",
        "Status NED means": "no event",
        "Unit of Tumour size": "mm",
        "Grade scale": "FNCLCC",
        "Necrosis 1 means": "no",
        "Necrosis 2 means": "yes",
    }
    assert {each["aria-label"] for each in page(draft).select("select.pe-open")} == set(answers)
    for label, option in answers.items():
        choose(draft, label, option)
    assert not page(draft).select("select.pe-open")
    assert {name: listed(draft.cohort.data[name]) for name in ["time", "event", "size_cm", "grade"]} == {
        "time": [2, 3, 1],
        "event": [1, 0, 2],
        "size_cm": [8, 4.5, 12],
        "grade": [4, 2, 3],
    }
    assert_scripted(draft, MESSY)


def test_the_checks_are_answered_by_buttons_and_can_be_taken_back(assert_scripted):
    rows = [
        f"K{at},{'' if at % 2 else 20 + at},{5 + at if at % 2 else ''},{at % 2},{999 if at < 2 else 20 + at}"
        for at in [*range(12), 3]
    ]
    data = "\n".join(["Patient,months,kk,status,paino", *rows]).encode()
    draft = Draft(data, "split.csv")
    clicked = press(draft, "first row")
    draft.answer(**clicked)
    assert draft.cohort is None
    press(draft, "time the events")
    assert (len(draft.cohort.data), list(draft.cohort.unclear)) == (12, ["paino"])
    before = copy(draft)
    press(draft, "Yes, unknown", column="paino")
    assert (draft.cohort.column("paino").count(), list(before.cohort.unclear)) == (10, ["paino"])
    assert_scripted(draft, data)
    press(draft, "Ask again")
    choose(draft, "Several rows for a patient", "keep")
    assert (len(draft.cohort.data), list(draft.cohort.unclear)) == (13, ["paino"])
    assert "count more than once" in page(draft).text


def test_ready_pairs_and_a_change_of_mind():
    draft = Draft(b"OS_MONTHS,OS_STATUS,DFS_DAYS,DFS_STATUS\n24,0,1461,1\n", "pairs.csv")
    press(draft, "Overall survival")
    assert draft.cohort.data[["time", "event"]].values.tolist() == [[2, 0]]
    choose(draft, "Time unit", "years")
    choose(draft, "Ready pair", "Disease-free")
    assert draft.cohort.data[["time", "event"]].values.tolist() == [[4, 1]]
    assert draft.cohort.endpoint == "disease-free survival"


def test_no_follow_up_time(assert_scripted):
    data = b"id,age,leak\nA,60,yes\nB,71,no\n"
    draft = Draft(data, "leaks.csv")
    choose(draft, "Outcome", "a yes or no")
    choose(draft, "Status", "leak")
    assert (draft.cohort.has_time, listed(draft.cohort.data["event"])) == (False, [1, 0])
    assert "2 patients, 1 event" in page(draft).text
    assert_scripted(draft, data)


def test_a_table_that_is_not_patients_is_not_offered():
    draft = Draft(b"item,price\ntea,3\nrye,2\nsalt,1\n", "shop.csv")
    assert draft.cohort is None
    assert "3 patients" not in page(draft).text


def test_names_and_values_stay_text():
    tag = "<img src=x onerror=alert(1)>"
    rows = "".join(f"{at + 1},{tag if at % 2 else 'alive'},{999 if at < 2 else at}\n" for at in range(12))
    shown = page(Draft(f"months,status,{tag}\n{rows}".encode(), tag))
    assert tag in shown.text
    assert not shown.find("img")
