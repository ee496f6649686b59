"""Our pages under `explorer` against the stock page under default Voilà, in one Chromium.

The stock page is the sarcoma page as it is usually made, with plotly's FigureWidgets. It is the first
release's benchmarks/stock_page.py, run with that release, so that the yardstick does not move.
"""

import math
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat

import explorer
from benchmarks.browser import Browser, Tab, chromium
from benchmarks.released import released
from benchmarks.timing import duration, print_table, verdict
from explorer.figures.notebook_folder import SHIPPED, notebook_names
from explorer.scoring.inputs import defaults
from explorer.server.settings import Settings
from tests.browser import launch
from tests.browser.launch import Site
from tests.server.visitor import end_kernel

VISITS, MOVES = 3, 30
CURVE = ".js-plotly-plot .js-line"
SLIDER = ".pe-input-size_cm"
SAM = explorer.load_model("sam")


@dataclass
class Use:
    """What one page costs. Times are in seconds."""

    cold: float
    preheated: float
    move: float
    slow_move: float
    drag: float
    plotly_loads: int
    socket_mb: float
    kernel_mb: float


@contextmanager
def stock_site(preheat: bool) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, released() as release:
        code = "from benchmarks.stock_page import stock_page\nstock_page(chart_count=4)"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        nbformat.write(notebook, Path(folder, "sarcoma.ipynb"))
        options = ["--no-browser", "--Voila.ip=127.0.0.1", f"--port={launch.free_port()}"]
        command = [sys.executable, "-m", "voila", folder, *options, f"--preheat_kernel={preheat}"]
        with launch.running(command, env={"PYTHONPATH": str(release)}) as site:
            yield site


@dataclass
class Contender:
    """A running server, and how many kernels it keeps ready."""

    site: Site
    ready: int

    def is_at_rest(self) -> bool:
        return len(self.site.kernels()) == self.ready


def _visit(browser: Browser, tab: Tab, contender: Contender, name: str, selector: str) -> float:
    """Seconds to the first paint of `selector`, once the server and the browser are quiet."""
    launch.wait_until(contender.is_at_rest, "the server to be at rest")
    launch.settle(contender.site.process, browser.process)
    tab.go(contender.site.url(name))
    return tab.evaluate(f"probe.shown({selector!r})") / 1000


def _caught_up(tab: Tab) -> float:
    """Seconds from the last input until the page shows what `predict` gives for the slider's value."""
    size = float(tab.evaluate(f"document.querySelector('{SLIDER} [role=slider]').ariaValueNow"))
    survival = SAM.predict(defaults(SAM.spec.inputs) | {"size_cm": size}, horizon=10).survival.iloc[0]
    return tab.evaluate(f"probe.caughtUp({survival})") / 1000


def _moves(tab: Tab) -> list[float]:
    taken = []
    for _ in range(MOVES + 3):
        tab.press("ArrowLeft")
        # The benchmark's own call of predict must not compete with the page.
        time.sleep(0.15)
        taken.append(_caught_up(tab))
    return taken[3:]


def _drag(tab: Tab) -> float:
    """Two seconds to and fro at 60 moves a second, in the slider's lower half, ending beyond all of it."""
    handle, track = tab.evaluate(f"probe.watch({SLIDER!r})")
    y = handle["y"] + handle["height"] / 2
    tab.mouse("mousePressed", handle["x"] + handle["width"] / 2, y)
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < 2:
        tab.mouse(
            "mouseMoved", track["x"] + track["width"] * (0.28 - 0.22 * math.cos(2.5 * math.pi * elapsed)), y
        )
        time.sleep(max(0, start + elapsed + 1 / 60 - time.perf_counter()))
    for kind in ("mouseMoved", "mouseReleased"):
        tab.mouse(kind, track["x"] + track["width"] * 0.53, y)
    time.sleep(0.15)
    return _caught_up(tab)


@contextmanager
def _ours_and_stock(preheat: bool) -> Iterator[list[Contender]]:
    """Both servers, each keeping one kernel ready or none."""
    ready = int(preheat)
    with launch.explorer("--preheat", ready) as ours, stock_site(preheat) as stock:
        yield [Contender(ours, ready), Contender(stock, ready)]


def _rest(contenders: list[Contender]) -> None:
    launch.wait_until(lambda: all(each.is_at_rest() for each in contenders), "the servers to be at rest")
    launch.settle(*(each.site.process for each in contenders))


