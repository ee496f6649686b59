"""A user's own file on the compare page, from upload to report."""

import base64
import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import explorer
from explorer.cohorts.io import limits

TCIA = "tcia_liver/Colorectal-Liver-Metastases-Clinical-data-April-2023.xlsx"
HEADER = "id,size_cm,grade,necrosis,vascular invasion,depth,site,months,status,comment\n"


def patients(count, mark, comment=""):
    rows = (
        f"{mark}{at},{2.5 + at % 11},{1 + at % 4},{at % 2},{at % 3 // 2},deep,trunk,"
        f"{1 + at % 150},{at % 5 // 3},{comment}\n"
        for at in range(count)
    )
    return (HEADER + "".join(rows)).encode()


@pytest.fixture
def open_picker(open_page):
    def open_(**options):
        page = open_page("compare", **options)
        page.get_by_role("button", name="Change cohort or upload").click()
        expect(page.get_by_role("heading", name="In use: Lund")).to_be_visible()
        return page

    return open_


def upload(page, name, data):
    page.get_by_label("Cohort file").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def use(page, name):
    expect(page.get_by_role("heading", name=f"Check how “{name}” is read")).to_be_visible()
    page.get_by_role("button", name="Use these patients").click()
    expect(page.locator(".pe-cohort-line")).to_contain_text(name)


def download(page, button):
    with page.expect_download() as event:
        button.click()
    return event.value.path().read_bytes()


def test_the_tcia_workbook_goes_from_upload_to_report(open_picker, shared_data):
    page = open_picker()
    picker = page.locator(".pe-cohort")
    page.get_by_label("Cohort file").set_input_files(shared_data / TCIA)
    expect(picker).to_contain_text("CRLM-CT-1001")
    expect(picker.get_by_role("button", name="Use these patients")).to_be_disabled()
    picker.get_by_label("Follow-up, or start date").select_option("months_to_DFS_progression")
    expect(picker.get_by_label("Time unit")).to_have_value("months")
    picker.get_by_label("Status", exact=True).select_option("vital_status_DFS")
    expect(picker).to_contain_text("197 patients")
    expect(picker).to_contain_text("a column for interval")
    use(page, (shared_data / TCIA).name)

    picker.get_by_label("Keep only some patients").select_option("extrahepatic")
    picker.get_by_label("yes (17)").uncheck()
    expect(page.locator(".pe-cohort-line")).to_contain_text("180 patients")
    scored = pd.read_csv(io.BytesIO(download(page, picker.get_by_role("button", name="Scored rows (CSV)"))))
    assert (len(scored), scored["left_out"].count()) == (197, 17)

    page.get_by_role("button", name="Done").click()
    page.get_by_label("Add", exact=True).select_option(label="clinrisk_score, as a score (higher is worse)")
    expect(page.get_by_role("checkbox", name="clinrisk_score")).to_be_checked()
    page.get_by_label("Horizon", exact=True).select_option(label="all follow-up")
    expect(page.locator("#rendered_cells")).to_contain_text("0.569")
    page.get_by_label("Download", exact=True).check()
    report = download(page, page.get_by_role("button", name="Download the report")).decode()
    assert "0.569" in report
    assert "CRLM-CT-1" not in report


def test_large_too_large_and_bad_files(open_picker, each_site, request, tmp_path):
    page = open_picker(site=each_site)
    picker = page.locator(".pe-cohort")
    is_binder = request.node.callspec.params["each_site"] == "binder_site"
    expect(picker.get_by_text("public host")).to_have_count(int(is_binder))

    large, too_large = tmp_path / "large.csv", tmp_path / "too large.csv"
    large.write_bytes(patients(20_000, "Secret", "seen in clinic " * 175))
    assert large.stat().st_size > 50 * limits.MEGABYTE
    page.get_by_label("Cohort file").set_input_files(large)
    use(page, "large.csv")
    expect(picker).to_contain_text("20,000 patients, 8,000 events")

    with too_large.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    # The browser itself refuses, so there is nothing to wait for.
    page.get_by_label("Cohort file").set_input_files(too_large)
    assert "limit of 100 MB" in picker.locator(".pe-upload").inner_text()

    upload(page, "scan.csv", bytes(range(256)) * 8)
    expect(picker.get_by_role("alert")).to_contain_text("not a table")
    expect(picker).to_contain_text("In use: large.csv")
    expect(page.locator(".pe-cohort-line")).to_contain_text("20,000 patients")
    assert "Secret" not in each_site.log()
    assert "Secret" not in page.url


def test_two_browsers_never_see_each_others_data(open_picker, each_site):
    pages = {mark: open_picker(site=each_site) for mark in ("Anna", "Bert")}
    received = {mark: [] for mark in pages}
    for mark, page in pages.items():
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.on(
            "Network.webSocketFrameReceived",
            lambda event, mark=mark: received[mark].append(event["response"]),
        )
    for count, (mark, page) in enumerate(pages.items(), 40):
        upload(page, f"{mark}.csv", patients(count, mark))
    for count, (mark, page) in enumerate(pages.items(), 40):
        use(page, f"{mark}.csv")
        scored = download(page, page.get_by_role("button", name="Scored rows (CSV)"))
        assert pd.read_csv(io.BytesIO(scored))["id"].tolist() == [f"{mark}{at}" for at in range(count)]
    for mark, other in [("Anna", "Bert"), ("Bert", "Anna")]:
        frames = b"".join(
            base64.b64decode(frame["payloadData"]) if frame["opcode"] == 2 else frame["payloadData"].encode()
            for frame in received[mark]
        )
        assert f"{mark}.csv".encode() in frames
        assert f"{other}.csv".encode() not in frames
        assert f"{other}0".encode() not in frames


def test_a_template_downloads_and_users_markup_stays_text(open_picker):
    page = open_picker(width=390)
    template = download(page, page.locator(".pe-templates").get_by_role("button", name="liver"))
    with pytest.raises(explorer.InputError, match="column names but no patients"):
        explorer.read_cohort(template)
    tag = "<img src=x onerror=console.error(1)>"
    upload(page, "tags.csv", patients(30, tag, tag).replace(b"comment", tag.encode()))
    expect(page.locator(".pe-preview").first).to_contain_text(tag)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    use(page, "tags.csv")
    page.get_by_label("Keep only some patients").select_option(tag)
    expect(page.locator(".pe-restriction")).to_contain_text(f"Keep by {tag}")
    expect(page.locator(".pe-page img")).to_have_count(0)
