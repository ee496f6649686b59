"""The Build page in Chromium."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from survival import datasets

import explorer
from explorer.formats import whole
from explorer.publish.runtime import runtime_folder
from explorer.scoring.catalog import model_from_bytes
from explorer.scoring.inputs import defaults
from tests.browser.launch import catch_up, wait_until
from tests.browser.proxy import FaultyLine
from tests.build_page.test_published import PAPER, R_GLM
from tests.building.cohorts import ROTTERDAM
from tests.publish.helpers import need_runtime

MANUAL = (Path(__file__).parents[2] / "docs" / "build-page.md").read_text(encoding="utf-8")


def download(page):
    with page.expect_download() as event:
        page.get_by_role("button", name="Download the model", exact=True).click()
    return event.value.path().read_bytes()


def open_model(page, data):
    with page.expect_file_chooser() as chooser:
        page.locator(".pe-steps").get_by_text("Open a model file").click()
    chooser.value.set_files({"name": "model.toml", "mimeType": "text/plain", "buffer": data})


def enter(box, text):
    box.fill(text)
    box.press("Enter")


def expect_answer(page, model, **changes):
    survival = model.predict(defaults(model.spec.inputs) | changes)["survival"][0]
    expect(page.locator(".pe-answer b")).to_have_text(str(whole(survival)))


def test_build_explore_download_upload_and_compare(open_page):
    page = open_page("build")
    expect(page.locator(".pe-built")).to_contain_text("A Cox model for each cause on 6 covariates")
    expect(page.locator(".js-plotly-plot")).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Change cohort or upload").click()
    page.get_by_label("Example", exact=True).select_option(label="Rotterdam breast cancer")
    expect(page.locator(".pe-built")).to_contain_text("A Cox model on")
    page.get_by_role("button", name="Done").click()
    catch_up(page)
    for left in reversed(range(page.locator(".pe-entry").count())):
        page.locator(".pe-entry > button").first.click()
        expect(page.locator(".pe-entry")).to_have_count(left)
    page.get_by_label("Follow-up", exact=True).select_option(label="cut at 5 years")
    for label, form, setting in [
        ("Tumour size", "thresholds", "2; 5"),
        ("Positive nodes", "smooth curve", "0; 1; 9"),
        ("Grade", "thresholds", "2"),
    ]:
        page.get_by_label("Add a covariate").select_option(label=label)
        page.get_by_label(f"Form of {label}").select_option(label=form)
        expect(page.get_by_label(f"Setting of {label}")).to_be_visible()
        enter(page.get_by_label(f"Setting of {label}"), setting)
    enter(page.get_by_label("Name", exact=True), "<b>Mine</b>")
    nodes = explorer.Covariate("positive_nodes", "spline", knots=[0, 1, 9])
    fit = explorer.fit_cox(explorer.load_example("rotterdam"), [ROTTERDAM[0], nodes, ROTTERDAM[2]], horizon=5)
    model = fit.to_model("<b>Mine</b>")
    expect(page.locator(".pe-built")).to_contain_text("positive nodes and grade")
    page.get_by_role("radio", name="On new patients").check()
    expect(page.get_by_role("heading", name=f"c of about {fit.optimism().corrected_c:.3f}")).to_be_visible()

    page.get_by_role("radio", name="2 Try it").check()
    expect_answer(page, model)
    enter(page.get_by_label("Positive nodes, typed"), "12")
    expect_answer(page, model, positive_nodes=12)
    saved = download(page)
    assert saved.decode() == model.to_toml()

    later = open_page("build")
    open_model(later, b"format = 1")
    expect(later.get_by_role("alert")).to_contain_text("model.toml needs correcting")
    open_model(later, saved)
    expect(later.get_by_text("Showing your model “<b>Mine</b>”")).to_be_visible()
    expect_answer(later, model)
    later.get_by_role("radio", name="3 Compare").check()
    expect(later.locator(".pe-cohort-line:visible")).to_contain_text("GBSG")
    later.get_by_role("radio", name="Measures").check()
    table = (
        explorer.validate(explorer.load_example("gbsg"), [model], 5, resamples=0).table().set_index("measure")
    )
    expect(later.locator(".pe-measures")).to_contain_text(f"{table['estimate']['harrell_c']:.3f}")
    expect(later.locator(".pe-measures")).to_contain_text("<b>Mine</b>")


def test_the_manuals_walk_through_adds_a_new_disease(open_page):
    """The steps name their controls in bold, and this presses those, on R's lung cancer data."""
    steps = MANUAL.split("## A new disease")[1].split("\n## ")[0]
    header = re.search(r"```csv\n(.*)", steps)[1].split(",")
    change, use, close, add, linearity, hazards, optimism, name, try_it, save, load = re.findall(
        r"\*\*(.+?)\*\*", steps
    )
    lung = pd.DataFrame(datasets.load_lung())
    columns = [lung["time"], lung["status"].map({1: "alive", 2: "dead"}), lung["age"]]
    columns += [lung["sex"].map({1: "male", 2: "female"}), lung["ph.ecog"]]
    sheet = pd.DataFrame(dict(zip(header, columns, strict=True))).to_csv(index=False).encode()

    page = open_page("build")
    page.get_by_role("button", name=change).click()
    page.get_by_label("Cohort file").set_input_files(
        {"name": "lung.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    page.get_by_role("button", name=use).click()
    expect(page.locator(".pe-cohort-line")).to_contain_text("228 patients, 165 events")
    page.get_by_role("button", name=close).click()
    for covariate in header[2:]:
        page.get_by_label(add).select_option(label=covariate)
        expect(page.locator(".pe-built")).to_contain_text(re.compile(covariate, re.I))
    for view, shown in [
        (linearity, "the form is wrong"),
        (hazards, "All together"),
        (optimism, "expect a c"),
    ]:
        page.get_by_role("radio", name=view).check()
        expect(page.locator(".pe-build")).to_contain_text(shown)
    enter(page.get_by_label(name, exact=True), "Lung cancer")
    page.get_by_role("radio", name=try_it).check()
    expect(page.locator(".pe-explorer")).to_contain_text("By Lung cancer")
    page.get_by_role("radio", name="Nomogram").check()
    expect(page.locator(".pe-explorer .js-plotly-plot")).to_contain_text("Total points")
    expect(page.get_by_role("button", name=save, exact=True)).to_be_enabled()
    saved = download(page)

    model = model_from_bytes(saved)
    # R: coxph(Surv(time, status) ~ age + sex + ph.ecog, lung), whose sex is 2 for a woman.
    assert [term.weight for term in model.spec.sums["score"]] == pytest.approx(
        [0.011067, 0.552612, 0.463728], abs=1e-6
    )
    later = open_page("build", width=390)
    expect(later.get_by_text(load).first).to_be_visible()
    open_model(later, saved)
    expect(later.get_by_text("Showing your model “Lung cancer”")).to_be_visible()
    expect_answer(later, model)
    expect(later.locator(".pe-explorer .pe-plot").first).to_be_visible()
    later.wait_for_function("document.documentElement.scrollWidth <= 390")


def use_example(page, title):
    page.get_by_role("button", name="Change cohort or upload").click()
    page.get_by_label("Example", exact=True).select_option(label=title)
    expect(page.locator(".pe-cohort-line:visible")).to_contain_text(title)
    page.get_by_role("button", name="Done").click()


def use_method(page, title):
    page.get_by_label("Method").select_option(label=title)


def reload_soon(page):
    """Once the page has the kernel's word on unsaved work. The call returns before any dialog opens."""
    catch_up(page)
    page.evaluate("setTimeout(() => location.reload())")


def expect_to_be_asked_before_leaving(page):
    with page.expect_event("dialog") as event:
        reload_soon(page)
    assert event.value.type == "beforeunload"
    event.value.dismiss()


def expect_to_leave_unasked(page):
    page.on("dialog", lambda dialog: dialog.dismiss())
    with page.expect_navigation():
        reload_soon(page)
    page.wait_for_selector("body[data-ready]", state="attached")


def test_a_papers_table_is_ticked_and_typed_and_outlasts_another_cohort(open_page):
    page = open_page("build")
    use_method(page, "Score from odds ratios")
    page.get_by_role("button", name="Try it on: ").click()
    expect(page.get_by_label("Odds ratio of Sex")).to_have_value("1.53")
    page.get_by_role("button", name="Clear the table").click()
    page.get_by_label("Add a finding").select_option(label="Lymph nodes")
    expect(page.get_by_text("Tick the levels of Lymph nodes")).to_be_visible()
    expect(page.locator(".pe-ticks :checked")).to_have_count(0)
    for count, level in enumerate(["N1a", "N1b"], 1):
        # Not `check`, which reads the box at once, while the answer to the last tick may redraw it.
        page.get_by_label(level).click()
        expect(page.locator(".pe-ticks [checked]")).to_have_count(count)
    enter(page.get_by_label("Odds ratio of Lymph nodes"), "3,24 (2.61–4.02)")
    page.get_by_label("High risk from").fill("13.93")
    # Without Enter, and without waiting for the fit.
    model = model_from_bytes(download(page))
    assert model.predict(pd.DataFrame({"nodes": ["n0", "n1a", "n1b"]}))["score"].tolist() == [1, 3.24, 3.24]
    assert model.spec.groups[0].when[0]["score"].at_least == 13.93
    expect(page.locator(".pe-build")).to_contain_text("nobody is high-risk")

    title = explorer.load_example("thyroid_simulated").title
    use_example(page, "Rotterdam breast cancer")
    expect(page.get_by_text("Your odds ratios are kept")).to_be_visible()
    use_example(page, title)
    assert download(page).decode() == model.to_toml()


def test_edits_a_name_and_an_opened_file_each_stay_with_their_model(open_page):
    page = open_page("build")
    name, models = page.get_by_label("Name", exact=True), page.get_by_label("Model", exact=True)
    use_method(page, "Edit a model's numbers")
    necrosis = page.get_by_label("Necrosis: ratio")
    enter(necrosis, "-2")
    expect(page.locator(".pe-error:visible")).to_contain_text("Necrosis")
    expect(page.locator(".pe-error:visible")).not_to_contain_text("sums.")
    enter(necrosis, "2.5")
    enter(name, "Mine")
    expect(page.locator(".pe-built")).to_contain_text("1 number of yours")
    expect_to_be_asked_before_leaving(page)

    theirs = explorer.edit_model("fong", {}, "Theirs").to_toml().encode()
    open_model(page, theirs)
    expect(page.get_by_text("Showing your model “Theirs")).to_be_visible()
    page.get_by_role("radio", name="1 Build").check()
    expect(name).to_have_value("")
    assert download(page) == theirs

    models.select_option(label=explorer.load_model("sam").title)
    expect(necrosis).to_have_value("2.5")
    expect(name).to_have_value("Mine")
    assert model_from_bytes(download(page)).title == "Mine, edited"
    expect_to_leave_unasked(page)


def test_an_uploaded_test_cohort_outlasts_a_restriction_which_is_named(open_page):
    frame = explorer.load_example("lund_simulated").data.rename(columns={"time": "follow-up (years)"})
    frame["event"] = frame["event"] == 1
    page = open_page("build")
    page.get_by_role("radio", name="3 Compare").check()
    expect(page.locator(".pe-compare table").first).to_be_visible()
    page.get_by_role("button", name="Test on other patients").click()
    sheet = {"name": "external.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    page.get_by_label("Cohort file").set_input_files(sheet)
    page.get_by_role("button", name="Use these patients").click()
    expect(page.locator(".pe-cohort-line:visible")).to_contain_text("external.csv")
    page.get_by_role("button", name="Done").click()
    expect(page.locator(".pe-compare table").first).to_be_visible()
    expect(page.locator(".pe-compare")).not_to_contain_text("These patients are simulated")

    page.get_by_role("radio", name="1 Build").check()
    expect_to_be_asked_before_leaving(page)
    page.get_by_role("button", name="Change cohort or upload").click()
    page.locator("select[data-action=restrict]:visible").select_option(label="Tumour size (cm)")
    enter(page.get_by_label("from", exact=True), "3")
    expect(page.locator(".pe-cohort-line:visible")).to_contain_text("restricted to")
    page.get_by_role("radio", name="3 Compare").check()
    expect(page.get_by_text(re.compile("Built on .*restricted to .*3 cm"))).to_be_visible()
    expect(page.locator(".pe-cohort-line:visible")).to_contain_text("external.csv")
    expect(page.get_by_role("slider", name="Cut-off 1")).to_be_visible()


def test_after_an_outage_during_a_fit_the_screen_is_the_download(open_page, explorer_site):
    with FaultyLine(explorer_site) as line:
        page = open_page("build", site=line.site)
        expect(page.locator(".pe-built")).to_contain_text("6 covariates")
        line.swallowing = {"down"}
        page.get_by_role("button", name="Remove Necrosis").click()
        wait_until(lambda: page.wait_for_timeout(20) or b"5 covariates" in line.swallowed, "the fit")
        expect(page.locator(".pe-built")).to_contain_text("6 covariates")
        line.drop()
        expect(page.locator(".pe-built")).to_contain_text("5 covariates")
        expect(page.locator(".pe-outdated")).to_have_count(0)
        inputs = model_from_bytes(download(page)).spec.inputs
        expect(page.locator(".pe-entry-title")).to_have_text([each.title for each in inputs.values()])
        page.goto("about:blank")


def fill(page, typed):
    for label, text in typed.items():
        page.get_by_label(label, exact=True).fill(text)


def test_a_published_cox_model_with_a_centre_and_a_logistic_one_give_their_worked_examples(open_page):
    page = open_page("build")
    use_method(page, "Enter a published model")
    fill(
        page,
        {
            "The model's table": PAPER,
            "Outcome": "overall survival",
            "Age: Lowest": "18",
            "Age: Highest": "90",
        },
    )
    fill(page, {"Tumour size: Lowest": "0", "Tumour size: Highest": "30", "Times": "2; 5"})
    fill(
        page,
        {"Baseline survival": "95%; 80%", "Centre": "0", "Example: Age": "60", "Example: Tumour size": "5"},
    )
    page.get_by_label("Example: Sex").select_option("Male")
    enter(page.get_by_label("The paper's answer", exact=True), "76%")
    expect(page.get_by_text("its survival is 76%, but this model gives 3.")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Download the model", exact=True)).to_be_disabled()
    enter(page.get_by_label("Centre", exact=True), "2,5")
    expect(page.locator(".pe-built")).to_contain_text("The worked example agrees")
    page.get_by_role("radio", name="2 Try it").check()
    expect(page.locator(".pe-answer b")).to_have_text("76")
    enter(page.get_by_label("Name", exact=True), "Renamed")
    expect(page.locator(".pe-explorer")).to_contain_text("By Renamed")
    assert model_from_bytes(download(page)).spec.curve.centre == 2.5

    page.get_by_role("radio", name="1 Build").check()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_label("The model's table")).to_have_value("")
    page.get_by_label("Kind of model").select_option(label="Logistic")
    page.get_by_label("The model's table").fill(R_GLM)
    page.get_by_role("button", name="Read the table").click()
    page.get_by_label("age: Means", exact=True).select_option("per")
    page.get_by_label("sexmale: Means", exact=True).select_option("level")
    fill(page, {"sexmale: Variable": "Sex", "sexmale: Level": "male", "Sex: Compared with": "female"})
    fill(page, {"age: Lowest": "18", "age: Highest": "90", "Outcome": "a complication", "Example: age": "70"})
    page.get_by_label("Example: Sex").select_option("male")
    # 1 / (1 + exp(4.5 - 0.03 * 70 - 0.7))
    enter(page.get_by_label("The paper's answer", exact=True), "15.4%")
    expect(page.locator(".pe-built")).to_contain_text("risk is 15.4%, and this model's 15.45%")
    page.get_by_role("radio", name="2 Try it").check()
    expect(page.locator(".pe-answer b")).to_have_text("15")


def test_pbc_with_its_gaps_from_upload_to_a_report_and_a_published_page(
    open_page, new_page, server_env, tmp_path
):
    pbc = pd.DataFrame(datasets.load_pbc())
    frame = pbc[["age", "albumin", "bili", "copper"]].assign(
        **{
            "Follow-up (days)": pbc["time"],
            "Status": (pbc["status"] == 2).map({True: "dead", False: "alive"}),
        }
    )
    page = open_page("build")
    page.get_by_role("button", name="Change cohort or upload").click()
    sheet = {"name": "pbc.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    page.get_by_label("Cohort file").set_input_files(sheet)
    page.get_by_role("button", name="Use these patients").click()
    expect(page.get_by_text("Add a covariate to begin")).to_be_visible()
    page.get_by_role("button", name="Done").click()
    for count, label in enumerate(["Age", "Albumin", "Bili", "Copper"], 1):
        page.get_by_label("Add a covariate").select_option(label=label)
        expect(page.locator(".pe-entry")).to_have_count(count)
    page.get_by_label("Form of Bili").select_option(label="logarithm")
    page.get_by_text("Further options").click()
    page.get_by_label("Add an interaction").select_option(label="Age × Albumin")
    expect(page.get_by_text("the 108 patients with a missing value")).to_be_visible()
    page.get_by_role("button", name="Impute the missing values").click()
    expect(page.locator(".pe-build")).to_contain_text("From 418 patients")
    page.get_by_role("radio", name="On new patients").check()
    page.get_by_role("button", name="Shrink the model").click()
    expect(page.get_by_label("Shrink by the bootstrap's slope")).to_be_checked()
    enter(page.get_by_label("Name", exact=True), "Cirrhosis")
    model = model_from_bytes(download(page))
    covariates = ["age", "albumin", explorer.Covariate("bili", "log"), "copper", ("age", "albumin")]
    filled = explorer.read_cohort(frame).impute(m=20, seed=0)
    expected = explorer.fit_cox(filled, covariates).shrink().to_model()
    weights = [[term.weight for term in each.spec.sums["score"]] for each in (model, expected)]
    assert weights[0] == pytest.approx(weights[1])

    page.get_by_role("radio", name="Size and report").check()
    with page.expect_download() as report:
        page.get_by_role("button", name="Download the development report").click()
    written = report.value.path().read_text(encoding="utf-8")
    assert all(words in written for words in ("Cirrhosis", "imput", "shr", "TRIPOD"))

    page.get_by_role("radio", name="2 Try it").check()
    expect_answer(page, model)
    need_runtime()
    shutil.copytree(runtime_folder(), Path(server_env["EXPLORER_DATA"], "runtime"), dirs_exist_ok=True)
    with page.expect_download() as published:
        page.get_by_role("button", name="Download as a web page").click()
    published.value.save_as(tmp_path / "cirrhosis.html")
    offline = new_page()
    offline.goto((tmp_path / "cirrhosis.html").as_uri())
    expect_answer(offline, model)
