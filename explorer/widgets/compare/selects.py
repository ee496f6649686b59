"""A control whose options and value are set by its dashboard, and which reports only the user's choices."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as w

from explorer.widgets.core.layout import make, show


class Select:
    def __init__(self, label: str, chosen: Callable[[Any], object], kind: type = w.Dropdown) -> None:
        self.widget: Any = make(kind, "pe-choice", description=label)
        self._values: list[Any] = []
        self._chosen, self._quiet = chosen, False
        self.widget.observe(self._changed, "index")

    def offer(self, options: Sequence[tuple[str, Any]], value: Any) -> None:
        """Show these labels with `value` chosen. With fewer than two there is no choice, and it hides."""
        labels, self._values = tuple(label for label, _ in options), [each for _, each in options]
        self._quiet = True
        try:
            with self.widget.hold_sync():
                if labels != tuple(label for label, _ in self.widget.options):
                    self.widget.options = [(label, at) for at, label in enumerate(labels)]
                self.widget.index = self._values.index(value) if value in self._values else None
        finally:
            self._quiet = False
        show(self.widget, len(options) > 1)

    def choose(self, value: Any) -> None:
        """As the user would."""
        self.widget.index = self._values.index(value)

    def _changed(self, change: Any) -> None:
        if not self._quiet and change.new is not None:
            self._chosen(self._values[change.new])
