"""The browser runs behind the kernel. What it sends from an earlier form changes no other model or cohort."""

import json

import pytest

import explorer
from tests.build_page.page import compare, download, on, own, screen, switch, use
from tests.build_page.screen import Screen, label_of, widgets_in
from tests.building.cohorts import example


def held_back(page, label, **value):
    """Work a control now. Returns a function that delivers the message, and gives any refusal."""
    page.wait()
    for panel in widgets_in(page, visible=True):
        controls = Screen(panel).soup.select("[data-action]")
        if control := next((each for each in controls if label_of(each).startswith(label)), None):
            break
    else:
        pytest.fail(f"There is no control {label!r}.")
    answers = []
    panel.send = answers.append
    panel._handle_custom_msg({"kind": "open", "address": "http://127.0.0.1/"}, [])
    arguments = json.loads(control["data-arguments"]) | value
    message = {"name": control["data-action"], "arguments": arguments, "edition": answers[-1]["edition"]}

    def deliver():
        panel._handle_custom_msg({"kind": "action", **message}, [])
        return " ".join(each["text"] for each in answers if each["kind"] == "failed")

    return deliver


THEIRS = explorer.edit_model("sam", {"sums.score[2].ratio": 3}, "Theirs").to_toml().encode()


def open_theirs(page):
    page.upload.load("theirs.toml", THEIRS)
    page.steps.choose("build")


@pytest.mark.parametrize(
    ("method", "label", "value", "move_on"),
    [
        ("edit", "Necrosis: ratio", {"value": "9"}, lambda page: screen(page).choose("Model", "SIN")),
        ("edit", "Necrosis: ratio", {"value": "9"}, open_theirs),
        ("edit", "Necrosis: ratio", {"value": "9"}, lambda page: use(page, "cox")),
        ("edit", "Model", {"value": "1"}, lambda page: use(page, "recalibrate")),
        ("cox", "Remove Necrosis", {}, lambda page: switch(page, "lund_simulated")),
        ("cox", "Form of Tumour size", {"value": "log"}, lambda page: use(page, "grades")),
    ],
)
def test_an_action_from_an_earlier_form_is_refused(method, label, value, move_on):
    page = on("helsinki_simulated", method)
    deliver = held_back(page, label, **value)
    move_on(page)
    before = download(page)
    assert "not taken" in deliver()
    assert download(page) == before


def test_actions_in_quick_succession_on_one_form_are_all_taken():
    page = on("helsinki_simulated")
    first, second = held_back(page, "Remove Necrosis"), held_back(page, "Remove Tumour size")
    use(page, "cox")
    switch(page, page.state.cohort.where(size_cm={"above": 2}))
    assert first() + second() == ""
    assert not {"necrosis", "size_cm"} & page.state.form.covariates.keys()


def test_an_offer_that_stays_on_screen_during_the_next_cohorts_fit_is_refused():
    page = on(own(gaps=True))
    screen(page).choose("Add a covariate", "X")
    deliver = held_back(page, "Impute")
    page.workshop.cohorts.use(example("gbsg"))
    assert "not taken" in deliver()
    assert not page.state.form.impute


def test_a_restriction_of_one_cohort_is_not_put_on_the_next():
    page = on("helsinki_simulated")
    page.workshop.cohorts.reveal(True)
    page.workshop.cohorts.picker.panel.act("restrict", value="size_cm")
    deliver = held_back(page, "from", value="3")
    switch(page, "lund_simulated")
    assert "not taken" in deliver()
    assert not page.state.cohort.restrictions


def test_a_column_chosen_for_one_test_cohort_is_not_taken_for_the_next():
    page = on(own())
    screen(page).choose("Add a covariate", "X")
    compare(page)
    page.comparison.cohorts.use("gbsg")
    deliver = held_back(page, "Column for X", value="age")
    page.comparison.cohorts.use("rotterdam")
    assert "not taken" in deliver()
    assert not page.state.test_columns
