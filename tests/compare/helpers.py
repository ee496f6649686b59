"""Reading a dashboard as its user would, without a browser."""

import json

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

import explorer
from explorer.cohorts.examples.simulate import simulate
from explorer.figures.blocks import Row, serialise
from explorer.figures.charts import Chart

HOSTILE = "<img src=x onerror=window.hacked=1>"


def flat(blocks):
    for block in blocks:
        if isinstance(block, Row | list):
            yield from flat(block.blocks if isinstance(block, Row) else block)
        else:
            yield block


def charts(blocks):
    return [block for block in flat(blocks) if isinstance(block, Chart)]


def soup(blocks):
    """The HTML of some blocks, after checking that a browser could be sent them."""
    json.dumps(serialise(blocks), allow_nan=False)
    parts = serialise(block for block in flat(blocks) if not isinstance(block, Chart))
    return BeautifulSoup("".join(part["html"] for part in parts), "html.parser")


def words(blocks):
    return " ".join(soup(blocks).get_text(" ").split())


def click(panel, name, **arguments):
    """Click the first enabled element with this action, among whose arguments are these."""
    for element in soup(panel.blocks).select(f'[data-action="{name}"]:not([disabled])'):
        own = json.loads(element.get("data-arguments", "{}"))
        if arguments.items() <= own.items():
            return panel.act(name, **own)
    raise AssertionError(f"nothing to click for {name} {arguments}")


def saved(panel):
    """The files that the panel has offered since this was last called, by name."""
    files = {each.name: each.read() for each in panel.downloads.values()}
    panel.downloads.clear()
    return files


def download(page, what, **arguments):
    """The name and content of a file from the Compare page's Download tab."""
    page.view = "download"
    click(page.panel, what, **arguments)
    page.jobs.wait()
    [file] = saved(page.panel).items()
    return file


def totals(blocks):
    return [int(cell.text) for cell in soup(blocks).select(".pe-count")]


def sarcoma_table(count=150, seed=3):
    """A hospital's table, with ids and a risk of its own."""
    table = pd.DataFrame(simulate("lund_simulated", count, seed=seed)).rename(columns={"time": "years"})
    table["event"] = (table["event"] == 1).astype(int)
    table.insert(0, "patient_id", [f"MRN-{7000 + at}" for at in range(count)])
    table["own_risk"] = np.random.default_rng(0).uniform(0.05, 0.9, count).round(6)
    return table


def read(source):
    return explorer.read_cohort(source, time="years", time_unit="years", event="event", disease="sarcoma")
