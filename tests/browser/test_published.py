"""Published pages in Chromium and Firefox, from disk and from a static host, with no other site in reach."""

import re

import pytest
from marionette_driver.keys import Keys
from playwright.sync_api import expect

import explorer
from explorer.analysis.patient.result import quotes_risk
from explorer.cli import main
from explorer.formats import whole
from explorer.publish import bundle, bytecode
from explorer.publish.page import Page
from explorer.scoring.catalog import model_from_bytes
from explorer.scoring.diseases import disease_ids, load_disease
from explorer.scoring.inputs import defaults
from explorer.widgets import links
from explorer.widgets.explore.case import Case
from tests.browser import launch
from tests.browser.firefox import firefox
from tests.browser.test_access import FINDINGS, OVERFLOW, SETTLED, axe  # noqa: F401
from tests.conftest import unavailable
from tests.publish.helpers import MARKUP, fitted_models, need_runtime, static_host

SAM = explorer.load_model("sam")
PATIENT = defaults(SAM.spec.inputs)
SUB_PATH = "course/week%201"
PASSES_THROUGH = """([time, height]) => [...document.querySelectorAll(".js-plotly-plot")]
  .some(({ data }) => data?.some(({ x, y }) => Math.abs(y[x.indexOf(time)] - height) < 1e-12))"""
# Holds back what the page sends to Python, as a slow computer would, until release() is called.
HELD_BACK = """
const held = new Promise((resolve) => (window.release = resolve));
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message) { held.then(() => post.call(this, message)); };
"""


def models_of(name):
    if name == "fitted":
        return fitted_models()
    return [explorer.load_model(id) for id in load_disease(name).models]


@pytest.fixture(scope="module")
def scripts():
    need_runtime()
    return bundle.scripts()


@pytest.fixture(scope="module")
def one_file(scripts, tmp_path_factory):
    """Gives the address on disk of the page of a disease, or of the fitted models."""
    folder = tmp_path_factory.mktemp("published")

    def write(name, **replaced):
        path = folder / f"{name}.html"
        path.write_text(Page(models_of(name)).html(inline=scripts | replaced), encoding="utf-8")
        return path.as_uri()

    return write


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """The site and the fitted models' single file, under a sub-path; and the paths asked for."""
    need_runtime()
    root = tmp_path_factory.mktemp("host")
    folder = root / "course" / "week 1"
    main(["publish", "-o", str(folder)])
    files = [root / f"{model.id}.toml" for model in fitted_models()]
    for model, file in zip(fitted_models(), files, strict=True):
        model.save(file)
    main(["publish", *map(str, files), "-o", str(folder / "fitted.html")])
    with static_host(root) as (address, asked):
        yield f"{address}/{SUB_PATH}", asked


def expect_state(page, state):
    page.wait_for_selector("[data-state=live], [data-state=failed]", timeout=2000 * launch.PATIENCE)
    assert page.locator("body").get_attribute("data-state") == state, page.locator("#status").text_content()


def typed(page, name):
    return page.locator(f"[data-input={name}]").get_by_role("textbox")


def tab(page, label):
    page.get_by_role("radiogroup", name="View").get_by_label(label).check()


def expect_prediction(page, model, patient):
    """The group, the sentence and the drawn curve give what `predict` gives."""
    spec, row = model.spec, model.predict(patient).iloc[0]
    card = page.locator(f"[data-model={model.id}]")
    if spec.groups:
        expect(card.locator(".pe-group")).to_contain_text(row["group"], ignore_case=True)
    if not spec.gives_risk:
        return
    expect(page.locator(".pe-answer")).to_contain_text(f"By {model.title}")
    quoted = row["risk"] if quotes_risk(model) else row["survival"]
    expect(page.locator(".pe-answer b")).to_have_text(str(whole(quoted)))
    if spec.curve:
        height = row["survival"] - row["competing_risk"] if spec.competing else quoted
        page.wait_for_function(PASSES_THROUGH, arg=[spec.horizon, height])


