"""The page around a dashboard: loading, links, and what it says when the kernel is out of reach."""

import signal
import sys

import pytest
from playwright.sync_api import Error, expect

from tests.browser import launch
from tests.server.scratch import write_notebooks


@pytest.fixture(scope="module")
def notebooks(tmp_path_factory):
    return write_notebooks(tmp_path_factory.mktemp("notebooks"))


@pytest.fixture(scope="module")
def local(notebooks):
    with launch.explorer("--notebooks", notebooks) as site:
        yield site


@pytest.fixture(scope="module")
def hosted(notebooks):
    with launch.binder(root=notebooks, folder="") as site:
        yield site


@pytest.fixture(params=["local", "hosted"])
def site(request):
    return request.getfixturevalue(request.param)


def kernel_of(page, site):
    return site.kernel(page.evaluate("jupyterapp.widgetManager.kernel.id"))


def enter(page, number):
    page.get_by_label("number").fill(str(number))
    page.keyboard.press("Enter")


def expect_trouble(page, words):
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect(page.locator("#rendered_cells")).to_have_css("opacity", "0.3")


def expect_following(page, number):
    expect(page.get_by_text(f"twice is {2 * number}")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("#rendered_cells")).to_have_css("opacity", "1")


def test_a_page_loads_links_on_and_ends_its_kernel(open_page, site):
    page = open_page("index", "b=2", site=site)
    assert page.title() == "Costs $1 or $2 · Prognosis Explorer"
    assert page.locator("html").get_attribute("lang") == "en"
    assert page.evaluate("location.search") == "?b=2"
    assert page.evaluate("explorerPlotly.then(plotly => typeof plotly.react)") == "function"
    assert page.evaluate("typeof MathJax") == "undefined"
    expect(page.get_by_role("heading")).to_have_text("Costs $1 or $2", use_inner_text=True)
    expect(page.locator("#explorer-loading")).to_be_hidden()
    kernel = kernel_of(page, site)
    page.get_by_role("link", name="On").click()
    expect(page).to_have_url(f"{site.base}voila/render/other.ipynb?a=1")
    expect(page).to_have_title("Other · Prognosis Explorer")
    enter(page, 4)
    expect_following(page, 4)
    launch.wait_until(lambda: not kernel.is_running(), "the first page's kernel to end")
    page.evaluate("explorerPlotly.then(() => true)")
    plotly = "performance.getEntriesByType('resource').filter(entry => entry.name.includes('plotly'))"
    assert page.evaluate(f"{plotly}.map(entry => entry.transferSize)") == [0]


def test_a_rooms_printed_address_lets_a_browser_in_for_good(new_page, notebooks):
    with launch.room(notebooks) as site:
        page = new_page()
        page.goto(f"{site.base}?token={site.token}")
        page.get_by_role("link", name="On").wait_for()
        assert page.url == f"{site.base}voila/render/index.ipynb"
        expect(page.get_by_alt_text("a dot")).to_have_js_property("naturalWidth", 9)
        page.get_by_role("link", name="On").click()
        expect(page).to_have_title("Other · Prognosis Explorer")
        enter(page, 2)
        expect_following(page, 2)
        page.close()


def test_a_dead_kernel_freezes_the_page_until_it_is_reloaded(open_page, site):
    page = open_page("other", site=site)
    kernel_of(page, site).kill()
    expect_trouble(page, "lost its connection")
    assert page.evaluate("rendered_cells.inert")
    with page.expect_navigation():
        page.get_by_role("button", name="Reload").click()
    page.problems.clear()
    enter(page, 5)
    expect_following(page, 5)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
def test_a_silent_kernel_dims_the_numbers_until_it_answers(open_page, local):
    page = open_page("other", site=local)
    kernel = kernel_of(page, local)
    kernel.send_signal(signal.SIGSTOP)
    try:
        enter(page, 6)
        expect_trouble(page, "not caught up")
    finally:
        kernel.send_signal(signal.SIGCONT)
    expect_following(page, 6)


def test_an_error_in_the_kernel_is_admitted(open_page, local):
    page = open_page("other", site=local)
    enter(page, 13)
    expect_trouble(page, "may not match the controls")
    assert "unlucky" in page.problems.pop()
    page.get_by_role("button", name="Carry on").click()
    enter(page, 7)
    expect_following(page, 7)


def test_a_page_carries_on_after_a_brief_interruption(open_page, local):
    page = open_page("other", site=local)
    enter(page, 1)
    expect_following(page, 1)
    seen = page.evaluate("""async () => {
        const kernel = jupyterapp.widgetManager.kernel;
        await kernel.requestKernelInfo();
        const back = kernel.reconnect();
        const trouble = document.body.dataset.trouble;
        await back;
        return trouble;
    }""")
    assert seen == "reconnecting"
    enter(page, 8)
    expect_following(page, 8)


def test_a_stopped_server_is_reported(open_page, notebooks):
    with launch.explorer("--notebooks", notebooks, "--preheat", 0) as site:
        page = open_page("other", site=site)
    expect_trouble(page, "may be out of date")
    assert page.evaluate("rendered_cells.inert")
    page.close()
    page.problems.clear()


def test_a_kernel_that_dies_while_the_page_loads_is_reported(new_page, local):
    page = new_page()
    page.goto(local.url("fatal"), wait_until="commit")
    expect(page.locator("#explorer-status")).to_contain_text("lost its connection")
    page.close()
    page.problems.clear()


def test_a_notebooks_own_missing_script_leaves_the_page_working(open_page, local):
    page = open_page("other", site=local)
    with pytest.raises(Error, match="mine"):
        page.add_script_tag(url="mine.js")
    enter(page, 4)
    expect_following(page, 4)
    page.problems[:] = [problem for problem in page.problems if "mine.js" not in problem]


@pytest.mark.parametrize("script", ["plotly.min.js", "voila.js", "*.voila.js", "remoteEntry.*.js"])
def test_a_script_that_does_not_arrive_is_reported(new_page, local, script):
    page = new_page()
    page.route(f"**/{script}", lambda route: route.abort())
    page.goto(local.url("other"), wait_until="commit")
    expect(page.locator("#explorer-status")).to_contain_text("did not arrive")
    page.unroute_all()
    page.get_by_role("button", name="Reload the page").click()
    enter(page, 4)
    expect_following(page, 4)
    page.problems.clear()
