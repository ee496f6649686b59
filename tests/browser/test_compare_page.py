"""The compare dashboard in Chromium, through Voilà."""

import json
import re
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

import explorer
from explorer import formats
from tests.browser.launch import catch_up
from tests.compare.helpers import HOSTILE, sarcoma_table

COUNTS = ".pe-crossing .pe-count"


@pytest.fixture(scope="module")
def report():
    return explorer.validate(explorer.load_example("lund_simulated"), ["sin", "sam"], 10, resamples=0)


def expect_table(page, moves):
    expect(page.locator(COUNTS)).to_have_text([str(count) for count in moves.counts.total.ravel()])
    expect(page.locator(".pe-nri")).to_contain_text(formats.number(moves.nri.nri.value))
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


def upload(page, path):
    page.get_by_role("button", name="Change cohort or upload").click()
    page.get_by_label("Cohort file").set_input_files(path)
    use = page.locator('.pe-cohort button[data-action="use"]')
    use.click()
    use.wait_for(state="hidden")
    page.locator(".pe-cohort-line", has_text=path.name).wait_for()
    page.get_by_role("button", name="Done").click()


def hospital_file(folder, seed=3):
    path = folder / "ours.csv"
    sarcoma_table(seed=seed).rename(columns={"years": "follow-up years"}).to_csv(path, index=False)
    return path


def horizon(page):
    return page.locator(".pe-sidebar").get_by_role("combobox", name="Horizon")


def expect_horizon(page, years):
    expect(horizon(page).locator("option:checked")).to_have_text(formats.years(years))
    expect(page.locator(".pe-crossing caption")).to_contain_text(f"by {formats.years(years)}")


def choose_horizon(page, years):
    horizon(page).select_option(label=formats.years(years))
    expect_horizon(page, years)


def open_tab(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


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

    typed = page.get_by_role("textbox", name="Cut-off 1")
    catch_up(page)
    typed.fill("12,3")
    typed.press("Enter")
    expect_table(page, report.moves("sam", cuts=[0.123, 0.6]))
    expect(typed).to_have_value("12.3")
    typed.fill("low")
    typed.press("Enter")
    expect(page.get_by_text("“low” is not a number")).to_be_visible()
    expect(typed).to_have_value("12.3")

    page.get_by_role("button", name="RSS1 vs AJCC/ATA").click()
    thyroid = explorer.validate(explorer.load_example("thyroid_simulated"), ["rss1", "ajcc8"], 5, resamples=0)
    expect_table(page, thyroid.moves("ajcc8"))
    expect(page.get_by_role("button", name="Download and use them")).to_be_visible()
    expect(page.get_by_text("The cut-offs are assumed")).to_be_attached()


def test_a_cell_and_a_patient_are_opened_by_keyboard(open_page, report):
    page = open_page("compare")
    address, patients = page.url, report.moves("sam").patients(1, 2)
    page.locator(".pe-crossing tbody tr").nth(1).locator("td").nth(2).get_by_role("button").press("Enter")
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
    table = pd.read_csv(
        save(page, page.locator(".pe-crossing").get_by_role("button", name="as CSV"), tmp_path)
    )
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
    upload(page, tmp_path / "ours.csv")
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


def test_a_restriction_is_named_everywhere_and_a_ready_comparison_lifts_it(open_page, report, tmp_path):
    saved = {
        "example": "lund_simulated",
        "where": [["depth", "deep"]],
        "models": ["sam", "sin"],
        "horizon": 6,
    }
    cohort = explorer.load_example("lund_simulated").where(depth="deep")
    page, restriction = (
        open_page("compare", urlencode({"compare": json.dumps(saved)})),
        cohort.restrictions[0].text,
    )
    expect_table(page, explorer.validate(cohort, ["sam", "sin"], 6, resamples=0).moves("sin"))
    expect(page.locator(".pe-cohort-line")).to_contain_text(restriction)
    open_tab(page, "Subgroups")
    page.get_by_role("combobox", name="Divide by").select_option(label="Necrosis")
    open_tab(page, "Download")

    downloads = []
    page.on("download", lambda download: downloads.append(download))
    for label in ("Download the report", "Download all tables", "Scored rows, CSV"):
        page.get_by_role("button", name=label).click()
    while len(downloads) < 3:
        page.wait_for_event("download")
    files = {each.suggested_filename.rpartition(".")[2]: each.path() for each in downloads}
    written = files["html"].read_text(encoding="utf-8")
    assert restriction in re.search("<title>(.*?)</title>", written)[1]
    assert "by subgroup: necrosis" in written.lower()
    assert restriction in pd.read_excel(files["xlsx"], engine="openpyxl").to_csv()
    assert restriction in files["csv"].read_text(encoding="utf-8")
    assert list(pd.read_csv(files["csv"]).filter(like="_survival_")) == ["sam_survival_6y", "sin_survival_6y"]

    page.get_by_role("button", name="SIN vs SAM").click()
    expect_table(page, report.moves("sam"))
    expect(page.locator(".pe-cohort-line")).not_to_contain_text(restriction)


def test_reload_keeps_the_choices_and_leaving_an_upload_asks_first(open_page, report, tmp_path):
    page = open_page("compare")
    expect_table(page, report.moves("sam"))
    choose_horizon(page, 4)
    page.wait_for_url("**horizon%22%3A4*")
    page.reload()
    expect_horizon(page, 4)

    upload(page, hospital_file(tmp_path))
    expect_horizon(page, 10)
    choose_horizon(page, 3)
    upload(page, hospital_file(tmp_path, seed=4))
    expect_horizon(page, 10)
    choose_horizon(page, 6)
    page.wait_for_url("**horizon%22%3A6*")

    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    choose_horizon(page, 7)
    page.wait_for_url("**horizon%22%3A7*")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.get_by_text("Upload it again")).to_be_visible()
    upload(page, tmp_path / "ours.csv")
    expect_horizon(page, 7)


