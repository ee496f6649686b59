"""Small notebooks that exercise the server, whatever the dashboards look like."""

import nbformat

DOUBLER = """
import os, sys, time
import ipywidgets as w

def follow(change):
    if change.new == 13:
        raise ValueError("unlucky")
    answer.value = f"twice is {2 * change.new}"

def read(change):
    print("printed", change.new[:40])
    os.write(2, change.new[:40].encode())
    answer.value = f"length {len(change.new)}"
    answer.send({}, [b"a download"])
    if change.new.startswith("Jane"):
        raise ValueError(change.new)

number, text, answer = w.IntText(description="number"), w.Text(description="text"), w.Label("twice is 0")
number.observe(follow, "value")
text.observe(read, "value")
w.VBox([number, text, answer, w.Label(sys.executable, tooltip="python")])
"""

PANEL = """
import asyncio, hashlib, os, time
from urllib.parse import parse_qs, urlsplit
import ipywidgets as w
from markupsafe import Markup
from explorer.errors import InputError
from explorer.figures.actions import action
from explorer.widgets.core.layout import box, button
from explorer.widgets.layout import page
from explorer.widgets.core.panel import Panel
from explorer.widgets.core.upload import Upload

name, panel, note = w.Text(description="name"), Panel(), ""

def draw(_=None):
    time.sleep(0.2 if name.value.startswith("s") else 0)
    panel.remember({"name": name.value})
    panel.guard(note == "unsaved")
    panel.show([
        f"name is {name.value}; note is {note}",
        Markup('<a href="index.ipynb">Index</a>')
        + Markup('<input aria-label="note" value="{}" {}>').format(note, action("note"))
        + Markup().join(Markup("<button {}>{}</button>").format(action(each), each) for each in ACTIONS),
    ])

def set_note(value):
    global note
    if value == "bad":
        raise InputError("Not that note.")
    note = value
    draw()

def copy():
    panel.copy(f"{name.value}/{note}")

def fit():
    name.value = "fitting"
    finish()

def finish():
    if not os.path.exists("fitted"):
        return asyncio.get_running_loop().call_later(0.05, finish)
    more.children = [Panel(["a new panel"])]
    name.value = "fitted"

ACTIONS = {
    "Copy": copy,
    "Print": panel.print,
    "Download": lambda: panel.download("large.bin", (bytes([at]) * 10**6 for at in range(80))),
    "Fit": fit,
    "Nothing": lambda: None,
}
for each, handler in (ACTIONS | {"note": set_note}).items():
    panel.on_action(each, handler)
name.observe(draw, "value")
panel.on_open(lambda address: setattr(name, "value", parse_qs(urlsplit(address).query).get("name", [""])[0]))
upload, more = Upload(lambda data, _: setattr(name, "value", hashlib.sha1(data).hexdigest())), box([])
draw()
page("Panel", [name, panel, button("Copy too", copy), upload, more])
"""


def write_notebooks(folder):
    (folder / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    cells = {
        "index": [
            nbformat.v4.new_markdown_cell("# Costs $1 or $2\n[On](other.ipynb?a=1) ![a dot](dot.svg)"),
            DOUBLER,
        ],
        "other": [DOUBLER],
        "panel": [PANEL],
        "faulty": ["raise ValueError('a private detail')"],
        "fatal": ["import os; os._exit(1)"],
    }
    for name, sources in cells.items():
        made = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in sources]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(
            nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel}), folder / f"{name}.ipynb"
        )
    return folder
