"""The disease dashboards in Chromium, through Voilà."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from explorer import load_model
from explorer.formats import whole
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import defaults
from tests.browser import launch

DRAWS = """([name, time, survival]) => {
  const curve = document.querySelector(".js-plotly-plot")?.data?.find((trace) => trace.name === name);
  return curve && Math.abs(curve.y[curve.x.indexOf(time)] - survival) < 1e-12;
}"""


def expect_three_states(page, row, horizon):
    alive = 1 - row["risk"] - row["competing_risk"]
    page.wait_for_function(DRAWS, arg=["Alive", horizon, alive])
    expect(page.locator(".pe-answer b")).to_have_text(str(whole(row["risk"])))
    expect(page.locator(".pe-icons > div .pe-rest")).to_have_count(whole(row["risk"]))
    expect(page.locator(".pe-icons > div .pe-counted")).to_have_count(whole(alive))


def expect_result(page, model, patient):
    """The drawn curve, the sentence, the icons, the bar and the table all give what `predict` gives."""
    if model.spec.competing:
        expect_three_states(page, model.predict(patient).iloc[0], model.spec.horizon)
        return
    survival, horizon = model.predict(patient)["survival"][0], model.spec.horizon
    page.wait_for_function(
        DRAWS,
        arg=[model.title, horizon, survival],
    )
    count = whole(survival)
    expect(page.locator(".pe-answer b")).to_have_text(str(count))
    expect(page.locator(".pe-icons > div .pe-counted")).to_have_count(count)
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
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)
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
        before = page.locator(".pe-views .pe-panel").inner_text()
        view.check()
        expect(page.locator(".pe-views .pe-panel")).not_to_have_text(before, use_inner_text=True)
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
    expect(page.locator(".pe-printout .js-plotly-plot")).to_be_visible()
    expect(page.locator(".pe-printout")).to_contain_text("Patient A and patient B")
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
    expect(page.locator(".pe-printout .js-plotly-plot")).to_be_visible()
    expect(page.locator(".pe-printout")).to_contain_text("Patient A and patient B")
    for paper in ("A4", "Letter"):
        printed = page.pdf(format=paper, margin=dict.fromkeys(["top", "right", "bottom", "left"], "1cm"))
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1


def test_a_bad_link_opens_with_a_message(open_page):
    expect(open_page("sarcoma", "b.size_cm=1").get_by_role("alert")).to_contain_text("cut off")


def test_charts_and_model_files_download_and_an_opened_model_is_guarded_until_reset(open_page):
    page = open_page("sarcoma")
    for kind, start in [("PNG", b"\x89PNG"), ("SVG", b"<svg")]:
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.path().read_bytes().startswith(start)
        expect(page.locator(".pe-toast")).to_have_text(f"Downloaded “survival.{kind.lower()}”.")
    page.get_by_label("The model").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model file").click()
    edited = download.value.path().read_bytes().replace(b"3.43", b"2.0")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Open your own model file").click()
    chooser.value.set_files({"name": "mine.toml", "mimeType": "text/plain", "buffer": edited})
    expect(page.locator(".pe-answer")).to_contain_text("59 have not died")
    expect(page.locator(".pe-answer")).to_contain_text("edited")

    asked = []
    launch.catch_up(page)
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Liver").click(no_wait_after=True)
    launch.wait_until(lambda: page.wait_for_timeout(20) or asked, "the question")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".pe-card")).to_have_count(2)
    expect(page.locator(".pe-answer")).to_contain_text("52 have not died")
    launch.catch_up(page)
    page.get_by_role("link", name="Liver").click()
    expect(page.locator("[data-model=fong]")).to_be_visible()
    assert asked == ["beforeunload"]


def test_the_front_page_leads_to_a_disease(open_page):
    page = open_page("index")
    page.get_by_role("link", name="Papillary thyroid cancer").click()
    expect(page.locator("[data-model=rss1]")).to_contain_text("16.63")


def type_in(page, name, text, key="Enter"):
    # The kernel writes back how it read the last entry, and a script types sooner than that can arrive.
    launch.catch_up(page)
    page.get_by_role("textbox", name=name).fill(text)
    if key:
        page.keyboard.press(key)


def choose(page, group, option):
    page.get_by_role("radiogroup", name=group).get_by_label(option, exact=True).check()


def test_typed_values_survive_unknown_reload_and_back(open_page):
    page = open_page("sarcoma")
    size, unknown = (
        page.get_by_role("textbox", name="Tumour size"),
        page.get_by_role("checkbox", name="unknown"),
    )
    for typed, kept in [("40", "40"), ("8.04 cm", "8.04")]:
        type_in(page, "Tumour size", typed)
        unknown.check()
        expect(size).to_have_value("")
        unknown.uncheck()
        expect(size).to_have_value(kept)
    type_in(page, "Horizon", "7,5")
    answer = page.locator(".pe-answer")
    expect(answer).to_contain_text("7.5 years after")
    said = answer.inner_text()

    expect(page).to_have_url(re.compile(r"horizon=7\.5"))
    page.reload()
    expect(answer).to_have_text(said, use_inner_text=True)
    choose(page, "Depth", "superficial")
    expect(answer).not_to_have_text(said, use_inner_text=True)
    said = answer.inner_text()
    launch.catch_up(page)
    page.get_by_role("link", name="Liver").click()
    expect(page.locator("[data-model=fong]")).to_be_visible()
    page.go_back()
    expect(answer).to_have_text(said, use_inner_text=True)
    expect(size).to_have_value("8.04")


def test_what_if_refuses_to_pin_an_impossible_value_and_spans_an_unknown_one(open_page):
    page = open_page("sarcoma", "view=what_if&v=1")
    pin = page.get_by_role("button", name="Pin as patient A")
    type_in(page, "Tumour size", "-9", key=None)
    pin.click()
    expect(page.get_by_text("This patient was not pinned.")).to_be_visible()
    choose(page, "Grade", "3")
    type_in(page, "Tumour size", "9 cm", key=None)
    pin.click()
    type_in(page, "Tumour size", "6")
    choose(page, "Depth", "superficial")
    choose(page, "Vascular invasion", "unknown")
    expect(page.get_by_text("tumour size 9 cm → 6 cm; vascular invasion no → unknown")).to_be_visible()
    for table in (page.locator(".pe-table").first, page.locator(".pe-table").last):
        expect(table).to_contain_text(re.compile(r"\d+% to \d+%.*\+\d+ to \+\d+ points", re.S))
        expect(table).not_to_contain_text("–")


def test_the_keyboard_chooses_a_preset_only_on_purpose_and_sliders_have_their_own_names(open_page):
    page = open_page("thyroid")
    expect(page.get_by_role("slider", name="Horizon (years)")).to_have_attribute("aria-valuenow", "5.0")
    page.get_by_role("button", name="Example patients").focus()
    page.keyboard.press("ArrowDown")
    type_in(page, "Horizon", "4")
    expect(page.locator(".pe-answer")).to_contain_text("4 years")
    expect(page.locator("[data-model=rss1]")).to_contain_text("16.63")
    page.get_by_role("button", name="Example patients").focus()
    for key in ("Enter", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[data-model=ajcc7]")).to_contain_text("stage IVA")
    expect(page.locator(".pe-presets")).to_be_hidden()


def test_on_a_phone_the_answer_stays_in_sight_of_the_sliders(open_page):
    page = open_page("thyroid", width=390, height=740)
    glance = page.locator(".pe-glance")
    expect(glance).to_contain_text("75 of 100")
    type_in(page, "Tumour size", "0.5")
    expect(glance).not_to_contain_text("75 of 100")
    for part in (glance, page.get_by_role("slider", name="Tumour size")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(
    ("disease", "model", "wanted"),
    [("sarcoma", "sin", "Sarcoma-specific survival at 10 years: 48%"), ("liver", "pittsburgh", "Grade: 3")],
)
def test_a_nomogram_draws_its_rulers(open_page, disease, model, wanted):
    page = open_page(disease, f"focus={model}&view=nomogram&v=1")
    expect(page.locator(".js-plotly-plot").get_by_text(wanted)).to_be_visible()


def test_in_a_room_copy_and_print_take_what_was_just_typed(open_page):
    with launch.room(launch.ROOT / "notebooks") as room:
        site = replace(room, base=room.base.replace("127.0.0.1", launch.ROOM_HOST))
        page = open_page("sarcoma", "view=share&v=1", site=site)
        assert not page.evaluate("isSecureContext")
        type_in(page, "Tumour size", "6.5", key=None)
        page.get_by_role("button", name="Copy the link").click(delay=50)
        expect(page.locator(".pe-toast")).to_have_text("Copied.")
        page.evaluate("document.body.prepend(Object.assign(document.createElement('input'), {id: 'paste'}))")
        page.locator("#paste").press("ControlOrMeta+v")
        assert (
            page.locator("#paste")
            .input_value()
            .startswith(f"{site.base}voila/render/sarcoma.ipynb?b.size_cm=6.5&")
        )

        page.evaluate("() => { window.print = () => (window.printed = document.body.innerText) }")
        type_in(page, "Tumour size", "12", key=None)
        page.get_by_role("button", name="Print this page").click(delay=50)
        expect(page.locator(".pe-toast")).to_have_text("The print-out is ready.")
        assert "Tumour size: 12 cm" in page.evaluate("printed")
        page.goto("about:blank")


def test_treatments_stack_as_they_are_chosen_and_print_on_one_page(open_page):
    page, model = open_page("breast"), load_model("predict21")
    treatments = {"Hormone therapy": "hormone_therapy", "Bisphosphonates": "bisphosphonates"}
    for label in treatments:
        choose(page, label, "yes")
    untreated = defaults(model.spec.inputs)
    before, after = (
        model.assess(patient).either_risk[0]
        for patient in (untreated, untreated | dict.fromkeys(treatments.values(), True))
    )
    page.wait_for_function(DRAWS, arg=["+ Bisphosphonates", 10, 1 - after])
    expect(page.locator(".pe-gain b")).to_have_text(f"{whole(before - after)} more")
    expect(page.locator(".pe-icons > div .pe-gained")).to_have_count(whole(before - after))
    choose(page, "Trastuzumab", "yes")
    page.get_by_role("combobox", name="Chemotherapy").select_option(label="third generation")
    page.get_by_label("Share and print").check()
    expect(page.locator(".pe-printout")).to_contain_text("+ Chemotherapy (third generation)")
    expect(page.locator(".pe-printout .js-plotly-plot")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1


@pytest.mark.parametrize("how", ["scroll", "print"])
def test_a_chart_below_the_fold_is_drawn_when_it_is_needed(open_page, how):
    page = open_page("breast")
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    if how == "scroll":
        page.locator(".pe-plot").last.scroll_into_view_if_needed()
    else:
        page.pdf()
    expect(page.locator(".js-plotly-plot").last).to_contain_text("Rotterdam")


def test_a_typed_ratio_gives_a_benefit_and_a_refused_one_goes(open_page):
    page = open_page("sarcoma", "view=what_if&v=1")
    expect(page.get_by_text("failed to show a survival advantage")).to_be_visible()
    type_in(page, "Hazard ratio", "0,7")
    expect(page.locator(".pe-gain b")).to_have_text(f"{whole(0.5235**0.7 - 0.5235)} more")
    type_in(page, "Hazard ratio", "70")
    expect(page.get_by_role("alert")).to_contain_text("from 0.01 to 10")
    expect(page.get_by_role("textbox", name="Hazard ratio")).to_have_value("0.7")