def test_an_upload_keeps_its_restrictions_and_gets_its_horizon_back(open_page, tmp_path):
    table = sarcoma_table().rename(columns={"years": "follow-up years"})
    table["unit"] = (table["follow-up years"] < 4.5).map({True: "new", False: "old"})
    table.to_csv(path := tmp_path / "ours.csv", index=False)
    page = open_page("compare")
    upload(page, path)
    choose_horizon(page, 8)
    page.get_by_role("button", name="Change cohort or upload").click()
    restrict_by = page.get_by_role("combobox", name="Keep only some patients, by")
    restrict_by.select_option("unit")
    page.get_by_role("checkbox", name="old (").uncheck()
    expect_horizon(page, 4)
    page.get_by_role("button", name="Done").click()

    upload(page, path)
    expect(page.locator(".pe-cohort-line")).to_contain_text("restricted to unit")
    expect_horizon(page, 4)
    page.get_by_role("button", name="Change cohort or upload").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect_horizon(page, 8)

    restrict_by.select_option("patient_id")
    left_out = page.get_by_label("leave out these values")
    left_out.fill("MRN-7003")
    left_out.press("Enter")
    expect(page.locator(".pe-cohort-line")).to_contain_text("149 patients")
    page.get_by_role("button", name="Done").click()
    open_tab(page, "Download")
    script = save(page, page.get_by_role("button", name="Python, with identifying values"), tmp_path)
    assert "MRN-7003" in script.read_text(encoding="utf-8")
    assert "MRN" not in page.url + page.locator(".pe-split").inner_text()
    page.on("dialog", lambda dialog: dialog.accept())


def test_quick_changes_end_on_the_last_ones_intervals_and_competing_events_can_be_censored(open_page):
    page = open_page("compare")
    for years in (2, 3, 4, 5, 6):
        horizon(page).select_option(label=formats.years(years))
    last = explorer.validate(explorer.load_example("lund_simulated"), ["sin", "sam"], 6)
    nri = last.table().set_index("measure").loc["nri"]
    interval = f"({formats.number(nri.low)} to {formats.number(nri.high)})"
    expect(page.locator(".pe-nri .pe-interval")).to_have_text(interval)
    expect(page.locator(".pe-progress:visible")).to_have_count(0)

    page.get_by_role("button", name="Competing deaths").click()
    treatment = page.get_by_role("combobox", name="Competing events")
    expect(treatment.locator("option:checked")).to_have_text("counted: real-world risk")
    open_tab(page, "Measures")
    for label, competing in [("censored: net risk", "censor"), ("counted: real-world risk", "count")]:
        treatment.select_option(label=label)
        table = explorer.validate(
            explorer.load_example("mgus2"), explorer.Column("mspike"), 20, resamples=0, competing=competing
        ).table()
        auc = table.set_index("measure").loc["auc"]
        shown = "{} ({} to {})".format(
            *(formats.number(each, 3) for each in (auc.estimate, auc.low, auc.high))
        )
        expect(page.locator(".pe-measures")).to_contain_text(shown)
