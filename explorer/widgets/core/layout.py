"""The theme, and the small controls that all pages share."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

import ipywidgets as w
from anywidget import AnyWidget
from markupsafe import Markup

from explorer.figures.html import stylesheet
from explorer.widgets.core.panel import script

W = TypeVar("W", bound=w.DOMWidget)


class Theme(AnyWidget):
    """Brings the style sheet, names the controls for screen readers, and keeps clicks behind typed values."""

    _esm = script("theme.js")
    _css = stylesheet()

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(lambda _, message, buffers: self.send(message))


@cache
def _shared(kind: type[w.Widget]) -> w.Widget:
    return kind()


def make(kind: type[W], style: str = "", **settings: Any) -> W:
    """A widget with these CSS classes.

    All widgets made here share one Layout and Style, which cuts a page's start-up messages by two
    thirds. So never set `.layout` or `.style` on them: use classes, or `show`.
    """
    if hasattr(kind, "style"):
        settings["style"] = _shared(kind.style.klass)
    return kind(layout=_shared(w.Layout), _dom_classes=style.split(), **settings)


def show(widget: w.DOMWidget, visible: bool) -> None:
    """Show or hide a widget."""
    (widget.remove_class if visible else widget.add_class)("pe-hidden")


def dispose(widgets: Iterable[w.Widget]) -> None:
    """Close widgets and all within them. Until then ipywidgets keeps them, and their values, alive."""
    for widget in widgets:
        dispose(getattr(widget, "children", ()))
        widget.close()


def box(children: Sequence[w.Widget], style: str = "pe-stack") -> w.Box:
    """`pe-stack` is a column, `pe-tools` a wrapping line of controls, `pe-split` a sidebar and the rest."""
    return make(w.Box, style, children=list(children))


def text(content: str, style: str = "") -> w.HTML:
    """Fixed text of ours. Anything of a user's belongs in a Panel, which keeps it out of saved notebooks."""
    return make(w.HTML, style, value=str(Markup.escape(content)))


def button(label: str, action: Callable[[], None], primary: bool = False) -> w.Button:
    """A button that calls `action`, after any value typed before it has arrived."""
    made = make(w.Button, "pe-button pe-primary" if primary else "pe-button", description=label)
    made.on_click(lambda _: action())
    return made


def fits_as_buttons(labels: Sequence[str]) -> bool:
    """Whether options are few and short enough to stand side by side."""
    return 0 < sum(len(label) + 4 for label in labels) <= 44


def choice(label: str, options: Any, style: str = "", **settings: Any) -> Any:
    """One of `options` (values, or label and value pairs): buttons if few and short, else a drop-down."""
    names = [str(option[0] if isinstance(option, tuple) else option) for option in options]
    kind = w.RadioButtons if fits_as_buttons(names) else w.Dropdown
    return make(kind, f"pe-choice {style}", description=label, options=list(options), **settings)
