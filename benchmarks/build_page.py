"""The controls of the Build page in Chromium, on a small and a large cohort."""

import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import ipywidgets as w
import nbformat
import pandas as pd

from benchmarks.browser import Browser, chromium
from benchmarks.timing import duration, print_table
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.simulate import simulate
from tests.browser import launch
from tests.browser.launch import Site

SIZES = (400, 100_000)
_RESULT, _HEADLINE = ".pe-saves-tables", ".pe-built"
_ACTIONS = [
    *[
        ("Remove a covariate", "press('Remove Necrosis')", _RESULT),
        ("Add a covariate", "choose('Add a covariate', 'Necrosis')", _RESULT),
        ("Change a form", "choose('Form of Tumour size', 'smooth curve')", _RESULT),
        ("Change a form", "choose('Form of Tumour size', 'straight line')", _RESULT),
        ("Cut follow-up", "choose('Follow-up', 'cut at 5 years')", _RESULT),
        ("Cut follow-up", "choose('Follow-up', 'use all of it')", _RESULT),
    ]
    * 2,
    ("Joint tests", "tab('Joint tests')", _RESULT),
    ("Linearity", "tab('Linearity')", _RESULT),
    ("Proportional hazards", "tab('Proportional hazards')", _RESULT),
    ("Size and report", "tab('Size and report')", _RESULT),
    ("A tab seen before", "tab('Hazard ratios')", _RESULT),
    ("Step 2, first time", "tab('2 Try it')", ".pe-answer"),
    ("Back to step 1", "tab('1 Build')", _RESULT),
    ("Step 2, again", "tab('2 Try it')", ".pe-answer"),
    ("Back to step 1", "tab('1 Build')", _RESULT),
    ("Method: Cox model", "choose('Method', 'Cox model')", _RESULT),
    ("Method: risk grades", "choose('Method', 'Risk grades')", _RESULT),
    ("Method: recalibrate", "choose('Method', 'Recalibrate a model')", _RESULT),
    ("Method: edit", """choose('Method', "Edit a model's numbers")""", _HEADLINE),
    ("Edit a number", "type('Necrosis: ratio', '2.5')", _HEADLINE),
    ("Step 3, first table", "tab('3 Compare')", ".pe-count"),
]
"""Each action's name, its JavaScript, and the part of the page that answers it."""


def page(count: int) -> w.Widget:
    """The page that is timed, on simulated patients with a competing event."""
    from explorer.widgets import layout
    from explorer.widgets.build.dashboard import Build

    table = pd.DataFrame(simulate("helsinki_simulated", count, 1))
    cohort = Cohort(table, disease="sarcoma", endpoint="sarcoma-specific survival")
    return layout.page("Build a model", [Build(cohort)])


def _times(browser: Browser, site: Site, count: int) -> dict[str, float]:
    taken = defaultdict(list)
    with browser.tab() as tab:
        tab.go(site.url(f"build{count}"))
        taken["Open the page"].append(tab.evaluate("probe.shown('.js-plotly-plot')"))
        launch.settle(site.process, browser.process)
        tab.evaluate(Path(__file__).with_suffix(".js").read_text())
        for name, act, selector in _ACTIONS:
            taken[name].append(tab.evaluate(f"timed(() => {act}, {selector!r})"))
    return {name: statistics.median(times) / 1000 for name, times in taken.items()}


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for count in SIZES:
            cell = nbformat.v4.new_code_cell(f"from benchmarks.build_page import page\npage({count})")
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), Path(folder, f"build{count}.ipynb"))
        with launch.explorer("--notebooks", folder, env={"PYTHONPATH": str(launch.ROOT)}) as site:
            launch.settle(site.process)
            found = [_times(browser, site, count) for count in SIZES]
    rows = [[name, *(duration(times[name]) for times in found)] for name in found[0]]
    header = ["Action", *(f"{count:,} patients" for count in SIZES)]
    print_table("From an action on Build to its painted answer", header, rows)
