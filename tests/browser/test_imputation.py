"""Multiple imputation on the Compare page, in Chromium."""

import numpy as np
from playwright.sync_api import expect

import explorer
from tests.browser.test_compare_page import expect_table, upload
from tests.compare.helpers import sarcoma_table


def test_compare_offers_imputation_for_a_file_with_gaps(open_page, tmp_path):
    table, random = sarcoma_table(300).rename(columns={"years": "follow-up years"}), np.random.default_rng(0)
    for name in ("size_cm", "necrosis", "vascular_invasion"):
        table[name] = table[name].mask(random.random(300) < 0.2)
    table.to_csv(path := tmp_path / "ours.csv", index=False)
    report = explorer.validate(explorer.read_cohort(path).impute(), ["sin", "sam"], 10, resamples=0)
    page = open_page("compare")
    offer = page.get_by_role("checkbox", name="Keep the patients with gaps")
    expect(offer).to_be_hidden()
    upload(page, path)
    offer.check()
    expect(page.get_by_text("This rests on multiple imputation")).to_be_visible()
    expect_table(page, report.moves("sam"))
    page.get_by_role("radio", name="Measures", exact=True).check()
    expect(page.get_by_role("table", name="Beside the complete cases")).to_be_visible()
    page.get_by_role("radio", name="Patients", exact=True).check()
    expect(page.get_by_role("table", name="The pattern of gaps")).to_contain_text(
        "Necrosis", ignore_case=True
    )
    offer.uncheck()
    expect(page.get_by_text("Left out for an unknown or impossible input")).to_be_visible()
