"""The compare page against a stock page that makes the same library calls, and the written report.

Our flow diagram is painted with the table. The stock page's clock does not wait for its Sankey chart.
"""

import statistics
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import nbformat
import plotly.graph_objects as go

import explorer
from benchmarks.browser import Browser, Tab, chromium
from benchmarks.compare_pages import MODELS, cohorts
from benchmarks.timing import duration, print_table, seconds, verdict
from explorer.analysis.validation.report import Report
from explorer.figures import report as written
from explorer.figures.blocks import serialise
from tests.browser import launch
from tests.browser.launch import Site
from tests.server.visitor import end_kernel

SIZES = (400, 100_000)
PAGES = ("ours", "stock")
MOVES, CHANGES = 20, 4
Script = dict[str, list[tuple[str, str]]]
"""For each kind of action, its JavaScript and the counts that the table must then show."""


def _script(count: int) -> Script:
    first, second = cohorts(count)

    def counts(cohort: explorer.Cohort, horizon: float, cut: float) -> str:
        moves = explorer.validate(cohort, MODELS, horizon, resamples=0).moves("sam", cuts=[cut, 0.6])
        return ",".join(map(str, moves.counts.total.ravel()))

    there_and_back = {
        "Cut-off": [("step('ArrowRight')", first, 10, 0.205), ("step('ArrowLeft')", first, 10, 0.2)],
        "Horizon": [("horizon('5 years')", first, 5, 0.2), ("horizon('10 years')", first, 10, 0.2)],
        "Cohort": [("swap()", second, 10, 0.2), ("swap()", first, 10, 0.2)],
    }
    return {kind: [(act, counts(*state)) for act, *state in pair] for kind, pair in there_and_back.items()}


def _times(tab: Tab, script: Script) -> dict[str, list[float]]:
    """Changes of horizon and cohort come slowly enough that ours is bootstrapping at each."""
    taken: dict[str, list[float]] = {kind: [] for kind in script}
    for kind, pair in script.items():
        repeats, pause = (MOVES, 0.15) if kind == "Cut-off" else (CHANGES, 0.7)
        for act, counts in islice(cycle(pair), repeats + 2):
            taken[kind].append(tab.evaluate(f"timed(() => {act}, {counts!r})") / 1000)
            time.sleep(pause)
    return {kind: times[2:] for kind, times in taken.items()}


def _visit(browser: Browser, site: Site, name: str, script: Script) -> tuple[dict[str, list[float]], float]:
    """The times, and the kernel's megabytes afterwards."""
    with browser.tab() as tab:
        tab.go(site.url(name))
        tab.evaluate("probe.shown('.js-plotly-plot, .pe-picture')")
        launch.settle(site.process, browser.process)
        tab.evaluate(Path(__file__).with_suffix(".js").read_text())
        taken = _times(tab, script)
        kernel = tab.evaluate("JSON.parse(document.getElementById('jupyter-config-data').text).kernelId")
        memory = site.kernel(kernel).memory_info().rss / 1e6
        end_kernel(site, kernel)
    return taken, memory


def _pages() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for name, count in ((name, count) for name in PAGES for count in SIZES):
            cell = nbformat.v4.new_code_cell(f"from benchmarks.compare_pages import {name}\n{name}({count})")
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), Path(folder, f"{name}{count}.ipynb"))
        options = ["--no-browser", "--Voila.ip=127.0.0.1", f"--port={launch.free_port()}"]
        command = [sys.executable, "-m", "voila", folder, *options]
        with launch.running(command, env={"PYTHONPATH": str(launch.ROOT)}) as site:
            for count in SIZES:
                script = _script(count)
                (ours, memory), (stock, _) = (
                    _visit(browser, site, f"{name}{count}", script) for name in PAGES
                )
                for kind in script:
                    mine, theirs = statistics.median(ours[kind]), statistics.median(stock[kind])
                    most = 0.5 if kind == "Cut-off" else 1
                    times = [duration(mine), duration(max(ours[kind])), duration(theirs)]
                    rows.append(
                        [
                            f"{count:,}",
                            kind,
                            *times,
                            f"{mine / theirs:.2f}",
                            most,
                            verdict(mine <= most * theirs),
                        ]
                    )
                rows.append(
                    [f"{count:,}", "Kernel", f"{memory:.0f} MB", "", "", "", "250 MB", verdict(memory <= 250)]
                )
    header = ["Patients", "Change", "Ours, median", "Ours, slowest", "Stock, median", "Ratio", "Target", ""]
    print_table("From a change to the painted table, both under default Voilà", header, rows)


def _figures(blocks: list[dict]) -> list[dict]:
    inside = [figure for block in blocks for figure in _figures(block.get("blocks", []))]
    return [block["figure"] for block in blocks if "figure" in block] + inside


def _by_plotly(report: Report, path: Path) -> None:
    """The same results, with the charts written by plotly's own `to_html`, and no tables."""
    figures = _figures(serialise(written.sections(report).values()))
    parts = [
        go.Figure(each).to_html(full_html=False, include_plotlyjs=not at) for at, each in enumerate(figures)
    ]
    path.write_text("".join(parts), encoding="utf-8")


def _report_row(count: int, path: Path) -> list[object]:
    cohort = cohorts(count)[0]

    def report(resamples: int = 0) -> Report:
        return explorer.validate(cohort, MODELS, 10, resamples=resamples)

    theirs = seconds(lambda: _by_plotly(report(), path), 3)
    mine, whole = seconds(lambda: report().to_html(path), 3), seconds(lambda: report(1000).to_html(path), 1)
    size = f"{path.stat().st_size / 1e6:.1f} MB"
    return [
        f"{count:,}",
        duration(mine),
        duration(theirs),
        f"{mine / theirs:.2f}",
        1,
        verdict(mine <= theirs),
        duration(whole),
        size,
    ]


def run() -> None:
    _pages()
    with tempfile.TemporaryDirectory() as folder:
        rows = [_report_row(count, Path(folder, "report.html")) for count in SIZES]
    header = [
        "Patients",
        "Ours",
        "Charts by plotly's to_html",
        "Ratio",
        "Target",
        "",
        "With 1,000 resamples",
        "File",
    ]
    print_table("`validate` and `to_html`, with no bootstrap", header, rows)
