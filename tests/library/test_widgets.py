"""The public widgets, through their traits."""

import json
import random

import ipywidgets as w
import pandas as pd
import plotly.graph_objects as go
import pytest

import explorer
from explorer.widgets import CohortPicker, Compare, Explorer, PatientForm, Question, Reclassification, live
from explorer.widgets.core.layout import dispose
from explorer.widgets.explore.explorer import Explorer as PageExplorer
from tests.compare.helpers import HOSTILE, charts, click, soup, totals, words

SAM = explorer.load_model("sam")


def inside(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [each for child in getattr(widget, "children", ()) for each in inside(child, kind)]


def type_size(widget, text):
    [box] = (each for each in inside(widget, w.Text) if "size" in each.description.lower())
    box.value = text


def test_a_form_drives_a_function_and_an_impossible_value_shows_no_old_result():
    form = PatientForm(SAM)
    calculator = live(lambda patient: SAM.predict(patient, 5), form)
    type_size(form, "4,5 cm")
    assert form.value["size_cm"] == 4.5
    assert f"{SAM.predict(form.value, 5)['survival'][0]:.3g}" in words(calculator.panel.blocks)
    type_size(form, "-3")
    assert calculator.result is None
    assert not soup(calculator.panel.blocks).select("table")
    assert "size" in soup(calculator.panel.blocks).select_one(".pe-error").text


@pytest.mark.parametrize("seed", range(3))
def test_linked_widgets_agree_after_any_changes_and_each_is_announced_once(seed):
    draw, form, page, heard = random.Random(seed), PatientForm(["sam", "sin"]), Explorer(["sam", "sin"]), []
    w.link((form, "value"), (page, "patient"))
    page.observe(lambda change: heard.append(change.new["size_cm"]), "patient")
    sizes = draw.sample(range(11, 30), 8)
    for size in sizes:
        draw.choice(
            [
                lambda size: type_size(form, str(size)),
                lambda size: type_size(page, str(size)),
                lambda size: setattr(form, "value", form.value | {"size_cm": size}),
                lambda size: setattr(page, "patient", page.patient | {"size_cm": size}),
            ]
        )(size)
        page.horizon = draw.choice([5, 10])
        survival = SAM.predict(form.value, page.horizon)["survival"][0]
        assert form.value == page.patient
        assert soup(page.panel.blocks).select_one(".pe-answer b").text == f"{100 * survival:.0f}"
    assert heard == sizes


@pytest.mark.parametrize(
    ("trait", "value", "cause"),
    [
        ("patient", {"size": 3}, "no input called 'size'"),
        ("patient", {"size_cm": -3}, "size_cm"),
        ("patient", [3], "dict"),
        ("horizon", 99, "99"),
        ("view", "none", "none"),
        ("lead", "fong", "fong"),
    ],
)
def test_a_faulty_value_is_refused_and_changes_nothing(trait, value, cause):
    page = Explorer("sam")
    before = getattr(page, trait), words(page.panel.blocks)
    with pytest.raises(explorer.InputError, match=cause):
        setattr(page, trait, value)
    assert (getattr(page, trait), words(page.panel.blocks)) == before


def test_a_patient_may_be_a_cohorts_row_and_what_is_left_out_is_unknown():
    row = explorer.load_example("lund_simulated").data.iloc[0]
    assert Explorer("sin", patient=row).patient["size_cm"] == row["size_cm"]
    assert PatientForm("sin", {"size_cm": 9}).value["necrosis"] is None


def test_a_dashboard_starts_where_it_is_told_to():
    for what in ("sarcoma", ["sam", "sin"]):
        [page] = inside(explorer.dashboard(what, patient={"size_cm": 9}, horizon=5, view="why"), PageExplorer)
        assert (page.case.patient["size_cm"], page.case.horizon, page.case.view) == (9, 5, "why")
    [page] = inside(explorer.dashboard("compare", horizon=5, view="measures"), Compare)
    assert (page.report.horizon, page.view) == (5, "measures")
    page.close()
    with pytest.raises(explorer.InputError, match="takes no patient"):
        explorer.dashboard("build", patient={"size_cm": 9})


def test_live_shows_text_tables_figures_and_results():
    figure = go.Figure(go.Scatter(x=[1], y=[2], name="a<br>b"), {"title": "Mine"})
    table = pd.DataFrame({HOSTILE: [0.123456, None], "n": [12345.6, -0.5]}, index=["first", HOSTILE])
    report = explorer.validate(explorer.load_example("lund_simulated"), "sam", 5, resamples=0)
    text = f"""
        **Bold** {HOSTILE} [a link](javascript:alert(1))
    """
    blocks = live(lambda: [text, [figure, table], report.survival("sam"), None]).panel.blocks
    assert soup(blocks).select_one("strong").text == "Bold"
    assert not soup(blocks).select("img, pre, a[href^=javascript]")
    assert all(cell in words(blocks) for cell in ("first", "0.123 12346", "−0.5", "Groups of SAM"))
    own, groups = charts(blocks)
    assert (own.text, own.figure()["data"][0]["name"]) == ("Mine", "a<br>b")
    assert "Simulated" in groups.text


def test_live_takes_abbreviations_and_refuses_what_is_no_control():
    shown = live(lambda size, kind, on: f"{size} {kind} {on}", (0.0, 1.0, 0.25), kind=["a", "b"], on=True)
    shown.controls["kind"].value = "b"
    assert (words(shown.panel.blocks), shown.controls["size"].description) == ("0.5 b True", "Size")
    with pytest.raises(TypeError, match="size must be a widget"):
        live(lambda size: size, size=w.Button())
    with pytest.raises(TypeError, match="size"):
        live(lambda size: size, width=(0, 1))


def test_an_answer_is_hidden_until_asked_for_and_follows_its_controls():
    table = Reclassification("lund_simulated", ["sin", "sam"], cuts=[0.3], resamples=0)
    question = Question("Which *cut*?", lambda: f"It is {table.report.cuts.risks[0]}.", follows=[table])
    assert words(question.panel.blocks) == "Which cut ? Show the answer"
    click(question.panel, "reveal")
    table.cut_offs.each[0].typed.choose("42,5")
    assert "It is 0.425." in words(question.panel.blocks)
    assert "0.425" not in json.dumps([each.get_state() for each in inside(question, w.Widget)])
    question.revealed = False
    assert "It is" not in words(question.panel.blocks)


def test_the_reclassification_widget_is_the_librarys_and_lists_a_cell():
    cohort = explorer.load_example("lund_simulated")
    table = Reclassification(cohort, ["sam", "sin"], horizon=5, cuts=[0.2, 0.4], resamples=20)
    table.jobs.wait()
    expected = explorer.validate(cohort, ["sam", "sin"], 5, [0.2, 0.4], resamples=20)
    assert totals(table.panel.blocks) == expected.reclassification("sin")["total"].tolist()
    pd.testing.assert_frame_equal(table.report.table(), expected.table())
    click(table.panel, "cell", row=0, column=0)
    assert f"of {expected.moves('sin').counts.total[0, 0]}" in words(table.cell_list.panel.blocks)
    table.models = ["sam"]
    assert "needs two different models" in words(table.panel.blocks)


def test_a_picker_drives_a_comparison_and_a_function():
    picker = CohortPicker("lund_simulated")
    compare, counts = Compare(picker.cohort, resamples=0), live(lambda cohort: cohort.summary, picker)
    w.dlink((picker, "cohort"), (compare, "cohort"))
    picker.example = "gbsg"
    assert (compare.report.patients, list(compare.report.predictions)) == (686, ["rotterdam"])
    assert counts.result.startswith("686 patients")


def test_closing_one_widget_leaves_the_others_their_style():
    first, second = Question("One?", "Yes"), Question("Two?", "No")
    dispose([first])
    assert first.panel.comm is None
    assert all(each.comm for each in inside(second, w.Widget))
