"""Every page, and every tab of it: axe-core's verdict, and nothing wider than a phone."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from explorer.figures.front_page import navigation
from explorer.figures.notebook_folder import SHIPPED, pages_in
from tests.browser import launch
from tests.conftest import unavailable

LESSONS = [page for page in pages_in(SHIPPED) if page.startswith("lesson-")]
FINDINGS = """async () => (await axe.run({ exclude: [".pe-plot > *"] })).violations
  .filter((found) => ["serious", "critical"].includes(found.impact))
  .map((found) => `${found.id}: ${found.nodes[0].html.slice(0, 160)}`)"""
OVERFLOW = """() => [...document.querySelectorAll(".pe-page *")]
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 1 && each.checkVisibility())
  .filter((each) => !each.closest(".pe-scroll > *, .pe-plot > *, .noUi-origin"))
  .map((each) => each.outerHTML.slice(0, 120)).slice(0, 3)"""
SETTLED = """() => new Promise((done) => {
  const watcher = new MutationObserver(() => (clearTimeout(timer), (timer = setTimeout(finish, 500))));
  const finish = () => (watcher.disconnect(), done());
  let timer = setTimeout(finish, 500);
  watcher.observe(document.body, { childList: true, subtree: true });
})"""


@pytest.fixture(scope="session")
def axe():
    path = Path(os.environ.get("EXPLORER_AXE", "axe.min.js"))
    if not path.is_file():
        unavailable("EXPLORER_AXE does not name axe.min.js, from npm's axe-core")
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["index", *navigation(), *LESSONS])
def test_a_page_has_no_serious_finding_and_fits_a_phone(axe, open_page, name):
    page = open_page(name, width=390, height=800)
    expect(page.locator(".pe-panel > :visible").first).to_be_visible()
    page.evaluate(axe)

    def problems():
        launch.catch_up(page)
        expect(page.locator(".pe-progress:visible")).to_have_count(0)
        page.evaluate(SETTLED)
        expect(page.locator(".pe-error:visible")).to_have_count(0)
        return page.evaluate(FINDINGS) + page.evaluate(OVERFLOW)

    found = problems()
    for tab in page.locator(".pe-tabs").first.locator("input:not(:checked)").element_handles():
        tab.check()
        found += problems()
    assert sorted(set(found)) == []


def test_a_lessons_slider_works_by_keyboard_and_its_answers_start_hidden(open_page):
    page = open_page("lessons")
    page.get_by_role("link", name="4. Discrimination").click()
    numbers = page.locator(".pe-data-frame td")
    expect(numbers.nth(1)).to_have_text("1.02")
    page.get_by_role("slider", name="Multiply every hazard by").press("End")
    expect(numbers.nth(1)).not_to_have_text("1.02")
    expect(numbers.first).to_have_text("0.652")
    answer = page.get_by_text("cannot tell you that its risks are wrong")
    expect(answer).to_be_hidden()
    page.get_by_text("Show the answer").first.press("Enter")
    expect(answer).to_be_visible()
