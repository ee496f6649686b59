"""The compare dashboard in Chromium, through Voilà."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import explorer
from explorer.formats import number
from tests.compare.helpers import HOSTILE, sarcoma_table

COUNTS = ".pe-crossing .pe-count"


@pytest.fixture(scope="module")
def report():
    return explorer.validate(explorer.load_example("lund_simulated"), ["sin", "sam"], 10, resamples=0)


def expect_table(page, moves):
    expect(page.locator(COUNTS)).to_have_text([str(count) for count in moves.counts.total.ravel()])
    expect(page.locator(".pe-nri")).to_contain_text(number(moves.nri.nri.value))
    ribbons = [count for count in [*moves.counts.events.flat, *moves.counts.event_free.flat] if count]
    expect(page.locator(".pe-picture title")).to_have_text(
        [re.compile(f"^{count} from") for count in ribbons]
    )


def save(page, button, folder):
    with page.expect_download() as download:
        button.click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_it_opens_computed_and_the_table_follows_a_drag(open_page, report):
    page = open_page("compare")
    expect_table(page, report.moves("sam"))
    expect(page.locator(".pe-nri .pe-interval")).to_be_visible()
    expect(page.get_by_text("The cut-offs are published")).to_be_attached()
    for selector in (".pe-verdicts", ".pe-cross", ".pe-picture"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)

    handle, track = page.get_by_role("slider").first, page.locator(".noUi-base").first.bounding_box()
    handle.hover()
    page.mouse.down()
    for share in (0.4, 0.1):
        page.mouse.move(track["x"] + share * track["width"], track["y"], steps=6)
        cut = float(handle.get_attribute("aria-valuenow")) / 100
        assert cut == pytest.approx(share, abs=0.03)
        expect_table(page, report.moves("sam", cuts=[cut, 0.6]))
    page.mouse.up()
    handle.press("ArrowRight")
    expect_table(page, report.moves("sam", cuts=[cut + 0.005, 0.6]))

    page.get_by_role("button", name="RSS1 vs AJCC/ATA").click()
    thyroid = explorer.validate(explorer.load_example("thyroid_simulated"), ["rss1", "ajcc8"], 5, resamples=0)
    expect_table(page, thyroid.moves("ajcc8"))
    expect(page.get_by_role("button", name="Download and use TCGA")).to_be_visible()
    expect(page.get_by_text("The cut-offs are assumed")).to_be_attached()


def test_a_cell_and_a_patient_are_opened_by_keyboard(open_page, report):
    page = open_page("compare")
    address, patients = page.url, report.moves("sam").patients(1, 2)
    page.locator('[data-pick="cell:1:2"]').press("Enter")
    rows = page.locator(".pe-listing tbody button")
    expect(rows).to_have_text([f"Row {index + 1}" for index in patients.index[:10]])
    expect(rows.last).to_be_in_viewport()
    for position in (2, 0):
        rows.nth(position).press("Enter")
        survival = explorer.load_model("sam").predict(patients)["survival"].iloc[position]
        expect(page.locator(".pe-patient .pe-answer b")).to_have_text(f"{100 * survival:.0f}")
        expect(page.locator(".pe-patient .pe-answer")).to_be_in_viewport()
    assert page.url == address
    expect(page.locator(".pe-patient a[href*='?'], .pe-patient [data-copy]")).to_have_count(0)
    page.get_by_role("button", name="Close").press("Enter")
    expect(page.locator(".pe-explorer, .pe-listing")).to_have_count(0)


def test_every_tab_fits_a_phone_and_tables_and_charts_download(open_page, report, tmp_path):
    page = open_page("compare", width=390, height=800)
    expect_table(page, report.moves("sam"))
    table = pd.read_csv(save(page, page.locator(".pe-crossing [data-pick^='save:csv']"), tmp_path))
    assert table["total"].tolist() == report.reclassification("sam")["total"].tolist()
    picture = save(page, page.locator(".pe-crossing").get_by_role("button", name="SVG"), tmp_path)
    assert "Simulated data" in picture.read_text(encoding="utf-8")
    picture = save(page, page.locator(".pe-crossing").get_by_role("button", name="PNG"), tmp_path)
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert picture.stat().st_size > 20_000
    shown = page.locator(".pe-saves-tables").first
    for tab in page.locator(".pe-tabs input").all()[1:]:
        before = shown.inner_text()
        tab.check()
        page.wait_for_function(
            "([node, old]) => ![old, ''].includes(node.innerText)", arg=[shown.element_handle(), before]
        )
        for plot in page.locator(".pe-plot").all():
            plot.scroll_into_view_if_needed()
            expect(plot.locator(".scatterlayer .trace").first).to_be_attached()
        expect(page.locator(".pe-error:visible")).to_have_count(0)
        assert page.evaluate("document.querySelector('.pe-page').scrollWidth") <= 390


def test_hostile_text_stays_text_from_the_upload_to_the_report(open_page, new_page, tmp_path):
    table = sarcoma_table().rename(columns={"own_risk": HOSTILE, "years": "follow-up years"})
    table.to_csv(tmp_path / "ours.csv", index=False)
    model = explorer.load_model("sam").to_toml().replace("SAM (reconstructed)", f"<b>{HOSTILE}")
    (tmp_path / "mine.toml").write_text(model, encoding="utf-8")
    page = open_page("compare")
    page.get_by_role("button", name="Change cohort or upload").click()
    page.get_by_label("Cohort file").set_input_files(tmp_path / "ours.csv")
    page.locator('.pe-cohort button[data-pick*="use"]').click()
    expect(page.locator(".pe-cohort-bar")).to_contain_text("ours.csv")
    page.get_by_role("button", name="Done: show the comparison").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a model file").click()
    chooser.value.set_files(tmp_path / "mine.toml")
    expect(page.get_by_role("checkbox", name=f"<b>{HOSTILE}")).to_be_checked()
    page.get_by_role("combobox", name="Add").select_option(label=f"{HOSTILE}, as the risk by the horizon")
    expect(page.get_by_role("checkbox", name=f"{HOSTILE} (risk)")).to_be_checked()
    page.get_by_role("radio", name="ROC", exact=True).check()
    expect(page.locator(".legendtext").last).to_have_text(HOSTILE)
    page.get_by_role("radio", name="Download", exact=True).check()
    path = save(page, page.get_by_role("button", name="Download the report"), tmp_path)

    written = new_page()
    written.goto(path.as_uri())
    expect(written.locator("h1")).to_contain_text(f"{HOSTILE} on ours.csv")
    expect(written.locator(".legendtext", has_text=HOSTILE).first).to_be_attached()
    expect(written.locator(".pe-chart:not(:has(.scatterlayer .trace))")).to_have_count(0)
    too_wide = "nodes => nodes.filter(n => n.scrollWidth > n.clientWidth + 1).map(n => n.ariaLabel)"
    assert written.locator(".pe-scroll, .pe-chart").evaluate_all(too_wide) == []
    assert "MRN-" not in path.read_text(encoding="utf-8")
    for each in (page, written):
        assert each.evaluate("window.hacked") is None
        expect(each.locator("img[src=x]")).to_have_count(0)