def _first_curves(browser: Browser, contenders: list[Contender]) -> list[float]:
    """Each one's median. They take turns, so that whatever else slows the machine slows both."""
    taken: list[list[float]] = [[] for _ in contenders]
    for _ in range(VISITS):
        for times, contender in zip(taken, contenders, strict=True):
            _rest(contenders)
            with browser.tab() as tab:
                times.append(_visit(browser, tab, contender, "sarcoma", CURVE))
                # Default Voilà leaves the kernel of a closed page running.
                end_kernel(contender.site, kernel_id(tab))
    return [statistics.median(times) for times in taken]


def kernel_id(tab: Tab) -> str:
    return tab.evaluate("JSON.parse(document.getElementById('jupyter-config-data').textContent).kernelId")


def _use(browser: Browser, contender: Contender, cold: float, preheated: float) -> Use:
    site = contender.site
    with browser.tab() as tab:
        _visit(browser, tab, contender, "sarcoma", CURVE)
        launch.wait_until(lambda: len(site.kernels()) > contender.ready, "the next kernel to start")
        launch.settle(site.process, browser.process)
        loads = tab.evaluate("probe.loads()")
        tab.evaluate(f"probe.watch({SLIDER!r})")
        moves, drag = _moves(tab), _drag(tab)
        memory = site.kernel(kernel_id(tab)).memory_info().rss
    slow = statistics.quantiles(moves, n=20, method="inclusive")[-1]
    move = statistics.median(moves)
    return Use(cold, preheated, move, slow, drag, loads["plotly"], loads["socketBytes"] / 1e6, memory / 1e6)


def _report(ours: Use, stock: Use) -> None:
    rows = []
    for label, field in [
        ("First curve, cold kernel", "cold"),
        ("First curve, preheated kernel", "preheated"),
        ("Slider to paint, median", "move"),
        ("Slider to paint, 95th percentile", "slow_move"),
        ("End of a fast drag to its last value", "drag"),
    ]:
        mine, theirs = getattr(ours, field), getattr(stock, field)
        rows.append([label, duration(mine), f"{duration(theirs)} ({theirs / mine:.1f}×)"])
    rows.append(["Loads of plotly.js", *(use.plotly_loads for use in (ours, stock))])
    rows.append(["Through the socket", *(f"{use.socket_mb:.2f} MB" for use in (ours, stock))])
    rows.append(["Kernel after use", *(f"{use.kernel_mb:.0f} MB" for use in (ours, stock))])
    header = ["", "Ours", "Stock: curve, icons and two bars as FigureWidgets"]
    print_table("The sarcoma page, with an empty browser cache", header, rows)

    cold, preheated = stock.cold / ours.cold, stock.preheated / ours.preheated
    share = ours.move / stock.move
    targets = [
        ("First curve, both cold", f"{cold:.1f}× sooner", "4×", cold >= 4),
        ("First curve, both preheated", f"{preheated:.1f}× sooner", "4×", preheated >= 4),
        ("Slider to paint, median", f"{share:.2f} of the stock page's", "0.4", share <= 0.4),
        ("Slider to paint, 95th percentile", duration(ours.slow_move), "100 ms", ours.slow_move < 0.1),
        ("End of a fast drag", f"{ours.drag / ours.move:.1f} single moves", "3", ours.drag <= 3 * ours.move),
        ("Loads of plotly.js", ours.plotly_loads, "1", ours.plotly_loads == 1),
        ("Kernel", f"{ours.kernel_mb:.0f} MB", "150 MB", ours.kernel_mb <= 150),
    ]
    rows = [[*row, verdict(met)] for *row, met in targets]
    print_table("Targets, against the stock page", ["", "Measured", "Target", ""], rows)


def _every_page(browser: Browser) -> None:
    """One visit to each page in turn, as a class would make them: the browser keeps its cache."""
    rows = []
    with launch.explorer() as site, browser.tab() as tab:
        for name in ["index", *(Path(file).stem for file in notebook_names(SHIPPED))]:
            content = _visit(
                browser, tab, Contender(site, Settings.preheat), name, ".pe-panel > *, .pe-result, .dataframe"
            )
            rows.append([name if rows else "index, empty cache", duration(content)])
            tab.go("about:blank")
    print_table("First paint of each page's results, under `explorer`", ["Page", "Time"], rows)


def compare_with_stock() -> None:
    with chromium() as browser:
        with _ours_and_stock(preheat=False) as contenders:
            cold = _first_curves(browser, contenders)
        with _ours_and_stock(preheat=True) as contenders:
            preheated = _first_curves(browser, contenders)
            _rest(contenders)
            _report(*(_use(browser, *each) for each in zip(contenders, cold, preheated, strict=True)))


def run() -> None:
    compare_with_stock()
    with chromium() as browser:
        _every_page(browser)


if __name__ == "__main__":
    compare_with_stock()
