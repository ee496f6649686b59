"""A view is a list of blocks: HTML, charts, and rows of them. Plain text becomes a paragraph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from markupsafe import Markup

from explorer.figures.charts import Chart


@dataclass(frozen=True)
class Row:
    """Blocks side by side, or stacked on a narrow screen. A list within it is a column of blocks."""

    blocks: "Sequence[Block | list[Block]]"
    style: str = "pe-row"
    """The CSS class. `pe-row pe-wide-first` gives the first block twice the width."""


Block = Markup | str | Chart | Row


def serialise(blocks: Iterable[Block | list[Block]]) -> list[dict[str, Any]]:
    return [_serialise(block) for block in blocks]


def _serialise(block: Block | list[Block]) -> dict[str, Any]:
    if isinstance(block, Chart):
        return {"kind": "chart", "figure": block.figure(), "text": block.text, "name": block.name}
    if isinstance(block, list):
        block = Row(block, "pe-stack")
    if isinstance(block, Row):
        return {"kind": "row", "style": block.style, "blocks": serialise(block.blocks)}
    html = block if isinstance(block, Markup) or not block else Markup("<p>{}</p>").format(block)
    return {"kind": "html", "html": str(html)}


def plotly_js() -> Path:
    """The copy of plotly.js in the plotly package, found without importing it."""
    package = find_spec("plotly")
    assert package
    assert package.origin
    return Path(package.origin).parent / "package_data" / "plotly.min.js"