@pytest.mark.parametrize("name", [*disease_ids(), "fitted"])
@pytest.mark.parametrize("place", ["disk", "host"])
def test_every_model_gives_what_predict_gives(new_page, request, place, name):
    models, page, requested = models_of(name), new_page(), []
    if place == "disk":
        address = request.getfixturevalue("one_file")(name)
    else:
        address = f"{request.getfixturevalue('host')[0]}/{name}.html"
    page.context.on("request", lambda sent: requested.append(sent.url[:200]))
    page.goto(address)
    expect_state(page, "live")

    case = Case(models)
    number, values = ("age", [52, 71.0]) if name == "fitted" else ("size_cm", [1.3, 6.7])
    for model in models:
        settings = {"patient": case.patient, "focus": model.id, "horizon": model.spec.horizon}
        page.goto(f"{address}#{links.write_query(settings, case.disease_id)}")
        expect_prediction(page, model, case.patient)
        for value in values:
            typed(page, number).fill(f"{value:g}")
            typed(page, number).press("Enter")
            expect_prediction(page, model, case.patient | {number: value})

    page.goto(f"{address}#view=result&v={links.current_version()}")
    expect_prediction(page, models[0], case.patient)
    for view in page.locator(".pe-tabs input").all()[1:]:
        before = page.locator(".pe-panel").inner_text()
        view.check()
        expect(page.locator(".pe-panel")).not_to_have_text(before, use_inner_text=True)
        expect(page.locator(".pe-panel .pe-error, img")).to_have_count(0)
    if name == "fitted":
        expect(page.locator("h1")).to_contain_text(MARKUP)

    own = re.compile(rf"data:|blob:|{re.escape(address)}$|{re.escape(address.rpartition('/')[0])}/runtime/")
    assert [url for url in requested if not own.match(url)] == []


def test_a_reader_on_a_phone_from_the_first_answer_to_the_print_out(new_page, one_file, axe):  # noqa: F811
    page = new_page(width=390, height=800)
    page.add_init_script(HELD_BACK)
    page.goto(one_file("sarcoma"))
    expect_prediction(page, SAM, PATIENT)
    expect(page.get_by_text("The controls are starting")).to_be_visible()

    # One value is entered before Python runs, and another is half typed.
    page.locator("[data-input=necrosis]").get_by_label("no", exact=True).check()
    expect(page.locator(".pe-answer")).to_be_hidden()
    expect(page.locator(".pe-glance")).to_be_hidden()
    typed(page, "size_cm").fill("4")
    page.evaluate("release()")
    expect_state(page, "live")
    expect(page.get_by_text("The controls are starting")).to_be_hidden()
    page.keyboard.type(",5\n")
    patient = PATIENT | {"necrosis": False, "size_cm": 4.5}
    expect_prediction(page, SAM, patient)

    slider = page.get_by_role("slider", name="Tumour size")
    for _ in range(4):
        slider.press("ArrowRight")
    patient["size_cm"] = float(slider.input_value())
    assert patient["size_cm"] > 4.5
    expect(typed(page, "size_cm")).to_have_value(f"{patient['size_cm']:g}")
    expect_prediction(page, SAM, patient)
    page.locator("[data-input=size_cm]").get_by_label("unknown").check()
    expect(page.locator(".pe-answer")).to_contain_text("There is no single figure")
    page.locator("[data-input=size_cm]").get_by_label("unknown").uncheck()
    expect_prediction(page, SAM, patient)

    page.evaluate(axe)
    for view in page.locator(".pe-tabs input").all():
        view.check()
        page.evaluate(SETTLED)
        assert page.evaluate(FINDINGS) + page.evaluate(OVERFLOW) == []

    tab(page, "The model")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model file").click()
    assert model_from_bytes(download.value.path().read_bytes()).fields() == SAM.fields()
    tab(page, "Result")
    expect_prediction(page, SAM, patient)
    tab(page, "Share and print")
    link = page.get_by_label("Link to this case").input_value()
    page.evaluate("window.print = () => (window.printed = true), 0")
    page.get_by_role("button", name="Print this page").click()
    page.wait_for_function("() => window.printed")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1

    # Whoever opens the link never sees the starting patient's answer.
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".pe-awaited")).to_be_visible()
    expect(page.locator(".pe-answer")).to_be_hidden()
    page.evaluate("release()")
    expect_state(page, "live")
    expect_prediction(page, SAM, patient)


