"""A lesson made by the steps of docs/teaching.md, from that page's own commands and code."""

import re
import shutil
from contextlib import chdir
from pathlib import Path

import nbformat

from explorer.cli import main
from tests.test_docs import PAGES, examples


def follow_the_guide(folder):
    guide = PAGES["teaching.md"].read_text(encoding="utf-8")
    copy_out, copy_template = (line.split() for line in re.search(r"```sh\n(.*)\n(.*)", guide).groups())
    make_model, name_model, *more_cells = examples("teaching.md")
    with chdir(folder):
        main(copy_out[1:])
        lesson = Path(shutil.copy(*copy_template[1:])).resolve()
    with chdir(lesson.parent):
        exec(make_model, {})
    notebook = nbformat.read(lesson, 4)
    text, code = notebook.cells[:2]
    text.source = "# 9. Nodes\n\nWhy they matter."
    code.source, replaced = re.subn(r"^model = .*", name_model, code.source, flags=re.M)
    assert replaced == 1
    notebook.cells += map(nbformat.v4.new_code_cell, more_cells)
    nbformat.write(notebook, lesson)
    return lesson
