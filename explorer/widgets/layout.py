"""A whole page around some widgets."""

from collections.abc import Sequence

import ipywidgets as w

from explorer.figures.front_page import header
from explorer.widgets.core.layout import Theme, box, text


def page(title: str, children: Sequence[w.Widget], current: str = "") -> w.Box:
    """A whole page: the theme, the header with `current` marked in its navigation, and `children`."""
    return box(
        [Theme(), text(header(title, current), "pe-top"), box(children, "pe-stack pe-body")], "pe-page"
    )
