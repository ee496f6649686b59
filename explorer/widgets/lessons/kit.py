"""What lessons are made of: prose, figures that follow controls, and questions with hidden answers."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w

from explorer.figures.blocks import Block, Row
from explorer.figures.html import heading, template
from explorer.widgets.core.layout import box, make
from explorer.widgets.core.panel import Panel


def prose(title: str, *paragraphs: Block) -> Panel:
    return Panel([Row([heading(title), *paragraphs], "pe-stack pe-prose")])


def questions(*pairs: tuple[str, str]) -> Panel:
    return Panel([heading("Answer first, then look", 3) + template("lessons/questions", pairs=pairs)])


def slider(label: str, value: float, low: float, high: float, step: float) -> w.FloatSlider:
    limits: dict[str, Any] = {"min": low, "max": high, "step": step}
    return make(
        w.FloatSlider, description=label, value=value, readout_format=".0f" if step >= 1 else ".2f", **limits
    )


def live(view: Callable[..., Iterable[Block]], **controls: Any) -> w.Box:
    """`view`, called with the controls' values whenever one changes."""
    panel = Panel()

    def draw(_: Any = None) -> None:
        panel.draw(lambda: view(**{name: control.value for name, control in controls.items()}))

    for control in controls.values():
        control.observe(draw, "value")
    draw()
    return box([box(list(controls.values()), "pe-tools"), panel], "pe-stack pe-live")
