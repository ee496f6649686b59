"""The views of a validation, where only a browser can tell: widths, and an upload with no follow-up."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.special import expit

import explorer
from explorer import formats

SCROLLS = "table => table.parentElement.scrollWidth > table.parentElement.clientWidth + 1"


def test_the_liver_table_shows_all_six_grades(open_page):
    compare, liver = open_page("compare"), open_page("liver")
    compare.get_by_role("button", name="Fong vs Pittsburgh").click()
    liver.get_by_role("radio", name="Reclassification").check()
    for page in (compare, liver):
        table = page.locator(".pe-many-classes").first
        expect(table.locator("thead th").last).to_have_text("6")
        assert not table.evaluate(SCROLLS)


def test_an_outcome_with_no_follow_up_from_upload_to_calibration(open_page, tmp_path):
    random = np.random.default_rng(0)
    risk = expit(random.normal(-1, 1, 300)).round(4)
    table = pd.DataFrame({"predicted": risk, "died": np.where(random.random(300) < risk, "yes", "no")})
    table.to_csv(path := tmp_path / "surgery.csv", index=False)
    page = open_page("compare")
    page.get_by_role("button", name="Change cohort or upload").click()
    page.get_by_label("Cohort file").set_input_files(path)
    page.get_by_role("combobox", name="Outcome", exact=True).select_option(
        label="a yes or no, with no follow-up time"
    )
    page.get_by_role("combobox", name="Follow-up, or start date").wait_for(state="hidden")
    page.get_by_role("combobox", name="Status", exact=True).select_option(label="died")
    page.get_by_role("button", name="Use these patients").click()
    page.locator(".pe-cohort-line", has_text=path.name).wait_for()
    page.get_by_role("button", name="Done").click()
    page.get_by_role("combobox", name="Add").select_option(label="predicted, as the predicted risk")
    page.get_by_role("radio", name="Calibration").check()
    cohort = explorer.read_cohort(path, event="died", time=False)
    found = (
        explorer.validate(cohort, explorer.Column("predicted", "risk"), resamples=0)
        .table()
        .set_index("measure")
    )
    expect(page.locator(".pe-verdict-answer").first).to_have_text(
        f"AUC {formats.number(found.loc['auc', 'estimate'])}"
    )
    intercept = page.locator(".pe-facts > div", has_text="Calibration intercept")
    expect(intercept).to_contain_text(formats.number(found.loc["intercept", "estimate"]))
