"""The main path of each page, in Firefox."""

import json

import pytest
from marionette_driver.keys import Keys

import explorer
from explorer.formats import whole
from explorer.scoring.diseases import disease_ids
from explorer.scoring.inputs import defaults
from tests.browser import launch
from tests.browser.firefox import firefox
from tests.compare.helpers import sarcoma_table
from tests.conftest import unavailable

ANSWER = "document.querySelector('.pe-answer')?.textContent"
# The kernel fills these boxes after it has sent the answer.
TYPED = "[...document.querySelectorAll('.pe-form input[type=text]')].map((box) => Number(box.value)).join()"
IN_ADDRESS = "[...new URLSearchParams(location.search).values()].map(Number)"
TROUBLE = """[document.body.dataset.trouble, ...document.querySelectorAll('.pe-error, .pe-toast[role=alert]')]
  .filter((each) => each && (each.checkVisibility?.() ?? true)).map((each) => each.textContent ?? each)"""


class Tab:
    """The few things that these tests ask of a page."""

    def __init__(self, driver, site, downloads):
        self.driver, self.site, self.downloads = driver, site, downloads

    def open(self, name):
        self.driver.navigate(self.site.url(name))
        self.find("body[data-ready] .pe-panel > *, .explorer-failure")
        assert not self.evaluate("document.querySelector('.explorer-failure')?.textContent")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def evaluate(self, script):
        return self.driver.execute_script(f"return {script}", sandbox=None)

    def wait_for(self, script):
        return launch.wait_until(lambda: self.evaluate(script), script)

    def expect(self, text):
        self.wait_for(f"document.body.innerText.includes({text!r})")

    def press(self, text):
        """Click the visible button, link or tab whose text begins with this."""
        script = f"""[...document.querySelectorAll('button, a, label, summary')].find((each) =>
          each.checkVisibility() && !each.disabled && each.textContent.trim().startsWith({text!r}))"""
        self.wait_for(script).click()

    def download(self, text):
        before = set(self.downloads.iterdir())
        self.press(text)

        def finished():
            new = set(self.downloads.iterdir()) - before
            return len(new) == 1 and [path for path in new if path.suffix != ".part" and path.stat().st_size]

        return launch.wait_until(finished, "the download")[0]


@pytest.fixture(scope="module")
def browser(tmp_path_factory, explorer_site):
    if not launch.find_firefox():
        unavailable("no Firefox was found on PATH")
    downloads = tmp_path_factory.mktemp("downloads")
    with firefox(tmp_path_factory.mktemp("profile"), downloads) as driver:
        yield Tab(driver, explorer_site, downloads)


@pytest.fixture
def tab(browser):
    yield browser
    trouble = browser.evaluate(TROUBLE)
    browser.driver.navigate("about:blank")
    assert trouble == []


def test_the_front_page_leads_to_the_lessons(tab):
    tab.open("index")
    tab.press("Lessons")
    tab.find(".pe-body a[href^=lesson-]").click()
    tab.find(".js-plotly-plot .js-line")


@pytest.mark.parametrize("disease", disease_ids())
def test_a_disease_page_follows_its_sliders_and_keeps_them_on_reload(tab, disease):
    tab.open(disease)
    tab.find(".js-plotly-plot .js-line")
    sliders = tab.driver.find_elements("css selector", ".pe-form [role=slider]")

    def move_all(key, end):
        for slider in sliders:
            slider.send_keys(key)
        values = [float(slider.get_attribute(end)) for slider in sliders]
        tab.wait_for(f"{TYPED} === {json.dumps(values)}.join()")
        # The address follows a moment later.
        tab.wait_for(f"{json.dumps(values)}.every((value) => {IN_ADDRESS}.includes(value))")
        return tab.evaluate(ANSWER)

    lowest, highest = move_all(Keys.HOME, "aria-valuemin"), move_all(Keys.END, "aria-valuemax")
    assert lowest != highest
    tab.driver.refresh()
    tab.wait_for(f"{ANSWER} === {highest!r}")


def test_compare_goes_from_an_upload_to_its_report(tab, tmp_path):
    path = tmp_path / "ours.csv"
    sarcoma_table().rename(columns={"years": "follow-up years"}).to_csv(path, index=False)
    tab.open("compare")
    tab.find(".pe-crossing .pe-count")
    tab.press("Change cohort or upload")
    tab.find("input[aria-label='Cohort file']").send_keys(str(path))
    tab.press("Use these patients")
    tab.wait_for("document.querySelector('.pe-cohort-line').innerText.includes('ours.csv')")
    tab.press("Done")
    tab.press("Download")
    assert "ours.csv" in tab.download("Download the report").read_text(encoding="utf-8")


def test_build_fits_a_model_that_can_be_tried_and_downloaded(tab):
    tab.open("build")
    tab.expect("A Cox model")
    tab.press("2 Try it")
    tab.find(".pe-answer b")
    model = explorer.load_model(tab.download("Download the model"))
    survival = model.predict(defaults(model.spec.inputs))["survival"][0]
    # The opening cohort has competing deaths, so the page counts those who have the event.
    assert tab.find(".pe-answer b").text == str(whole(1 - survival))
