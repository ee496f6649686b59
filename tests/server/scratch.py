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


def write_notebooks(folder):
    (folder / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    cells = {
        "index": [
            nbformat.v4.new_markdown_cell("# Costs $1 or $2\n[On](other.ipynb?a=1) ![a dot](dot.svg)"),
            DOUBLER,
        ],
        "other": [DOUBLER],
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
