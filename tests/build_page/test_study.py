"""Interactions, strata, binary outcomes, imputation, shrinkage, sample size and the report, on the page."""

import pandas as pd
import pytest
from survival import datasets

import explorer
from explorer import Covariate
from explorer.analysis.building.logistic import fit_logistic
from explorer.widgets.build.route import OPTIMISM
from explorer.widgets.build.study import GAPS, IMPUTATIONS, REPORT
from tests.build_page.page import compare, download, on, own, screen, switch, use
from tests.build_page.screen import fetched


def with_covariates(cohort, *labels):
    page = on(cohort)
    for label in labels:
        screen(page).choose("Add a covariate", label)
    page.wait()
    return page


def view(page, title):
    page.workshop.tabs.choose(title)
    shown = screen(page)
    assert not shown.soup.select(".pe-error"), shown.text
    return shown


def test_the_first_screen_offers_only_what_is_needed():
    page = on("helsinki_simulated")
    assert "Impute" not in screen(page).text
    assert GAPS not in page.workshop.built.views
    assert "Fine-Gray" not in on("gbsg").workshop.built.views
    assert screen(page).field("Stratify by").find_parent("details") is not None


def test_knots_by_number_an_interaction_and_strata():
    page = with_covariates(own(), "X", "Pgr", "Arm")
    screen(page).choose("Form of X", "smooth curve")
    screen(page).type("Setting of X", "4")
    screen(page).choose("Add an interaction", "X × Pgr")
    screen(page).choose("Stratify by", "Arm")
    covariates = [Covariate("x", knots=4), Covariate("pgr", "linear"), ("x", "pgr")]
    expected = explorer.fit_cox(page.state.cohort, covariates, strata="arm").to_model("My Cox model")
    assert download(page) == expected.to_toml()
    assert set(page.model.spec.inputs) == {"x", "pgr", "arm"}
    screen(page).press("Remove Pgr")
    page.wait()
    assert set(page.model.spec.inputs) == {"x", "arm"}


def test_strata_by_two_columns_can_be_undone_one_at_a_time():
    page = on("helsinki_simulated", "cox")
    unstratified = download(page)
    for label in ("Depth", "Location"):
        screen(page).choose("Stratify by", label)
    assert "Each combination of Depth and Location has a baseline" in screen(page).text
    assert len(page.workshop.built.fit.sample.strata) == 4
    for label in ("Depth", "Location"):
        screen(page).press(f"Remove the strata of {label}")
    assert download(page) == unstratified


def test_a_binary_outcome_gets_a_logistic_model_through_every_step():
    page = with_covariates(own(), "X", "Arm")
    switch(page, binary := own(binary=True))
    methods = [method for _, method in page.workshop.method.options]
    assert methods[0] == page.workshop.method.value == "logistic"
    assert not {"cox", "grades", "literature"} & set(methods)
    assert download(page) == fit_logistic(binary, ["x", "arm"]).to_model("My logistic model").to_toml()
    for title in page.workshop.built.views:
        view(page, title)
    page.steps.choose("try")
    assert "Of 100" in screen(page).text
    assert page.model.id in compare(page).report.predictions
    page.steps.choose("build")
    use(page, "recalibrate")
    assert page.model.changes[0].kind == "recalibrated"


def test_shrinking_is_offered_beside_the_slope_and_can_be_undone():
    page = with_covariates(own(), "X", "Pgr", "Arm")
    unshrunk = download(page)
    view(page, OPTIMISM).press("Shrink the model")
    fit = explorer.fit_cox(page.state.cohort, ["x", "pgr", "arm"]).shrink()
    assert download(page) == fit.to_model("My Cox model").to_toml() != unshrunk
    assert "Shrink the model" not in screen(page).text
    screen(page).tick("Shrink by the bootstrap's slope", False)
    assert download(page) == unshrunk


@pytest.mark.parametrize("binary", [False, True])
def test_imputation_is_offered_once_a_gap_leaves_patients_out(binary):
    cohort = own(gaps=True, binary=binary)
    page = with_covariates(cohort, "Pgr")
    assert "Impute" not in screen(page).text
    screen(page).choose("Add a covariate", "X")
    assert f"the {cohort.data['x'].isna().sum()} patients with a missing value" in screen(page).text
    view(page, GAPS).press("Impute the missing values")
    fit = (fit_logistic if binary else explorer.fit_cox)(cohort.impute(m=IMPUTATIONS, seed=0), ["pgr", "x"])
    assert download(page) == fit.to_model(page.model.name).to_toml()
    for title in page.workshop.built.views:
        view(page, title)


def pbc():
    """With five parameters it needs just over 360 patients, and by its figures to four digits just under."""
    frame = pd.DataFrame(datasets.load_pbc())
    outcome = {"time": frame["time"], "event": frame["status"] == 2}
    return explorer.read_cohort(frame[["age", "bili", "edema", "sex"]].assign(**outcome), time_unit="days")


def test_the_size_is_judged_and_the_panel_starts_from_the_fit():
    page = with_covariates(pbc(), "Age", "Bili", "Edema", "Sex")
    screen(page).choose("Form of Age", "smooth curve")
    shown = view(page, REPORT)
    needed = page.workshop.planning.children[0].result().patients
    assert f"Riley's criteria, which ask for {needed:,}" in shown.text


def test_the_report_is_of_the_model_on_screen():
    page = with_covariates(own().where(pgr={"above": 5}), "X")
    screen(page).type("Name", "Leeds")
    view(page, REPORT).press("Download the development report")
    page.wait()
    name, data = fetched(page.workshop.panel)
    assert name == "leeds development.html"
    assert all(words in data.decode() for words in ("Leeds", "TRIPOD", "restricted to"))


def test_the_web_page_is_of_the_model_on_screen(monkeypatch):
    monkeypatch.setattr(
        "explorer.publish.page.web_page", lambda models, progress: models[0].to_toml().encode()
    )
    page = on("gbsg")
    screen(page).type("Name", "Leeds")
    page.steps.choose("try")
    screen(page).press("Download as a web page")
    page.wait()
    assert fetched(page.tools) == ("leeds.html", page.model.to_toml().encode())


def test_the_size_panel_follows_a_new_fit_and_keeps_the_users_own_assumption():
    page = with_covariates(own(), "X", "Pgr")
    view(page, REPORT)
    (panel,) = page.workshop.planning.children
    panel.c = "0.7"
    screen(page).press("Remove Pgr")
    page.wait()
    assert (panel.parameters, panel.c) == ("1", "0.7")


def test_on_a_new_disease_editing_starts_from_the_model_just_built():
    page = with_covariates(own(), "X")
    built = download(page)
    use(page, "edit")
    assert download(page) == built
