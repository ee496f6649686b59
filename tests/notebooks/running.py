"""Runs a notebook's cells in this process, and reads what its widgets show."""

import ast
import re
from html import unescape

import ipywidgets as w
import nbformat

from explorer.figures.blocks import serialise
from explorer.widgets import Question
from explorer.widgets.core.panel import Panel


def code_cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def run(path):
    """What each cell's last line gives."""
    names, shown = {"__name__": "__main__"}, []
    for source in code_cells(path):
        tree = ast.parse(source)
        last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, str(path), "exec"), names)
        if last:
            shown.append(eval(compile(ast.Expression(last.value), str(path), "eval"), names))
    return shown


def inside(widget, kind):
    children = widget if isinstance(widget, list) else getattr(widget, "children", [])
    found = [widget] if isinstance(widget, kind) else []
    return found + [each for child in children for each in inside(child, kind)]


def _html(blocks):
    return " ".join(block.get("html") or _html(block.get("blocks", [])) for block in blocks)


def said(widget):
    """The text on show, which must hold no error and no missing number."""
    html = " ".join(_html(serialise(panel.blocks)) for panel in inside(widget, Panel))
    html = re.sub(r"</?strong>", "", html)
    text = " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())
    assert "pe-error" not in html, text
    assert not re.search(r"\b(nan|inf)\b", text), text
    return text


def answers(shown):
    """Opens every question."""
    questions = inside(shown, Question)
    for question in questions:
        question.revealed = True
    return said(questions)


def control(shown, label):
    return next(each for each in inside(shown, w.ValueWidget) if getattr(each, "description", "") == label)
