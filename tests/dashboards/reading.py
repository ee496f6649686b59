"""Reading what a Panel shows."""

import re
from html import unescape

from explorer.figures.blocks import serialise


def _leaves(blocks):
    for block in blocks:
        yield from _leaves(block["blocks"]) if block["kind"] == "row" else [block]


def html(panel):
    return "\n".join(block.get("html", "") for block in _leaves(serialise(panel.blocks)))


def text(panel):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html(panel))).split())


def charts(panel):
    return [block["figure"] for block in _leaves(serialise(panel.blocks)) if block["kind"] == "chart"]
