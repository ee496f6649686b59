"""What lets a widget stand outside a page: the theme, confined to a box of its own."""

from collections.abc import Sequence
from functools import cache

import ipywidgets as w

from explorer.widgets.core.layout import Theme, box


class _SharedTheme(Theme):
    def close(self) -> None:
        """It outlives any one widget that shows it."""


@cache
def _theme() -> Theme:
    """One for all frames, so that the style sheet is sent once."""
    return _SharedTheme()


def frame(widget: w.Box, children: Sequence[w.Widget], style: str = "pe-stack") -> None:
    """Make `widget` a frame around these children, which are arranged by the CSS classes in `style`."""
    with widget.hold_sync():
        widget.add_class("pe-page").add_class("pe-frame")
        widget.children = [_theme(), box(children, style)]
