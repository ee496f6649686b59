"""Each lesson's first paint beside the first release's: two servers take turns in one Chromium."""

import sys

from benchmarks.browser import Browser, Tab, chromium
from benchmarks.released import FIRST_RELEASE, released
from benchmarks.timing import duration, print_table, verdict
from explorer.server.settings import Settings
from tests.browser import launch

MOST = 1.5
"""Times the first release's."""
LESSONS = [f"lesson-{number}" for number in range(1, 8)]
# A page shows nothing until all its cells have run. This is the first result that Python then draws.
RESULT = ".pe-panel > *"


def _first_paint(browser: Browser, tab: Tab, site: launch.Site, sites: list[launch.Site], name: str) -> float:
    launch.wait_until(lambda: all(len(each.kernels()) == Settings.preheat for each in sites), "ready kernels")
    launch.settle(*(each.process for each in sites), browser.process)
    tab.go(site.url(name))
    taken = tab.evaluate(f"probe.shown({RESULT!r})") / 1000
    kernel = site.kernel(tab.evaluate("jupyterapp.widgetManager.kernel.id"))
    tab.go("about:blank")
    launch.wait_until(lambda: not kernel.is_running(), "the page's kernel to end")
    return taken


def run(lessons: list[str] = LESSONS) -> None:
    rows = []
    with (
        released() as release,
        launch.explorer() as ours,
        launch.explorer(env={"PYTHONPATH": str(release)}) as first,
        chromium() as browser,
        browser.tab() as tab,
    ):
        sites = [ours, first]
        for site in sites:  # fills the browser's cache, as the way to any lesson does
            _first_paint(browser, tab, site, sites, "lessons")
        for name in lessons:
            now, then = (_first_paint(browser, tab, site, sites, name) for site in sites)
            rows.append(
                [name, duration(now), duration(then), f"{now / then:.2f}", verdict(now <= MOST * then)]
            )
    header = ["Lesson", "Now", FIRST_RELEASE, "Ratio", f"Within {MOST}"]
    print_table("A lesson's first paint, under `explorer` with its default ready kernels", header, rows)


if __name__ == "__main__":
    run(sys.argv[1:] or LESSONS)
