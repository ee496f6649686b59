"""A published page, opened from disk, against the stock page under default Voilà, in one Chromium."""

import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.browser import Browser, Tab, chromium
from benchmarks.pages import CURVE, MOVES, SAM, SLIDER, VISITS, kernel_id, stock_site
from benchmarks.timing import duration, print_table, verdict
from explorer.publish.bytecode import compiler
from explorer.publish.page import web_page
from explorer.publish.runtime import PYTHON_VERSION
from explorer.scoring.inputs import defaults
from tests.browser import launch
from tests.server.visitor import end_kernel

OUR_SLIDER = "[data-input=size_cm] [type=range]"


@dataclass
class Visit:
    """Seconds, with an empty browser cache."""

    curve: float
    live: float
    moves: list[float]


def _visit(browser: Browser, tab: Tab, address: str, live: str, handle: str) -> Visit:
    """`live` selects what shows once the controls work, and `handle` the slider's."""
    tab.go(address)
    both = f"Promise.all([probe.shown({CURVE!r}), probe.shown({live!r})])"
    curve, started = (milliseconds / 1000 for milliseconds in tab.evaluate(both))
    launch.settle(browser.process)
    tab.evaluate(f"probe.watchHandle({handle!r})")
    moves = []
    for _ in range(3 + MOVES // VISITS):
        tab.press("ArrowLeft")
        # The benchmark's own call of predict must not compete with the page.
        time.sleep(0.15)
        size = float(tab.evaluate("document.activeElement.ariaValueNow ?? document.activeElement.value"))
        survival = SAM.predict(defaults(SAM.spec.inputs) | {"size_cm": size}, horizon=10).survival.iloc[0]
        moves.append(tab.evaluate(f"probe.caughtUp({survival})") / 1000)
    return Visit(curve, max(curve, started), moves[3:])


def _medians(visits: list[Visit]) -> list[float]:
    curves, starts = [visit.curve for visit in visits], [visit.live for visit in visits]
    moves = [move for visit in visits for move in visit.moves]
    return [statistics.median(times) for times in (curves, starts, moves)]


def run() -> None:
    ours, stock = [], []
    with tempfile.TemporaryDirectory() as folder, stock_site(preheat=False) as site, chromium() as browser:
        page = Path(folder, "sarcoma.html")
        megabytes = page.write_bytes(web_page("sarcoma")) / 1e6
        # They take turns, so that whatever else slows the machine slows both.
        for _ in range(VISITS):
            launch.settle(site.process, browser.process)
            with browser.tab() as tab:
                ours.append(_visit(browser, tab, page.as_uri(), "[data-state=live]", OUR_SLIDER))
            launch.settle(site.process, browser.process)
            with browser.tab() as tab:
                handle = f"{SLIDER} [role=slider]"
                stock.append(_visit(browser, tab, site.url("sarcoma"), handle, handle))
                end_kernel(site, kernel_id(tab))

    labels = ["First curve", "Controls live", "Slider to paint, median"]
    rows = [
        [
            label,
            duration(mine),
            duration(theirs),
            f"{theirs / mine:.1f}×",
            f"{target}×",
            verdict(theirs >= target * mine),
        ]
        for label, mine, theirs, target in zip(
            labels, _medians(ours), _medians(stock), [10, 2, 2], strict=True
        )
    ]
    rows.append(["One file", f"{megabytes:.1f} MB", "", "", "15 MB", verdict(megabytes <= 15)])
    header = ["", "Published", "Stock, default Voilà", "Sooner", "Target", ""]
    carried = "bytecode" if compiler() else f"source, for want of python{PYTHON_VERSION} on PATH"
    print_table(f"The sarcoma page with an empty browser cache, carrying {carried}", header, rows)


if __name__ == "__main__":
    run()
