"""Servers, Chromium, and pages that must stay free of errors and of requests to other hosts."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import launch
from tests.conftest import unavailable

TIMEOUT_MS = 1000 * launch.PATIENCE
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def chromium():
    if not launch.find_chromium():
        unavailable("no Chromium was found on PATH or in EXPLORER_CHROMIUM")
    with launch.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server_env(tmp_path_factory):
    """The servers' environment. Their cache of downloaded cohorts starts empty."""
    return {"EXPLORER_DATA": str(tmp_path_factory.mktemp("downloads"))}


@pytest.fixture(scope="session")
def explorer_site(server_env):
    with launch.explorer("--debug", env=server_env) as site:
        yield site


@pytest.fixture(scope="session")
def binder_site(server_env):
    with launch.binder(env={**server_env, "BINDER_LAUNCH_HOST": "http://127.0.0.1/"}) as site:
        yield site


@pytest.fixture(params=["explorer_site", "binder_site"])
def each_site(request):
    """Runs a test under `explorer`, and again under the Binder configuration."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def new_page(chromium):
    """Makes blank pages, each in a browser of its own.

    The test fails on whatever is in a page's `problems` at the end: console errors, exceptions in the page
    or its kernel, and requests that leave loopback. A test that provokes one clears the list.
    """
    pages = []

    def make(width=1366, height=768, **context_options):
        context = chromium.new_context(viewport={"width": width, "height": height}, **context_options)
        context.set_default_timeout(TIMEOUT_MS)
        page = context.new_page()
        problems = page.problems = []

        def note_console(message):
            if message.type == "error":
                problems.append(f"console: {message.text} ({message.location['url']})")

        def note_request(request):
            address = urlsplit(request.url)
            is_loopback = address.hostname in ("127.0.0.1", launch.ROOM_HOST)
            if address.scheme not in ("data", "blob", "file") and not is_loopback:
                problems.append(f"request off loopback: {request.url}")

        context.on("console", note_console)
        context.on(
            "weberror", lambda event: problems.append(f"exception: {event.error.stack or event.error}")
        )
        context.on("request", note_request)
        page.on("websocket", note_request)
        pages.append(page)
        return page

    yield make
    problems = [problem for page in pages for problem in page.problems]
    for page in pages:
        for tab in page.context.pages:
            # Leaving as a visitor does ends the page's kernel.
            tab.goto("about:blank")
        page.context.close()
    assert not problems, "\n".join(problems)


@pytest.fixture
def open_page(new_page, request):
    """`open_page("sarcoma", "size_cm=8")` gives a Playwright page once its widgets show.

    It is served by `explorer` unless `site` is given. Other keywords are `new_page`'s.
    """

    def open_(name, query="", site=None, **options):
        site = site or request.getfixturevalue("explorer_site")
        page = new_page(**options)
        response = page.goto(site.url(name, query))
        assert response.ok, f"{response.status} for {name}\n{site.log()[-3000:]}"
        page.wait_for_selector("body[data-ready]", state="attached")
        failures = page.locator(".explorer-failure").all_inner_texts()
        assert not failures, "\n".join(failures)
        return page

    return open_
