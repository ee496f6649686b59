"""Whatever a user's function returns, as blocks. pandas and plotly are imported only by whoever uses them."""

import json
import sys
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

import mistune
from markupsafe import Markup

from explorer.figures.blocks import Block, Row
from explorer.figures.charts import Chart
from explorer.figures.html import template
from explorer.figures.notebook import display
from explorer.presentation import Shown

_MARKDOWN = mistune.create_markdown(escape=True, plugins=["table"])
_USUAL_HEIGHT = 380
_MOST_ROWS = 60


@dataclass(frozen=True)
class _ReadyChart(Chart):
    """Of a plotly Figure, whose text is already as plotly wants it."""

    def figure(self) -> dict[str, Any]:
        return {"data": self.data, "layout": self.layout}


def markdown(text: str) -> Markup:
    """HTML within the text stays text. The indentation of a triple-quoted string is ignored."""
    return Markup(_MARKDOWN(cleandoc(text)))


def as_blocks(value: Any) -> list[Block]:
    """A list is a column, and a list within it a row. None is nothing."""
    if value is None:
        return []
    if isinstance(value, Shown):
        return display.blocks(value)
    if type(value) in (list, tuple):
        return [block for each in value for block in _in_column(each)]
    if _is_instance(value, "plotly.basedatatypes", "BaseFigure"):
        return [_chart(value)]
    if _is_instance(value, "pandas", "Series"):
        value = value.to_frame()
    if _is_instance(value, "pandas", "DataFrame"):
        return [_table(value)]
    return [template("notebook/markdown", text=markdown(str(value)))]


def _in_column(value: Any) -> list[Block]:
    if type(value) in (list, tuple):
        return [Row([as_blocks(each) for each in value])]
    return as_blocks(value)


def _is_instance(value: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _chart(figure: Any) -> Chart:
    plain = json.loads(figure.to_json())
    layout = {"height": _USUAL_HEIGHT} | plain["layout"]
    about = layout["meta"] if isinstance(layout.get("meta"), dict) else {}
    text = about.get("text") or layout.get("title", {}).get("text") or "A chart."
    return _ReadyChart(plain["data"], layout, text, about.get("name", "chart"))


def _table(frame: Any) -> Markup:
    """Row numbers are left out, and any other index is kept."""
    is_numbered = frame.index.name is None and frame.index.dtype.kind in "iu"
    table = frame.to_html(
        index=not is_numbered,
        max_rows=_MOST_ROWS,
        na_rep="",
        border=0,
        classes="pe-table",
        float_format=_number,
    )
    return template("notebook/table", table=Markup(table))


def _number(value: float) -> str:
    """Three significant digits, or a whole number if that takes more."""
    return (f"{value:.0f}" if abs(value) >= 999.5 else f"{value:.3g}").replace("-", "−")
