"""Reading and working the blocks of panels as a user would, without a browser."""

import json

from bs4 import BeautifulSoup

from explorer.figures.blocks import serialise
from explorer.widgets.core.panel import Panel


def widgets_in(widget, visible=False):
    if visible and "pe-hidden" in widget._dom_classes:
        return []
    children = getattr(widget, "children", [])
    return [widget, *(inner for child in children for inner in widgets_in(child, visible))]


def leaves(blocks):
    for block in blocks:
        yield from leaves(block["blocks"]) if block["kind"] == "row" else [block]


def fetched(panel):
    """The name and bytes of the latest download."""
    download = panel.downloads.pop(max(panel.downloads))
    pieces, is_last = [], False
    while not is_last:
        piece, is_last = download.piece(len(pieces))
        pieces.append(bytes(piece))
    return download.name, b"".join(pieces)


class Screen:
    """What the panels among some widgets show at this moment."""

    def __init__(self, *widgets):
        self._panels = [each for each in widgets if isinstance(each, Panel)]
        blocks = [list(leaves(serialise(panel.blocks))) for panel in self._panels]
        self.charts = [block for each in blocks for block in each if block["kind"] == "chart"]
        sections = (
            f'<main data-panel="{at}">{"".join(block.get("html", "") for block in each)}</main>'
            for at, each in enumerate(blocks)
        )
        self.soup = BeautifulSoup("".join(sections), "html.parser")
        self.text = " ".join(self.soup.get_text().split())

    def act(self, element, **value):
        panel = self._panels[int(element.find_parent("main")["data-panel"])]
        panel.act(element["data-action"], **json.loads(element["data-arguments"]), **value)

    def fields(self, label):
        return [each for each in self.soup.select("input, select, textarea") if label_of(each) == label]

    def field(self, label):
        """The last one with this label."""
        found = self.fields(label)
        assert found, f"No {label!r} among {[label_of(each) for each in self.soup.select('input, select')]}"
        return found[-1]

    def value(self, label):
        field = self.field(label)
        return field["value"] if field.name == "input" else field.select_one("option[selected]").text

    def type(self, label, text):
        self.act(self.field(label), value=text)

    def tick(self, label, is_ticked=True):
        self.act(self.field(label), value=is_ticked)

    def choose(self, label, option):
        field = self.field(label)
        offered = {each.text: each["value"] for each in field.find_all("option")}
        found = [value for title, value in offered.items() if title.casefold().startswith(option.casefold())]
        assert found, f"No {option!r} among {list(offered)}"
        self.act(field, value=found[0])

    def work(self, control, choose, texts):
        """Press or toggle a control, or give it one of its options or of the texts."""
        if control.name == "button":
            self.act(control)
        elif control.name == "select":
            self.act(control, value=choose(control.find_all("option"))["value"])
        elif control.get("type") == "checkbox":
            self.act(control, value=not control.has_attr("checked"))
        else:
            self.act(control, value=choose(texts))

    def press(self, label):
        found = [
            each for each in self.soup.select("button:not([disabled])") if label_of(each).startswith(label)
        ]
        assert found, f"No button {label!r} on: {self.text[:600]}"
        self.act(found[0])


def chosen(select):
    return select.select_one("option[selected]")["value"]


def label_of(element):
    labelled = element if element.name == "button" else element.find_parent("label")
    return element.get("aria-label") or (labelled.get_text().strip() if labelled else "")
