"""No choice on the Build page discards another, or carries one over to where it does not belong."""

import pytest

import explorer
from tests.build_page.page import compare, download, on, screen, switch, use
from tests.building.cohorts import example


def as_file(cohort, rows):
    frame = example(cohort).data.iloc[rows].rename(columns={"time": "follow-up (years)"})
    return frame.to_csv(index=False).encode()


def test_typed_odds_ratios_outlast_a_change_of_cohort():
    page = on("thyroid_simulated", "literature")
    screen(page).type("Odds ratio of Sex", "7.7")
    typed = download(page)
    for cohort in (example("thyroid_simulated").where(age={"below": 60}), "gbsg"):
        switch(page, cohort)
        assert screen(page).value("Odds ratio of Sex") == "7.7"
    assert "Your odds ratios are kept" in screen(page).text
    switch(page, "thyroid_simulated")
    assert download(page) == typed


def test_edits_outlast_a_look_at_another_model():
    page = on("helsinki_simulated", "edit")
    screen(page).type("Necrosis: ratio", "2.5")
    edited = download(page)
    screen(page).choose("Model", "SIN")
    assert download(page) == explorer.load_model("sin").to_toml()
    assert "is kept, and returns with it" in screen(page).text
    screen(page).choose("Model", "SAM")
    assert download(page) == edited


def test_an_opened_file_stays_the_pages_model_and_the_form_is_not_lost():
    page = on("gbsg")
    screen(page).choose("Add a covariate", "Postmenopausal")
    built, opened = download(page), explorer.edit_model("fong", {}, "Theirs").to_toml()
    page.upload.load("theirs.toml", opened.encode())
    assert page.steps.value == "try"
    for step in ("build", "compare", "try", "build"):
        page.steps.choose(step)
        assert download(page) == opened
    use(page, "cox")
    assert download(page) == built
    use(page, "edit")
    assert download(page) == opened


def test_an_uploaded_test_cohort_outlasts_any_change_of_the_training_cohort():
    page = on("rotterdam")
    compare(page)
    picker = page.comparison.cohorts.picker
    picker.open_file(as_file("gbsg", slice(300)), "external.csv")
    picker.panel.act("use")
    own = explorer.read_cohort(example("rotterdam").data, time_unit="years")
    for cohort in (example("rotterdam").where(age={"at_least": 50}), own):
        page.steps.choose("build")
        switch(page, cohort)
        assert compare(page).report.cohort.name == "external.csv"
    screen(page).press("Test on the patients it was built on")
    assert compare(page).report.cohort is own


@pytest.mark.parametrize("leave", ["method", "cohort", "file of the same name", "opened model"])
def test_a_name_stays_with_its_model(leave):
    page = on("gbsg")
    picker = page.workshop.cohorts.picker
    picker.open_file(as_file("gbsg", slice(300)), "data.csv")
    picker.panel.act("use")
    first = page.state.cohort
    screen(page).type("Name", "Leeds")
    switch(page, first.where(age={"at_least": 40}))
    assert page.model.name == "Leeds"
    if leave == "method":
        use(page, "recalibrate")
    elif leave == "cohort":
        switch(page, "rotterdam")
    elif leave == "opened model":
        page.upload.load("sam.toml", explorer.load_model("sam").to_toml().encode())
    else:
        picker.open_file(as_file("gbsg", slice(300, None)), "data.csv")
        picker.panel.act("use")
    assert screen(page).value("Name") == ""
    assert "Leeds" not in page.model.name
    page.steps.choose("build")
    switch(page, first)
    use(page, "cox")
    assert page.model.name == "Leeds"


def test_leaving_asks_until_each_changed_form_has_been_downloaded():
    page = on("gbsg")
    screen(page).choose("Add a covariate", "Postmenopausal")
    use(page, "edit")
    download(page)
    assert page.tools.unsaved
    use(page, "cox")
    download(page)
    assert not page.tools.unsaved


@pytest.mark.parametrize("method", ["cox", "grades", "recalibrate"])
def test_a_restriction_keeps_the_choices_and_is_named_wherever_results_show(method):
    page = on("rotterdam", method)
    page.workshop.horizon.choose(3)
    restricted = example("rotterdam").where(postmenopausal=True)
    switch(page, restricted)
    named = restricted.restrictions[0].text
    assert named in screen(page).soup.select_one(".pe-built").find_parent("main").text
    assert named in download(page)
    assert page.model.spec.horizon == 3
    for step in ("try", "compare"):
        page.steps.choose(step)
        assert f"Built on {restricted.label}" in screen(page).text


@pytest.mark.parametrize("change", ["rename", "refit"])
def test_the_patient_and_the_comparisons_view_outlast_a_change_of_the_model(change):
    page = on("helsinki_simulated")
    compare(page).update(view="measures", cuts=(0.3,))
    page.steps.choose("try")
    page.calculator.explorer.case.enter("size_cm", "11")
    if change == "rename":
        screen(page).type("Name", "Mine")
    else:
        page.steps.choose("build")
        screen(page).press("Remove Necrosis")
        page.steps.choose("try")
    page.wait()
    case = page.calculator.explorer.case
    assert (list(case.models.values()), case.patient["size_cm"]) == ([page.model], 11)
    compared = compare(page)
    assert (compared.models[-1].name, compared.view, compared.cuts) == (page.model.name, "measures", (0.3,))
