"""A class of real browsers, on a computer that allows 256 open files as macOS does.

They would starve any test beside them, so they run only when named: pytest tests/browser/full_room.py
"""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import launch
from tests.server.scratch import write_notebooks

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit to set")

_LIMITED = """
import resource, sys
from explorer.cli import main

hard = int(sys.argv[1]) or resource.getrlimit(resource.RLIMIT_NOFILE)[1]
resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
main(["--no-browser", "--port", "0", "--preheat", "0", "--notebooks", sys.argv[2]])
"""


def limited(folder, hard_limit=0):
    return launch.running([sys.executable, "-c", _LIMITED, hard_limit, write_notebooks(folder)])


def arrive_together(new_page, site, count):
    pages = [new_page() for _ in range(count)]
    for page in pages:
        page.goto(site.url("other"), wait_until="commit")
    return pages


def expect_served(page):
    page.get_by_label("number").fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("twice is 8")).to_be_visible()


def test_the_limit_is_raised_for_a_class(new_page, tmp_path):
    with limited(tmp_path) as site:
        pages = arrive_together(new_page, site, 15)
        for page in pages:
            expect_served(page)
        # Only each page's socket stays open.
        launch.wait_until(
            lambda: sum(each.status == "ESTABLISHED" for each in site.process.net_connections()) == 15,
            "idle connections to be closed",
        )
        for page in pages:
            page.close()


def test_a_limit_that_cannot_be_raised_caps_the_room_and_a_reload_keeps_its_place(new_page, tmp_path):
    with limited(tmp_path, hard_limit=256) as site:
        cap = launch.wait_until(lambda: re.search(r"no more than (\d+) pages", site.log()), "the cap")
        pages = arrive_together(new_page, site, int(cap[1]) + 3)
        seated, waiting = pages[:-3], pages[-3:]
        for page in waiting:
            expect(page.get_by_role("heading")).to_have_text("Sorry, the room is full")
        for page in seated:
            expect_served(page)

        seated[0].reload()
        assert waiting[0].reload().status == 503
        expect_served(seated[0])

        for page in waiting[1:]:
            page.close()
        seated[1].goto("about:blank")
        expect_served(waiting[0])
        for page in pages:
            page.close()
            page.problems[:] = [problem for problem in page.problems if "503" not in problem]