@pytest.mark.parametrize("damaged", ["", 'explorerFiles.wasm.resolve("AAAA")', "not a program"])
def test_if_python_cannot_start_it_says_so_and_shows_no_stale_number(new_page, one_file, damaged):
    if damaged == "not a program":
        damaged = f'explorerFiles.wasm.resolve("{bundle._packed(damaged.encode())}")'
    page = new_page()
    page.add_init_script(HELD_BACK)
    page.goto(one_file("sarcoma", wasm=damaged))
    if damaged:
        expect_prediction(page, SAM, PATIENT)
        page.get_by_role("slider", name="Tumour size").press("ArrowLeft")
    page.evaluate("release()")
    expect_state(page, "failed")
    expect(page.get_by_text("The calculator could not run")).to_be_visible()
    expect(typed(page, "size_cm")).to_be_disabled()
    expect(page.locator(".pe-answer")).to_be_visible(visible=not damaged)
    page.problems.clear()


def test_the_site_leads_to_every_disease_and_they_share_one_runtime(new_page, host):
    address, page = host[0], new_page()
    page.add_init_script(HELD_BACK)
    runtimes = set()
    for id in disease_ids():
        page.goto(f"{address}/")
        page.get_by_role("main").get_by_role("link", name=load_disease(id).name).click()
        expect(page.locator(".pe-answer")).to_be_visible()
        page.wait_for_load_state()
        runtimes.add(page.evaluate("[...document.scripts].map((script) => script.src).join()"))
    assert len(runtimes) == 1
    assert all(path.startswith(f"/{SUB_PATH}/") for path in host[1])


def test_the_button_on_a_disease_page_publishes_it_without_the_patient_on_screen(
    open_page, new_page, tmp_path
):
    need_runtime()
    with launch.explorer("--preheat", 0) as site:
        served = open_page("sarcoma", "b.size_cm=3.21&view=share&v=1", site=site)
        with served.expect_download() as download:
            served.get_by_role("button", name="Download as a web page").click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        served.close()
    assert path.name == "sarcoma.html"
    page = new_page()
    page.goto(path.as_uri())
    expect_state(page, "live")
    expect_prediction(page, SAM, PATIENT)


def test_a_page_made_where_no_python_can_compile_it_gives_the_same(new_page, tmp_path, monkeypatch):
    need_runtime()
    monkeypatch.setattr(bytecode, "compiler", lambda: None)
    (path := tmp_path / "page.html").write_bytes(explorer.web_page("sam"))
    page = new_page()
    page.goto(f"{path.as_uri()}#{links.write_query({'patient': PATIENT | {'size_cm': 2}}, 'sarcoma')}")
    expect_state(page, "live")
    expect_prediction(page, SAM, PATIENT | {"size_cm": 2})


def test_in_firefox(one_file, tmp_path):
    if not launch.find_firefox():
        unavailable("no Firefox was found on PATH")
    with firefox(tmp_path, tmp_path) as driver:

        def evaluate(script):
            return driver.execute_script(f"return {script}", sandbox=None)

        def wait_for(patient):
            survival = SAM.predict(patient)["survival"][0]
            launch.wait_until(lambda: evaluate(f"({PASSES_THROUGH})([10, {survival}])"), "the curve")
            assert evaluate("document.querySelector('.pe-answer b').innerText") == str(whole(survival))

        patient = PATIENT | {"necrosis": False}
        driver.navigate(f"{one_file('sarcoma')}#{links.write_query({'patient': patient}, 'sarcoma')}")
        launch.wait_until(lambda: evaluate("document.body.dataset.state") != "starting", "Python", 240)
        assert evaluate("document.querySelector('#status pre').textContent") == ""
        wait_for(patient)
        box = driver.find_element("css selector", "[data-input=size_cm] [type=text]")
        box.send_keys(Keys.END, Keys.BACK_SPACE * 2, "3.5", Keys.ENTER)
        wait_for(patient | {"size_cm": 3.5})
        launch.wait_until(lambda: "b.size_cm=3.5" in driver.get_url(), "the address to follow")
