"""Reading what a Panel, or a list of blocks, shows."""

import re
from html import unescape

from explorer.figures.blocks import serialise


def _leaves(blocks):
    for block in blocks:
        yield from _leaves(block["blocks"]) if block["kind"] == "row" else [block]


def _blocks(shown):
    return _leaves(serialise(getattr(shown, "blocks", shown)))


def _plain(markup):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def html(shown):
    return "\n".join(block.get("html", "") for block in _blocks(shown))


def text(shown):
    return _plain(html(shown))


def charts(shown):
    return [block["figure"] for block in _blocks(shown) if block["kind"] == "chart"]


def chart_texts(shown):
    return [block["text"] for block in _blocks(shown) if block["kind"] == "chart"]


def rows(shown):
    """The cells of every table's rows."""
    found = re.findall(r"<tr.*?</tr>", html(shown), re.S)
    return [[_plain(cell) for cell in re.findall(r"<t[hd][ >].*?</t[hd]>", row, re.S)] for row in found]


def part(shown, style):
    """The text of the first paragraph or figure with this CSS class."""
    return _plain(re.search(rf'<(p|figure) class="{style}".*?</\1>', html(shown), re.S)[0])
