"""The disease dashboards in Chromium, through Voilà."""

import re

import pytest
from playwright.sync_api import expect

from explorer import load_model
from explorer.formats import whole
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import defaults

DRAWS = """([name, time, survival]) => {
  const curve = document.querySelector(".js-plotly-plot")?.data?.find((trace) => trace.name === name);
  return curve && Math.abs(curve.y[curve.x.indexOf(time)] - survival) < 1e-12;
}"""


def expect_result(page, model, patient):
    """The drawn curve, the sentence, the icons, the bar and the table all give what `predict` gives."""
    survival, horizon = model.predict(patient)["survival"][0], model.spec.horizon
    page.wait_for_function(
        DRAWS,
        arg=[model.name, horizon, survival],
    )
    count = whole(survival)
    expect(page.locator(".pe-answer b")).to_have_text(str(count))
    expect(page.locator(".pe-icons > div .pe-free")).to_have_count(count)
    expect(page.locator(f"[data-model={model.id}] .pe-bar b")).to_have_attribute("style", f"width:{count}%")
    table = page.locator(".pe-table")
    column = table.locator("thead th").all_inner_texts().index(f"{horizon:g} years")
    expect(table.locator("tbody tr").first.locator("th, td").nth(column)).to_contain_text(f"{count}% (")


@pytest.mark.parametrize("id", disease_ids())
def test_the_curve_follows_a_slider_during_the_drag(open_page, id):
    disease = load_disease(id)
    model, patient, page = load_model(disease.models[0]), defaults(disease.inputs), open_page(id)
    expect_result(page, model, patient)
    for selector in (".pe-answer", ".js-plotly-plot", ".pe-cards", ".pe-form"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    drawn = page.locator(".js-line").nth(1).get_attribute("d")

    field, (low, high) = page.locator(".pe-input-size_cm"), disease.inputs["size_cm"].span
    size = low if id == "thyroid" else high
    track = field.locator(".noUi-base").bounding_box()
    field.get_by_role("slider").hover()
    page.mouse.down()
    page.mouse.move(track["x"] + (track["width"] + 9 if size == high else -9), track["y"], steps=8)
    expect_result(page, model, patient | {"size_cm": size})
    expect(page.locator(".js-line").nth(1)).not_to_have_attribute("d", drawn)
    page.mouse.up()

    for view in page.locator(".pe-tabs input").all()[1:]:
        before = page.locator(".pe-explorer .pe-panel").last.inner_text()
        view.check()
        expect(page.locator(".pe-explorer .pe-panel").last).not_to_have_text(before, use_inner_text=True)
        expect(page.locator(".pe-error:visible")).to_have_count(0)


def test_a_patient_is_entered_by_keyboard_shared_and_printed(open_page, each_site, new_page):
    page, sam = open_page("sarcoma", site=each_site), load_model("sam")
    patient = defaults(sam.spec.inputs) | {"size_cm": 8.04, "necrosis": False}
    page.get_by_role("textbox", name="Tumour size").fill("8,04")
    page.keyboard.press("Enter")
    page.get_by_role("radiogroup", name="Necrosis").get_by_label("yes").press("ArrowLeft")
    expect_result(page, sam, patient)

    page.get_by_label("What if").check()
    page.get_by_role("button", name="Pin as patient A").click()
    page.get_by_role("radiogroup", name="Depth").get_by_label("superficial").check()
    expect(page.get_by_text("depth deep → superficial")).to_be_visible()
    page.get_by_label("Share and print").check()
    link = page.locator(".pe-link input").input_value()
    expect(page.locator(".pe-printout .js-plotly-plot")).to_have_count(2)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1

    other = new_page()
    other.goto(link + f"&token={each_site.token}" * bool(each_site.token))
    expect(other.get_by_text("depth deep → superficial")).to_be_visible()
    expect(other.get_by_role("textbox", name="Tumour size")).to_have_value("8.04")
    other.get_by_label("Result").check()
    expect_result(other, sam, patient | {"depth": "superficial"})


def test_the_fullest_case_prints_on_one_page(open_page):
    models = ",".join(load_disease("thyroid").models)
    page = open_page("thyroid", f"a.age=40&models={models}&view=share&v=1")
    expect(page.locator(".pe-printout .js-plotly-plot")).to_have_count(2)
    for paper in ("A4", "Letter"):
        printed = page.pdf(format=paper, margin=dict.fromkeys(["top", "right", "bottom", "left"], "1cm"))
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1


def test_a_bad_link_opens_with_a_message(open_page):
    expect(open_page("sarcoma", "b.size_cm=1").get_by_role("alert")).to_contain_text("cut off")


def test_charts_and_model_files_download_and_a_model_file_opens(open_page):
    page = open_page("sarcoma")
    for kind, start in [("PNG", b"\x89PNG"), ("SVG", b"<svg")]:
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.path().read_bytes().startswith(start)
    page.get_by_label("The model").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model file").click()
    edited = download.value.path().read_bytes().replace(b"3.43", b"2.0")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Open your own model file").click()
    chooser.value.set_files({"name": "mine.toml", "mimeType": "text/plain", "buffer": edited})
    expect(page.locator(".pe-answer")).to_contain_text("59 have not died")


def test_the_front_page_leads_to_a_disease(open_page):
    page = open_page("index")
    page.get_by_role("link", name="Papillary thyroid cancer").click()
    expect(page.locator("[data-model=rss1]")).to_contain_text("16.63")
