"""A place on the page to which Python can bring the reader."""

from anywidget import AnyWidget

from explorer.widgets.core.panel import script


class Landmark(AnyWidget):
    """Put it first in a box. It has no size."""

    _esm = script("landmark.js")

    def reveal(self) -> None:
        """Scroll the box into sight, and move the keyboard's focus to it."""
        self.send({"kind": "reveal"})
